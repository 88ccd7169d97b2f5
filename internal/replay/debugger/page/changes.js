// The watched place: its value, the list of its changes, and the way to the next one.

import { latest, scan } from "./api.js";
import { $, el, hint, onChild, refill, span } from "./dom.js";
import { clock, first, go, last, on, state } from "./state.js";

const pageSize = 100;
const fail = error => status(error.message);
const listing = latest(fail), seeking = latest(fail);
let found = [], complete = false, listed = "", limit = pageSize, origin, start, ordered = false;

const status = text => ($("scanning").textContent = text);
const percent = done => `Searching ${Math.floor(done * 100)}%`;
const query = (from, back, most) => ({ side: state.side, path: state.view.watched.path, sign: +$("sign").value, from, back, limit: most });
const short = text => (text.length > 70 ? text.slice(0, 28) + "…" : text);
const watching = () => state.view?.watched && !state.view.watched.error;

function line(change) {
  const { tick, system, path, from, to, at, sign } = change, current = at.tick === state.view.tick && at.system === state.view.system;
  return el("button", { "aria-current": current, title: `${clock(tick)}: ${from} → ${to}` },
    span("tick", "tick " + tick), span("system", system),
    path !== state.view.watched.path && span("field", path.replace(`[${state.view.watched.path}]`, "")),
    span("values " + ["fell", "", "rose"][sign + 1], `${short(from)} → ${short(to)}${[" ▼", "", " ▲"][sign + 1]}`));
}

function renderList() {
  const children = watching() ? found.map(line) : [];
  const what = ["fall", "change", "rise"][+$("sign").value + 1];
  if (complete && found.length >= limit && limit < 1000) children.push(el("button", { className: "system" }, "Show more"));
  else if (complete && found.length >= limit) children.push(hint("For the rest, go to a moment and choose “Back from here”."));
  else if (complete && !found.length) children.push(hint(`It does not ${what} ${$("order").value === "here" ? "up to tick " + start : "in this recording"}.`));
  refill($("change-list"), children);
}

// list starts the list afresh, or with more goes further from the same moment.
function list(more) {
  const order = $("order").value, { tick, system } = state.view;
  limit = more ? Math.min(limit * 3, 1000) : pageSize;
  // A scan leaves out the moment that it starts from.
  const here = system ? { tick, system: system + 1 } : { tick: tick + 1, system: 1 }, fresh = [];
  if (!more) [found, start, origin] = [fresh, tick, { earliest: { tick: first }, latest: { tick: last + 1 }, here }[order]];
  complete = false;
  renderList();
  status("");
  if (!watching()) return listing();
  listing(signal => scan("changes", query(origin, order !== "earliest", limit), signal, (changes, done) => {
    fresh.push(...changes);
    if (fresh.length >= found.length) found = fresh;
    complete = done === 1;
    status(complete ? "" : percent(done));
    renderList();
  }));
}

function seek(back) {
  if (!watching()) return;
  let hit;
  seeking(async signal => {
    await scan("changes", query({ tick: state.tick, system: state.system }, back, 1), signal, (changes, done) => {
      hit ??= changes[0];
      status(done < 1 ? percent(done) : hit ? "" : `None ${back ? "earlier" : "later"}`);
    });
    if (hit) go(hit.at.tick, hit.at.system);
  });
}

function render() {
  const { watched, order } = state.view;
  $("unwatched").hidden = !!watched;
  $("watch").hidden = !watched;
  if (watched) {
    const [value, other = value] = watched.values ?? [];
    $("watched").replaceChildren(watched.error ? span("error", watched.error) : watched.path,
      ...(value ? [" = ", el("b", {}, value)] : []), other !== value ? span("error", " ≠ " + other) : "");
  }
  const key = JSON.stringify([watched?.path, order[0]]);
  // “Back from here” follows the user, unless it is what led them.
  const { tick, system } = state.view, listedHere = tick === start || found.some(({ at }) => at.tick === tick && at.system === system);
  if (key === listed && ($("order").value !== "here" || listedHere || state.playing || tick !== state.tick)) return renderList();
  listed = key;
  if (!watched?.numeric && !watched?.path.includes("[*]")) $("sign").value = 0;
  // An entity is picked for what it has just done, and may be long gone by the end.
  if (!ordered) $("order").value = watched?.entity ? "here" : "latest";
  list();
}

onChild($("change-list"), (i, event) => (found[i] ? go(found[i].at.tick, found[i].at.system) : event.target.matches("button") && list(true)));
$("sign").onchange = () => list();
$("order").onchange = () => {
  ordered = true;
  list();
};
$("previous-change").onclick = () => seek(true);
$("next-change").onclick = () => seek(false);
on("view playing", () => state.view && render());
on("tick system path side", () => seeking()); // the user has moved on
