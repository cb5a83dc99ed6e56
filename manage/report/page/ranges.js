// For each range tuning, how much its selector loses at the shapes that it was not fitted to.
const lossOf = (point) => point.timeNs / point.bestNs - 1;
const percentText = (share) => `${Number((100 * share).toPrecision(3))}%`;

function drawLoss(holder, range, axis) {
  const { height, left, right, top, bottom } = CHART;
  const points = range.points.filter((point) => point.timeNs);
  // A logarithmic axis cannot hold a size under 1.
  const [scaleOf, ticksOf] = axis.from >= 1 ? [logScale, logTicks] : [linearScale, linearTicks];
  const x = scaleOf(axis.from, axis.to, left, holder.clientWidth - right);
  const most = Math.max(0.05, ...points.map(lossOf));
  const y = linearScale(0, most, height - bottom, top);
  const ticks = ticksOf(axis.from, axis.to).filter(Number.isInteger);
  const step = Math.ceil(ticks.length / 7);
  const dots = points.map((point) =>
    svg("path", { class: "loss", d: `M${x(Number(new Map(point.shape).get(axis.name)))},${y(lossOf(point))}h0` },
      svg("title", {},
        `${pairsText(point.shape)}: ${timeText(point.timeNs)}, and at best ${timeText(point.bestNs)}`)));
  drawChart(holder, `The time lost, by ${axis.name}`,
    { scale: x, ticks: ticks.filter((_, i) => i % step === 0), text: countText },
    { scale: y, ticks: linearTicks(0, most), text: percentText }, dots);
}

// Returns a function that draws the charts, which need to know their width.
function showRanges(holder, ranges) {
  const charts = [];
  holder.hidden = !ranges.length;
  for (const range of ranges) {
    const unserved = range.points.filter((point) => !point.timeNs).length;
    const own = range.axes.map((axis) => ({ range, axis, holder: html("div", {}) }));
    charts.push(...own);
    holder.append(
      html("h2", {}, `Loss over the range: ${range.name} ${range.text} on ${range.device}`),
      html("p", { class: "quiet" },
        `${countText(range.binaries)} ${range.binaries === 1 ? "binary" : "binaries"}. ` +
        `A dot for each of ${plural(range.points.length - unserved, "held-out shape")}: how much ` +
        "longer the selector's choice takes than the best that was measured there." +
        (unserved ? ` No binary serves ${countText(unserved)} more.` : "")),
      html("div", { class: "charts" },
        own.map((chart) => html("div", {}, html("h3", {}, chart.axis.name), chart.holder))));
  }
  return () => charts.forEach((chart) => drawLoss(chart.holder, chart.range, chart.axis));
}
