// The tabs, the keys that work everywhere, and the address, which names the selected node.

const tabs = [...document.querySelectorAll("nav button")];
const address = (node) => `#${encodeURIComponent(node.id)}`;
const addressed = () => [...nodes.values()].find((node) => address(node) === location.hash) ?? null;

// First, so that a view is visible by the time that it scrolls to the selection.
listeners.unshift((changes) => {
  for (const tab of tabs) {
    tab.setAttribute("aria-pressed", tab.dataset.view === state.view);
    byId(tab.dataset.view).hidden = tab.dataset.view !== state.view;
  }
  if ("chosen" in changes && state.chosen !== addressed()) {
    location.hash = state.chosen ? address(state.chosen) : "";
  }
});

for (const tab of tabs) tab.addEventListener("click", () => update({ view: tab.dataset.view }));
addEventListener("hashchange", () => state.chosen !== addressed() && update({ chosen: addressed() }));
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== searchBox) searchBox.select();
  else if (event.key === "Escape" && state.chosen) update({ chosen: null });
  else if (event.key === "Escape") searchFor("");
  else return;
  if (event.key === "/") searchBox.focus();
  event.preventDefault();
});

// A graph that needs the whole width gets it, until a node is selected.
const narrow = matchMedia("(max-width: 820px)").matches;
update({ view: narrow ? "outline" : "graph", guide: fitting() >= SMALLEST_FIT, chosen: addressed() });
