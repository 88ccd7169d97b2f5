"use strict";

// This paints a Picture of package art, which Go hands over in one call a frame.
const canvas = document.getElementById("stage"), pen = canvas.getContext("2d");
var words = [], markBytes = new Uint8Array(44 * 4096);
const marks = new Float32Array(markBytes.buffer), paths = [];

// The style sheet says, by the place of an empty element, where the camera should put the fighters.
function measure() {
  const free = document.getElementById("free").getBoundingClientRect();
  return [canvas.clientWidth, canvas.clientHeight, free.left, free.top, free.right, free.bottom];
}

function paint(length) {
  // A phone may have three pixels to a CSS pixel, and nobody sees the third in motion.
  const density = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * density), height = Math.round(canvas.clientHeight * density);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  Object.assign(pen, { lineJoin: "round", lineCap: "round", textAlign: "center", textBaseline: "middle" });
  pen.font = "800 32px ui-rounded, system-ui, sans-serif";
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);

  for (let i = 0; i < length / 4; i += 11) {
    const [kind, word, rgb, opacity, lineWidth, ...matrix] = marks.subarray(i, i + 11);
    const colour = "#" + rgb.toString(16).padStart(6, "0");
    pen.setTransform(...matrix.map((v) => v * density));
    pen.globalAlpha = opacity;
    if (kind === 0) {
      pen.fillStyle = colour;
      pen.fill(paths[word] ??= new Path2D(words[word]));
    } else if (kind === 1) {
      pen.strokeStyle = colour;
      pen.lineWidth = lineWidth;
      pen.stroke(paths[word] ??= new Path2D(words[word]));
    } else {
      pen.scale(1 / 32, 1 / 32);
      Object.assign(pen, { fillStyle: colour, strokeStyle: "#221540", lineWidth: 8 });
      pen.strokeText(words[word], 0, 0);
      pen.fillText(words[word], 0, 0);
    }
  }
}
