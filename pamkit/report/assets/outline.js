// The graph as a list that folds, each node under its main parent. Narrow screens open with it.

const outline = byId("outline");
const OPEN_UP_TO = 60;
const folds = new Map();

function unfold(node, open) {
  const { button, list } = folds.get(node);
  button.setAttribute("aria-expanded", open);
  list.hidden = !open;
}

function outlineItem(node) {
  const list = element("ul", {}, node.under.map((index) => outlineItem(nodes.get(index))));
  const button = node.under.length
    ? element("button", {
        class: "fold",
        "aria-label": `${count(node.under.length, "node")} under ${node.name}`,
        onclick: () => unfold(node, list.hidden),
      })
    : element("span", { class: "fold" });
  if (node.under.length) {
    folds.set(node, { button, list });
    unfold(node, node.home === null || nodes.size <= OPEN_UP_TO);
  }
  const row = element("div", { class: "branch" }, button, link(node, node.size));
  return element("li", {}, row, node.under.length > 0 && list);
}

function reveal(node) {
  for (let above = nodes.get(node.home); above; above = nodes.get(above.home)) unfold(above, true);
}

listeners.push((changes) => {
  outline.querySelectorAll(".link").forEach(markState);
  changes.found?.nodes.forEach(reveal);
  if (state.chosen && (changes.chosen || changes.view)) {
    reveal(state.chosen);
    requestAnimationFrame(() => outline.querySelector(".chosen")?.scrollIntoView({ block: "nearest" }));
  }
});

outline.append(element("ul", {}, outlineItem(nodes.get(data.top))));
