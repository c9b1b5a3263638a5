// Two scatter plots of the layers, on logarithmic axes: against Vela's estimate, and the roofline.

const MANY_DOTS = 500;
const MAX_INTENSITY = 1e5;
const PLOT = { height: 340, left: 58, right: 14, top: 10, bottom: 40 };

// Draws the grid and titles, and returns the two scales with their shapes.
function plotFrame(chart, [xFrom, xTo], [yFrom, yTo], xTitle, yTitle) {
  const right = sizeChart(chart, PLOT.height) - PLOT.right;
  const bottom = PLOT.height - PLOT.bottom;
  const x = logScale(xFrom, xTo, PLOT.left, right);
  const y = logScale(yFrom, yTo, bottom, PLOT.top);
  const shapes = [
    logTicks(xFrom, xTo).map((tick) => [
      segment(x(tick), PLOT.top, x(tick), bottom, "grid"),
      label(x(tick), bottom + 15, compact(tick), "middle"),
    ]),
    logTicks(yFrom, yTo).map((tick) => [
      segment(PLOT.left, y(tick), right, y(tick), "grid"),
      label(PLOT.left - 6, y(tick) + 4, compact(tick), "end"),
    ]),
    label((PLOT.left + right) / 2, PLOT.height - 5, xTitle, "middle"),
    label(-(PLOT.top + bottom) / 2, 11, yTitle, "middle", { transform: "rotate(-90)" }),
  ];
  return { x, y, shapes };
}

// {index, layer, x, y} for each layer that has a place on the plot, longest first.
function plotPoints(xOf, yOf) {
  const points = view.run.layers.map((layer, index) => ({
    index,
    layer,
    x: xOf(layer),
    y: yOf(layer),
  }));
  const share = (point) => measurementOf(point.layer)?.share ?? 0;
  return points.filter((point) => point.x > 0 && point.y > 0).sort((a, b) => share(b) - share(a));
}

// A dot's area grows with its layer's share of the time.
function dots(points, frame) {
  const longest = largest(points.map((point) => measurementOf(point.layer)?.share)) || 1;
  const [least, more] = points.length > MANY_DOTS ? [1.5, 2] : [2.5, 7];
  return points.map(({ index, layer, x, y }) =>
    shape("circle", {
      cx: frame.x(x),
      cy: frame.y(y),
      class: "mark",
      "data-bound": boundOf(layer),
      "data-layer": index,
      r: least + more * Math.sqrt(Math.max(measurementOf(layer)?.share ?? 0, 0) / longest),
    }),
  );
}

// Vela estimates NPU cycles, so layers timed by the CPU's clock are compared by their NPU_ACTIVE.
const timedByCpu = () => hasInPlace() && inPlaceClock() === "CPU";
const npuCyclesOf = (layer) =>
  timedByCpu() ? counterOf(layer.in_place, "NPU_ACTIVE") : measurementOf(layer)?.cycles;

function boundsShape(points, frame, [from, to]) {
  const bounded = points.filter(
    ({ layer }) => known(layer.in_place?.low) && known(layer.in_place.high),
  );
  const y = (cycles) => frame.y(Math.min(Math.max(cycles, from), to));
  const lines = bounded.map(
    ({ layer, x }) => `M${frame.x(x)} ${y(layer.in_place.low)}V${y(layer.in_place.high)}`,
  );
  return lines.length > 0 && shape("path", { class: "bounds", d: lines.join("") });
}

function drawEstimate(chart, points) {
  const [from, to] = logRange(points.flatMap((point) => [point.x, point.y]));
  const kind = `${timedByCpu() ? "NPU_ACTIVE" : "NPU cycles"} ${hasInPlace() ? "in place" : "isolated"}`;
  const frame = plotFrame(
    chart,
    [from, to],
    [from, to],
    "Vela's estimate, NPU cycles",
    `${kind}, ${origin()}`,
  );
  const diagonal = (factor, style) => {
    const [start, end] = [Math.max(from, from / factor), Math.min(to, to / factor)];
    return segment(
      frame.x(start),
      frame.y(start * factor),
      frame.x(end),
      frame.y(end * factor),
      style,
    );
  };
  const guides = [diagonal(1, "guide"), diagonal(2, "guide faint"), diagonal(0.5, "guide faint")];
  const bounds =
    !timedByCpu() && points.length <= MANY_DOTS && boundsShape(points, frame, [from, to]);
  fill(chart, frame.shapes, guides, bounds, dots(points, frame));
  fill(
    byId("estimate-title"),
    `${view.run.simulated ? "Simulated" : "Measured"} against Vela's estimate`,
  );
  fill(
    byId("estimate-caption"),
    "Layers above the line took longer than Vela expected; the dashes mark twice and half. ",
    `A dot's size is its share of the time${bounds ? ", and its whisker spans its bounds" : ""}.`,
    timedByCpu() && " A layer shorter than the gap between samples has only a rough place here.",
  );
}

// A roofline counts the bytes of one memory, or of both, so that its slope is a true limit.
const perByte = (port) => (metrics) =>
  known(metrics[port].bytes_per_cycle)
    ? metrics.macs_per_cycle / metrics[port].bytes_per_cycle
    : null;
const MEMORIES = [
  {
    title: "Both memories",
    intensity: (metrics) => metrics.macs_per_byte,
    ports: ["sram", "external"],
  },
  {
    title: "External memory",
    bound: "external-memory",
    intensity: perByte("external"),
    ports: ["external"],
  },
  { title: "SRAM", bound: "sram", intensity: perByte("sram"), ports: ["sram"] },
];

// Bytes a cycle; NaN unless the speed of each of its ports was stated.
const statedSpeed = (memory) =>
  memory.ports.reduce(
    (sum, port) => sum + (view.run.system[`${port}_bytes_per_cycle`].value ?? NaN),
    0,
  );

// The layers' points, and the whole network's, which has no `layer`.
function rooflinePoints(memory) {
  const intensity = (metrics) => Math.min(memory.intensity(metrics), MAX_INTENSITY);
  const whole = { x: intensity(view.run.metrics), y: view.run.metrics.macs_per_cycle };
  const points = plotPoints(
    (layer) => intensity(layer.metrics),
    (layer) => layer.metrics.macs_per_cycle,
  );
  return whole.x > 0 && whole.y > 0 ? [...points, whole] : points;
}

// Starts with a memory that bounds the run or some layer or, failing that, one that has a roof.
function offerMemories() {
  const usable = MEMORIES.filter((memory) => rooflinePoints(memory).length);
  const bounding = (owners) =>
    usable.find(({ bound }) => owners.some(({ metrics }) => metrics.bound === bound));
  const first = bounding([view.run]) ?? bounding(view.run.layers) ?? usable.find(statedSpeed);
  fill(
    byId("memory"),
    usable.map((memory) =>
      html.option(
        { value: MEMORIES.indexOf(memory), selected: memory === first && "" },
        memory.title,
      ),
    ),
  );
}

function roofShapes(frame, [xFrom, xTo], [yFrom, yTo], speed) {
  const peak = view.run.macs_per_cycle;
  const ridge = speed > 0 ? Math.min(xTo, (peak ?? yTo) / speed) : xFrom;
  const start = Math.max(xFrom, yFrom / speed);
  const shapes = [];
  if (start < ridge) {
    const [x1, y1, x2, y2] = [
      frame.x(start),
      frame.y(start * speed),
      frame.x(ridge),
      frame.y(ridge * speed),
    ];
    const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
    const transform = `translate(${(x1 + x2) / 2} ${(y1 + y2) / 2}) rotate(${degrees})`;
    shapes.push(
      segment(x1, y1, x2, y2, "guide"),
      label(0, -10, `${rounded(speed)} B/cycle`, "middle", { transform }),
    );
  }
  if (peak) {
    shapes.push(
      segment(frame.x(ridge), frame.y(peak), frame.x(xTo), frame.y(peak), "guide"),
      label(frame.x(xTo), frame.y(peak) - 9, `Peak: ${count(peak)} MACs a cycle`, "end"),
    );
  }
  return shapes;
}

function drawRoofline(chart, memory) {
  const peak = view.run.macs_per_cycle;
  const speed = statedSpeed(memory);
  const points = rooflinePoints(memory);
  const whole = points.find((point) => !point.layer);
  const xRange = logRange([
    ...points.map((point) => point.x),
    ...(peak && speed > 0 ? [peak / speed / 2, peak / speed] : []),
  ]);
  const yRange = logRange([...points.map((point) => point.y), peak ?? points[0].y]);
  const frame = plotFrame(
    chart,
    xRange,
    yRange,
    `MACs for each byte moved (${memory.title})`,
    `MACs a cycle, ${origin()}`,
  );
  const wholeTip = () => [
    html.b("The whole network"),
    facts([
      ["MACs a cycle", rounded(whole.y)],
      ["MACs a byte", rounded(whole.x)],
    ]),
  ];
  const diamond =
    whole &&
    withTip(
      shape("path", {
        class: "whole",
        d: `M${frame.x(whole.x)} ${frame.y(whole.y)}m0-7l7 7-7 7-7-7z`,
      }),
      wholeTip,
    );
  fill(
    chart,
    frame.shapes,
    roofShapes(frame, xRange, yRange, speed),
    dots(
      points.filter((point) => point.layer),
      frame,
    ),
    diamond,
  );
  fill(
    byId("roofline-caption"),
    speed > 0
      ? "A layer on the slope is held back by this memory's stated speed. "
      : "The memory's roof needs its speed: give --sram-speed and --external-speed, or --vela-config. ",
    points.some((point) => point.x === MAX_INTENSITY) &&
      "Those that move next to nothing are at the right edge. ",
    diamond && "The diamond is the whole network.",
  );
}

function drawPlots() {
  const estimated = plotPoints((layer) => layer.estimate_cycles, npuCyclesOf);
  const memory = MEMORIES[byId("memory").value];
  const missing = [
    !estimated.length &&
      "The plot against Vela's estimate needs layers' NPU cycles, and Vela's debug database and per-layer CSV file (--verbose-performance).",
    !memory &&
      "The roofline needs the model's MACs and the bytes moved: count the memory ports' data beats.",
  ].filter(Boolean);
  // The cards share a line, so both are shown or hidden before either is measured.
  byId("estimate-card").hidden = !estimated.length;
  byId("roofline-card").hidden = !memory;
  fill(byId("plots-missing"), missing.join(" ")).hidden =
    !missing.length || !view.run.layers.some(measurementOf);
  if (estimated.length) drawEstimate(byId("estimate"), estimated);
  if (memory) drawRoofline(byId("roofline"), memory);
}

function markPlot(chart, cause) {
  chart.querySelector(".ring")?.remove();
  if (cause !== "selection") {
    for (const dot of chart.querySelectorAll("[data-layer]")) {
      dot.classList.toggle("filtered-out", !view.passes[dot.dataset.layer]);
    }
  }
  const dot = chart.querySelector(`[data-layer="${view.selected}"]`);
  const at = (name) => Number(dot.getAttribute(name));
  if (dot)
    chart.append(shape("circle", { cx: at("cx"), cy: at("cy"), r: at("r") + 2.5, class: "ring" }));
}

components.push({
  show() {
    offerMemories();
    drawPlots();
  },
  refresh(cause) {
    if (cause === "layout") drawPlots();
    for (const id of ["estimate", "roofline"]) markPlot(byId(id), cause);
  },
});

byId("memory").addEventListener("change", () => refresh("layout"));
linkChart(byId("estimate"));
linkChart(byId("roofline"));
