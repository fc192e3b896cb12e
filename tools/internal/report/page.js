"use strict";
// Everything from the input reaches the page through element(), as text nodes.
// The table and the program draw only the rows near the view, as both can be long.

const data = JSON.parse(document.getElementById("data").textContent);
const report = data.report;
const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function scaled(n, step, units) {
  let unit = 0;
  for (; n >= step && unit < units.length - 1; unit++) n /= step;
  return `${n >= 100 ? Math.round(n) : Number(n.toPrecision(3))} ${units[unit]}`;
}
const bytes = n => scaled(n, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
const flops = n => scaled(n, 1000, ["flop", "kflop", "Mflop", "Gflop", "Tflop", "Pflop", "Eflop"]);
const baseName = path => path.split(/[\\/]/).pop();
const where = place => place.source || (place.line ? `line ${place.line}` : "");
const axesOf = c => c.axes.join("+") || "none";

const reasons = {
  mismatch: "Shardings disagree", whole: "Whole dimension needed", partial: "Partial results",
  constraint: "Sharding constraint", boundary: "Signature, call or loop", halo: "Data across shards",
  no_rule: "Op without a rule", written: "Written in the program",
};

const collectives = report.collectives.map((c, i) => ({
  ...c,
  picture: data.pictures[i],
  words: [c.kind, axesOf(c), c.op, where(c), c.scope, c.cause.reason, reasons[c.cause.reason], c.cause.text].join(" ").toLowerCase(),
}));

const columns = [
  {name: "Kind", width: 18, key: c => c.kind},
  {name: "Axes", width: 12, key: axesOf},
  {name: "Bytes", width: 11, key: c => c.bytes, text: c => bytes(c.bytes), number: true},
  {name: "Trips", width: 9, key: c => c.trip_count, text: c => c.trip_count_known ? c.trip_count : "?", number: true},
  {name: "Op", width: 18, key: c => c.op.replace(/^\w+\./, "")},
  {name: "Source", width: 18, key: c => baseName(where(c))},
  {name: "Cause", width: 14, key: c => c.cause.reason},
];

const view = {column: columns[2], descending: true, reason: null, axes: null, shown: [], chosen: null};

// The table.

const batch = 100;
const collator = new Intl.Collator("en", {numeric: true});

function refresh() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const {key, number} = view.column;
  const compare = number ? (a, b) => a - b : collator.compare;
  view.shown = collectives
    .filter(c => (view.reason ?? c.cause.reason) === c.cause.reason && (view.axes ?? axesOf(c)) === axesOf(c))
    .filter(c => words.every(word => c.words.includes(word)))
    .sort((a, b) => compare(key(a), key(b)) * (view.descending ? -1 : 1));
  byId("count").textContent = `${view.shown.length} of ${collectives.length}, ${bytes(view.shown.reduce((sum, c) => sum + c.bytes, 0))}`;
  for (const column of columns) {
    column.header.ariaSort = column !== view.column ? null : view.descending ? "descending" : "ascending";
  }
  byId("rows").replaceChildren();
  byId("scroller").scrollTop = 0;
  addRows(batch);
}

function addRows(count) {
  const rows = byId("rows");
  rows.append(...view.shown.slice(rows.children.length, count).map(c => {
    const cells = columns.map(column => {
      const text = String((column.text ?? column.key)(c));
      return element("td", {className: column.number ? "number" : "", title: text}, text);
    });
    return element("tr", {className: c === view.chosen ? "chosen" : "", onclick: () => choose(c, true)}, ...cells);
  }));
}

function choose(c, reveal) {
  view.chosen = c;
  byId("rows").querySelector(".chosen")?.classList.remove("chosen");
  const index = view.shown.indexOf(c);
  if (index >= 0) {
    addRows(index + batch);
    const row = byId("rows").children[index], scroller = byId("scroller");
    row.classList.add("chosen");
    scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, row.offsetTop - row.offsetHeight), row.offsetTop + row.offsetHeight - scroller.clientHeight);
  }
  if (reveal && c.line) byId("program").scrollTop = (c.line - 1) * lineHeight - byId("program").clientHeight / 2;
  drawDetail(c);
  drawLines();
}

function setUpTable() {
  for (const column of columns) {
    const onclick = () => {
      view.descending = view.column === column ? !view.descending : Boolean(column.number);
      view.column = column;
      refresh();
    };
    column.header = element("th", {className: column.number ? "number" : "", onclick}, element("button", {}, column.name));
    column.header.style.width = `${column.width}%`;
    byId("columns").append(column.header);
  }
  const scroller = byId("scroller");
  byId("filter").oninput = refresh;
  scroller.onscroll = () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) addRows(byId("rows").children.length + batch);
  };
  scroller.onkeydown = event => {
    const next = view.shown[view.shown.indexOf(view.chosen) + {ArrowDown: 1, ArrowUp: -1}[event.key]];
    if (next) {
      event.preventDefault();
      choose(next, true);
    }
  };
}

// The selected collective.

// ranges writes sorted ids as "0–3, 8".
function ranges(ids) {
  const runs = [];
  for (const id of [...ids].sort((a, b) => a - b)) {
    if (runs.at(-1)?.[1] === id - 1) runs.at(-1)[1] = id;
    else runs.push([id, id]);
  }
  return runs.map(([first, last]) => first === last ? first : `${first}${last > first + 1 ? "–" : ", "}${last}`).join(", ");
}

// drawTiles lays the last split dimension across, unless that is the first dimension, and the others down.
function drawTiles(label, side, grid, shape) {
  const counts = grid.Counts ?? [];
  const total = counts.reduce((a, b) => a * b, 1), holders = grid.Devices.length / total;
  const lastSplit = counts.findLastIndex(n => n > 1);
  const tiles = element("div", {className: "tiles"});
  tiles.style.gridTemplateColumns = `repeat(${lastSplit > 0 ? counts[lastSplit] : 1}, minmax(2.2em, 1fr))`;
  tiles.style.gridAutoRows = "minmax(1.2em, 1fr)";
  for (let t = 0; t < total; t++) {
    const devices = grid.Devices.slice(t * holders, (t + 1) * holders), box = [];
    for (let d = shape.length - 1, rest = t; d >= 0; d--) {
      const count = counts[d] ?? 1, size = Math.ceil(shape[d] / count), index = rest % count;
      box.unshift(shape[d] < 0 ? ":" : `${Math.min(index * size, shape[d])}:${Math.min((index + 1) * size, shape[d])}`);
      rest = Math.floor(rest / count);
    }
    const title = `[${box.join(", ")}] on devices ${ranges(devices)}`;
    const tile = element("div", {className: grid.Parts > 1 ? "tile partial" : "tile", title}, ranges(devices));
    tile.style.backgroundColor = `oklch(86% 0.07 ${250 + 360 * Math.min(...devices) / report.devices})`;
    tiles.append(tile);
  }
  return element("figure", {}, element("figcaption", {}, element("b", {}, label), " ", element("code", {}, side.sharding)), tiles);
}

function drawDetail(c) {
  const [before, after, groups] = c.picture;
  const trips = !c.trip_count_known ? " on each of an unknown number of trips" : c.trip_count === 1 ? "" : ` × ${c.trip_count} trips`;
  const parts = [
    element("h2", {}, `${c.kind} along ${axesOf(c)}: ${bytes(c.bytes_per_run)}${trips}${c.conditional ? ", in a branch" : ""}`),
    element("p", {className: "muted"}, [c.op, where(c), c.scope].filter(Boolean).join(" · ")),
    element("p", {}, c.cause.text),
  ];
  if (before >= 0) {
    const shape = c.cause.shape ?? [];
    parts.push(
      element("div", {className: "pictures"},
        drawTiles("Before", c.cause.from, data.grids[before], shape), drawTiles("After", c.cause.to, data.grids[after], shape)),
      element("p", {className: "muted"}, `Each tile of the ${c.cause.tensor} shows the devices that hold it.` +
        (data.grids[before].Parts > 1 ? " Hatched tiles hold partial values." : "")));
  }
  if (groups >= 0) {
    const permutes = c.kind === "collective_permute", all = data.groups[groups], shown = 16;
    const listed = all.slice(0, shown).map(group => permutes ? group.join("→") : `{${ranges(group)}}`).join(" ");
    parts.push(element("p", {className: "muted"}, `${permutes ? "Pairs" : "Groups"}: ${listed}${all.length > shown ? " …" : ""}`));
  } else if (c.group_size > 0) {
    parts.push(element("p", {className: "muted"}, "The mesh has too many devices to draw."));
  }
  byId("detail").replaceChildren(...parts);
}

// The program.

const lineHeight = 18;
const costs = new Map(); // by line: the bytes, and the costliest collective
for (const c of collectives) {
  if (!costs.has(c.line)) costs.set(c.line, {bytes: 0, costliest: c});
  costs.get(c.line).bytes += c.bytes;
}
const highestCost = [...costs.values()].reduce((most, cost) => Math.max(most, cost.bytes), 1);

function drawLines() {
  const program = byId("program"), margin = 20;
  const first = Math.max(Math.floor(program.scrollTop / lineHeight) - margin, 0);
  const texts = data.lines.slice(first, first + Math.ceil(program.clientHeight / lineHeight) + 2 * margin);
  byId("lines").replaceChildren(...texts.map((text, i) => {
    const number = first + i + 1, cost = costs.get(number);
    const line = element("div", {className: "line"}, element("span", {}, number), element("span", {className: "cost"}, cost ? bytes(cost.bytes) : ""), text);
    line.style.top = `${(number - 1) * lineHeight}px`;
    line.classList.toggle("chosen", number === view.chosen?.line);
    if (cost) {
      line.classList.add("costly");
      line.style.background = `rgb(240 120 30 / ${0.12 + 0.3 * cost.bytes / highestCost})`;
      line.onclick = () => choose(cost.costliest, false);
    }
    return line;
  }));
}

// The totals.

// drawBars draws a bar for each share. A click on one filters the table by view[field].
function drawBars(id, shares, field, label) {
  const buttons = shares.map(share => {
    const bar = element("span", {className: "bar"});
    bar.style.width = `${100 * share.bytes / (shares[0].bytes || 1)}%`;
    const onclick = () => {
      view[field] = view[field] === share.name ? null : share.name;
      buttons.forEach((button, i) => button.ariaPressed = shares[i].name === view[field]);
      refresh();
    };
    return element("button", {onclick, ariaPressed: false, title: `Show only these ${share.collectives} in the table`},
      element("span", {}, label(share.name)), bar, element("span", {className: "number"}, bytes(share.bytes)));
  });
  byId(id).append(...(shares.length ? buttons : [element("p", {className: "muted"}, "None.")]));
}

function drawTotals() {
  const totals = report.totals;
  document.title = `${baseName(report.file)} · shardwright explain`;
  byId("title").textContent = `@${report.function} in ${baseName(report.file)}`;
  byId("subtitle").textContent = `${report.devices} ${report.devices === 1 ? "device" : "devices"}${report.mesh && ` (${report.mesh})`}`;
  byId("figures").append(...[
    ["Received per device", bytes(totals.bytes)], ["Memory per device", bytes(totals.memory)],
    ["Memory unsharded", bytes(totals.unsharded_memory)], ["Compute per device", flops(totals.flops)],
  ].map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
  drawBars("causes", totals.by_reason, "reason", name => reasons[name] ?? name);
  drawBars("axes", totals.by_axes, "axes", name => name);
  const items = report.replicated.map(r => element("li", {}, element("b", {}, bytes(r.bytes)), ` ${r.tensor}, ${r.name} `, element("span", {className: "muted"}, baseName(where(r)))));
  byId("replicated").append(...(items.length ? items : [element("li", {className: "muted"}, "None.")]));
  byId("notes").append(...report.notes.map(note => element("p", {}, note)));
}

drawTotals();
setUpTable();
byId("lines").style.height = `${data.lines.length * lineHeight}px`;
byId("program").onscroll = window.onresize = drawLines;
refresh();
if (collectives.length) {
  choose(collectives[0], true);
} else {
  byId("detail").append(element("p", {className: "muted"}, "The program needs no communication."));
  drawLines();
}
