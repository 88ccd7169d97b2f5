// Helpers for the document. Text goes in only as text nodes: the page's policy refuses markup.

export const $ = id => document.getElementById(id);

// el makes an element. A key with a dash, and role, is an attribute; any other is a property.
export function el(tag, props = {}, ...children) {
  const e = document.createElement(tag);
  for (const [key, value] of Object.entries(props)) {
    if (value === undefined) continue;
    if (key.startsWith("--")) e.style.setProperty(key, value);
    else if (key.includes("-") || key === "role") e.setAttribute(key, value);
    else e[key] = value;
  }
  e.append(...children.filter(child => child || child === 0));
  return e;
}

export const span = (className, ...children) => el("span", { className }, ...children);
export const hint = text => el("p", { className: "hint" }, text);
export const swatch = colour => el("span", { className: "swatch", "--colour": colour });

// refill gives a box new children, but keeps each old one that looks the same. So focus, and
// a press that has begun, survive a new frame. Use it with handlers on the box.
export function refill(box, children) {
  const focused = [...box.children].indexOf(document.activeElement);
  children.forEach((child, i) => {
    const old = box.children[i];
    if (!old) box.append(child);
    else if (!old.isEqualNode(child)) old.replaceWith(child);
  });
  while (box.children.length > children.length) box.lastChild.remove();
  if (focused >= 0) box.children[Math.min(focused, children.length - 1)]?.focus({ preventScroll: true });
}

// onChild calls act with the position of the box's child that is clicked.
export function onChild(box, act) {
  box.addEventListener("click", event => {
    const i = [...box.children].findIndex(child => child.contains(event.target));
    if (i >= 0) act(i, event);
  });
}

// painter returns a function that asks for a canvas to be painted, once, on the next frame.
// paint is given a context that counts in CSS pixels, and the canvas's size in those.
export function painter(canvas, paint) {
  let due = false;
  const request = () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      const { clientWidth: width, clientHeight: height } = canvas;
      if (!width || !height) return;
      const [w, h] = [width, height].map(side => Math.round(side * devicePixelRatio));
      if (canvas.width !== w || canvas.height !== h) Object.assign(canvas, { width: w, height: h });
      const c = canvas.getContext("2d");
      c.reset();
      c.scale(devicePixelRatio, devicePixelRatio);
      c.font = "10px system-ui, sans-serif";
      paint(c, width, height);
    });
  };
  new ResizeObserver(request).observe(canvas);
  return request;
}

// onScrub calls act with the share of an element's width at which it is pressed and dragged.
export function onScrub(element, act) {
  const scrub = event => element.hasPointerCapture(event.pointerId) && act(event.offsetX / element.clientWidth);
  element.addEventListener("pointerdown", event => {
    element.setPointerCapture(event.pointerId);
    scrub(event);
  });
  element.addEventListener("pointermove", scrub);
}

const style = getComputedStyle(document.documentElement);
export const theme = Object.fromEntries(
  ["ground", "raised", "line", "text", "dim", "accent", "changed", "bad", "good"].map(name => [name, style.getPropertyValue("--" + name).trim()]));

const palette = ["#5cc8ff", "#ff9d5c", "#6fdc9b", "#e58cff", "#ffe066", "#ff7ba9", "#5ce1d6", "#a5a0ff"];

// colourOf returns the colour of a slot or of any other value. A negative one is nobody's.
export const colourOf = value => (value >= 0 ? palette[value % palette.length] : "#6b778d");

export const count = (n, one, many = one + "s") => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
