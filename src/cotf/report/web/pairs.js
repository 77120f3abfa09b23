// The table of pairs, its search box, and the card beside it.

const card = html("div", { id: "card", class: "card", "aria-live": "polite" });
const searchBox = html("input", {
  type: "search",
  id: "search",
  placeholder: "A TF, a target gene, or two TFs",
  "aria-label": "Search the pairs",
  autocomplete: "off",
  spellcheck: "false",
  oninput: () => search(searchBox.value.trim()),
});

const pairTable = pagedTable({
  size: 10,
  pick: openPair,
  columns: verdictColumns,
});

function showPair(pair, target) {
  pairTable.mark(pair);
  fill(card, pairView(pair, target));
}

function openPair(pair, target = searchedTarget(pair)) {
  showPair(pair, target);
  reveal(card);
}

// A gene finds the pairs that are called on it; in a run without calls, its best candidates.
const findable = (pair) => (run.n_calls ? callsOf(pair) : pair.targets);
const searchedTarget = (pair) => findable(pair).find(({ gene }) => folded(gene) === folded(searchBox.value));

function matching(words) {
  // A whole name means that gene alone: SOX1 is not the start of SOX10.
  const tests = words.map((word) => {
    const { name, why } = lookUp(word), start = folded(word);
    return why === "unknown" ? (other) => folded(other).startsWith(start) : (other) => other === name;
  });
  const [first, second] = tests;
  return pairs.filter((pair) => {
    const [a, b] = pair.names;
    if (second) return (first(a) && second(b)) || (first(b) && second(a));
    return first(a) || first(b) || findable(pair).some(({ gene }) => first(gene));
  });
}

function search(text) {
  const words = wordsOf(text, (word) => lookUp(word).why !== "unknown").slice(0, 2);
  const found = words.length ? matching(words) : pairs;
  pairTable.list(found);
  if (found.length) return showPair(found[0], searchedTarget(found[0]));
  const genes = words.map(lookUp);
  if (genes.length === 1 && genes[0].tf == null && run.modelled.includes(genes[0].name)) {
    return fill(card, html("h3", {}, genes[0].name), html("p", {}, "This gene was modelled, and no pair on this page is called on it."));
  }
  fill(card, genes.length ? absenceView(genes) : note("There is no candidate pair. Type two TFs to see why."));
}

fill(document.getElementById("pairs"), html("div", {}, searchBox, pairTable.node, pairs.length && legend()), card);
search("");
