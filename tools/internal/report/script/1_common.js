"use strict";
// The files of this folder are joined in order. Everything from the input reaches the page through
// element(), as text nodes. The table and the program draw only the rows in view, as both can be long.

const data = JSON.parse(document.getElementById("data").textContent);
const report = data.report;
const timed = Boolean(report.totals.bound);
const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
const muted = (...children) => element("p", {className: "muted"}, ...children);

function scaled(n, step, units) {
  let unit = 0;
  for (; n >= step && unit < units.length - 1; unit++) n /= step;
  return `${n >= 100 ? Math.round(n) : Number(n.toPrecision(3))} ${units[unit]}`;
}
const bytes = n => scaled(n, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
const flops = n => scaled(n, 1000, ["flop", "kflop", "Mflop", "Gflop", "Tflop", "Pflop", "Eflop"]);
const seconds = (n = 0) => scaled(n * 1e9, 1000, ["ns", "us", "ms", "s"]);
const sum = (list, value) => list.reduce((total, item) => total + value(item), 0);
const clamp = (n, low, high) => Math.max(Math.min(n, high), low);

const baseName = path => path.split(/[\\/]/).pop();
const shortOp = op => op.replace(/^\w+\./, "");
const axesOf = row => row.axes.join("+") || "none";
const passOf = row => row.backward ? "backward" : "forward";
const devicesOf = layout => `${layout.devices} ${layout.devices === 1 ? "device" : "devices"}${layout.mesh && ` (${layout.mesh})`}`;

function where(place, name = baseName) {
  if (!place.source) return place.line ? `line ${place.line}` : "";
  return name(place.source) + (place.caller ? ` from ${name(place.caller)}` : "");
}

// linkTo leads to the line of a place, if it has one.
function linkTo(place, text = where(place)) {
  if (!place.line) return text;
  return element("button", {className: "link", title: `Show line ${place.line}`, onclick: () => showLine(place.line)}, text);
}

const reasons = {
  mismatch: "Shardings disagree", whole: "Whole dimension needed", partial: "Partial results",
  constraint: "Sharding constraint", boundary: "Signature, call or loop", halo: "Data across shards",
  no_rule: "Op without a rule", written: "Written in the program", once: "Sent from one device",
};

// words has what the filter finds of a row, and lines the numbers.
function searchable(row, ...texts) {
  row.words = [row.op, where(row, String), passOf(row), row.reason, reasons[row.reason], ...texts].join(" ").toLowerCase();
  row.lines = [row.source, row.caller ?? ""].map(source => source.split(":").pop());
  return row;
}
const collectives = report.collectives.map((c, i) =>
  searchable({...c, reason: c.cause.reason, picture: data.pictures[i]}, c.kind, c.scope, c.cause.text));
const groups = report.groups.map(g =>
  searchable({...g, members: g.collectives.map(i => collectives[i])}, ...g.kinds, collectives[g.collectives[0]].cause.text));
for (const row of [...collectives, ...groups]) row.inputLines = new Set((row.members ?? [row]).map(c => c.line));

// stepFor returns where a key leads from an index of a list, or undefined for another key.
function stepFor(key, index, length, page) {
  const target = {ArrowDown: index + 1, ArrowUp: index - 1, PageDown: index + page, PageUp: index - page, Home: 0, End: length - 1}[key];
  return target === undefined || length === 0 ? undefined : clamp(target, 0, length - 1);
}

// plainTable draws all of some rows. A column has a name, a width and a cell.
function plainTable(columns, rows) {
  const cell = (tag, column, content) =>
    element(tag, {className: column.number ? "number" : "", title: content.textContent ?? content}, content);
  const headers = columns.map(column => Object.assign(cell("th", column, column.name), {style: `width: ${column.width}%`}));
  return element("table", {}, element("thead", {}, element("tr", {}, ...headers)),
    element("tbody", {}, ...rows.map(row => element("tr", {}, ...columns.map(column => cell("td", column, column.cell(row)))))));
}

function barOf(label, value, most) {
  const bar = element("span", {className: "bar", style: `width: ${100 * value / (most || 1)}%`});
  return [element("span", {}, label), bar, element("span", {className: "number"}, bytes(value))];
}
