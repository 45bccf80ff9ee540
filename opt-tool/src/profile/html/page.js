// Builds the page from the embedded data. Strings reach the document only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => byId(id).replaceChildren(fill(document.createDocumentFragment(), {}, children));

function scaled(value, units) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  return `${unit ? Number(value.toPrecision(3)) : Math.round(value)} ${units[unit]}`;
}
const seconds = (value) => scaled(value * 1e9, ["ns", "µs", "ms", "s"]);
const bytes = (value) => scaled(value, ["B", "KB", "MB", "GB"]);
const count = (number, what) => `${number} ${what}${number === 1 ? "" : "s"}`;

// The cost table.

const { summary } = data;
const perInstruction = (row) => (row.instructions ? row.own.median / row.instructions : 0);
const withSpread = ({ median, spread }) => `${seconds(median)} ±${median ? Math.round((100 * spread) / median) : 0}%`;
const sizeColumn = (name) => [name, (row) => row.after[name] - row.before[name], ({ kind, before, after }) =>
  kind === "analysis" ? "" : before[name] === after[name] ? `${after[name]}` : `${before[name]} → ${after[name]}`];
const label = ({ kind, name }) => (kind === "pass" ? name : kind === "phase" ? `(${name})` : `analysis: ${name}`);
// Each column is a heading, a sort key and a cell.
const costColumns = [
  ["in order", (row) => -summary.rows.indexOf(row), label],
  ["own", (row) => row.own.median, (row) => withSpread(row.own)],
  ["share", (row) => row.own.median, (row) => `${share(row).toFixed(1)}%`],
  ["total", (row) => row.total.median, (row) => seconds(row.total.median)],
  ["runs", (row) => row.runs, (row) => `${row.runs}`],
  ["per instruction", perInstruction, (row) => seconds(perInstruction(row))],
  ["allocated", (row) => row.allocated, (row) => bytes(row.allocated)],
  sizeColumn("instructions"),
  sizeColumn("blocks"),
  ["costliest functions", (row) => row.costliest[0]?.seconds ?? 0, (row) => row.costliest.slice(0, 2).map((cost) => link(row, cost))],
];
const share = (row) => (100 * row.own.median) / summary.total.median;

function link(row, cost) {
  const target = data.functions.find((one) => one.name === cost.function && data.files[one.file] === cost.file);
  const click = () => {
    showFunction(target, target.changes.find((change) => data.steps[change.step] === row.name));
    byId("functions").scrollIntoView();
  };
  const title = `@${cost.function} in ${cost.file}: ${seconds(cost.seconds)}`;
  return html("button", { class: "plain", title, click, disabled: target ? undefined : "" }, `@${cost.function}`);
}

function showCosts(key) {
  const heading = ([name, key]) => html("th", {}, html("button", { class: "plain", click: () => showCosts(key) }, name));
  const cell = (row, [name, , content]) =>
    html("td", name === "share" ? { class: "share", style: `--share: ${share(row)}%` } : {}, content(row));
  const rows = [...summary.rows].sort((a, b) => key(b) - key(a));
  show("cost-table", html("tr", {}, costColumns.map(heading)),
    rows.map((row) => html("tr", { class: row.kind }, costColumns.map((column) => cell(row, column)))));
}

// The timeline: a band for each thread, with events stacked by nesting.

const canvas = byId("timeline-canvas");
const LANE = 18, AXIS = 18, GUTTER = 64;
const { events } = data;
const end = events.reduce((end, event) => Math.max(end, event.ts + event.dur), 1);
const bands = new Map();
for (const event of events) {
  if (!bands.has(event.tid)) bands.set(event.tid, { open: [], lanes: 0 });
  const band = bands.get(event.tid);
  while (band.open.length && band.open.at(-1) <= event.ts) band.open.pop();
  event.lane = band.open.push(event.ts + event.dur) - 1;
  band.lanes = Math.max(band.lanes, band.open.length);
}
let timelineHeight = AXIS;
for (const band of bands.values()) {
  band.top = timelineHeight;
  timelineHeight += band.lanes * LANE + 6;
}
const passes = events.filter((event) => event.cat === "pass");
const passesView = passes.length ? [passes[0].ts, passes.at(-1).ts + Math.max(passes.at(-1).dur, 1)] : [0, end];
let view = passesView, dragStart = null;
const plotWidth = () => canvas.clientWidth - GUTTER;
const xOf = (time) => GUTTER + ((time - view[0]) / (view[1] - view[0])) * plotWidth();
const timeAt = (x) => view[0] + (Math.max(x - GUTTER, 0) / plotWidth()) * (view[1] - view[0]);
const yOf = (event) => bands.get(event.tid).top + event.lane * LANE;

function drawTimeline(dragEnd) {
  canvas.style.height = `${timelineHeight}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = timelineHeight * devicePixelRatio;
  const pen = canvas.getContext("2d"), style = getComputedStyle(canvas);
  const colours = Object.fromEntries(["phase", "pass", "function", "analysis", "faint"].map((name) => [name, style.getPropertyValue(`--${name}`)]));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  for (const event of events) {
    const left = Math.max(xOf(event.ts), GUTTER), width = Math.min(xOf(event.ts + event.dur), canvas.clientWidth) - left;
    if (width < 0) continue;
    pen.fillStyle = colours[event.cat];
    pen.fillRect(left, yOf(event), Math.max(width - 1, 0.5), LANE - 1);
    if (width < 24) continue;
    pen.fillStyle = "#10151d";
    const name = event.cat === "function" ? `@${event.args.detail}` : event.name;
    pen.fillText(name.slice(0, width / 6.5), left + 3, yOf(event) + 12);
  }
  pen.fillStyle = colours.faint;
  for (const [thread, band] of bands) pen.fillText(`thread ${thread}`, 4, band.top + 12);
  for (let x = GUTTER; x < canvas.clientWidth - 50; x += 140) pen.fillText(`| +${seconds((timeAt(x) - view[0]) / 1e6)}`, x - 1, 12);
  if (dragEnd === undefined) return;
  pen.globalAlpha = 0.3;
  pen.fillRect(dragStart, 0, dragEnd - dragStart, timelineHeight);
}

fill(canvas, {
  pointerdown: ({ offsetX }) => (dragStart = offsetX),
  pointerleave: () => { dragStart = null; drawTimeline(); },
  pointerup: ({ offsetX }) => {
    const span = [timeAt(dragStart ?? offsetX), timeAt(offsetX)].sort((a, b) => a - b);
    if (Math.abs(offsetX - dragStart) > 3 && span[1] - span[0] > 0.01) view = span;
    dragStart = null;
    drawTimeline();
  },
  pointermove: ({ offsetX, offsetY }) => {
    if (dragStart !== null) return drawTimeline(offsetX);
    const event = events.find((event) => offsetY >= yOf(event) && offsetY < yOf(event) + LANE &&
      offsetX >= xOf(event.ts) - 1 && offsetX <= xOf(event.ts + event.dur) + 1);
    show("timeline-event", event ? `${event.name} on ${event.args.detail}: ${seconds(event.dur / 1e6)}` : "\u00a0");
  },
}, []);
byId("zoom-out").addEventListener("click", () => { view = [0, end]; drawTimeline(); });
byId("zoom-passes").addEventListener("click", () => { view = passesView; drawTimeline(); });
addEventListener("resize", () => drawTimeline());

// Growth. Each curve is scaled to end where the linear one does, so that only slopes differ.

function plot({ points }) {
  if (points.length < 2) return [];
  const last = points.at(-1), decades = Math.log10(last.input / points[0].input);
  const line = (name, cost) => svg("polyline", {
    class: name,
    points: points.map((point) => [
      168 - (164 * Math.log10(last.input / point.input)) / decades,
      6 + (48 * Math.log10(cost(last) / cost(point))) / decades,
    ]).join(" "),
  });
  return svg("svg", { class: "plot", viewBox: "0 0 172 100" },
    svg("svg", { height: 86 },
      line("linear", (point) => point.input),
      line("output", (point) => Math.max(point.output, 1)),
      line("time", (point) => Math.max(point.seconds, 1e-9))),
    svg("text", { x: 4, y: 97 }, `${points[0].input}`),
    svg("text", { x: 168, y: 97, "text-anchor": "end" }, `${last.input} instructions: ${seconds(last.seconds)}`));
}

function showGrowth(chosen) {
  const isFlagged = (pass) => data.growth.some((series) => series.pass === pass && series.flag);
  show("growth-passes", [...new Set(data.growth.map((series) => series.pass))].map((pass) =>
    html("button", { class: isFlagged(pass) ? "flagged" : undefined, "aria-pressed": pass === chosen, click: () => showGrowth(pass) }, pass)));
  const power = (exponent) => (exponent === null ? "too short" : `n^${exponent.toFixed(2)}`);
  const caption = (series) => series.flag ?? series.refusal ??
    (series.points.length < 3 ? "too few sizes to fit" : `time ${power(series.time_exponent)}, size ${power(series.output_exponent)}`);
  show("growth-plots", data.growth.filter((series) => series.pass === chosen).map((series) =>
    html("figure", { class: series.flag ? "flagged" : undefined },
      html("figcaption", {}, series.family, html("small", {}, caption(series))), plot(series))));
}

// Functions.

const LISTED = 200;
let chosenFunction;

function listFunctions() {
  const wanted = byId("search").value.replace(/^@/, "").toLowerCase();
  const found = data.functions.filter((one) => one.name.toLowerCase().includes(wanted));
  const entry = (one) => html("button",
    { title: `@${one.name} in ${data.files[one.file]}`, "aria-pressed": one === chosenFunction, click: () => showFunction(one) },
    html("span", {}, `@${one.name}`), html("span", {}, seconds(one.seconds)));
  show("function-list", found.slice(0, LISTED).map(entry),
    html("p", { class: "hint" }, found.length > LISTED ? `and ${found.length - LISTED} more` : found.length ? "" : "No function matches."));
}

function showGraph(id, graph, other) {
  if (!graph.blocks) return show(id, html("p", { class: "hint" }, "The function does not exist."));
  const drawing = data.drawings[graph.drawing];
  if (!drawing) return show(id, html("p", { class: "hint" }, `${count(graph.blocks, "block")}: not drawn.`));
  const others = new Set(other.labels);
  const block = ([x, y, width, height], index) => {
    const name = graph.labels[index];
    return svg("g", {}, svg("title", {}, name),
      svg("rect", { x, y, width, height, rx: 4, class: other.labels.length && !others.has(name) ? "only" : undefined }),
      svg("text", { x: x + width / 2, y: y + height / 2 }, name.length > data.label_width ? `${name.slice(0, data.label_width - 1)}…` : name));
  };
  const picture = svg("svg", {},
    svg("marker", { id: `${id}-arrow`, viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto-start-reverse" },
      svg("path", { d: "M0 0L8 4L0 8z" })),
    drawing.edges.map(({ path, backward }) => svg("path", { d: path, [backward ? "marker-start" : "marker-end"]: `url(#${id}-arrow)` })),
    drawing.boxes.map(block));
  show(id, picture);
  const { x, y, width, height } = picture.getBBox();
  const scale = Math.min(1, Math.max(0.6, byId(id).clientWidth / (width + 32)));
  fill(picture, { viewBox: [x - 4, y - 4, width + 8, height + 8].join(" "), width: (width + 8) * scale }, []);
}

function showFunction(one, chosen = one.changes[0]) {
  chosenFunction = one;
  listFunctions();
  show("function-name", `@${one.name}`, data.files.length > 1 ? ` in ${data.files[one.file]}` : "");
  show("steps", data.steps.map((name, step) => {
    const change = one.changes.find((change) => change.step === step);
    const state = change ? { "aria-pressed": change === chosen, click: () => showFunction(one, change) } : { disabled: "", title: "No change" };
    return html("button", state, name);
  }));
  const before = one.changes[one.changes.indexOf(chosen) - 1]?.graph ?? one.graph, after = chosen?.graph ?? before;
  showGraph("before", before, after);
  showGraph("after", after, before);
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const lines = chosen ? chosen.diff.trimEnd().split("\n") : ["No pass changed this function."];
  show("diff", lines.map((line) => html("div", { class: kinds[line[0]] }, line)));
}

show("subject", `${data.files.length === 1 ? data.files[0] : count(data.files.length, "file")} · ${seconds(summary.total.median)} · ` +
  `median of ${count(summary.repeats, "run")} on ${count(summary.threads, "thread")}`);
show("timeline-note", data.events_left_out ? `The ${data.events_left_out} shortest events are left out; -time-trace has them all.` : "");
show("functions-note", "Costliest first. Blocks that only one side has are tinted. An unnamed value keeps its first number, as in %_12. ",
  data.functions_left_out ? `To keep the page small it leaves out ${count(data.functions_left_out, "function")}; -function=NAME brings one in.` : "");
showCosts(costColumns[0][1]);
drawTimeline();
showGrowth((data.growth.find((series) => series.flag) ?? data.growth[0])?.pass);
byId("search").addEventListener("input", listFunctions);
if (data.functions.length) showFunction(data.functions.find((one) => one.changes.length) ?? data.functions[0]);
else byId("browser").remove();
