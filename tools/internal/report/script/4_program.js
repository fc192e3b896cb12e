
// The program.

const lineHeight = 18;
const marks = new Map(); // by line: its collectives, the costliest first, and their bytes
for (const c of collectives.filter(c => c.line)) {
  if (!marks.has(c.line)) marks.set(c.line, {bytes: 0, collectives: []});
  marks.get(c.line).bytes += c.bytes;
  marks.get(c.line).collectives.push(c);
}
const inProgramOrder = [...marks.keys()].sort((a, b) => a - b).flatMap(line => marks.get(line).collectives);
const highestCost = [...marks.values()].reduce((most, mark) => Math.max(most, mark.bytes), 1);
let currentLine = 0;

function drawLines() {
  const program = byId("program"), margin = 10;
  const first = Math.max(Math.floor(program.scrollTop / lineHeight) - margin, 0);
  const texts = data.lines.slice(first, first + Math.ceil(program.clientHeight / lineHeight) + 2 * margin);
  byId("lines").replaceChildren(...texts.map((text, i) => {
    const number = first + i + 1, mark = marks.get(number);
    const line = element("div", {className: "line"}, element("span", {}, number), element("span", {className: "cost"}, mark ? bytes(mark.bytes) : ""), text);
    line.style.top = `${(number - 1) * lineHeight}px`;
    line.classList.toggle("chosen", number === currentLine);
    if (mark) {
      line.classList.add("costly");
      line.style.background = `rgb(240 120 30 / ${0.12 + 0.3 * mark.bytes / highestCost})`;
      line.onclick = () => chooseLine(number);
    }
    return line;
  }));
}

// showLine outlines a line, and centres it unless it is in view.
function showLine(number) {
  const program = byId("program"), top = (number - 1) * lineHeight;
  currentLine = number;
  if (number && (top < program.scrollTop || top + lineHeight > program.scrollTop + program.clientHeight)) {
    program.scrollTop = top - program.clientHeight / 2;
  }
  drawLines();
}

// chooseLine selects the costliest collective of a line or, if one of them is selected, the next.
function chooseLine(number) {
  const all = marks.get(number)?.collectives;
  if (all) chooseCollective(all[(all.indexOf(number === currentLine ? tables.Collectives.chosen : null) + 1) % all.length]);
  else showLine(number);
}

// moveInProgram selects the collective that a key leads to, in the order of the program.
function moveInProgram(key) {
  const chosen = tables.Collectives.chosen, forward = !key.endsWith("Up");
  let index = inProgramOrder.indexOf(chosen);
  if (chosen?.line !== currentLine) {
    index = forward ? inProgramOrder.findLastIndex(c => c.line <= currentLine) : inProgramOrder.findLastIndex(c => c.line < currentLine) + 1;
  }
  const next = stepFor(key, index, inProgramOrder.length, 10);
  if (next !== undefined) chooseCollective(inProgramOrder[next]);
  return next !== undefined;
}

function setUpProgram() {
  const program = byId("program"), goto = byId("goto");
  byId("lines").style.height = `${data.lines.length * lineHeight}px`;
  program.onscroll = drawLines;
  program.onkeydown = event => {
    if (event.key === "Enter") chooseLine(currentLine);
    else if (moveInProgram(event.key)) event.preventDefault();
  };
  goto.onkeydown = event => {
    if (event.key !== "Enter" || goto.value === "") return;
    chooseLine(clamp(Math.round(goto.valueAsNumber), 1, data.lines.length));
    program.focus();
  };
  drawLines();
}
