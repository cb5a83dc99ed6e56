// The parameters' ranking, and the heat map of two of them.

// Strong for the fastest and faint for the slowest, on a scale that favours the close ones.
function heatStyle(ratio, worstRatio) {
  const slowness = Math.sqrt(Math.log(ratio) / Math.log(Math.max(worstRatio, 1.5)));
  const dark = document.documentElement.classList.contains("dark");
  const lightness = dark ? 72 - 52 * slowness : 30 + 64 * slowness;
  const ink = lightness < 54 ? "#fff" : "#10151d";
  return `background:hsl(216 ${85 - 35 * slowness}% ${lightness}%);color:${ink}`;
}

const worstOf = (ratios) => Math.max(1, ...ratios.filter(Boolean));

// The best time in each cell, as a multiple of the fastest. `cellOf` gives -1 for no cell.
function bestRatios(view, cellCount, cellOf) {
  const ratios = Array(cellCount).fill(0);
  for (const trial of view.working) {
    const cell = cellOf(trial);
    if (cell >= 0) ratios[cell] ||= trial.timeNs / view.bestNs;
  }
  return ratios;
}

function drawImportance(holder, view) {
  if (view.working.length < 2 || !view.ranked.length)
    return holder.replaceChildren(nothing("It takes two working variants to tell."));
  const strips = view.ranked.map((param) => bestRatios(view, param.levels.length, param.level));
  const worst = worstOf(strips.flat());
  const rows = view.ranked.map((param, i) => {
    const strip = strips[i].map((ratio, level) => html("span", {
      style: ratio ? heatStyle(ratio, worst) : null,
      class: ratio ? null : "bad",
      title: `${param.name}=${param.levels[level]}: ` +
        (ratio ? `at best ${timeText(ratio * view.bestNs)}` : "no working variant"),
    }, param.levels.length <= 12 ? param.levels[level] : "\u00a0"));
    const width = (100 * param.share) / (view.ranked[0].share || 1);
    return html("tr", {},
      html("th", { scope: "row", title: param.name }, param.name),
      html("td", { class: "track" }, html("div", { style: `width:${width}%` })),
      html("td", { class: "number" }, `${Math.round(100 * param.share)}%`),
      html("td", { class: "values" }, html("div", { class: "strip" }, strip)));
  });
  holder.replaceChildren(html("table", {}, html("tbody", {}, rows)));
}

// `choose` gets the label and the test of a cell that was clicked.
function drawHeat(holder, view, down, across, choose) {
  const columns = across.levels.length, cellCount = down.levels.length * columns;
  const cellOf = (trial) => {
    const row = down.level(trial), column = across.level(trial);
    return row < 0 || column < 0 ? -1 : row * columns + column;
  };
  const ratios = bestRatios(view, cellCount, cellOf), worst = worstOf(ratios);
  const tried = Array(cellCount).fill(0);
  for (const trial of view.variants) if (cellOf(trial) >= 0) tried[cellOf(trial)]++;

  const drawCell = (row, column) => {
    const cell = row * columns + column, ratio = ratios[cell];
    const label = `${down.name}=${down.levels[row]} ${across.name}=${across.levels[column]}`;
    if (!tried[cell]) return html("td", { title: `${label}: not tried` });
    const best = ratio ? `at best ${timeText(ratio * view.bestNs)}` : "none has a time";
    return html("td", { style: ratio ? heatStyle(ratio, worst) : null }, html("button", {
      type: "button",
      class: ratio ? null : "bad",
      title: `${label}: ${plural(tried[cell], "variant")}, ${best}`,
      click: () => choose(label, (trial) => cellOf(trial) === cell),
    }, ratio ? digits(ratio) : "×"));
  };
  const heading = (scope) => (text) => html("th", { scope, title: text }, text);
  const cellHeight = Math.min(Math.max(260 / down.levels.length, 20), 56);
  holder.replaceChildren(html("table", { style: `--cell-height:${cellHeight}px` },
    html("thead", {}, html("tr", {}, html("th", {}), across.levels.map(heading("col")))),
    html("tbody", {}, down.levels.map((text, row) =>
      html("tr", {}, heading("row")(text), across.levels.map((_, i) => drawCell(row, i)))))));
}

// Offers the two that matter most, and returns the function that draws the chosen pair.
function showHeat(view, choose) {
  const selects = [byId("heat-y"), byId("heat-x")];
  const possible = view.ranked.length > 1 && view.working.length > 0;
  byId("heat-axes").hidden = !possible;
  const draw = () => {
    if (!possible) return byId("heat").replaceChildren(nothing("It takes two parameters that vary."));
    const [down, across] = selects.map((select) => view.ranked[select.selectedIndex]);
    drawHeat(byId("heat"), view, down, across, choose);
  };
  selects.forEach((select, i) => {
    select.replaceChildren(...view.ranked.map((param) => html("option", {}, param.name)));
    select.selectedIndex = i;
    select.onchange = draw;
  });
  return draw;
}
