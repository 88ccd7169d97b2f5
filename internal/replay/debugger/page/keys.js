// The keys that work anywhere. The page's help lists them.

import { $ } from "./dom.js";
import { first, go, last, overview, set, state } from "./state.js";
import { camera } from "./camera.js";

const press = id => () => $(id).click();

function search() {
  document.querySelector("#tabs [data-tab=state]").click();
  $("search").focus();
  $("search").select();
}

const zoom = (factor, id) => event => (event.target.closest("figure") ? camera.zoom(factor) : $(id).click());

const keys = {
  " ": press("play"),
  arrowleft: event => (event.shiftKey ? go(state.tick - overview.tickRate) : $("previous-tick").click()),
  arrowright: event => (event.shiftKey ? go(state.tick + overview.tickRate) : $("next-tick").click()),
  home: () => go(first),
  end: () => go(last),
  ",": press("previous-system"),
  ".": press("next-system"),
  p: press("previous-change"),
  n: press("next-change"),
  "[": press("previous-event"),
  "]": press("next-event"),
  "+": zoom(1.5, "zoom-in"),
  "=": zoom(1.5, "zoom-in"),
  "-": zoom(1 / 1.5, "zoom-out"),
  g: () => $("tick").focus(),
  "/": search,
  w: () => camera.pan(0, 60),
  a: () => camera.pan(60, 0),
  s: () => camera.pan(0, -60),
  d: () => camera.pan(-60, 0),
  f: press("fit"),
  c: press("locate"),
  "?": press("help"),
  escape: () => set({ path: "", entity: "" }),
};

// Space presses a button that Tab has reached, but not one that was merely clicked.
let tabbed = false;

addEventListener("keydown", event => {
  const { target, key } = event;
  tabbed ||= key === "Tab";
  // AltGr, which some layouts need for brackets, arrives as Ctrl and Alt.
  const chord = event.metaKey || event.ctrlKey !== event.altKey && !"[]".includes(key);
  if (event.defaultPrevented || chord || $("keys").open) return;
  if (target.matches("input:not([type=checkbox]), select")) return void (key === "Escape" && target.blur());
  const act = keys[key.toLowerCase()];
  if (!act || key === " " && tabbed && target.matches("button, input, summary")) return;
  event.preventDefault();
  act(event);
});

addEventListener("pointerdown", () => (tabbed = false));
