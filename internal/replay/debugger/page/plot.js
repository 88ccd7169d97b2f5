// The plot of the watched number, over the window of the timeline.

import { latest, scan } from "./api.js";
import { $, onScrub, painter, theme } from "./dom.js";
import { clamp, go, on, shownSides, state } from "./state.js";
import { shareOf, tickAt } from "./timeline.js";

const canvas = $("plot"), margin = 15;
let curves = [], status = "", plotted = "", waiting;

const run = latest(error => repaint((status = error.message)));
const label = n => String(+n.toPrecision(7));

const repaint = painter(canvas, (c, width, height) => {
  const seen = curves.flat().filter(b => b.last >= state.window[0] && b.first <= state.window[1]);
  const low = Math.min(...seen.map(b => b.low)), high = Math.max(...seen.map(b => b.high));
  const y = value => (high > low ? margin + ((high - value) / (high - low)) * (height - 2 * margin) : height / 2);
  c.lineWidth = 1.5;
  c.lineJoin = "round";
  for (const [i, buckets] of [...curves.entries()].reverse()) {
    c.beginPath();
    buckets.forEach((b, j) => {
      const x0 = shareOf(b.first - 0.5) * width, x1 = shareOf(b.last + 0.5) * width, before = buckets[j - 1];
      if (before?.last === b.first - 1) c.lineTo(x0, y(before.end));
      else c.moveTo(x0, y(b.end));
      for (const value of [b.low, b.high, b.end]) c.lineTo(x0, y(value));
      c.lineTo(Math.max(x1, x0 + 1), y(b.end));
    });
    c.strokeStyle = i ? theme.bad : theme.accent;
    c.stroke();
  }
  c.fillStyle = theme.text;
  c.fillRect(clamp(shareOf(state.tick) * width, 0, width - 1), 0, 1, height);
  c.fillStyle = theme.dim;
  if (seen.length) c.fillText(label(high), 5, 11);
  if (high > low) c.fillText(label(low), 5, height - 4);
  c.textAlign = "right";
  c.fillText(status || (seen.length ? "" : "It does not exist in these ticks."), width - 5, 11);
  c.fillText(`ticks ${state.window[0]} to ${state.window[1]}`, width - 5, height - 4);
});

// fetchCurves keeps old curves in sight until the new ones are whole.
async function fetchCurves(signal) {
  const [first, last] = state.window, sides = shownSides(), fresh = sides.map(() => []), path = state.view.watched.path;
  if (!curves.length) curves = fresh;
  for (const [i, side] of sides.entries()) {
    await scan("plot", { side, path, first, last, buckets: 1000 }, signal, (buckets, done) => {
      fresh[i].push(...buckets);
      repaint((status = `Plotting ${Math.floor(((i + done) / sides.length) * 100)}%`));
    });
  }
  curves = fresh;
  repaint((status = ""));
}

function update() {
  const { watched } = state.view, key = JSON.stringify([watched?.path, state.other]);
  $("plot-box").hidden = !watched?.numeric;
  if (key === plotted) return;
  [plotted, curves, status] = [key, [], "Plotting"];
  repaint();
  run(watched?.numeric ? fetchCurves : undefined);
}

onScrub(canvas, share => go(clamp(tickAt(share), ...state.window)));
on("view", update);
on("tick window", repaint);
on("window", () => {
  clearTimeout(waiting);
  waiting = setTimeout(() => state.view?.watched?.numeric && run(fetchCurves), 150);
});
