// A picture as the server sends it: see picture.go and spots.go.

import { askBytes } from "./api.js";

// The numbers of a spot, and how many it has.
export const X = 0, Y = 1, HEADING = 2, RADIUS = 3, COLOUR = 4, INDEX = 5, GENERATION = 6, PARENT = 7, SPOT = 8;

function gridImage(width, height, costs) {
  const image = new ImageData(width, height);
  for (let i = 0; i < costs.length; i++) {
    const heavy = Math.min(Math.log2(costs[i] || 1) / 4, 1);
    image.data.set(costs[i] ? [19 + 70 * heavy, 24 + 45 * heavy, 34, 255] : [62, 72, 94, 255], 4 * i);
  }
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export class Picture {
  // fetch takes the images of grids that have not changed from the picture before.
  static async fetch(query, before, signal) {
    const known = before?.grids ?? [];
    return new Picture(await askBytes("picture", { ...query, grids: known.map(grid => grid.hash) }, signal), known);
  }

  constructor(buffer, known) {
    const length = new DataView(buffer).getUint32(0, true);
    const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
    let at = 4 + length;
    const take = (Type, n) => new Type(buffer, (at += n * Type.BYTES_PER_ELEMENT) - n * Type.BYTES_PER_ELEMENT, n);
    Object.assign(this, { up: head.up, crowded: head.crowded, spots: take(Float32Array, head.spots * SPOT), shapes: [] });
    for (let numbers = take(Float32Array, head.shapes), i = 0; i < numbers.length; i += 5 + 2 * numbers[i + 4]) {
      const [index, generation, style, radius, points] = numbers.subarray(i, i + 5);
      this.shapes.push({ index, generation, style, radius, points: numbers.subarray(i + 5, i + 5 + 2 * points) });
    }
    this.grids = (head.grids ?? []).filter(grid => grid.width && grid.height).map(({ width, height, hash, sent }) =>
      sent ? { width, height, hash, image: gridImage(width, height, take(Uint8Array, width * height)) } : known.find(grid => grid.hash === hash));
  }

  get empty() { return !this.spots.length && !this.shapes.length && !this.grids.length; }

  // spotOf returns where the spot of an entity index starts, or -1.
  spotOf(index) {
    if (!this.starts) {
      this.starts = [];
      for (let i = 0; i < this.spots.length; i += SPOT) this.starts[this.spots[i + INDEX]] = i;
    }
    return this.starts[index] ?? -1;
  }

  // find returns where the spot of "entity 4:0" starts, or -1.
  find(entity) {
    const [index, generation] = entity.slice("entity ".length).split(":").map(Number), i = entity ? this.spotOf(index) : -1;
    return i >= 0 && this.spots[i + GENERATION] === generation ? i : -1;
  }

  // bounds returns the least x and y of all that is drawn, and the greatest.
  bounds() {
    const box = [Infinity, Infinity, -Infinity, -Infinity], s = this.spots;
    const cover = (x, y, r) => {
      box[0] = Math.min(box[0], x - r), box[1] = Math.min(box[1], y - r);
      box[2] = Math.max(box[2], x + r), box[3] = Math.max(box[3], y + r);
    };
    for (let i = 0; i < s.length; i += SPOT) cover(s[i + X], s[i + Y], s[i + RADIUS]);
    for (const { points, radius } of this.shapes) for (let i = 0; i < points.length; i += 2) cover(points[i], points[i + 1], radius);
    for (const grid of this.grids) cover(0, 0, 0), cover(grid.width, grid.height, 0);
    return box;
  }

  // pick returns the entity at a point or within reach of it, or "". The nearest middle wins,
  // so a small thing can be picked off a large one.
  pick(x, y, reach) {
    const s = this.spots;
    let best = "", least = Infinity;
    for (let i = 0; i < s.length; i += SPOT) {
      const distance = Math.hypot(s[i + X] - x, s[i + Y] - y);
      if (distance < least && distance <= Math.max(s[i + RADIUS], reach)) [best, least] = [`entity ${s[i + INDEX]}:${s[i + GENERATION]}`, distance];
    }
    const shape = !best && this.shapes.findLast(shape => shape.index >= 0 && distanceTo(shape.points, x, y) <= shape.radius + reach / 2);
    return shape ? `entity ${shape.index}:${shape.generation}` : best;
  }
}

// distanceTo measures to a point, a line or a convex polygon, inside which it is 0.
function distanceTo(points, x, y) {
  let least = Infinity, inside = points.length > 4;
  for (let i = 0, j = points.length - 2; i < points.length; j = i, i += 2) {
    const ex = points[i] - points[j], ey = points[i + 1] - points[j + 1], px = x - points[j], py = y - points[j + 1];
    const along = Math.min(Math.max((px * ex + py * ey) / (ex * ex + ey * ey || 1), 0), 1);
    least = Math.min(least, Math.hypot(px - along * ex, py - along * ey));
    inside &&= ex * py - ey * px >= 0;
  }
  return inside ? 0 : least;
}
