// The view of the world, which both sides share, and the gestures that move it.

import { clamp } from "./state.js";

export const camera = {
  x: 0, y: 0, // the point in the middle
  scale: 1, // pixels in a unit
  up: false,
  moved: () => {},

  get scaleY() { return this.up ? -this.scale : this.scale; },

  // toWorld takes pixels from the middle.
  toWorld(dx, dy) { return [this.x + dx / this.scale, this.y + dy / this.scaleY]; },

  pan(dx, dy) {
    [this.x, this.y] = this.toWorld(-dx, -dy);
    this.moved();
  },

  // zoom keeps still the point that is so many pixels from the middle.
  zoom(factor, dx = 0, dy = 0) {
    [this.x, this.y] = this.toWorld(dx, dy);
    this.scale = clamp(this.scale * factor, 1e-7, 1e5);
    this.pan(dx, dy);
  },

  fit([x0, y0, x1, y1], width, height) {
    [this.x, this.y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    this.scale = 0.92 * Math.min(width / Math.max(x1 - x0, 1), height / Math.max(y1 - y0, 1));
  },
};

// steer lets a canvas be dragged, pinched and scrolled. A press that stays put is a tap,
// and tap is given its pixels from the middle.
export function steer(canvas, tap) {
  const pointers = new Map();
  const at = event => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
  let travelled = 0;
  canvas.addEventListener("pointerdown", event => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at(event));
    travelled = pointers.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", event => {
    const from = pointers.get(event.pointerId), to = at(event);
    if (!from) return;
    const other = [...pointers.values()].find(p => p !== from), apart = p => Math.hypot(p[0] - other[0], p[1] - other[1]) || 1;
    pointers.set(event.pointerId, to);
    travelled += Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (other) camera.zoom(apart(to) / apart(from), ...other);
    else camera.pan(to[0] - from[0], to[1] - from[1]);
  });
  canvas.addEventListener("pointerup", event => pointers.delete(event.pointerId) && travelled < 5 && tap(...at(event)));
  canvas.addEventListener("pointercancel", event => pointers.delete(event.pointerId));
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    camera.zoom(Math.exp(-clamp(event.deltaY, -200, 200) / 400), ...at(event));
  }, { passive: false });
}
