// Search: which nodes emit a word, and which have it in their name or among their top words.

const searchBox = byId("search");
const SUGGESTIONS = 16;
const foldedWords = data.words.map(([word]) => folded(word));

function find(typed) {
  const query = folded(typed.trim());
  if (!query) return null;
  const having = (test) => data.words.filter((_, k) => test(foldedWords[k]));
  const matches = [
    ...new Set([
      ...data.words.filter(([word]) => word === typed.trim()),
      ...having((word) => word === query),
      ...having((word) => word.startsWith(query)),
      ...having((word) => word.includes(query)),
    ]),
  ];
  const [word, tokens, ...pairs] = matches[0] ?? [];
  const emitting = [];
  for (let k = 0; k < pairs.length; k += 2) {
    emitting.push({ node: nodes.get(pairs[k]), part: pairs[k + 1] / 1000 });
  }
  emitting.sort(largestPartFirst);
  const others = [...nodes.values()].filter((node) => !emitting.some((entry) => entry.node === node));
  const listing = others.filter((node) =>
    [...node.frequent, ...node.distinctive].some(([top]) => top === word || folded(top) === query),
  );
  const named = [...nodes.values()].filter((node) => {
    const names = node.name === node.id && !query.includes("/") ? [node.id.slice(node.level.length + 1)] : [node.name, node.id];
    return names.some((name) => folded(name).includes(query));
  });
  return {
    word, tokens, emitting, listing, named,
    typed: typed.trim(),
    suggestions: matches.slice(1, 1 + SUGGESTIONS).map(([other]) => other),
    nodes: new Set([...named, ...emitting.map(({ node }) => node), ...listing]),
  };
}

function searchResults(found) {
  const bare = (some) => links(some.map((node) => ({ node, part: null })));
  const choices = found.suggestions.map((word) =>
    element("button", { class: "plain", onclick: () => searchFor(word) }, word),
  );
  const partly = data.words.length < data.vocabulary;
  return [
    closeButton("Clear", () => searchFor("")),
    element("h2", {}, found.word ?? found.typed),
    found.word !== undefined && note(`${count(found.tokens, "token")} in the training corpus`),
    found.word === undefined && !found.nodes.size &&
      note(`Not among the model's ${count(data.words.length, partly ? "most frequent word" : "word")}. Stop words and rare words are dropped before fitting.`),
    section("Nodes of that name", bare(found.named)),
    section("Nodes that emit it, and how much of it", links(found.emitting)),
    section("Also a top word of", bare(found.listing)),
    section("Other matching words", choices.length > 0 && element("div", { class: "choices" }, choices)),
  ];
}

function searchFor(text) {
  searchBox.value = text;
  update({ found: find(text), chosen: null });
}

searchBox.addEventListener("input", () => update({ found: find(searchBox.value), chosen: null }));
searchBox.addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing || !state.found?.nodes.size) return;
  const found = [...state.found.nodes];
  update({ chosen: found[(found.indexOf(state.chosen) + 1) % found.length] });
});
