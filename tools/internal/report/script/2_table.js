
// The table of groups, or of collectives.

const rowHeight = 24;
const collator = new Intl.Collator("en", {numeric: true});
const axisNames = new Set(collectives.flatMap(c => [axesOf(c), ...c.axes, ...c.axes.map(wholeAxis)]).map(name => name.toLowerCase()));

function wholeAxis(name) {
  return name.replace(/:\(\d+\)\d+$/, "");
}

function columnsOf(kind, count) {
  return [
    {name: "Source", width: 19, key: row => where(row)},
    {name: "Kind", width: 16, key: kind},
    {name: "Axes", width: 10, key: axesOf},
    {name: "Bytes", width: 11, key: row => row.bytes, text: row => bytes(row.bytes), number: true},
    ...timed ? [{name: "Time", width: 10, key: row => row.seconds ?? 0, text: row => seconds(row.seconds), number: true}] : [],
    {name: "Count", width: 9, key: count, text: row => count(row) + (row.trip_count_known ? "" : "+"), number: true},
    {name: "Pass", width: 11, key: passOf},
    {name: "Op", width: 14, key: row => shortOp(row.op)},
    {name: "Cause", width: 11, key: row => row.reason},
  ];
}

const tables = {
  Groups: {rows: groups, columns: columnsOf(g => g.kinds.join(", "), g => g.count)},
  Collectives: {rows: collectives, columns: columnsOf(c => c.kind, c => Math.round(c.trip_count))},
};
for (const table of Object.values(tables)) Object.assign(table, {column: table.columns[timed ? 4 : 3], descending: true, chosen: null});

// filters has those that a click has set, by name. Each has a label, and keeps some rows.
const view = {table: tables.Groups, shown: [], filters: new Map()};

// matches takes the name of an axis, and a number, for just that: both also occur in every sharding and shape.
function matches(row, word) {
  if (axisNames.has(word)) return [axesOf(row), ...row.axes, ...row.axes.map(wholeAxis)].some(name => name.toLowerCase() === word);
  if (/^\d+$/.test(word)) return row.inputLines.has(Number(word)) || row.lines.includes(word);
  return row.words.includes(word);
}

function setFilter(name, filter) {
  if (filter) view.filters.set(name, filter);
  else view.filters.delete(name);
  refresh();
}

function refresh() {
  const {rows, columns, column, descending, chosen} = view.table;
  const words = byId("filter").value.toLowerCase().split(/\s+/), filters = [...view.filters.values()];
  const compare = column.number ? (a, b) => a - b : collator.compare;
  view.shown = rows
    .filter(row => filters.every(filter => filter.keeps(row)) && words.every(word => matches(row, word)))
    .sort((a, b) => compare(column.key(a), column.key(b)) * (descending ? -1 : 1));
  byId("count").textContent = `${view.shown.length} of ${rows.length}, ${bytes(sum(view.shown, row => row.bytes))}`;
  byId("status").textContent = chosen && !view.shown.includes(chosen) ? "The filter hides the selected row." : "";
  byId("chips").replaceChildren(...[...view.filters].map(([name, filter]) => {
    const onclick = () => { setFilter(name, null); byId("scroller").focus(); };
    return element("button", {className: "chip", ariaLabel: `Clear the filter ${filter.label}`, onclick}, `${filter.label} ×`);
  }));
  for (const bar of document.querySelectorAll(".bars button")) bar.ariaPressed = filters.includes(bar.filter);
  for (const other of columns) other.header.ariaSort = other !== column ? null : descending ? "descending" : "ascending";
  if (columns[0].header.parentNode === null) byId("columns").replaceChildren(...columns.map(other => other.header));
  byId("scroller").scrollTop = 0;
  drawRows();
}

const rowsInView = () => Math.max(Math.floor(byId("scroller").clientHeight / rowHeight) - 1, 1);

// drawRows fills the table, which sticks to the top of its scroller, with the rows that have been scrolled to.
function drawRows() {
  const scroller = byId("scroller"), count = rowsInView(), hidden = Math.max(view.shown.length - count, 0);
  scroller.firstElementChild.style.height = hidden ? `${scroller.clientHeight + hidden * rowHeight}px` : "";
  const first = clamp(Math.round(scroller.scrollTop / rowHeight), 0, hidden);
  byId("rows").replaceChildren(...view.shown.slice(first, first + count).map(row => {
    const cells = view.table.columns.map(column => {
      const text = String((column.text ?? column.key)(row));
      return element("td", {className: column.number ? "number" : "", title: text}, text);
    });
    return element("tr", {className: row === view.table.chosen ? "chosen" : "", onclick: () => choose(row)}, ...cells);
  }));
}

// choose selects a row of the table that is shown, and brings it and its line into view.
function choose(row) {
  view.table.chosen = row;
  const hidden = !view.shown.includes(row);
  if (hidden) {
    byId("filter").value = "";
    view.filters.clear();
    refresh();
  }
  byId("status").textContent = hidden ? "The filter hid this row, so it is cleared." : "";
  const scroller = byId("scroller"), index = view.shown.indexOf(row);
  scroller.scrollTop = clamp(scroller.scrollTop, (index + 1 - rowsInView()) * rowHeight, index * rowHeight);
  drawRows();
  drawDetail(row);
  showLine(row.line);
}

function chooseCollective(c) {
  showTab("Collectives");
  choose(c);
}

function setUpTable() {
  for (const table of Object.values(tables)) {
    for (const column of table.columns) {
      const onclick = () => {
        table.descending = table.column === column ? !table.descending : Boolean(column.number);
        table.column = column;
        refresh();
      };
      column.header = element("th", {className: column.number ? "number" : "", style: `width: ${column.width}%`, onclick}, element("button", {}, column.name));
    }
  }
  const scroller = byId("scroller"), filter = byId("filter");
  filter.oninput = () => {
    refresh();
    if (/^\d+$/.test(filter.value) && view.shown.length === 0) showLine(Number(filter.value));
  };
  filter.onkeydown = event => {
    if (event.key !== "Enter" || view.shown.length === 0) return;
    choose(view.shown[0]);
    scroller.focus();
  };
  scroller.onscroll = drawRows;
  scroller.onkeydown = event => {
    const next = stepFor(event.key, view.shown.indexOf(view.table.chosen), view.shown.length, rowsInView());
    if (next === undefined) return;
    event.preventDefault();
    choose(view.shown[next]);
  };
}
