// The list of winners, and the choice of which search the rest of the page shows.
const data = JSON.parse(byId("data").textContent);
const CHECK_TEXTS = new Map([
  ["reference", "checked against a reference kernel"],
  ["variant", "checked against a trusted variant"],
  ["expect", "checked against expected values"],
  ["each_other", "variants were only checked against each other"],
  ["nothing", "results were not checked"],
]);
let redraw = () => {};

const shapeText = (search) => pairsText(search.shape);
const placeOf = (search) => JSON.stringify([search.name, search.model, [...search.shape].sort()]);

function figures(search, view) {
  const { record } = search;
  const bestNs = record?.timeNs || view.bestNs;
  const near = view.working.filter((trial) => trial.timeNs <= view.bestNs * 1.05).length;
  const found = view.trials.find((trial) => trial.works && trial.timeNs <= view.bestNs * 1.01);
  const unusable = view.variants.filter((trial) => trial.outcome !== "ok").length;
  const spread = record?.timeNs ? `± ${timeText(record.spreadNs)}` : "";
  return [
    bestNs && [record?.timeNs ? "Winner" : "Fastest trial", timeText(bestNs),
      [record && rateText(record), record?.spreadNs && spread].filter(Boolean).join(", ")],
    view.bestNs && ["Gain over the median", `${digits(view.medianNs / view.bestNs)}×`,
      `the slowest took ${timeText(view.working.at(-1).timeNs)}`],
    ["Variants tried", countText(view.variants.length), `${countText(unusable)} failed or cut short`],
    view.bestNs && ["Within 5% of the fastest", countText(near),
      `of ${plural(view.working.length, "working variant")}`],
    view.runMs && ["Tuning took", durationText(view.runMs),
      found ? `within 1% at trial ${countText(found.number)}` : ""],
  ].filter(Boolean);
}

function showSearch(search) {
  const view = analyse(search, data.outcomes);
  for (const other of data.searches) other.row.classList.toggle("chosen", other === search);
  byId("title").textContent = `${search.name} on ${search.device}`;
  byId("subtitle").textContent = [
    shapeText(search), search.vendor, plural(search.computeUnits, "compute unit"),
    `driver ${search.drivers.join(", ")}`, CHECK_TEXTS.get(search.record?.checkedAgainst),
  ].filter(Boolean).join(" · ");
  byId("figures").replaceChildren(...figures(search, view).map(([name, figure, note]) =>
    html("div", {}, html("dt", {}, name), html("dd", { class: "figure" }, figure),
      html("dd", { class: "quiet" }, note))));
  drawFailures(byId("failures"), view, data.logs);
  const table = new TrialTable(view, data.logs);
  const drawChosenHeat = showHeat(view, (label, test) => {
    table.limitToCell(label, test);
    byId("cell-filter").scrollIntoView({ block: "center" });
  });
  redraw = () => {
    drawProgress(byId("progress"), view);
    drawSpread(byId("spread"), view);
    drawImportance(byId("importance"), view);
    drawChosenHeat();
  };
  redraw();
}

function winnerRow(search, recorded) {
  const { record } = search;
  const without = recorded.has(placeOf(search))
    ? `another version of the operation (${search.version.slice(0, 8)})` : "no record";
  const cell = (text, style = null) => html("td", { class: style, title: text }, text);
  return html("tr", { click: () => showSearch(search) },
    html("td", { title: search.name }, html("button", { type: "button" }, search.name)),
    cell(search.device),
    cell(shapeText(search)),
    cell(record?.timeNs ? timeText(record.timeNs) : "", "number"),
    cell(record ? rateText(record) : "", "number"),
    cell(countText(search.trials.length), "number"),
    html("td", { class: "wraps" },
      record ? html("code", {}, pairsText(record.params)) : html("i", { class: "quiet" }, without)));
}

function showWinners() {
  data.searches.sort((a, b) =>
    compareTexts(a.name, b.name) || compareTexts(a.device, b.device) ||
    compareTexts(shapeText(a), shapeText(b)) || !a.record - !b.record);
  const recorded = new Set(data.searches.filter((search) => search.record).map(placeOf));
  for (const search of data.searches) search.row = winnerRow(search, recorded);
  const heads = ["Operation", "Device", "Shape", "Time", "Rate", "Trials", "Parameters"].map(
    (name, i) => html("th", { class: i >= 3 && i <= 5 ? "number" : null }, name));
  byId("winners").append(html("thead", {}, html("tr", {}, heads)),
    html("tbody", {}, data.searches.map((search) => search.row)));
  byId("winner-filter").hidden = data.searches.length < 8;
  byId("winner-filter").oninput = ({ target }) => {
    const words = target.value.toLowerCase().split(/\s+/);
    for (const { row } of data.searches)
      row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
  };
}

function showSummary() {
  const trials = data.searches.reduce((sum, search) => sum + search.trials.length, 0);
  document.title = `Tuning report: ${data.store}`;
  byId("summary").textContent = [
    data.store,
    plural(data.searches.filter((search) => search.record).length, "record"),
    plural(new Set(data.searches.map((search) => search.model)).size, "device"),
    plural(trials, "trial"),
    `clrecords ${data.release}`,
  ].join(" · ");
  byId("damage").hidden = !data.damaged;
  byId("damage").textContent =
    `Left out: ${plural(data.damaged, "damaged item")}. "clrecords verify" lists the damage.`;
}

function followTheme() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (dark) => {
    document.documentElement.classList.toggle("dark", dark);
    redraw();
  };
  preference.onchange = () => setDark(preference.matches);
  byId("theme").onclick = () => setDark(!document.documentElement.classList.contains("dark"));
  setDark(preference.matches);
}

followTheme();
showSummary();
showWinners();
const standing = (search) => (search.record ? 1e15 : 0) + search.trials.length;
showSearch(data.searches.reduce((a, b) => (standing(b) > standing(a) ? b : a)));
const drawRanges = showRanges(byId("ranges"), data.ranges);
drawRanges();
addEventListener("resize", () => {
  redraw();
  drawRanges();
});
