// The columns of the table of verdicts, as in verdicts.tsv.

const VERDICTS = ["corroborated", "cooperates", "top score", "unproven"];
const SIGNS = { positive: "+", negative: "−", mixed: "±" };

const verdictTag = ({ verdict }) => (verdict === "unproven" ? null : tag(verdict));

// A test on other data: a dash if it was not made, "no" if it failed, and else what it found.
const evidenceColumn = (title, name, column, help, found = (pair) => `q = ${shown(pair[column])}`) => ({
  title, help,
  value: (pair) => pair[column],
  cell: (pair) => {
    if (pair[column] == null) return soft("–");
    const supports = pair.support?.split(",").includes(name);
    return supports ? html("span", { class: "yes" }, `✓ ${found(pair)}`) : soft("no");
  },
});

const verdictColumns = [
  { title: "Pair", value: (pair) => pair.label, cell: (pair) => html(verdictTag(pair) ? "b" : "span", {}, pair.label) },
  { title: "Verdict", value: (pair) => VERDICTS.indexOf(pair.verdict), cell: (pair) => verdictTag(pair) ?? soft(pair.verdict) },
  run.both_tests && {
    title: "Carried by", help: "The test across regions, the test across cells, or both",
    value: (pair) => pair.carried_by, cell: (pair) => pair.carried_by ?? soft("–"),
  },
  !run.paper && !run.n_calls && { title: "p", value: (pair) => pair.p },
  !run.paper && { title: "q", value: (pair) => pair.q, help: "False discovery rate of the pair as a whole" },
  { title: "Genes", value: (pair) => pair.n_genes, down: true, help: "Genes for which it is a candidate across cells" },
  judged.some((pair) => pair.n_targets) && { title: "Targets", value: (pair) => pair.n_targets, down: true, help: "Its genes in network.tsv" },
  run.n_calls && !run.paper && {
    title: "Sign", down: true, help: "The sign of the effect, and the targets that have it",
    value: (pair) => (pair.n_called ? pair.n_signed / pair.n_called : null),
    cell: (pair) => (pair.n_called ? `${SIGNS[pair.sign]} in ${shown(pair.n_signed)} of ${shown(pair.n_called)}` : SIGNS[pair.sign] ?? soft("–")),
  },
  { title: "Shapley", value: (pair) => pair.shapley, down: true, help: "Mean interaction score of the nets" },
  judged.some((pair) => pair.rna_q != null) && evidenceColumn("RNA", "RNA", "rna_q", "The linked genes' RNA follows the pair's peaks"),
  run.paper
    ? { title: "Co-binding q", value: (pair) => pair.cobinding_q, help: "It chose the candidates, so it adds no support" }
    : evidenceColumn("Co-binding", "co-binding", "cobinding_q", "More shared peaks than chance explains"),
  evidenceColumn("Spacing", "spacing", "spacing_q", "A preferred distance between the sites", (pair) => `${pair.spacing} bp`),
  evidenceColumn("eQTL", "eQTL", "eqtl_q", "Its targets' peaks hold more eQTLs than comparable ones"),
  evidenceColumn("ChIP", "ChIP", "chip_q", "Its peaks are bound by both TFs more than comparable ones"),
  pairs.some((pair) => pair.replicated != null) && {
    ...evidenceColumn("Other data", "replication", "replicated", "Most of its targets replicate", (pair) => `${Math.round(100 * pair.replicated)}%`),
    down: true,
  },
  {
    title: "Gate", help: "Its commonest logic gate; A is the first TF",
    value: (pair) => (pair.gate === "none" ? null : pair.gate),
    cell: ({ gate }) => (gate && gate !== "none" ? gate : soft(gate ? "no" : "–")),
  },
].filter(Boolean);

const legend = () => note(html("span", { class: "yes" }, "✓"), " supports the pair; “no” was tested and does not; ",
  "“–” was not tested, or no data were given. Gates reuse the expression data, so they count as no support.");
