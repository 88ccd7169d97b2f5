// Playing, and stepping by tick and by system.

import { $, el, onChild, refill } from "./dom.js";
import { clamp, clock, first, go, last, on, overview, set, state } from "./state.js";

let playing; // the frame that has been asked for

// play follows the clock, and so skips the ticks that there is no time to show. It waits
// for a server that cannot simulate that fast.
function play() {
  let position = state.tick, then = performance.now();
  const frame = now => {
    if (!state.playing) return;
    const speed = overview.tickRate * $("speed").value, shown = state.view?.tick ?? position;
    const lead = Math.max(Math.abs(speed) / 2, 1);
    position = clamp(position + (Math.max(now - then, 0) / 1000) * speed, Math.min(shown - lead, position), Math.max(shown + lead, position));
    position = clamp(position, first, last);
    then = now;
    set({ tick: Math.round(position), system: 0, playing: speed > 0 ? position < last : position > first });
    playing = requestAnimationFrame(frame);
  };
  playing = requestAnimationFrame(frame);
}

on("playing", () => {
  $("play").textContent = state.playing ? "Pause" : "Play";
  cancelAnimationFrame(playing);
  if (state.playing) play();
});

$("play").onclick = () => {
  if (!state.playing && state.tick === last && $("speed").value > 0) go(first);
  set({ playing: !state.playing });
};
$("previous-tick").onclick = () => go(state.tick - 1);
$("next-tick").onclick = () => go(state.system ? state.tick : state.tick + 1);

// The moments of a tick are after each of its systems, and then its end. Which systems a tick
// has is known only once it is shown, so a step waits for that.
const steps = [];
function stepSystem(...directions) {
  steps.push(...directions);
  while (steps.length && state.view?.tick === state.tick) {
    const systems = state.view.systems?.length ?? 0, at = Math.min(state.system || systems + 1, systems + 1) + steps.shift();
    if (at > systems + 1) go(state.tick + 1, state.tick < last ? 1 : 0);
    else if (at < 1) go(state.tick - 1);
    else go(state.tick, at > systems ? 0 : at);
  }
  steps.length = Math.min(steps.length, 3);
}
$("previous-system").onclick = () => stepSystem(-1);
$("next-system").onclick = () => stepSystem(1);
onChild($("systems"), i => go(state.view.tick, i < state.view.systems?.length ? i + 1 : 0));

function showSystems() {
  const { systems, system, tick } = state.view, names = [...(systems ?? []), tick === first ? "start" : "end of tick"];
  const current = (system || names.length) - 1, box = $("systems");
  refill(box, names.map((name, i) =>
    el("button", { className: i <= current ? "ran" : "", "aria-current": i === current, tabIndex: i === current ? 0 : -1, title: i < names.length - 1 ? "The world after this system" : undefined }, name)));
  centreSystem();
  stepSystem();
}

function centreSystem() {
  const box = $("systems"), button = box.querySelector("[aria-current=true]");
  if (button) box.scrollLeft = button.offsetLeft - (box.clientWidth - button.clientWidth) / 2;
}

function showTick() {
  $("tick").value = state.tick;
  $("clock").textContent = `${clock(state.tick)} of ${clock(last)}`;
}

$("tick").onchange = () => {
  const parts = $("tick").value.replace(/[\s,]/g, "").split(":");
  const tick = parts.length === 1 ? +parts[0] : parts.reduce((seconds, part) => seconds * 60 + +part, 0) * overview.tickRate;
  if (parts[0] && Number.isFinite(tick)) go(tick);
  showTick();
};
$("tick").onfocus = () => {
  set({ playing: false });
  $("tick").select();
};

addEventListener("resize", centreSystem);
on("view", showSystems);
on("tick", showTick);
showTick();
