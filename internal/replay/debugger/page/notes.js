// The sentences above the panels, and the progress of the index.

import { ask } from "./api.js";
import { $, el } from "./dom.js";
import { compared, go, on, overview, set, state } from "./state.js";

const notes = new Map();

// note shows a sentence in place of the one with that key. Without text it shows none.
export function note(key, text, { tick, error, detail } = {}) {
  if (notes.get(key)?.text === text) return;
  notes.get(key)?.element.remove();
  notes.delete(key);
  if (!text) return;
  const element = el("div", { className: error ? "error" : "" }, text,
    tick ? el("button", { onclick: () => go(tick) }, "Go there") : "",
    detail && el("details", {}, el("summary", {}, "Details"), el("pre", {}, detail)));
  notes.set(key, { text, element });
  $("notes").append(element);
}

overview.notes?.forEach((n, i) => note(i, n.text, n));

function showProgress() {
  const sum = of => overview.sides.reduce((total, side, i) => total + of(side, state.progress[i]), 0);
  const share = sum((side, p) => Math.max(p.tick - side.first, 0)) / (sum(side => side.last - side.first) || 1);
  const done = state.progress.every(p => p.done), bar = $("indexing").querySelector("progress");
  $("indexed").textContent = !done ? `Indexing ${Math.floor(share * 100)}%` : state.progress.some(p => p.failure) ? "Indexed in part" : "Indexed";
  $("indexing").classList.toggle("done", done);
  Object.assign(bar, { value: share, hidden: done });
  state.progress.forEach((p, i) => {
    const which = compared ? overview.sides[i].label : "the recording";
    const told = overview.notes?.some(n => n.desync && n.tick === p.differs);
    note("differs" + i, p.differs && !told && `This machine computes another world than ${which} has, from tick ${p.differs}.`, { tick: p.differs, error: true });
    note("failure" + i, p.failure && `Indexing ${which} stopped after tick ${p.tick}: ${p.failure.split("\n")[0]}`, { tick: p.tick + 1, error: true, detail: p.failure });
  });
}

async function poll() {
  try {
    set({ progress: await ask("progress") });
    if (!state.progress.every(p => p.done)) setTimeout(poll, 250);
  } catch (error) {
    note("view", error.message, { error: true });
  }
}

on("progress", showProgress);
poll();
