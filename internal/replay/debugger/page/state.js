// What the user has chosen, and the part of it that is in the page's address.

import { ask } from "./api.js";

export const overview = await ask("overview");
export const first = Math.min(...overview.sides.map(side => side.first));
export const last = Math.max(...overview.sides.map(side => side.last));
export const compared = overview.sides.length > 1;

export const state = {
  tick: overview.tick,
  system: 0, // how many of the tick's systems have run; 0 is its end
  path: overview.path,
  entity: "",
  other: 1, // the side that is shown beside the first
  side: 0, // whose state and changes are listed: 0 or other
  compare: compared,
  marked: false,
  search: "",
  open: {},
  colour: overview.colour,
  window: [first, last], // of the timeline and the plot
  playing: false,
  view: null, // the server's last answer
  progress: [],
};

export const shownSides = () => (compared ? [0, state.other] : [0]);
export const clamp = (n, low, high) => Math.min(Math.max(n, low), high);

const listeners = [];

// on calls listen whenever one of these keys of the state gets another value.
export const on = (keys, listen) => listeners.push([keys.split(" "), listen]);

export function set(changes) {
  const changed = Object.keys(changes).filter(key => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const [keys, listen] of listeners) if (keys.some(key => changed.includes(key))) listen();
}

// go stops playing, and shows a moment.
export const go = (tick, system = 0) => set({ tick: clamp(Math.round(tick), first, last), system, playing: false });

// select watches a place. One that belongs to an entity selects that too.
export const select = path => set({ path, entity: path.match(/(?:^|\[)(entity \d+:\d+)(?:\]|$)/)?.[1] ?? state.entity });

export function clock(tick) {
  const hundredths = Math.floor((tick * 100) / overview.tickRate), seconds = Math.floor(hundredths / 100);
  const two = n => String(Math.floor(n)).padStart(2, "0");
  const minutes = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${two((seconds / 60) % 60)}`;
  return `${minutes}:${two(seconds % 60)}.${two(hundredths % 100)}`;
}

export function address() {
  const { tick, system, entity, path, side, other } = state;
  const parts = { tick: String(tick), system, entity: entity.replace("entity ", ""), path: path !== entity && path, side, other: other > 1 && other, match: overview.match };
  return "#" + Object.entries(parts).filter(([, value]) => value).map(([key, value]) => `${key}=${encodeURIComponent(value).replaceAll("%3A", ":")}`).join("&");
}

// readAddress goes where the address says, and reports whether it was made for this match.
export function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const number = (key, low, high) => clamp(parseInt(parts.get(key)) || 0, low, high);
  if (parts.size > 0) {
    const entity = parts.has("entity") ? "entity " + parts.get("entity") : "";
    const other = number("other", 1, Math.max(overview.sides.length - 1, 1));
    set({ entity, other, side: compared && parts.has("side") ? other : 0, path: parts.get("path") ?? entity });
    go(number("tick", first, last), number("system", 0, 1e6));
  }
  select(state.path);
  return (parts.get("match") ?? overview.match) === overview.match;
}
