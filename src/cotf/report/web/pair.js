// One pair: the verdict, its evidence and its targets; and for one target, the data and the sites.

const SOURCES = {
  dimer: "The pair is a candidate here through a motif that the two TFs bind together.",
  named: "No peak of this gene holds the pair. It was tested because --pairs names it.",
};

const targetColumns = [
  { title: "Target", value: (row) => row.gene, cell: (row) => html("i", {}, row.gene) },
  run.n_calls && {
    title: "Call",
    value: (row) => (row.called ? row.kind : null),
    cell: (row) => (row.called ? tag(row.kind) : html("span", { class: "soft" }, "no")),
  },
  !run.paper && { title: "Effect", value: (row) => row.effect, down: true, help: "Positive if the two give more than independence would" },
  !run.paper && !run.n_calls && { title: "p", value: (row) => row.p },
  !run.paper && { title: "q", value: (row) => row.q, help: "False discovery rate" },
  { title: "Shapley", value: (row) => row.shapley, down: true, help: "Interaction score of the nets" },
  run.paper && { title: "CV", value: (row) => row.shapley_cv, help: "Variation of the score across the nets" },
  { title: "Peaks", value: (row) => row.n_peaks, down: true, help: "Linked peaks that hold the pair" },
].filter(Boolean);

function acrossRegions({ label }) {
  const pair = run.both_tests && regionPairs.find((other) => other.label === label);
  return pair && html("p", {}, `Across regions: ${pair.called ? `Called in ${spoken.get(pair.group)}` : "Not called"} (q = ${shown(pair.q)}). `,
    pair.called && button("See its response and targets.", () => openRegionPair(pair), { class: "link" }));
}

function pairView(pair, first = pair.targets[0]) {
  if (!pair.n_genes) {
    return [html("h3", {}, coloured(pair.names, " + "), " ", verdictTag(pair)), acrossRegions(pair), html("p", {}, "Across cells: Not a candidate.")];
  }
  const below = html("div", { id: "target" });
  const pick = (target) => {
    table.mark(target);
    fill(below, targetView(target));
  };
  const table = pagedTable({ columns: targetColumns, size: 10, pick });
  table.list(pair.targets);
  if (first) pick(first);
  return [
    html("div", {},
      html("h3", {}, coloured(pair.names, " + "), " ", verdictTag(pair)),
      acrossRegions(pair),
      html("p", {}, run.both_tests && "Across cells: ", verdict(pair)),
      facts([...signFact(pair), ["Co-binding", cobinding(pair)], ...spacingFact(pair), ...(pair.evidence ?? [])]),
      table.node,
      !first && note("Only the best pairs have their targets on this page. The tables have all."),
      first && callsOf(pair).length < pair.n_called && note("The pair's other calls are in network.tsv.")),
    below,
  ];
}

function verdict({ n_genes, n_called, cells_q: q, shapley }) {
  const genes = count(n_genes, "candidate gene");
  if (run.paper) {
    return `A stable top score on ${n_called ? shown(n_called) : "none"} of ${genes}. Its mean Shapley score is ${shown(shapley)}.`;
  }
  if (n_called) return `Called on ${shown(n_called)} of ${genes}. For the pair as a whole, q = ${shown(q)}.`;
  if (q < run.fdr) return `The pair cooperates across its ${genes} (q = ${shown(q)}), but no single gene is sure enough to be called.`;
  return `Tested on ${genes} and not called (q = ${shown(q)}). These data do not show cooperation, nor rule it out.`;
}

function signFact({ sign, n_signed, n_called }) {
  const than = "together than independence would";
  if (sign === "mixed") return [["Sign", `The two give more ${than} on half of the targets, and less on the others.`]];
  const extent = n_called > 1 ? `${shown(n_signed)} of ${count(n_called, "target")}` : "the one target";
  return n_called ? [["Sign", `The two give ${sign === "positive" ? "more" : "less"} ${than}, on ${extent}.`]] : [];
}

function spacingFact({ spacing_q: q, spacing, orientation }) {
  const found = spacing == null ? "None is preferred" : `The sites prefer to lie ${spacing} bp apart, as ${orientation}`;
  return q == null ? [] : [["Spacing", `${found} (q = ${shown(q)}).`]];
}

function cobinding({ cobinding_q: q }) {
  if (q == null) return "Not tested, as for two TFs of one family.";
  return `${q < run.fdr ? "More" : "No more"} shared peaks than chance explains (q = ${shown(q)}).`;
}

function targetView(target) {
  const { gene, picture, pair: { names } } = target;
  const heading = html("h4", {}, "How ", html("i", {}, gene), " responds", target.called ? "" : " (not a call)");
  if (!picture) return [heading, facts(scores(target)), note("Only the best targets are drawn, to keep this page small.")];
  const { peaks, more_peaks: more } = picture;
  return [
    heading,
    html("div", { class: "charts" }, surfaceChart(picture, names), cornerChart(picture, names)),
    note(html("i", {}, gene), ` in ${run.unit}s grouped by the two TFs' levels, where 1 is its average`,
      run.paper ? "" : ` in ${run.unit}s of like batch, state and depth`,
      ". The orange band runs from the sum to the product of the two single effects. These are averages of the data, not a test.",
      !target.called && " The best of many candidates can look striking by chance."),
    facts([...scores(target), ...picture.evidence]),
    html("h4", {}, "Sites of ", coloured(names, " and "), " in its peaks"),
    Object.hasOwn(SOURCES, target.source) && note(SOURCES[target.source]),
    peaks.length ? peaks.map((peak) => siteTrack(peak, names)) : note("Neither TF has a site there."),
    more && note(`And ${count(more, "more peak")}, in scan/sites.tsv.`),
  ];
}

function scores({ effect, effect_error, p, q, shapley, shapley_cv, shapley_percentile }) {
  const ranked = `${shown(shapley)}: percentile ${Math.floor(shapley_percentile)} of all candidates, CV ${shown(shapley_cv)}.`;
  return [
    !run.paper && ["Test", `Effect ${shown(effect)} ± ${shown(effect_error)} in log rate; p = ${shown(p)}, q = ${shown(q)}.`],
    ["Shapley", shapley ? ranked : "0: the nets do not use the two TFs together."],
  ].filter(Boolean);
}
