// The failures, and the table of trials. Only one page of rows is ever in the document.
const PAGE_ROWS = 50;
const MOST_CAUSES = 20;
const OUTCOME_TEXTS = {
  rejected: "broke a device limit or the launch geometry",
  build_failed: "did not compile",
  launch_failed: "refused at launch",
  wrong_result: "gave a wrong result",
  timed_out: "ran into the time-out",
  crashed: "crashed the worker",
  too_slow: "cut short, unchecked, for being far slower than the best",
};

const logOf = (trial, logs) =>
  trial.log === LOG_LEFT_OUT ? "Left out to keep the page small; the journal has it."
    : logs[trial.log] ?? "";

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

function drawFailures(holder, view, logs) {
  // Logs that differ only in numbers and temporary names have one cause.
  const causes = new Map();
  const causeOf = (trial) => {
    if (!causes.has(trial.log))
      causes.set(trial.log, firstLine(logOf(trial, logs)).replace(/\S*\/\S+|\d+/g, "#"));
    return causes.get(trial.log);
  };
  const drawCause = (alike, i) => {
    const log = logOf(alike[0], logs) || "No log.";
    return html("details", { open: i ? null : "" },
      html("summary", {}, `${countText(alike.length)} × `, html("code", {}, firstLine(log))),
      html("p", { class: "quiet" }, `First with ${paramsText(view, alike[0]) || "no parameters"}`),
      html("pre", {}, log));
  };
  const failed = view.variants.filter((trial) => trial.outcome !== "ok");
  const kinds = groupBy(failed, (trial) => trial.outcome).map((kind) => {
    const groups = groupBy(kind, causeOf), more = groups.length - MOST_CAUSES;
    return html("details", {},
      html("summary", {}, html("b", { class: "bad" }, kind[0].outcome),
        ` ${countText(kind.length)} ${OUTCOME_TEXTS[kind[0].outcome] ?? ""}`),
      groups.slice(0, MOST_CAUSES).map(drawCause),
      more > 0 ? html("p", { class: "quiet" }, `The table has ${plural(more, "more cause")}.`) : null);
  });
  holder.replaceChildren(...(kinds.length ? kinds : [nothing("None.")]));
}

// A column's `key` is a number, which is infinite where the cell is empty.
function trialColumns(view, logs) {
  const timed = (of) => (trial) => (trial.works ? of(trial) : Infinity);
  const measure = (name, key, text) => ({
    name, key, class: "number", cell: (trial) => (key(trial) < Infinity ? text(key(trial)) : ""),
  });
  const outcomes = [...new Set(view.trials.map((trial) => trial.outcome))].sort();
  const logCell = (trial) => {
    const log = logOf(trial, logs);
    if (!log) return trial.limitNs ? `over ${timeText(trial.limitNs)}` : "";
    return html("details", {}, html("summary", {}, firstLine(log)), html("pre", {}, log));
  };
  return [
    measure("#", (trial) => trial.number, String),
    {
      name: "Outcome",
      key: (trial) => outcomes.indexOf(trial.outcome),
      cell: ({ outcome }) => html("span", { class: outcome === "ok" ? null : "bad" }, outcome),
    },
    measure("Time", timed((trial) => trial.timeNs), timeText),
    measure("× best", timed((trial) => trial.timeNs / view.bestNs || Infinity), digits),
    ...view.params.map(({ name, rank, text }) => ({ name, key: rank, cell: text, class: "number" })),
    measure("Spread", timed((trial) => trial.spreadNs / trial.timeNs),
      (share) => `${(100 * share).toFixed(1)}%`),
    measure("Launches", (trial) => trial.launches || Infinity, countText),
    measure("Build", (trial) => trial.buildMs || Infinity, durationText),
    ...[["Registers", "registers"], ["Scratch B", "scratchBytes"], ["Local B", "localBytes"]]
      .filter(([, field]) => view.trials.some((trial) => trial[field] > 0))
      .map(([name, field]) =>
        measure(name, (trial) => (trial[field] < 0 ? Infinity : trial[field]), countText)),
    { name: "Log", key: (trial) => (trial.log < 0 ? Infinity : trial.log), cell: logCell },
  ];
}

// Every word must hold: NAME=VALUE for a parameter, anything else within the log.
function wordTests(text, view, logs) {
  return text.split(/[\s,]+/).filter(Boolean).map((word) => {
    const param = view.params.find(({ name }) => word.startsWith(`${name}=`));
    if (param) return (trial) => param.text(trial) === word.slice(param.name.length + 1);
    const found = logs.map((log) => log.toLowerCase().includes(word.toLowerCase()));
    return (trial) => found[trial.log];
  });
}

class TrialTable {
  constructor(view, logs) {
    Object.assign(this, { view, logs, columns: trialColumns(view, logs), direction: 1 });
    this.sortedBy = this.columns[2];
    const outcomes = groupBy(view.trials, (trial) => trial.outcome).map((alike) =>
      html("option", { value: alike[0].outcome }, `${alike[0].outcome} (${countText(alike.length)})`));
    byId("outcome-filter").replaceChildren(html("option", { value: "" }, "Any outcome"), ...outcomes);
    byId("trial-filter").value = "";
    byId("outcome-filter").onchange = byId("trial-filter").oninput = () => this.select();
    byId("cell-filter").onclick = () => this.limitToCell("", null);
    byId("previous").onclick = () => this.draw(this.first - PAGE_ROWS);
    byId("next").onclick = () => this.draw(this.first + PAGE_ROWS);
    this.limitToCell("", null);
  }

  limitToCell(label, test) {
    this.cellTest = test;
    byId("cell-filter").hidden = !test;
    byId("cell-filter").textContent = `${label} ×`;
    this.select();
  }

  sortBy(column) {
    this.direction = column === this.sortedBy ? -this.direction : 1;
    this.sortedBy = column;
    this.select();
    byId("trials").querySelector("[aria-sort] button").focus({ preventScroll: true });
  }

  select() {
    const tests = wordTests(byId("trial-filter").value, this.view, this.logs);
    const outcome = byId("outcome-filter").value;
    if (outcome) tests.push((trial) => trial.outcome === outcome);
    if (this.cellTest) tests.push(this.cellTest);
    const keys = Float64Array.from(this.view.trials, (trial) => {
      const key = this.sortedBy.key(trial);
      return key < Infinity ? key * this.direction : Number.MAX_VALUE;
    });
    this.rows = this.view.trials
      .filter((trial) => tests.every((test) => test(trial)))
      .sort((a, b) => keys[a.number - 1] - keys[b.number - 1]);
    this.draw(0);
  }

  draw(first) {
    this.first = first;
    const shown = this.rows.slice(first, first + PAGE_ROWS), last = first + shown.length;
    const order = this.direction > 0 ? "ascending" : "descending";
    const heads = this.columns.map((column) =>
      html("th", { class: column.class ?? null, "aria-sort": column === this.sortedBy ? order : null },
        html("button", { type: "button", click: () => this.sortBy(column) }, column.name)));
    const rows = shown.map((trial) => html("tr", {}, this.columns.map((column) =>
      html("td", { class: column.class ?? null }, column.cell(trial)))));
    byId("trials").replaceChildren(html("thead", {}, html("tr", {}, heads)), html("tbody", {}, rows));
    byId("range").textContent = shown.length
      ? `${countText(first + 1)}–${countText(last)} of ${countText(this.rows.length)}` : "None";
    byId("previous").disabled = first === 0;
    byId("next").disabled = last === this.rows.length;
  }
}
