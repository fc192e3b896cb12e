
// The selected group or collective.

// ranges writes ids as "0–3, 8", and a run in longer steps as "0, 8, …, 248".
function ranges(ids) {
  const sorted = [...ids].sort((a, b) => a - b), parts = [];
  for (let i = 0; i < sorted.length;) {
    const step = sorted[i + 1] - sorted[i];
    let end = i + 1;
    while (sorted[end] - sorted[end - 1] === step) end++;
    if (end - i < (step === 1 ? 3 : 5)) end = i + 1;
    parts.push(end === i + 1 ? sorted[i] : step === 1 ? `${sorted[i]}–${sorted[end - 1]}` : `${sorted[i]}, ${sorted[i + 1]}, …, ${sorted[end - 1]}`);
    i = end;
  }
  return parts.join(", ");
}

// drawTiles lays the last split dimension across, unless that is the first dimension, and the others down.
// A tile names its devices, or what caption makes of them.
function drawTiles(label, sharding, grid, shape, caption = ranges) {
  const counts = grid.Counts ?? [];
  const total = counts.reduce((a, b) => a * b, 1), holders = grid.Devices.length / total;
  const lastSplit = counts.findLastIndex(n => n > 1);
  const tiles = element("div", {className: "tiles", tabIndex: 0});
  tiles.style.gridTemplateColumns = `repeat(${lastSplit > 0 ? counts[lastSplit] : 1}, minmax(max-content, 1fr))`;
  tiles.style.gridAutoRows = "minmax(max-content, 1fr)";
  for (let t = 0; t < total; t++) {
    const devices = grid.Devices.slice(t * holders, (t + 1) * holders), box = [];
    for (let d = shape.length - 1, rest = t; d >= 0; d--) {
      const count = counts[d] ?? 1, size = Math.ceil(shape[d] / count), index = rest % count;
      box.unshift(shape[d] < 0 ? ":" : `${Math.min(index * size, shape[d])}:${Math.min((index + 1) * size, shape[d])}`);
      rest = Math.floor(rest / count);
    }
    const title = `[${box.join(", ")}] on devices ${ranges(devices)}`;
    const tile = element("div", {className: grid.Parts > 1 ? "tile partial" : "tile", title}, caption(devices));
    tile.style.backgroundColor = `oklch(86% 0.07 ${250 + 360 * Math.min(...devices) / report.devices})`;
    tiles.append(tile);
  }
  return element("figure", {}, element("figcaption", {}, element("b", {}, label), " ", element("code", {}, sharding)), tiles);
}

// drawStep draws the tiles before and after a collective. Where they stay, as in a halo, it draws whom each hears from.
function drawStep(c) {
  const [before, after, groups] = c.picture, shape = c.cause.shape ?? [], {from, to} = c.step;
  let second, legend = `Each tile of the ${c.cause.tensor} shows the devices that hold it.`;
  if (before !== after) {
    second = drawTiles("After", to.sharding, data.grids[after], shape);
  } else {
    const sources = new Map(), {pairwise, devices: lists} = data.groups[groups];
    for (const list of lists) {
      if (pairwise) sources.set(list[1], [list[0]]);
      else list.forEach(device => sources.set(device, list));
    }
    const caption = devices => {
      const others = [...new Set(devices.map(device => sources.get(device)))].flatMap(list => list ?? []).filter(id => !devices.includes(id));
      return others.length ? `from ${ranges(others)}` : "nothing";
    };
    second = drawTiles("Receives", c.tile, data.grids[after], shape, caption);
    legend += " Each stays, and gets a piece from others.";
  }
  if (data.grids[before].Parts > 1) legend += " Hatched tiles hold partial values.";
  return [element("div", {className: "pictures"}, drawTiles("Before", from.sharding, data.grids[before], shape), second), muted(legend)];
}

function drawDevices({pairwise, devices}) {
  const shown = 4;
  const listed = devices.slice(0, pairwise ? 4 * shown : shown).map(group => pairwise ? group.join("→") : `{${ranges(group)}}`);
  return muted(`${pairwise ? "Pairs" : "Groups"}: ${listed.join(" ")}${devices.length > listed.length ? ` and ${devices.length - listed.length} more` : ""}`);
}

function drawAnnotations(cause) {
  const named = new Map();
  for (const a of [...cause.from?.annotations ?? [], ...cause.to?.annotations ?? []]) {
    named.set(/^(arg|result)\d/.test(a.on) ? a.on : `${shortOp(a.on)} at ${where(a)}${a.source && a.line ? ` (line ${a.line})` : ""}`, a);
  }
  if (named.size === 0) return [];
  return [element("p", {id: "annotations"}, "Annotations: ", ...[...named].flatMap(([name, a], i) => [i ? ", " : "", linkTo(a, name)]))];
}

// drawNeighbours offers the collectives that share a line with c.
function drawNeighbours(c) {
  const shown = 12, all = marks.get(c.line)?.collectives ?? [];
  if (all.length < 2) return [];
  const first = clamp(all.indexOf(c) - shown / 2, 0, Math.max(all.length - shown, 0));
  const buttons = all.slice(first, first + shown).map(other => {
    const onclick = () => { chooseCollective(other); document.querySelector("#neighbours [aria-pressed=true]").focus(); };
    return element("button", {className: "chip", ariaPressed: other === c, onclick}, `${other.kind} ${bytes(other.bytes)}`);
  });
  return [element("p", {id: "neighbours"}, `Line ${c.line} has ${all.length}: `, ...buttons)];
}

function headingOf(row) {
  const time = timed ? `, ${seconds(row.seconds)}` : "";
  if (!row.members) {
    const trips = !row.trip_count_known ? " on each of an unknown number of trips" : row.trip_count === 1 ? "" : ` × ${row.trip_count} trips`;
    return [element("h2", {}, `${row.kind} along ${axesOf(row)}: ${bytes(row.bytes_per_run)}${trips}${time}${row.conditional ? ", in a branch" : ""}`)];
  }
  const onclick = () => {
    const members = new Set(row.members);
    byId("filter").value = "";
    view.filters = new Map([["group", {label: `${where(row)} ${row.reason}`, keeps: other => other === row || members.has(other)}]]);
    showTab("Collectives");
    refresh();
    choose(row.members[0]);
    byId("scroller").focus();
  };
  const list = element("button", {id: "members", className: "link", onclick}, `List its ${row.members.length} collectives`);
  return [
    element("h2", {}, `${row.count} × ${row.kinds.join(", ")} along ${axesOf(row)}: ${bytes(row.bytes)}${time}`),
    ...row.members.length > 1 ? [muted(list, ". This is the costliest.")] : [],
  ];
}

function drawDetail(row) {
  const c = row.members?.[0] ?? row, [before, , groups] = c.picture;
  byId("detail").replaceChildren(
    ...headingOf(row),
    muted([c.op, where(row, String), c.scope].filter(Boolean).join(" · ")),
    ...drawNeighbours(c),
    element("p", {id: "cause"}, c.cause.text),
    ...drawAnnotations(c.cause),
    ...before >= 0 ? drawStep(c) : [],
    ...groups >= 0 ? [drawDevices(data.groups[groups])] : c.group_size > 0 ? [muted("The mesh has too many devices to draw.")] : []);
  byId("detail").scrollTop = 0;
}
