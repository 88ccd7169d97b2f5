// Paints a picture through the camera.

import { camera } from "./camera.js";
import { colourOf, theme } from "./dom.js";
import { COLOUR, HEADING, PARENT, RADIUS, SPOT, X, Y } from "./picture.js";

const turn = 2 * Math.PI;
const manySpots = 3000; // with more in sight, the small ones are plotted as pixels
const AWAKE = 0, ASLEEP = 1, STATIC = 2, SENSOR = 3; // as in package sketch

// draw rings the selected entity, and those that differ from the other side.
export function draw(c, width, height, picture, selected, differing) {
  const { scale, scaleY } = camera;
  const view = { c, width, height, x: x => width / 2 + (x - camera.x) * scale, y: y => height / 2 + (y - camera.y) * scaleY };
  c.imageSmoothingEnabled = scale < 1;
  for (const grid of picture.grids) {
    c.save();
    c.transform(scale, 0, 0, scaleY, view.x(0), view.y(0));
    c.drawImage(grid.image, 0, 0);
    c.restore();
  }
  drawRulings(view);
  drawShapes(view, picture, selected);
  drawSpots(view, picture);
  for (const entity of differing) ring(view, picture, entity, theme.bad, 4);
  ring(view, picture, selected, "#fff", 7, selected);
}

function drawRulings({ c, width, height, x, y }) {
  const least = 80 / camera.scale, decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * [1, 2, 5, 10].find(n => n * decade >= least);
  const [x0, y0] = camera.toWorld(-width / 2, -height / 2), [x1, y1] = camera.toWorld(width / 2, height / 2);
  const rule = (from, to, line) => {
    for (let n = Math.ceil(Math.min(from, to) / step); n * step < Math.max(from, to); n++) line(+(n * step).toPrecision(12));
  };
  c.fillStyle = "#ffffff0b";
  rule(x0, x1, at => c.fillRect(Math.round(x(at)), 0, 1, height));
  rule(y0, y1, at => c.fillRect(0, Math.round(y(at)), width, 1));
  c.fillStyle = theme.dim + "a0";
  rule(x0, x1, at => c.fillText(at, x(at) + 4, height - 4));
  rule(y0, y1, at => y(at) < height - 20 && y(at) > 40 && c.fillText(at, 4, y(at) - 4));
}

// batches returns a function that gives the one path of each colour, and the map of those.
function batches() {
  const paths = new Map();
  return [colour => paths.get(colour) ?? paths.set(colour, new Path2D()).get(colour), paths];
}

function fillAndStroke(c, paths, opacity) {
  for (const [colour, path] of paths) {
    c.fillStyle = c.strokeStyle = colour;
    c.globalAlpha = opacity;
    c.fill(path);
    c.globalAlpha = 1;
    c.stroke(path);
  }
}

// outline adds all that lies within a shape's radius of its points: an arc around each corner.
function outline(path, { x, y }, { points, radius }) {
  const n = points.length / 2, r = radius * camera.scale;
  const corner = i => { // the order that is clockwise on the screen
    const at = 2 * (((camera.up ? -i : i) + 2 * n) % n);
    return [x(points[at]), y(points[at + 1])];
  };
  const outward = (a, b) => Math.atan2(b[1] - a[1], b[0] - a[0]) - turn / 4;
  for (let i = 0; i <= n; i++) { // closePath would take time for every shape that the path has
    const p = corner(i), from = n > 1 ? outward(corner(i - 1), p) : 0;
    path[i ? "lineTo" : "moveTo"](p[0] + r * Math.cos(from), p[1] + r * Math.sin(from));
    if (r > 0 && i < n) path.arc(...p, r, from, n > 1 ? outward(p, corner(i + 1)) : turn);
  }
}

function drawShapes(view, picture, selected) {
  const [solid, solids] = batches(), [sensor, sensors] = batches(), { c } = view;
  for (const shape of picture.shapes) {
    const spot = picture.spotOf(shape.index), value = spot < 0 ? -1 : picture.spots[spot + COLOUR];
    let colour = { [AWAKE]: "#c9d4e8", [ASLEEP]: "#6f7fa8", [STATIC]: "#5f8f78", [SENSOR]: theme.changed }[shape.style];
    if (value >= 0 && shape.style !== STATIC) colour = colourOf(value);
    if (selected === `entity ${shape.index}:${shape.generation}`) colour = "#fff";
    outline((shape.style === SENSOR ? sensor : solid)(colour), view, shape);
  }
  fillAndStroke(c, solids, 0.25);
  c.setLineDash([4, 3]);
  fillAndStroke(c, sensors, 0.08);
  c.setLineDash([]);
}

function drawSpots(view, picture) {
  const { c, width, height, x, y } = view, s = picture.spots, { scale } = camera, seen = [];
  for (let i = 0; i < s.length; i += SPOT) {
    const px = x(s[i + X]), py = y(s[i + Y]), r = s[i + RADIUS] * scale + 3;
    if (px > -r && px < width + r && py > -r && py < height + r) seen.push(i);
  }
  const crowded = seen.length > manySpots, small = i => s[i + RADIUS] * scale < (seen.length > 4 * manySpots ? 5 : 2.5);
  if (crowded) plot(view, s, seen.filter(small));
  const [ringOf, rings] = batches(), [dotOf, dots] = batches(), links = new Path2D();
  for (const i of crowded ? seen.filter(i => !small(i)) : seen) {
    const px = x(s[i + X]), py = y(s[i + Y]), r = s[i + RADIUS] ? Math.max(s[i + RADIUS] * scale, 1) : 2.5, parent = s[i + PARENT] * SPOT;
    const path = (r > 2.5 ? ringOf : dotOf)(colourOf(s[i + COLOUR])), heading = s[i + HEADING] * (camera.up ? -1 : 1);
    path.moveTo(px + r, py);
    path.arc(px, py, r, 0, turn);
    if (r > 4 && !Number.isNaN(heading)) {
      path.moveTo(px, py);
      path.lineTo(px + r * Math.cos(heading), py + r * Math.sin(heading));
    }
    if (parent >= 0 && !crowded) {
      links.moveTo(px, py);
      links.lineTo(x(s[parent + X]), y(s[parent + Y]));
    }
  }
  c.strokeStyle = "#ffffff14";
  c.stroke(links);
  for (const [colour, path] of dots) {
    c.fillStyle = colour;
    c.fill(path);
  }
  c.lineWidth = 1.25;
  fillAndStroke(c, rings, 0.25);
}

// plot writes spots straight into an image, which takes a few milliseconds for 100,000.
function plot({ c, width, height, x, y }, s, spots) {
  const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer), colours = new Map();
  const size = spots.length * 30 < width * height ? 2 : 1;
  for (const i of spots) {
    const px = Math.floor(x(s[i + X])), py = Math.floor(y(s[i + Y])), value = s[i + COLOUR];
    if (px < 0 || py < 0 || px > width - size || py > height - size) continue;
    if (!colours.has(value)) colours.set(value, parseInt((value < 0 ? "a0" : "ff") + colourOf(value).match(/\w\w/g).reverse().join(""), 16));
    const at = py * width + px, colour = colours.get(value);
    pixels[at] = colour;
    if (size > 1) pixels[at + 1] = pixels[at + width] = pixels[at + width + 1] = colour;
  }
  const layer = new OffscreenCanvas(width, height);
  layer.getContext("2d").putImageData(image, 0, 0);
  c.drawImage(layer, 0, 0);
}

function ring({ c, x, y }, picture, entity, colour, gap, label) {
  const i = picture.find(entity), s = picture.spots;
  if (i < 0) return;
  const px = x(s[i + X]), py = y(s[i + Y]), r = Math.max(s[i + RADIUS] * camera.scale, 2) + gap;
  Object.assign(c, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5, textAlign: "center", font: "11px system-ui, sans-serif" });
  c.beginPath();
  c.arc(px, py, r, 0, turn);
  c.stroke();
  if (!label) return;
  Object.assign(c, { strokeStyle: theme.ground, lineWidth: 4, lineJoin: "round" });
  c.strokeText(label, px, py - r - 5);
  c.fillText(label, px, py - r - 5);
}
