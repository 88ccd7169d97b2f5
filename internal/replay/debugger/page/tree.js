// The tree of the state. The server lists the rows that are open, and this shows them.

import { $, el, hint, onChild, refill, span } from "./dom.js";
import { on, overview, select, set, shownSides, state } from "./state.js";

const tree = $("tree"), headings = { entity: "Selected entity", world: "World", search: "Matches" };
let lines = []; // for each child of the tree, its row or null
let cursor = ""; // the id of the row that keys act on
let revealed = "";

const idOf = row => (row.more === undefined ? row.key : `${row.key} ${row.name}`);

function valueOf(row) {
  const now = span(row.link ? "now link" : "now", row.open && row.text.match(/^[{[]/) ? "" : row.text);
  if (!row.other) return [now];
  return state.compare ? [now, " ", span("other", "≠ " + row.other)] : [el("s", { className: "other" }, row.other), " ", now];
}

function render() {
  const rows = state.view.rows ?? [], children = [];
  lines = [];
  if (!rows.some(row => idOf(row) === cursor)) cursor = rows[0] ? idOf(rows[0]) : "";
  rows.forEach((row, i) => {
    if (row.section !== rows[i - 1]?.section) {
      children.push(el("h2", { role: "none" }, headings[row.section]));
      lines.push(null);
    }
    const classes = ["row", row.marked && "marked", row.more !== undefined && "more", idOf(row) === cursor && "cursor"];
    children.push(el("div", {
      className: classes.filter(Boolean).join(" "), id: "row-" + lines.length, role: "treeitem", title: row.path, "--depth": row.depth,
      "aria-level": row.depth + 1, "aria-expanded": row.parent ? !!row.open : undefined, "aria-selected": !!row.path && row.path === state.view.watched?.path,
    }, span("twist"), span("name", row.name), span("value", ...valueOf(row))));
    lines.push(row);
  });
  if (!rows.length) children.push(hint(state.view.search.trim() ? "No field has those words in its path." : "Nothing is marked at this moment."));
  refill(tree, children);
  tree.setAttribute("aria-activedescendant", tree.querySelector(".cursor")?.id ?? "");
  const place = state.view.watched?.path ?? "";
  if (place !== revealed && tree.scrollHeight > tree.clientHeight) tree.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  revealed = place;
}

const open = (row, from) => set({ open: { ...state.open, [row.key]: from } });

function choose(row) {
  if (row.more !== undefined) return open(row, row.more);
  if (row.parent && (!row.open || row.path === state.path)) open(row, row.open ? -1 : 0);
  select(row.path);
}

function followLink(row) {
  $("search").value = "";
  set({ search: "" });
  select(row.text);
}

function moveTo(row) {
  if (!row) return;
  cursor = idOf(row);
  render();
  tree.querySelector(".cursor").scrollIntoView({ block: "nearest" });
}

onChild(tree, (i, event) => {
  const row = lines[i];
  if (!row) return;
  cursor = idOf(row);
  if (event.target.matches(".twist") && row.parent) open(row, row.open ? -1 : 0);
  else if (event.target.matches(".link")) followLink(row);
  else choose(row);
});

tree.addEventListener("keydown", event => {
  const rows = lines.filter(Boolean), at = rows.findIndex(row => idOf(row) === cursor), row = rows[at];
  const act = row && {
    ArrowDown: () => moveTo(rows[at + 1]),
    ArrowUp: () => (at > 0 ? moveTo(rows[at - 1]) : $("search").focus()),
    Home: () => moveTo(rows[0]),
    End: () => moveTo(rows.at(-1)),
    ArrowRight: () => (row.link ? followLink(row) : row.open ? moveTo(rows[at + 1]) : row.parent && open(row, 0)),
    ArrowLeft: () => (row.open ? open(row, -1) : moveTo(rows.slice(0, at).findLast(above => above.depth < row.depth))),
    Enter: () => choose(row),
  }[event.key];
  if (!act || event.altKey) return;
  event.preventDefault();
  act();
});

$("search").oninput = () => set({ search: $("search").value });
$("search").onkeydown = event => {
  if (event.key !== "ArrowDown" && event.key !== "Enter") return;
  event.preventDefault();
  // A whole path is taken as it is typed, so a slip in it gets its explanation.
  if (event.key === "Enter" && /[.[]/.test(state.search)) select(state.search.trim());
  else if (event.key === "Enter" && lines[1] && state.view.search === state.search) choose(lines[1]);
  tree.focus();
};
$("marked").onchange = () => set({ marked: $("marked").checked });
$("marks").onchange = () => set({ compare: $("marks").value === "differs" });
$("side").onchange = () => set({ side: +$("side").value });

function showChoices() {
  $("side").replaceChildren(...shownSides().map(i => el("option", { value: i, selected: i === state.side }, overview.sides[i].label)));
  $("marked-label").textContent = state.compare ? "Only what differs" : "Only what changed";
  document.body.classList.toggle("comparing", state.compare);
}

on("view", render);
on("side other compare", showChoices);
showChoices();
