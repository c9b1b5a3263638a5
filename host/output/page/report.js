// Choosing among several runs, and starting the page.

const SERIES = { height: 130, left: 58, top: 8, bottom: 110 };

// The highest and the lowest run in each pixel, so that no outlier hides among many runs.
function seriesOutline(cycles, x, y) {
  const columns = new Map();
  cycles.forEach((value, index) => {
    if (!known(value)) return;
    const pixel = Math.round(x(index));
    const [low, high] = columns.get(pixel) ?? [value, value];
    columns.set(pixel, [Math.min(low, value), Math.max(high, value)]);
  });
  return `M${[...columns].map(([pixel, [low, high]]) => `${pixel} ${y(low)}V${y(high)}`).join("L")}`;
}

function chooseRun(position) {
  byId("run-choice").value = position;
  showRun(DATA.runs[position]);
}

function drawSeries() {
  const cycles = DATA.series.npu_cycles;
  const most = largest(cycles);
  byId("series-card").hidden = cycles.length < 2 || most === 0;
  if (byId("series-card").hidden) return;
  const right = sizeChart(byId("series"), SERIES.height) - 10;
  const x = linearScale(0, cycles.length - 1, SERIES.left + 10, right);
  const y = linearScale(0, most, SERIES.bottom, SERIES.top);
  const dot = (run, position) => {
    const place = { cx: x(run.index), cy: y(cycles[run.index]) };
    const tip = () => [
      html.b(`Run ${run.index + 1}`),
      facts([["NPU cycles", count(cycles[run.index])]]),
    ];
    return (
      known(cycles[run.index]) && [
        withTip(
          shape("circle", {
            ...place,
            r: 4.5,
            class: "mark run",
            "data-bound": "",
            onclick: () => chooseRun(position),
          }),
          tip,
        ),
        run === view.run && shape("circle", { ...place, r: 6.5, class: "ring" }),
      ]
    );
  };
  fill(
    byId("series"),
    linearTicks(0, most, 3).map((tick) => [
      segment(SERIES.left, y(tick), right, y(tick), "grid"),
      label(SERIES.left - 6, y(tick) + 4, compact(tick), "end"),
    ]),
    label(x(0), SERIES.height - 3, "Run 1"),
    label(right, SERIES.height - 3, `Run ${count(cycles.length)}`, "end"),
    shape("path", { class: "guide", d: seriesOutline(cycles, x, y) }),
    DATA.runs.map(dot),
  );
  fill(
    byId("series-caption"),
    DATA.runs.length < cycles.length &&
      `Of ${plural(cycles.length, "run")}, this page holds ${count(DATA.runs.length)} in full, each the slowest of its kind; CSV and JSON hold all.`,
  );
}

function setUpRunChoice(choice) {
  choice.hidden = DATA.series.npu_cycles.length < 2;
  fill(
    choice,
    DATA.runs.map((run, position) =>
      html.option({ value: position }, `Run ${run.index + 1}: ${runName(run)}`),
    ),
  );
  choice.addEventListener("change", () => chooseRun(Number(choice.value)));
}

// Paper gets every row and every method.
function setUpPrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = [...document.querySelectorAll("details:not([open])")];
    for (const details of opened) details.open = true;
    printAllRows(true);
  });
  addEventListener("afterprint", () => {
    for (const details of opened) details.open = false;
    printAllRows(false);
  });
}

function followWidth() {
  let width = document.body.clientWidth;
  addEventListener("resize", () => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    refresh("layout");
  });
}

components.push({ refresh: (cause) => cause !== "selection" && drawSeries() });
linkChart(byId("series"));
setUpRunChoice(byId("run-choice"));
setUpPrinting();
chooseRun(0);
followWidth();
if (table.order.length) selectLayer(table.order[0]);
