// The two charts of times.
const CHART = { height: 240, left: 62, right: 22, top: 20, bottom: 26 };

function linearScale(least, most, from, to) {
  return (value) => from + ((value - least) / (most - least)) * (to - from);
}

function logScale(least, most, from, to) {
  const scale = linearScale(Math.log(least), Math.log(most), from, to);
  return (value) => scale(Math.log(value));
}

function linearTicks(least, most, smallestStep = 0) {
  const rough = (most - least) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((n) => n * power >= rough) * power, smallestStep);
  const first = Math.ceil(least / step);
  const count = Math.floor(most / step) - first + 1;
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

function logTicks(least, most) {
  const span = most / least;
  if (span < 5) return linearTicks(least, most);
  const ticks = [];
  for (let power = 10 ** Math.floor(Math.log10(least)); power < most; power *= 10)
    for (const n of span < 100 ? [1, 2, 5] : span < 3000 ? [1, 3] : [1]) ticks.push(n * power);
  return ticks.filter((tick) => tick >= least && tick <= most);
}

const tickTime = (ns) => timeText(ns).replace(/^\S+/, (number) => String(Number(number)));

// Each axis is {scale, ticks, text}.
function drawChart(holder, label, x, y, marks) {
  const { height, left, right } = CHART;
  const width = holder.clientWidth;
  const across = y.ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${left},${y.scale(tick)}H${width - right}` }),
    svg("text", { x: left - 8, y: y.scale(tick) + 4, "text-anchor": "end" }, y.text(tick)),
  ]);
  const along = x.ticks.map((tick) =>
    svg("text", { x: x.scale(tick), y: height - 6, "text-anchor": "middle" }, x.text(tick)));
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label };
  holder.replaceChildren(svg("svg", attributes, across, along, marks));
}

function progressAxis(view, from, to) {
  const [unitMs, unit] =
    view.runMs > 7200e3 ? [3600e3, " h"] : view.runMs > 180e3 ? [60e3, " min"] : [1e3, " s"];
  const timed = view.runMs > 0;
  const of = (trial) => (timed ? trial.runMs / unitMs : trial.number);
  const most = of(view.trials.at(-1));
  return {
    of,
    scale: linearScale(0, most, from, to),
    ticks: linearTicks(0, most, timed ? 0 : 1),
    text: (tick) => (timed ? Number(tick.toPrecision(3)) + unit : `#${tick}`),
  };
}

function drawProgress(holder, view) {
  const timed = view.trials.filter((trial) => trial.works);
  if (!timed.length) return holder.replaceChildren(nothing("No trial has a time."));
  const { height, left, right, top, bottom } = CHART;
  const least = timed.reduce((ns, trial) => Math.min(ns, trial.timeNs), Infinity) / 1.15;
  const most = timed.reduce((ns, trial) => Math.max(ns, trial.timeNs), 0) * 1.15;
  const end = holder.clientWidth - right;
  const x = progressAxis(view, left, end);
  const scale = logScale(least, most, height - bottom, top);
  // Marks that fall on one spot are drawn once, which bounds the drawing whatever the count.
  const dots = new Set(), ticks = new Set();
  const snap = (pixels) => Math.round(pixels / 2) * 2;
  let line = "", bestNs = Infinity;
  for (const trial of view.trials) {
    const at = snap(x.scale(x.of(trial)));
    if (!trial.works) {
      ticks.add(`M${at},4v7`);
      continue;
    }
    const level = snap(scale(trial.timeNs));
    dots.add(`M${at},${level}h0`);
    if (trial.timeNs < bestNs) line += line ? `H${at}V${level}` : `M${at},${level}`;
    bestNs = Math.min(bestNs, trial.timeNs);
  }
  const y = { scale, ticks: logTicks(least, most), text: tickTime };
  drawChart(holder, `The best time falls to ${timeText(bestNs)}`, x, y, [
    svg("path", { class: "dots", d: [...dots].join("") }),
    svg("path", { class: "ticks", d: [...ticks].join("") }),
    svg("path", { class: "best", d: `${line}H${end}` }),
  ]);
}

function drawSpread(holder, { working, bestNs, medianNs }) {
  if (!working.length) return holder.replaceChildren(nothing("No trial has a time."));
  const { height, left, right, top, bottom } = CHART;
  const least = bestNs / 1.05, most = working.at(-1).timeNs * 1.05;
  const counts = Array(Math.min(Math.ceil(2 * Math.sqrt(working.length)) + 6, 48)).fill(0);
  const binOf = logScale(least, most, 0, counts.length);
  for (const trial of working) counts[Math.floor(binOf(trial.timeNs))]++;
  const edge = (bin) => least * (most / least) ** (bin / counts.length);
  const tallest = Math.max(...counts);
  const x = logScale(least, most, left, holder.clientWidth - right);
  const y = linearScale(0, tallest, height - bottom, top);
  const bars = counts.map((count, bin) => {
    const size = count ? Math.max(y(0) - y(count), 1.5) : 0;
    const width = Math.max(x(edge(1)) - x(edge(0)) - 1, 1);
    const range = `${timeText(edge(bin))} to ${timeText(edge(bin + 1))}`;
    return svg("rect", { x: x(edge(bin)), y: y(0) - size, width, height: size },
      svg("title", {}, `${plural(count, "variant")}: ${range}`));
  });
  drawChart(holder, `The median variant takes ${timeText(medianNs)}`,
    { scale: x, ticks: logTicks(least, most), text: tickTime },
    { scale: y, ticks: linearTicks(0, tallest, 1), text: countText }, [
      ...bars,
      svg("path", { class: "marker", d: `M${x(medianNs)},${top - 4}V${y(0)}` }),
      svg("text", { x: x(medianNs), y: top - 8, "text-anchor": "middle" }, "median"),
    ]);
}
