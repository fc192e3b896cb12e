
// Memory, advice and the comparison.

function drawPeak() {
  const {memory, totals} = report;
  byId("detail").replaceChildren(
    element("h2", {}, `The peak: ${bytes(totals.memory)}${memory.limit ? `, of ${bytes(memory.limit)}` : ""}`),
    muted(`During ${memory.op} at `, linkTo(memory), memory.backward ? ", in the backward pass." : "."),
    element("div", {className: "bars"}, ...memory.by_kind.map(kind => element("div", {}, ...barOf(kind.kind, kind.bytes, memory.by_kind[0].bytes)))),
    element("h2", {}, "Large tensors left replicated"),
    ...report.replicated.map(r => element("p", {}, element("b", {}, bytes(r.bytes)), ` ${r.tensor}, ${r.name} `, linkTo(r))),
    ...report.replicated.length ? [] : [muted("None.")]);
  showLine(memory.line);
}

function drawTimeline() {
  const {timeline, limit = 0} = report.memory, peak = report.totals.memory;
  const top = Math.max(peak, limit < 2 * peak ? limit : 0, 1), peakAt = timeline.findIndex(moment => moment.bytes === peak);
  let current = peakAt;
  const select = i => {
    current = i;
    bars.forEach((bar, at) => bar.classList.toggle("chosen", at === i));
    byId("moment").textContent = `${bytes(timeline[i].bytes)} during ${timeline[i].op} at ${where(timeline[i])}`;
    if (i === peakAt) drawPeak();
    else showLine(timeline[i].line);
  };
  const bars = timeline.map((moment, i) =>
    element("div", {style: `height: ${100 * moment.bytes / top}%`, title: `${bytes(moment.bytes)} at ${where(moment)}`, onclick: () => select(i)}));
  const onkeydown = event => {
    const next = stepFor({ArrowRight: "ArrowDown", ArrowLeft: "ArrowUp"}[event.key] ?? event.key, current, timeline.length, 10);
    if (next === undefined) return;
    event.preventDefault();
    select(next);
  };
  const along = 100 * (peakAt + 0.5) / timeline.length;
  const style = `left: ${along}%; bottom: calc(${100 * peak / top}% + 1px); translate: -${along}%`;
  return element("div", {id: "timeline", tabIndex: 0, ariaLabel: "Memory along the program; the arrow keys select a moment", onkeydown}, ...bars,
    ...limit && limit <= top ? [element("hr", {style: `bottom: ${100 * limit / top}%`})] : [],
    element("button", {id: "peak", className: "chip", style, onclick: () => select(peakAt)}, `Peak ${bytes(peak)}`));
}

function drawMemory() {
  if (report.memory.timeline.length === 0) return [muted("The function holds nothing.")];
  return [
    drawTimeline(),
    element("p", {id: "moment", className: "muted", ariaLive: "polite"}, "What a device holds, from the start of the program to its end."),
    element("h2", {}, "Live at the peak"),
    plainTable([
      {name: "Bytes", width: 11, number: true, cell: h => bytes(h.bytes)},
      {name: "Count", width: 8, number: true, cell: h => String(h.count)},
      {name: "Kind", width: 16, cell: h => h.kind},
      {name: "Name", width: 27, cell: h => h.name.replace(/^stablehlo\./, "")},
      {name: "Tensor", width: 24, cell: h => h.tensor},
      {name: "Source", width: 14, cell: h => linkTo(h)},
    ], report.memory.live),
  ];
}

function drawAdvice() {
  if (data.advice.length === 0) return [muted("None of the changes that were tried saves anything.")];
  return [
    muted("Each change has been planned on its own, so the savings do not add up."),
    ...data.advice.flatMap((a, i) => [
      element("p", {}, element("b", {}, report.advice[i].text), " ", a.savings),
      element("pre", {tabIndex: 0}, a.steps.join("\n")),
    ]),
  ];
}

function drawComparison() {
  const other = report.against, shown = 500;
  const amount = a => !a.kinds ? "–" : bytes(a.bytes) + (timed ? `, ${seconds(a.seconds)}` : "");
  return [
    muted(`Against ${baseName(other.file)} on ${devicesOf(other)}.`),
    plainTable(["Total", "This", "Other", "Change"].map((name, i) => ({name, width: 25, number: i > 0, cell: row => row[i]})), data.beside),
    element("h2", {}, other.groups.length ? "Groups that differ" : "No group differs"),
    plainTable([
      {name: "Source", width: 20, cell: d => linkTo(d, where(d) || shortOp(d.op))},
      {name: "Cause", width: 14, cell: d => d.reason},
      {name: "Axes", width: 12, cell: axesOf},
      {name: "Pass", width: 12, cell: passOf},
      {name: "This", width: 21, number: true, cell: d => amount(d.this)},
      {name: "Other", width: 21, number: true, cell: d => amount(d.other)},
    ], other.groups.slice(0, shown)),
    ...other.groups.length > shown ? [muted(`And ${other.groups.length - shown} more, which --json lists.`)] : [],
  ];
}
