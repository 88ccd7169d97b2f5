// The timeline: a lane for each slot, with what happened in it.

import { $, colourOf, onScrub, painter, span, swatch, theme } from "./dom.js";
import { clamp, clock, first, go, last, on, overview, set, state } from "./state.js";

const canvas = $("timeline"), rulerHeight = 16;

// The kinds of event, in the order of their painting. Those of a lane are named by its keys.
const kinds = [
  { name: "replaced input", colour: theme.changed, lanes: ["replaced"] },
  { name: "command", colour: "#b49cff", lanes: ["commands"] },
  { name: "join", colour: theme.good, lanes: ["joined", "rejoined"], width: 4 },
  { name: "leave or drop", colour: "#ff9d5c", lanes: ["left", "dropped"], width: 4 },
  { name: "pause", colour: theme.text, spans: () => side().pauses ?? [] },
  { name: "desync", colour: "#ff4d67", spans: () => desyncs().map(tick => [tick, tick]), width: 6 },
];

const side = () => overview.sides[state.side];
const slots = () => side().lanes.map((lane, slot) => ({ lane, slot })).filter(({ lane }) => lane.present || lane.left || lane.dropped);
const desyncs = () => [...(overview.notes ?? []).filter(n => n.desync).map(n => n.tick), ...state.progress.map(p => p.differs).filter(Boolean)];

// tracks returns each list of spans with its kind, and its slot and row if it has them.
const tracks = () => kinds.flatMap(kind => kind.spans
  ? [{ kind, spans: kind.spans() }]
  : slots().flatMap(({ lane, slot }, row) => kind.lanes.map(key => ({ kind, key, slot, row, spans: lane[key] ?? [] }))));

// tickAt returns the tick at a share of the window's width, and shareOf is its inverse. A tick
// covers the half before it and the half after.
export const tickAt = share => state.window[0] - 0.5 + share * (state.window[1] - state.window[0] + 1);
export const shareOf = tick => (tick - state.window[0] + 0.5) / (state.window[1] - state.window[0] + 1);

function paintRuler(c, width, height) {
  const [from, to] = state.window, rate = overview.tickRate, least = ((to - from) * 70) / width;
  const step = [1, 2, 5, 10, ...[1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600].map(s => s * rate)].find(s => s >= least) ?? Math.ceil(least / 3600 / rate) * 3600 * rate;
  for (let tick = Math.ceil(from / step) * step; tick <= to; tick += step) {
    const x = Math.round(shareOf(tick) * width);
    c.fillStyle = theme.line;
    c.fillRect(x, 0, 1, height);
    c.fillStyle = theme.dim;
    c.fillText(step <= 10 ? tick : clock(tick).slice(0, -3), x + 4, 11);
  }
}

// The lanes change only with the window, so they are kept as an image.
let lanes = null;

function paintLanes(c, width, height) {
  const rows = slots(), pitch = (height - rulerHeight - 2) / Math.max(rows.length, 1), thick = Math.max(pitch - 2, 1);
  const fill = (spans, y, h, least) => {
    let reached = -Infinity; // many spans may share a pixel
    for (const [from, to] of spans) {
      const half = least > 0 ? 0 : 0.5; // an event is a mark, however wide a tick is
      const x0 = shareOf(from - half) * width, x1 = shareOf(to + half) * width, w = Math.max(x1 - x0, least);
      if (x1 < -least || x0 > width + least || x1 < reached + 0.5) continue;
      c.fillRect(least > 0 ? (x0 + x1 - w) / 2 : x0, y, w, h);
      reached = x1;
    }
  };
  paintRuler(c, width, height);
  rows.forEach(({ lane, slot }, row) => {
    c.fillStyle = colourOf(slot) + "38";
    fill(lane.present ?? [], rulerHeight + row * pitch, thick, 0);
  });
  for (const { kind, row, spans } of tracks()) {
    c.fillStyle = kind.colour;
    if (row === undefined) fill(spans, 0, height, kind.width ?? 2);
    else fill(spans, rulerHeight + row * pitch, thick, kind.width ?? 1.5);
  }
}

const repaint = painter(canvas, (c, width, height) => {
  if (lanes?.width !== canvas.width || lanes.height !== canvas.height) {
    lanes = new OffscreenCanvas(canvas.width, canvas.height);
    const behind = Object.assign(lanes.getContext("2d"), { font: c.font });
    behind.setTransform(c.getTransform());
    paintLanes(behind, width, height);
  }
  c.drawImage(lanes, 0, 0, width, height);
  const progress = state.progress[state.side], x = clamp(shareOf(state.tick) * width, 1, width - 1);
  if (progress && !progress.done) { // shade what is not indexed yet
    c.fillStyle = theme.ground + "a0";
    c.fillRect(Math.max(shareOf(progress.tick), 0) * width, 0, width, height);
  }
  c.fillStyle = theme.accent;
  c.fillRect(x - 1, 0, 2, height);
  c.fill(new Path2D(`M${x - 6} 0h12l-6 7z`));
});

function setWindow(from, length) {
  length = clamp(Math.round(length), Math.min(20, last - first), last - first);
  from = clamp(Math.round(from), first, last - length);
  if (from !== state.window[0] || from + length !== state.window[1]) set({ window: [from, from + length] });
}

function zoom(factor, about) {
  const length = (state.window[1] - state.window[0]) * factor;
  setWindow(about + 0.5 - clamp(shareOf(about), 0, 1) * (length + 1), length);
}

// goToEvent goes to the nearest start of a span in a direction.
function goToEvent(direction) {
  let best = Infinity;
  for (const { spans } of tracks()) {
    for (const [from] of spans) if ((from - state.tick) * direction > 0) best = Math.min(best, Math.abs(from - state.tick));
  }
  if (best < Infinity) go(state.tick + best * direction);
}

function describe(event) {
  const [tick, from, to] = [0, -3, 3].map(dx => Math.round(tickAt((event.offsetX + dx) / canvas.clientWidth)));
  const near = tracks().filter(({ spans }) => spans.some(s => s[0] <= to && s[1] >= from));
  $("hover").textContent = [`Tick ${tick}, ${clock(Math.max(tick, 0))}`, ...near.map(t => (t.key ? `slot ${t.slot} ${t.key}` : t.kind.name))].join(" · ");
}

function follow() {
  const [from, to] = state.window;
  if (state.tick < from || state.tick > to) setWindow(state.tick - (to - from) / 2, to - from);
  Object.assign(canvas, { ariaValueMin: first, ariaValueMax: last, ariaValueNow: state.tick, ariaValueText: `tick ${state.tick}, ${clock(state.tick)}` });
  repaint();
}

function showLegend() {
  const used = new Set(tracks().filter(track => track.spans.length).map(track => track.kind));
  $("legend").replaceChildren(...kinds.map(kind => span(used.has(kind) ? "" : "unused", swatch(kind.colour), kind.name)));
}

canvas.style.height = rulerHeight + 2 + clamp(slots().length * 7, 14, 64) + "px";
onScrub(canvas, share => go(clamp(tickAt(share), ...state.window)));
canvas.addEventListener("pointermove", describe);
canvas.addEventListener("pointerleave", () => ($("hover").textContent = ""));
for (const element of [canvas, $("plot")]) {
  element.addEventListener("wheel", event => {
    event.preventDefault();
    zoom(Math.exp(clamp(event.deltaY, -200, 200) / 300), tickAt(event.offsetX / element.clientWidth));
  }, { passive: false });
}
$("zoom-in").onclick = () => zoom(1 / 3, state.tick);
$("zoom-out").onclick = () => zoom(3, state.tick);
$("previous-event").onclick = () => goToEvent(-1);
$("next-event").onclick = () => goToEvent(1);
on("window side progress", () => repaint((lanes = null)));
on("side progress", showLegend);
on("tick", follow);
follow();
