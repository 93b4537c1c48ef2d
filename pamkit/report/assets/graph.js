// The graph. It is laid out in Python; this chooses a picture, zooms it and lights up parts.

const canvas = byId("canvas");
const extent = byId("extent");
const pictures = [...document.querySelectorAll("template.picture")];
const SMALLEST_FIT = 0.8;
const LARGEST_FIT = 1.2;
const NEAR_PIXELS = 80;
let drawn = new Map();
let zoom = null; // null follows the width, as long as the words stay legible

const nodeOf = (target) => nodes.get(Number(target.closest(".node")?.dataset.node));
const touches = (edge, node) => [edge.dataset.parent, edge.dataset.child].includes(`${node?.index}`);

function showPicture(position) {
  extent.selectedIndex = position;
  canvas.replaceChildren(pictures[position].content.cloneNode(true));
  canvas.firstChild.setAttribute("role", "group");
  canvas.firstChild.setAttribute("aria-label", "The graph. Arrow keys move between nodes.");
  drawn = new Map([...canvas.querySelectorAll(".node")].map((shape) => [nodeOf(shape), shape]));
  for (const shape of drawn.values()) shape.setAttribute("role", "button");
  resize();
  light();
}

const fitting = () => Math.min(LARGEST_FIT, canvas.clientWidth / canvas.firstChild.viewBox.baseVal.width);
const scale = () => zoom ?? Math.max(SMALLEST_FIT, fitting());

function resize() {
  canvas.firstChild.style.width = `${Math.floor(scale() * canvas.firstChild.viewBox.baseVal.width)}px`;
}

function zoomTo(wanted) {
  zoom = wanted && Math.min(3, Math.max(0.1, wanted));
  resize();
}

/** Bring out the selected node, its way from the top and all its edges, or else what was found. */
function light() {
  const { chosen, found } = state;
  const near = new Set(chosen && [chosen, ...[...chosen.parents, ...chosen.children].map((e) => e.node)]);
  const way = new Set();
  for (let node = chosen; node; node = nodes.get(node.home)) {
    near.add(node);
    way.add(`${node.home} ${node.index}`);
  }
  canvas.classList.toggle("focused", Boolean(drawn.has(chosen) || found?.nodes.size));
  const stop = drawn.has(chosen) ? chosen : nodes.get(data.top);
  for (const [node, shape] of drawn) {
    markState(shape);
    shape.classList.toggle("near", near.has(node));
    shape.setAttribute("tabindex", node === stop ? 0 : -1);
  }
  for (const edge of canvas.querySelectorAll(".edge")) {
    const onWay = way.has(`${edge.dataset.parent} ${edge.dataset.child}`);
    edge.classList.toggle("near", onWay || touches(edge, chosen));
  }
}

function point(node) {
  for (const edge of canvas.querySelectorAll(".edge")) {
    edge.classList.toggle("pointed", touches(edge, node));
  }
}

/** The node that an arrow key leads to: along the column, to the main parent or the first child. */
function neighbour(node, key) {
  if (key === "ArrowLeft") return nodes.get(node.home);
  if (key === "ArrowRight") {
    const below = [...node.under.map((index) => nodes.get(index)), ...node.children.map((e) => e.node)];
    return below.find((child) => drawn.has(child));
  }
  const left = (other) => drawn.get(other).querySelector("rect").x.baseVal.value;
  const column = [...drawn.keys()].filter(
    (other) => left(other) === left(node) || (other.home === node.home && !other.under.length),
  );
  return column[column.indexOf(node) + (key === "ArrowDown" ? 1 : -1)];
}

canvas.addEventListener("click", ({ target }) => update({ chosen: nodeOf(target) ?? null }));
canvas.addEventListener("pointerover", ({ target }) => point(nodeOf(target)));
canvas.addEventListener("pointerleave", () => point(null));
canvas.addEventListener("keydown", (event) => {
  const node = nodeOf(event.target);
  const selects = event.key === "Enter" || event.key === " ";
  if (!node || event.altKey || !(selects || event.key.startsWith("Arrow"))) return;
  event.preventDefault();
  const chosen = selects ? node : (neighbour(node, event.key) ?? node);
  update({ chosen });
  drawn.get(chosen).focus({ preventScroll: true });
});
extent.addEventListener("change", () => showPicture(extent.selectedIndex));
byId("smaller").addEventListener("click", () => zoomTo(0.8 * scale()));
byId("larger").addEventListener("click", () => zoomTo(1.25 * scale()));
byId("fit").addEventListener("click", () => zoomTo(fitting() < SMALLEST_FIT ? fitting() : null));
byId("help").addEventListener("click", () => {
  searchFor("");
  update({ guide: true });
});

listeners.push((changes) => {
  const wanted = "found" in changes ? [...(state.found?.nodes ?? [])] : [];
  if (changes.chosen || (changes.view && state.chosen)) wanted.unshift(state.chosen);
  if (wanted.some((node) => !drawn.has(node))) showPicture(pictures.length - 1);
  light();
  if (!wanted.length) return;
  const [target, view] = [drawn.get(wanted[0]), canvas].map((each) => each.getBoundingClientRect());
  const far = target.bottom < view.top - NEAR_PIXELS || target.top > view.bottom + NEAR_PIXELS;
  drawn.get(wanted[0]).scrollIntoView({ block: far ? "center" : "nearest", inline: "nearest" });
});

extent.append(...pictures.map((picture) => element("option", {}, picture.dataset.name)));
extent.hidden = pictures.length === 1;
const opening = pictures.findIndex((picture) => "opening" in picture.dataset);
showPicture(opening < 0 ? pictures.length - 1 : opening);
new ResizeObserver(resize).observe(byId("graph"));
