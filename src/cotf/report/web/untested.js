// Why two TFs that the reader names are not among the listed pairs.

const isCandidate = tfMatrix(run.candidates, run.tfs.length), isCobound = tfMatrix(run.cobound, run.tfs.length);

const LEFT_OUT = {
  weak: "is too weakly expressed in these cells, or constant, so it was left out.",
  absent: "has a motif, but is not in the expression file under that name.",
  no_motif: "is in the expression file, but has no motif. If it is a TF, give one with --extra-motifs.",
  unknown: "is neither in the expression file nor among the motifs. Check the spelling.",
};

const spellings = new Map();
const known = [
  ...Object.entries(run.left_out).flatMap(([why, names]) => names.map((name) => ({ name, why }))),
  ...run.tfs.map((name, tf) => ({ name, tf })),
];
// An exact spelling wins over a folded one, and a kept TF over any other gene.
for (const key of [folded, String]) known.forEach((gene) => spellings.set(key(gene.name), gene));
for (const [id, name] of run.aliases) if (!spellings.has(folded(id))) spellings.set(folded(id), spellings.get(name));

const lookUp = (name) => spellings.get(name) ?? spellings.get(folded(name)) ?? { name, why: "unknown" };

// The heading and the paragraphs to show for one or two results of `lookUp`.
function absence(genes) {
  const reasons = genes.filter(({ why }) => why).map(({ name, why }) => `${name} ${LEFT_OUT[why]}`);
  if (genes.length === 1 && genes[0].why === "no_motif") reasons.unshift(whyNoTarget(genes[0].name));
  if (reasons.length) return ["Not tested", reasons];
  const [a, b] = genes.map(({ tf }) => tf).sort((x, y) => x - y);
  if (a === b) return ["Not tested", ["A TF is not tested against itself."]];
  const partners = b == null ? [...run.tfs.keys()] : [b];
  if (partners.some((other) => isCandidate(a, other) || isCandidate(other, a))) {
    return ["Tested", [`It is not among the best ${shown(pairs.length)} pairs, which this page lists. See pairs.tsv.`]];
  }
  return ["Not tested", [...whyNoCandidate(a, b), "To test a pair at every gene all the same, name it in --pairs."]];
}

const whyNoTarget = (name) => (run.unmodelled.includes(name)
  ? `${name} has linked peaks, but was not modelled as a target: it is too weakly expressed here, or fell to another filter. See what was dropped.`
  : `${name} has no linked peak, so it was not modelled as a target.`);

function whyNoCandidate(a, b) {
  const siteless = [a, b].filter((tf) => run.siteless.includes(tf));
  if (siteless.length) return siteless.map((tf) => `${run.tfs[tf]} has no site in any peak linked to a modelled gene.`);
  if (b == null) return [`${run.tfs[a]} is expressed and has sites, but forms no candidate pair.`];
  if (run.paper && !isCobound(a, b)) {
    return ["The published method scores only the pairs that pass its co-binding test. This one failed it, or is of one family."];
  }
  const sites = run.paper ? "sites" : "non-overlapping sites";
  return [`Both are expressed and have sites, but no peak linked to another modelled gene holds ${sites} of the two.`];
}

function absenceView(genes) {
  const [heading, reasons] = absence(genes);
  return [html("h3", {}, `${heading}: `, genes.map(({ name }) => name).join(" + ")), reasons.map((text) => html("p", {}, text))];
}
