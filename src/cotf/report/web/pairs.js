// The table of pairs, its search box, and the card beside it.

const card = html("div", { id: "card", class: "card", "aria-live": "polite" });
const searchBox = html("input", {
  type: "search",
  id: "search",
  placeholder: "A TF, a target gene, or two TFs",
  "aria-label": "Search the pairs",
  autocomplete: "off",
  spellcheck: "false",
  oninput: () => search(),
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
const searchedWords = () => wordsOf(searchBox.value, (word) => lookUp(word).why !== "unknown");
const searchedTarget = (pair) => {
  const names = searchedWords().map((word) => lookUp(word).name);
  return findable(pair).find(({ gene }) => names.includes(gene));
};

function matching(words) {
  // A whole name means that gene alone: SOX1 is not the start of SOX10.
  const tests = words.map((word) => {
    const { name, why } = lookUp(word), start = folded(word);
    return why === "unknown" ? (other) => folded(other).startsWith(start) : (other) => other === name;
  });
  return judged.filter((pair) => fits(tests, pair.names.map((name) => [name]), findable(pair).map(({ gene }) => gene)));
}

function search() {
  const words = searchedWords(), found = words.length ? matching(words) : judged;
  pairTable.list(found);
  if (found.length) return showPair(found[0], searchedTarget(found[0]));
  const genes = words.map(lookUp);
  if (genes.length === 1 && genes[0].tf == null && run.modelled.includes(genes[0].name)) {
    return fill(card, html("h3", {}, genes[0].name), html("p", {}, "This gene was modelled, and no pair on this page is called on it."));
  }
  if (genes.length > 2 || (genes.length > 1 && genes.some(({ name, tf }) => tf == null && run.modelled.includes(name)))) {
    return fill(card, html("h3", {}, "No pair found"), html("p", {}, "No pair on this page has all of these as its TFs or as targets on which it is called."));
  }
  fill(card, genes.length ? absenceView(genes) : note("There is no candidate pair. Type two TFs to see why."));
}

fill(document.getElementById("pairs"), html("div", {}, searchBox, pairTable.node, judged.length && legend()), card);
search();
