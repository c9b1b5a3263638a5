// Everything known of the selected layer.

// [title, text] for each of the columns that has something to say of the layer.
function layerFacts(columns, index) {
  return columns
    .filter(({ kind, title, cells }) => title && (kind === "text" || known(cells[index][1])))
    .map(({ title, cells }) => [breakable(title), cells[index][0]]);
}

function showDetail() {
  const layer = view.run.layers[view.selected];
  if (!layer) {
    fill(byId("detail"), html.p({ class: "muted" }, "Select a layer here or in any chart."));
    return;
  }
  const { bound, evidence } = layer.metrics;
  const about = view.run.findings.filter((finding) => finding.layers.includes(view.selected));
  const group = ([title, columns]) => {
    const list = facts(layerFacts(columns, view.selected));
    return list && [title && html.h4(title), list];
  };
  fill(
    byId("detail"),
    html.h3(layer.short_name),
    bound && html.p(swatch(bound), html.b(`${boundTitle(bound)}. `), evidence),
    breakdownBar(layer),
    [...Map.groupBy(layerColumns(), (column) => column.group)].map(group),
    layer.name !== layer.short_name && [html.h4("Whole name"), layer.name],
    about.length > 0 && html.h4("Findings that name it"),
    about.map((finding) => html.p(finding.message)),
  );
}

components.push({ refresh: showDetail });
