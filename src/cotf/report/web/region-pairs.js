// The table of pairs across regions, its search box, and the card below it.

const regionCard = html("div", { id: "region-card", class: "card", "aria-live": "polite" });
const regionSearch = html("input", {
  type: "search",
  id: "region-search",
  placeholder: "TFs, a target gene, or a group",
  "aria-label": "Search the pairs across regions",
  autocomplete: "off",
  spellcheck: "false",
  oninput: () => searchRegions(),
});
const textColumn = (title, name, help) => ({ title, help, value: (pair) => pair[name], cell: (pair) => pair[name] ?? soft("–") });
const anyCalled = regionPairs.some((pair) => pair.called);

const regionTable = pagedTable({
  size: 10,
  pick: openRegionPair,
  columns: [
    { title: "Pair", value: (pair) => pair.label, cell: (pair) => html(pair.called ? "b" : "span", {}, pair.label) },
    { title: "Call", value: (pair) => (pair.called ? pair.kind : null), cell: kindTag },
    textColumn(capital(regions.noun), "group", "Where the pair acts most"),
    { title: "Effect", value: (pair) => pair.effect, down: true, help: "Above 0, the two sites do more than their single effects predict" },
    { title: "q", value: (pair) => pair.q, help: "False discovery rate" },
    { title: `${capital(regions.unit)}s`, value: (pair) => pair.n_regions, down: true, help: "Those with both sites" },
    anyCalled && textColumn("Evidence", "evidence", "The contrasts that carry the call"),
    regionPairs.some((pair) => pair.spacing) && textColumn("Spacing", "spacing", "The arrangement that responds"),
    regionPairs.some((pair) => pair.rna_q != null) && {
      title: "RNA follows", help: "Whether the linked genes' RNA shows the same joint effect", value: (pair) => pair.rna_q,
      cell: ({ rna_q: q }) => (q == null ? soft("–") : q < regions.fdr ? html("span", { class: "yes" }, `✓ q = ${shown(q)}`) : soft("no")),
    },
  ].filter(Boolean),
});

const libraryTfs = records(regions.tfs);
const tfIds = new Map(libraryTfs.filter((row) => row.gene_id).map((row) => [folded(row.gene_id), folded(row.tf)]));
const searchable = new Map(regionPairs.map((pair) => [pair, {
  sides: pair.names.map((tf, side) => [tf, ...pair.families[side]].map(folded)),
  others: [...genesOf(pair), ...(pair.called ? [pair.group] : [])].map(folded),
}]));
const wholeNames = new Set([
  ...libraryTfs.map((row) => folded(row.tf)), ...tfIds.keys(), ...groupNames.map(folded),
  ...[...searchable.values()].flatMap(({ sides, others }) => [...sides.flat(), ...others]),
]);

const regionWords = () => wordsOf(regionSearch.value, (word) => wholeNames.has(folded(word)));
const keyOf = (word) => tfIds.get(folded(word)) ?? folded(word);

// Each word must name a TF of either family, a target or the group.
function regionMatches(words) {
  const tests = words.map(keyOf).map((key) => (wholeNames.has(key) ? (name) => name === key : (name) => name.startsWith(key)));
  return regionPairs.filter((pair) => fits(tests, searchable.get(pair).sides, searchable.get(pair).others));
}

function whyNoRegionPair(words) {
  const reasons = words.filter((word) => !regionMatches([word]).length).map((word) => {
    const row = libraryTfs.find(({ tf }) => folded(tf) === keyOf(word));
    if (groupNames.some((group) => folded(group) === folded(word))) return `No called pair acts most in ${word}.`;
    if (!row) return `${word} has no motif, and is not a target of a called pair on this page.`;
    if (!row.named_as) return `${row.tf} has a motif, but no family of single motifs with enough sites holds it, so it was not paired.`;
    return `${row.tf} is in no tested pair. Only the most active families are paired (--paired-families), where they share enough ${regions.unit}s.`;
  });
  return reasons.length ? reasons : [
    `No pair on this page has all of these. Two families are tested only if they share enough ${regions.unit}s, and only called pairs have targets.`,
  ];
}

function showRegionPair(pair) {
  regionTable.mark(pair);
  const keys = regionWords().map(keyOf).filter((key) => !searchable.get(pair).sides.flat().includes(key));
  fill(regionCard, regionPairView(pair, genesOf(pair).find((gene) => keys.includes(folded(gene)))));
}

function openRegionPair(pair) {
  showRegionPair(pair);
  reveal(regionCard);
}

function searchRegions() {
  const words = regionWords(), found = regionMatches(words);
  regionTable.list(found);
  if (found.length) showRegionPair(found[0]);
  else fill(regionCard, html("h3", {}, "No pair found"), whyNoRegionPair(words).map((text) => html("p", {}, text)));
}

fill(document.getElementById("region-pairs"), regionSearch, regionTable.node, regionCard);
searchRegions();
