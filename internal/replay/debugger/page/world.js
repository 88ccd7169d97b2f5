// The pictures of the world, one for each side that is shown.

import { latest } from "./api.js";
import { camera, steer } from "./camera.js";
import { $, count, el, painter, span } from "./dom.js";
import { draw } from "./draw.js";
import { note } from "./notes.js";
import { Picture, SPOT, X, Y } from "./picture.js";
import { compared, on, overview, select, set, shownSides, state } from "./state.js";

let steered = false; // until then, the camera keeps everything in sight
let culled = false; // the world has too many shapes to send them all
let extent = null, flipped = false, waiting;

const panes = shownSides().map(() => {
  const canvas = el("canvas", { tabIndex: 0, role: "img", "aria-label": "The world. W, A, S and D pan, plus and minus zoom, and Enter selects the entity in the middle." });
  const pane = { canvas, caption: el("figcaption"), picture: null };
  pane.repaint = painter(canvas, (c, width, height) => {
    if (!pane.picture) return;
    if (!steered && extent) camera.fit(extent, width, height);
    const differing = new Set(state.view?.differences?.filter(d => d.entity && d.class !== "stamp").map(d => d.entity));
    draw(c, width, height, pane.picture, state.entity, differing);
  });
  const pick = (dx, dy, reach) => {
    const entity = pane.picture?.pick(...camera.toWorld(dx, dy), reach / camera.scale);
    if (!entity) return;
    $("search").value = "";
    set({ search: "" });
    select(entity);
  };
  steer(canvas, (dx, dy) => pick(dx, dy, 12));
  canvas.onkeydown = event => event.key === "Enter" && pick(0, 0, 1e9);
  $("pictures").append(el("figure", {}, canvas, pane.caption));
  return pane;
});

const repaint = () => panes.forEach(pane => pane.repaint());

function within() {
  const { clientWidth: width, clientHeight: height } = panes[0].canvas, dx = width / camera.scale, dy = height / camera.scale;
  return [camera.x - dx, camera.y - dy, camera.x + dx, camera.y + dy];
}

// fetchPictures returns the function that shows them, so that they appear with their tree.
export async function fetchPictures(moment, signal) {
  const query = { ...moment, colour: state.colour, within: culled && steered ? within() : null };
  const pictures = await Promise.all(shownSides().map((side, i) => Picture.fetch({ ...query, side }, panes[i].picture, signal)));
  return () => {
    pictures.forEach((picture, i) => (panes[i].picture = picture));
    culled ||= pictures.some(picture => picture.crowded);
    if (!flipped) setUp(pictures[0].up);
    if (!steered) cover(pictures);
    repaint();
  };
}

// cover only widens the extent, so that the picture holds still while it plays.
function cover(pictures) {
  for (const box of pictures.filter(picture => !picture.empty).map(picture => picture.bounds())) {
    extent = box.map((side, i) => (i < 2 ? Math.min : Math.max)(side, extent?.[i] ?? side));
  }
}

function setUp(up) {
  camera.up = up;
  $("flip").ariaPressed = up;
}

function showCaptions() {
  const { order, sides, tick } = state.view;
  shownSides().forEach((side, i) => {
    const { picture, caption } = panes[i], outcome = sides[order.indexOf(side)];
    if (!picture || !outcome) return;
    const facts = [
      picture.empty ? "Nothing here has a transform, a position, a shape or a grid" : count(picture.spots.length / SPOT, "entity", "entities"),
      picture.crowded && "zoom in to see every shape",
      outcome.tick !== tick && `its nearest tick, ${outcome.tick}`,
    ];
    caption.replaceChildren(compared ? el("b", {}, overview.sides[side].label + " ") : "", facts.filter(Boolean).join(" · "), span("error", outcome.trouble));
    note("panic" + i, outcome.stack && outcome.stack.split("\n")[0], { error: true, detail: outcome.stack });
  });
  $("locate").disabled = !panes.some(pane => pane.picture?.find(state.entity) >= 0);
  repaint();
}

const refetch = latest(error => note("view", error.message, { error: true }));
function refetchShapes() {
  clearTimeout(waiting);
  if (culled && !state.playing) waiting = setTimeout(refetch, 200, async signal => {
    const show = await fetchPictures({ tick: state.tick, system: state.system }, signal);
    show();
    showCaptions();
  });
}

camera.moved = () => {
  steered = true;
  repaint();
  refetchShapes();
};

$("fit").onclick = () => {
  [steered, extent] = [false, null];
  cover(panes.map(pane => pane.picture).filter(Boolean));
  repaint();
  refetchShapes();
};
$("locate").onclick = () => {
  const { picture } = panes.find(pane => pane.picture.find(state.entity) >= 0), i = picture.find(state.entity);
  [camera.x, camera.y] = [picture.spots[i + X], picture.spots[i + Y]];
  camera.moved();
};
$("flip").onclick = () => {
  flipped = true;
  setUp(!camera.up);
  repaint();
};
$("colour").append(el("option", { value: "" }, "nothing"), ...(overview.colours ?? []).map(name => el("option", { selected: name === state.colour }, name)));
$("colour").onchange = () => set({ colour: $("colour").value });
on("view", showCaptions);
on("tick system other", () => refetch());
