"use strict";

// The data, the state that all views share, and small builders. Whatever comes from a corpus
// reaches the page through text nodes only.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const nodes = new Map(
  Object.entries(data.nodes).map(([key, node]) => [
    Number(key),
    { ...node, index: Number(key), parents: [], children: [] },
  ]),
);
for (const [parent, child, ofParent, ofChild] of data.edges) {
  nodes.get(parent).children.push({ node: nodes.get(child), part: ofParent });
  nodes.get(child).parents.push({ node: nodes.get(parent), part: ofChild });
}
const largestPartFirst = (a, b) => b.part - a.part;
for (const node of nodes.values()) {
  node.parents.sort(largestPartFirst);
  node.children.sort(largestPartFirst);
}

/** `found` is null without a search, and otherwise what `find` returned. */
const state = { view: "graph", chosen: null, found: null, guide: true };
const listeners = [];

function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener(changes);
}

function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

const present = (children) => children.flat(Infinity).filter(Boolean);
const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const note = (...children) => element("p", { class: "note" }, children);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFKC").toLowerCase();

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${(100 * share).toFixed(share >= 0.0995 || share === 0 ? 0 : 1)}%`;
}

function dot(node) {
  const kind = `${node.shared ? " shared" : ""}${node.own === null ? " hollow" : ""}`;
  return element("span", { class: `dot${kind}`, style: `--colour:${node.colour}` });
}

/** A button that names a node and selects it, with a share beside the name. */
function link(node, share) {
  const words = node.distinctive.map(([word]) => word).slice(0, 10).join(", ");
  return element(
    "button",
    { class: "link", "data-node": node.index, title: words, onclick: () => update({ chosen: node }) },
    dot(node),
    element("b", {}, node.name),
    element("span", { class: "number" }, share === null ? "" : percent(share)),
    element("span", { class: "words" }, words),
  );
}

/** Give an element that stands for a node the classes of the selection and the search. */
function markState(target) {
  const node = nodes.get(Number(target.dataset.node));
  target.classList.toggle("chosen", node === state.chosen);
  target.classList.toggle("found", Boolean(state.found?.nodes.has(node)));
  target.setAttribute("aria-current", node === state.chosen);
}
