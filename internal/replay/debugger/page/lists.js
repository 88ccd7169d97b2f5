// Each player's input on this tick, and the differences between two sides.

import { $, colourOf, count, el, hint, onChild, refill, span, swatch } from "./dom.js";
import { on, overview, select, state } from "./state.js";

function showPlayers() {
  const { players, tick, order } = state.view, side = overview.sides[order[0]];
  const lines = (players ?? []).map(p => el("div", {},
    span("", swatch(colourOf(p.slot)), "slot " + p.slot),
    el("bdi", { className: "hint" }, side.lanes[p.slot].names?.findLast(name => name.tick <= tick)?.text),
    span(p.changed ? "changed" : "", p.input.replace(/^\{(.*)\}$/, "$1")),
    ...(p.remarks ?? []).map(remark => span("remark", remark)),
    ...(p.commands ?? []).map(command => span("place", "command " + command))));
  refill($("player-list"), lines.length ? lines : [hint(tick === side.first ? "This is the world before the first recorded inputs." : "Nobody is present.")]);
}

function showDifferences() {
  const { differences, differing, watched } = state.view;
  $("differing").textContent = count(differing, "difference");
  const lines = (differences ?? []).map(d => el("button", { className: d.class, "aria-current": d.label === watched?.path },
    span("place", d.label), span("side-a", d.a), "≠", span("side-b", d.b)));
  if (differing > lines.length) lines.push(hint(`and ${count(differing - lines.length, "other")}; the tree marks them all`));
  refill($("difference-list"), differing ? lines : [hint("The worlds are equal at this moment.")]);
}

onChild($("difference-list"), i => state.view.differences?.[i] && select(state.view.differences[i].path));
on("view", showPlayers);
on("view", showDifferences);
