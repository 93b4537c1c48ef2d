// The panel: all about the selected node, or what a search found, or how to read the page.

const panel = byId("panel");
const LINKS_SHOWN = 8;

const section = (title, ...children) =>
  present(children).length > 0 && [element("h3", {}, title), children];

function bar(tag, text, number, part, attributes = {}) {
  return element(
    tag,
    { class: "bar", style: `--part:${100 * part}%`, title: text, ...attributes },
    element("span", {}, text),
    element("span", { class: "number" }, number),
  );
}

function wordList(title, words, largest) {
  const bars = words.map(([word, chance]) =>
    bar("button", word, percent(chance), chance / largest, { onclick: () => searchFor(word) }),
  );
  return element("div", {}, section(title, bars));
}

function links(entries) {
  const all = entries.map(({ node, part }) => link(node, part));
  if (all.length <= LINKS_SHOWN + 2) return all;
  const rest = all.splice(LINKS_SHOWN);
  return [all, element("details", {}, element("summary", {}, `${rest.length} more`), rest)];
}

/** Split a text so that the node's words stand out. */
function marked(text, words) {
  return text
    .split(/([\p{L}\p{M}\p{N}]+)/u)
    .map((piece) => (words.has(folded(piece)) ? element("mark", {}, piece) : piece));
}

function bestDocuments(node) {
  if (!data.hasCorpus) return note("Make the report with the corpus to see documents and coherence.");
  const words = new Set([...node.frequent, ...node.distinctive].map(([word]) => folded(word)));
  return (node.documents ?? []).map(([id, label, share, tokens, text]) =>
    element(
      "article",
      { class: "document" },
      note(element("b", {}, `${percent(share)} of ${count(tokens, "token")}`), ` · ${id}`, label && ` · ${label}`),
      text && element("p", { dir: "auto" }, marked(text, words)),
    ),
  );
}

function facts(node) {
  const fact = (name, value, title) =>
    element("div", { title }, element("dt", {}, name), element("dd", {}, value));
  const differ = node.own !== node.share;
  return element(
    "dl",
    { class: "facts" },
    fact(differ ? "Branch share" : "Share", percent(node.share), "Training tokens that pass through it"),
    differ && node.own !== null && fact("Own share", percent(node.own), "Training tokens that it emits itself"),
    "coherence" in node &&
      fact("Coherence", node.coherence.toFixed(2), "NPMI of its ten most frequent words, from -1 to 1"),
  );
}

function closeButton(text, onclick) {
  return element("button", { class: "plain close", onclick }, text);
}

function nodeDetails(node) {
  const largest = node.frequent[0][1];
  const about = [node.name !== node.id && node.id, node.shared && "shared between parents"];
  const labels = (node.labels ?? []).map(([label, part, usual]) =>
    bar("div", label, `${percent(part)} (corpus ${percent(usual)})`, part),
  );
  const topics = (node.topics ?? []).map(([id, share, words]) =>
    element("p", {}, element("b", {}, id), ` ${percent(share)} ${words.join(", ")}`),
  );
  return [
    closeButton(state.found ? "Back to search" : "Close", () => update({ chosen: null })),
    element("h2", {}, dot(node), node.name),
    about.some(Boolean) && note(present(about).join(" · ")),
    node.own === null && note("It has no topic of its own, so these are the words of the mixture below it."),
    facts(node),
    element(
      "div",
      { class: "pair" },
      wordList("Frequent", node.frequent, largest),
      wordList("Distinctive", node.distinctive, largest),
    ),
    section("Its topics", topics),
    section("Parents: where its tokens come from", links(node.parents)),
    section("Children: where it sends tokens", links(node.children)),
    section("Labels: whose tokens it holds", labels),
    section("Best documents", bestDocuments(node)),
  ];
}

function guide() {
  const all = [...nodes.values()];
  const shared = all.filter((node) => node.shared).sort((a, b) => b.size - a.size);
  const sample = (kind) => element("span", { class: `dot ${kind}`, style: "--colour:var(--grey)" });
  const item = (...children) => element("li", {}, children);
  const key = (name) => element("kbd", {}, name);
  return [
    closeButton("Hide", () => update({ guide: false })),
    element("h2", {}, "How to read this"),
    data.notices.map((text) => element("p", { class: "notice" }, text)),
    element(
      "ul",
      { class: "guide" },
      item("Each node is a theme, shown by its distinctive words. Select one to learn more."),
      item("A percentage is the share of all tokens (running words) that pass through a node, or that a leaf emits. Within a column, a mark's area follows it."),
      item("A node stands beside the parent that sends it most tokens, in that branch's colour. A line's width follows the tokens on it."),
      shared.length > 0 && item(sample("shared"), " A diamond is shared: a second parent sends it at least half as much as the first. Weak edges appear when you point at a node."),
      all.some((node) => node.own === null) && item(sample("hollow"), " A hollow node has no topic of its own, and only groups others."),
      item(key("/"), " searches, the arrow keys move through the graph, and ", key("Esc"), " clears."),
    ),
    section("Shared nodes", links(shared.map((node) => ({ node, part: node.size })))),
  ];
}

listeners.push((changes) => {
  if (!("chosen" in changes || "found" in changes || "guide" in changes)) return;
  const { chosen, found } = state;
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...present([chosen ? nodeDetails(chosen) : found ? searchResults(found) : guide()]));
  panel.classList.toggle("idle", !chosen && !found);
  panel.hidden = !chosen && !found && !state.guide;
  panel.style.setProperty("--colour", chosen?.colour ?? "var(--accent)");
  panel.scrollTop = 0;
  if (hadFocus) panel.focus();
  byId("status").textContent = chosen ? `${chosen.name} selected` : found ? `${count(found.nodes.size, "node")} found` : "";
});
