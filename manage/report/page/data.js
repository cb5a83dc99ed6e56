// What the page derives from the store's data. Nothing here touches the document.
const LOG_LEFT_OUT = -2;
const MOST_LEVELS = 24;

// The fields of a row, as data.c writes them. The parameters' value indexes follow.
function readTrial(row, outcomes) {
  const [outcome, timeNs, spreadNs, launches, limitNs, buildMs, endedMs, elapsedMs, log,
    registers, scratchBytes, localBytes] = row;
  const works = outcomes[outcome] === "ok" && timeNs > 0;
  return {
    outcome: outcomes[outcome], works, timeNs, spreadNs, launches, limitNs, buildMs, endedMs,
    elapsedMs, log, registers, scratchBytes, localBytes, values: row.slice(12), number: 0, runMs: 0,
  };
}

const compareTexts = new Intl.Collator("en", { numeric: true }).compare;

// Sorts a parameter's values, and joins neighbours into levels if there are too many to show.
function describeParam({ name, values }, index) {
  const numeric = values.every((text) => text.trim() && Number.isFinite(Number(text)));
  const order = values.map((_, value) => value).sort((a, b) =>
    numeric ? values[a] - values[b] : compareTexts(values[a], values[b]));
  const width = Math.ceil(values.length / MOST_LEVELS);
  const rankOf = new Int32Array(values.length);
  order.forEach((value, rank) => (rankOf[value] = rank));
  const levels = [];
  for (let rank = 0; rank < order.length; rank += width) {
    const last = Math.min(rank + width, order.length) - 1;
    levels.push(values[order[rank]] + (last > rank ? `–${values[order[last]]}` : ""));
  }
  const rank = (trial) => rankOf[trial.values[index]] ?? -1;
  return {
    name, levels, rank,
    text: (trial) => values[trial.values[index]] ?? "",
    level: (trial) => Math.floor(rank(trial) / width), // -1 if the trial lacks the parameter
  };
}

// Each parameter's share of the variance in log time. The effects are fitted together, since a
// guided search and constraints both make parameters move in step.
function rateParams(params, working) {
  const rest = Float64Array.from(working, (trial) => Math.log(trial.timeNs));
  const mean = rest.reduce((sum, value) => sum + value, 0) / rest.length;
  rest.forEach((value, i) => (rest[i] = value - mean));
  const squares = () => rest.reduce((sum, value) => sum + value * value, 0);
  const fits = params.map((param) => {
    const levels = new Uint8Array(rest.length);
    const counts = new Float64Array(param.levels.length + 1);
    working.forEach((trial, i) => counts[(levels[i] = param.level(trial) + 1)]++);
    return { param, levels, counts, effects: new Float64Array(counts.length) };
  });
  for (let sweep = 0; sweep < 6; sweep++) {
    for (const { levels, counts, effects } of fits) {
      const steps = new Float64Array(counts.length);
      for (let i = 0; i < rest.length; i++) steps[levels[i]] += rest[i] / counts[levels[i]];
      for (let i = 0; i < rest.length; i++) rest[i] -= steps[levels[i]];
      steps.forEach((step, level) => (effects[level] += step));
    }
  }
  const noise = squares() / rest.length;
  for (const fit of fits)
    fit.explained = fit.effects.reduce((sum, effect, i) => sum + fit.counts[i] * effect ** 2, 0);
  const total = fits.reduce((sum, fit) => sum + fit.explained, squares());
  for (const { param, counts, explained } of fits) {
    const byChance = noise * (counts.filter(Boolean).length - 1);
    param.share = total > 1e-12 ? Math.max((explained - byChance) / total, 0) : 0;
  }
}

function analyse(search, outcomes) {
  const trials = search.trials.map((row) => readTrial(row, outcomes));
  trials.sort((a, b) => a.endedMs - b.endedMs);
  const latest = new Map();
  trials.forEach((trial, i) => {
    // The pause before a resumed run is not tuning time.
    const before = trials[i - 1];
    trial.number = i + 1;
    trial.runMs = before
      ? before.runMs + Math.min(trial.endedMs - before.endedMs, trial.elapsedMs)
      : trial.elapsedMs;
    latest.set(trial.values.join(), trial);
  });
  const variants = [...latest.values()];
  const working = variants.filter((trial) => trial.works);
  const params = search.params.map(describeParam);
  rateParams(params, working);
  working.sort((a, b) => a.timeNs - b.timeNs);
  const varying = params.filter((param) => param.levels.length > 1);
  return {
    trials, variants, working, params,
    ranked: varying.sort((a, b) => b.share - a.share),
    bestNs: working[0]?.timeNs,
    medianNs: working[working.length >> 1]?.timeNs,
    runMs: trials.at(-1)?.runMs ?? 0,
  };
}

const paramsText = (view, trial) =>
  pairsText(view.params.map((param) => [param.name, param.text(trial)]));
