// Building elements and wording numbers. Strings only ever become text nodes or attribute values.
const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== null) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const nothing = (why) => html("p", { class: "empty" }, why);
const countText = (count) => count.toLocaleString("en-US");
const plural = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const pairsText = (pairs) => pairs.map(([name, value]) => `${name}=${value}`).join(" ");
const digits = (number) => (number >= 99.95 ? number.toFixed(0) : number.toPrecision(3));

function scaledText(amount, units) {
  let step = 0;
  for (; amount >= 999.5 && step < units.length - 1; step++) amount /= 1000;
  return `${digits(amount)} ${units[step]}`;
}

const timeText = (ns) => scaledText(ns, ["ns", "µs", "ms", "s"]);

function durationText(ms) {
  if (ms < 120e3) return ms ? timeText(ms * 1e6) : "";
  return ms < 7200e3 ? `${digits(ms / 60e3)} min` : `${digits(ms / 3600e3)} h`;
}

function rateText({ timeNs, flops, bytes }) {
  if (!timeNs || !(flops || bytes)) return "";
  const units = ["", "k", "M", "G", "T"].map((prefix) => prefix + (flops ? "FLOP/s" : "B/s"));
  return scaledText(((flops || bytes) / timeNs) * 1e9, units);
}

const firstLine = (log) => {
  const lines = log.split("\n").filter((line) => line.trim());
  return (lines.find((line) => /error/i.test(line)) ?? lines[0] ?? "").slice(0, 200);
};
