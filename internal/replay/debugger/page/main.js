// Joins the panels, and fetches each moment that they show.

import { ask, latest } from "./api.js";
import { $, el } from "./dom.js";
import { address, compared, on, overview, readAddress, set, shownSides, state } from "./state.js";
import { note } from "./notes.js";
import { fetchPictures } from "./world.js";
import "./tree.js";
import "./changes.js";
import "./plot.js";
import "./lists.js";
import "./timeline.js";
import "./transport.js";
import "./keys.js";

// A request gets this long to finish before a newer one takes its place. So scrubbing shows
// pictures on the way, and a far jump can be called off.
const patience = 400;

const run = latest(error => {
  note("view", error.message.split("\n")[0], { error: true });
  set({ playing: false });
});
let running = null, stale = false, drawn = "";

async function load(signal) {
  const { tick, system, path, entity, side, open, search, compare, marked, other, colour } = state;
  const sides = shownSides().sort((a, b) => (b === side) - (a === side));
  const picture = JSON.stringify([tick, system, other, colour]);
  const [view, showPictures] = await Promise.all([
    ask("view", { tick, system, sides, path, entity, open, search, across: compare, marked }, signal),
    picture !== drawn && fetchPictures({ tick, system }, signal),
  ]);
  signal.throwIfAborted();
  note("view");
  if (showPictures) showPictures();
  drawn = picture;
  set({ view: { ...view, order: sides, search } });
}

function refresh() {
  stale = true;
  if (running && (state.playing || performance.now() - running.since < patience)) return;
  const mine = (running = { since: performance.now() });
  stale = false;
  setTimeout(() => running === mine && stale && refresh(), patience + 1);
  document.body.classList.toggle("busy", !state.playing);
  run(load).then(() => {
    if (running !== mine) return;
    running = null;
    document.body.classList.remove("busy");
    if (stale) refresh();
  });
}

function showTab(tab) {
  document.body.dataset.tab = tab;
  for (const button of $("tabs").children) button.ariaPressed = button.dataset.tab === tab;
}

function followAddress() {
  note("address", !readAddress() && "This link was made for another match, so it may lead somewhere else in this one.");
}

$("game").textContent = overview.game;
$("title").textContent = overview.title;
document.title = overview.title + " · replay debugger";
document.body.classList.toggle("compared", compared);
$("tabs").onclick = event => event.target.dataset.tab && showTab(event.target.dataset.tab);
$("help").onclick = () => $("keys").showModal();
$("share").onclick = async () => {
  history.replaceState(null, "", address());
  const copied = await navigator.clipboard.writeText(location.href).then(() => true, () => false);
  $("share").textContent = copied ? "Copied" : "Copy the address bar";
  setTimeout(() => ($("share").textContent = "Copy link"), 2000);
};
overview.sides.forEach((side, i) => i > 0 && $("other").append(el("option", { value: i }, side.label)));
$("other").hidden = overview.sides.length < 3;
$("other").onchange = () => set({ other: +$("other").value, side: 0 });
on("other", () => ($("other").value = state.other));

showTab(compared ? "differences" : "state");
followAddress();
addEventListener("hashchange", followAddress);

// Browsers limit how often the address may change.
let writing;
on("tick system path entity side other", () => {
  clearTimeout(writing);
  writing = setTimeout(() => history.replaceState(null, "", address()), 200);
});
on("tick system path entity side other open search compare marked colour", refresh);
refresh();
