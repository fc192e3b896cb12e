
// The tabs and the totals.

const tabs = new Map([
  ["Groups", {panel: "table"}],
  ["Collectives", {panel: "table"}],
  ["Memory", {panel: "memory", draw: drawMemory}],
  ...report.advice ? [["Advice", {panel: "advice", draw: drawAdvice, count: report.advice.length}]] : [],
  ...report.against ? [["Comparison", {panel: "comparison", draw: drawComparison}]] : [],
]);

function showTab(name) {
  const tab = tabs.get(name), changed = tab.button.ariaSelected !== "true";
  for (const other of tabs.values()) {
    Object.assign(other.button, {ariaSelected: other === tab, tabIndex: other === tab ? 0 : -1});
    byId(other.panel).hidden = other.panel !== tab.panel;
  }
  byId("filter").style.visibility = tables[name] ? "" : "hidden";
  if (tables[name] && changed) {
    view.table = tables[name];
    refresh();
  }
}

// openTab also shows the tab's own selection.
function openTab(name) {
  showTab(name);
  if (name === "Memory" && report.memory.timeline.length) drawPeak();
  else if (tables[name] && view.shown.length) choose(view.shown.includes(view.table.chosen) ? view.table.chosen : view.shown[0]);
}

function setUpTabs() {
  const names = [...tabs.keys()];
  for (const [name, tab] of tabs) {
    const onkeydown = event => {
      const next = names[names.indexOf(name) + {ArrowRight: 1, ArrowLeft: -1}[event.key]];
      if (!next) return;
      openTab(next);
      tabs.get(next).button.focus();
    };
    tab.button = element("button", {id: `tab-${name}`, role: "tab", onclick: () => openTab(name), onkeydown}, tab.count ? `${name} (${tab.count})` : name);
    byId("tabs").append(tab.button);
    if (tab.draw) byId(tab.panel).append(...tab.draw());
  }
}

// drawBars draws a bar for each share. A click on one keeps the rows that nameOf gives its name.
function drawBars(id, shares, nameOf, label) {
  const buttons = shares.map(share => {
    const filter = {label: label(share.name), keeps: row => nameOf(row) === share.name};
    const onclick = () => {
      if (byId("table").hidden) showTab("Groups");
      setFilter(id, view.filters.get(id) === filter ? null : filter);
    };
    return element("button", {onclick, filter, title: "Show only these in the table"}, ...barOf(filter.label, share.bytes, shares[0].bytes));
  });
  byId(id).append(...shares.length ? buttons : [muted("None.")]);
}

function drawTotals() {
  const {totals, memory} = report;
  document.title = `${baseName(report.file)} · shardwright explain`;
  byId("title").textContent = `@${report.function} in ${baseName(report.file)}`;
  byId("subtitle").textContent = devicesOf(report) + (report.machine ? `, ${report.machine}` : "");
  byId("figures").append(...[
    ...timed ? [[`Time, bound by ${totals.bound}`, seconds(totals.seconds)]] : [],
    ["Received per device", bytes(totals.bytes) + (report.unknown_loops.length ? " or more" : "")],
    [memory.limit ? `Memory: ${memory.fits ? "fits" : "does not fit"} in ${bytes(memory.limit)}` : "Memory per device", bytes(totals.memory), memory.fits === false],
    ["Memory unsharded", bytes(totals.unsharded_memory)],
    ["Compute per device", flops(totals.flops) + (report.unpriced.length ? " or more" : "")],
  ].map(([name, value, warn]) => element("div", {className: warn ? "warn" : ""}, element("dt", {}, name), element("dd", {}, value))));
  drawBars("causes", totals.by_reason, row => row.reason, name => reasons[name] ?? name);
  drawBars("axes", totals.by_axes, axesOf, name => name);
  byId("notes").append(
    ...report.unknown_loops.map(loop => element("p", {className: "warn"}, "The trip count of this loop is not known: ", linkTo(loop))),
    ...report.unpriced.map(op => element("p", {className: "warn"}, `The cost of ${op.op} is not known: `, linkTo(op))),
    ...report.notes.map(note => element("p", {}, note)));
}

document.onkeydown = event => {
  if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "n" || event.key === "p") moveInProgram(event.key === "n" ? "ArrowDown" : "ArrowUp");
  else if (event.key === "/") byId("filter").focus();
  else return;
  event.preventDefault();
};
window.onresize = () => {
  drawRows();
  drawLines();
};

drawTotals();
setUpTable();
setUpTabs();
setUpProgram();
byId("detail").append(muted("The program needs no communication."));
openTab("Groups");
