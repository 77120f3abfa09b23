// One pair across regions: its evidence and targets, and how its regions respond.

const CONTRASTS = {
  joint: `${capital(regions.unit)}s with both sites depart from what the single effects predict.`,
  near: "Sites that lie close together act otherwise than distant ones.",
  spacing: "One spacing and orientation of the sites acts otherwise than the rest.",
  "half-site": "A short word at one offset from the site changes what the site does.",
};
const PROFILE_GROUPS = 16;

// A map from values to the range `from`..`to`, which has room for all `values` and 0.
function scaleOf(values, from, to) {
  const known = [0, ...values.filter((value) => value != null)];
  const low = Math.min(...known), span = Math.max(...known) - low || 1;
  return (value) => from + ((to - from) * (value - low)) / span;
}

const decimals = (value) => value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−");

// In the pair's group: neither site, each alone and both, and beside the last what independence gives.
function responseChart(row, [a, b]) {
  const kinds = a === b
    ? [[row.neither, "no site"], [row.only_a, "other", "sites"], [row.both, "the pair"]]
    : [[row.neither, "neither"], [row.only_a, a, "alone", "tf-a"], [row.only_b, b, "alone", "tf-b"], [row.both, "both"]];
  const bars = [...kinds.map(([value]) => value), row.expected], last = kinds.length - 1;
  const names = [...kinds.map(([, ...name]) => name), ["both, if", "independent"]];
  const error = 2 * row.both_error;
  const y = scaleOf([...bars, row.both - error, row.both + error], 152, 18), x = (place) => (place + 0.5) * (400 / bars.length);
  return chart(400, 206, "Response with neither, one and both sites",
    bars.map((value, place) => {
      const [name, below, colour] = names[place];
      const end = value + (place === last ? Math.sign(value) * error : 0);
      return [
        value != null && svg("rect", {
          x: x(place) - 24, y: Math.min(y(0), y(value)), width: 48, height: Math.abs(y(value) - y(0)),
          class: place < last ? "bar" : place === last ? "square" : "band",
        }),
        label(x(place), y(end) + (value < 0 ? 13 : -5), value == null ? "–" : decimals(value)),
        label(x(place), 186, name, { class: colour }),
        below && label(x(place), 200, below),
      ];
    }),
    svg("path", { d: `M0 ${y(0)}H400M${x(last)} ${y(row.both - error)}V${y(row.both + error)}`, class: "rule" }));
}

// The same regions in each group, from the greatest excess over independence down.
function profileChart(responses) {
  const excess = (row) => row.both - row.expected;
  const rows = responses.toSorted((x, y) => Math.abs(excess(y)) - Math.abs(excess(x))).slice(0, PROFILE_GROUPS).sort((x, y) => y.both - x.both);
  const values = rows.flatMap((row) => [row.both, row.expected]), x = scaleOf(values, 160, 380), bottom = 14 * rows.length + 6;
  const cut = (name) => (name.length > 24 ? `${name.slice(0, 12)}…${name.slice(-11)}` : name);
  const ticks = [0, Math.min(...values), Math.max(...values)].filter((tick, place) => !place || Math.abs(x(tick) - x(0)) > 34);
  return chart(400, bottom + 18, "Response in each group",
    svg("path", { d: `M${x(0)} 0V${bottom}`, class: "rule faint" }),
    ticks.map((tick) => label(x(tick), bottom + 13, tick ? decimals(tick) : "0", { class: "soft" })),
    rows.map(({ group, both, expected }, place) => {
      const y = 14 * place + 9;
      return [
        label(148, y + 4, cut(group), { class: "soft", "text-anchor": "end" }),
        svg("path", { d: `M${x(expected)} ${y}H${x(both)}`, class: "rule faint" }),
        svg("circle", { cx: x(expected), cy: y, r: 4, class: "band" }),
        svg("circle", { cx: x(both), cy: y, r: 3.5, class: "square" }),
      ];
    }));
}

function rnaFact({ rna_q: q, rna_effect: effect }) {
  if (regions.unit === "gene") return [];
  if (q == null) return [["RNA", "Not checked: that takes expression in the same groups, and enough linked genes."]];
  return [["RNA", `The linked genes' RNA ${q < regions.fdr ? "follows" : "is not shown to follow"} (${shown(effect)} times the effect on the peaks, q = ${shown(q)}).`]];
}

const familyFacts = ({ names, families }) => [...new Set(names)].map((tf, side) => {
  const others = relatives(tf, families[side]);
  if (!families[side].length) return [tf, "A word of DNA. No TF could be named for it."];
  return [tf, others.length ? `Its sites also fit ${others.join(", ")}.` : "No other TF is known to fit its sites."];
});

function targetTable(pair, wanted) {
  const table = pagedTable({
    size: 10,
    columns: [
      { title: "Gene", value: (row) => row.gene, cell: (row) => (row.gene ? html("i", {}, row.gene) : soft("–")) },
      { title: "Peak", value: (row) => row.peak, cell: (row) => row.peak },
      { title: "Score", value: (row) => row.score, down: true, help: "The sites' strength times the response in the pair's group" },
      { title: "Gap", value: (row) => row.gap, help: "Bases between the cores of the two sites" },
    ],
  });
  const none = note();
  const filter = html("input", {
    type: "search", placeholder: "A gene or a peak", "aria-label": "Search the pair's targets", value: wanted,
    oninput: () => narrow(),
  });
  function narrow() {
    const start = folded(filter.value);
    const rows = pair.targets.filter(({ gene, peak }) => [gene ?? "", peak].some((name) => folded(name).startsWith(start)));
    table.list(rows);
    fill(none, !rows.length && "No target on this page has that name.");
  }
  narrow();
  return [
    html("h4", {}, `${count(pair.n_regions, regions.unit)} with both sites; ${count(pair.n_genes, "target gene")}`),
    note(`A target is a gene ${regions.unit === "peak" ? "linked to a peak " : ""}that responds as the pair predicts, so that its score is above 0. Targets are ranked, not tested one by one.`),
    filter, table.node, none,
    pair.targets.length < pair.n_rows && note(`The best ${shown(pair.targets.length)} of ${shown(pair.n_rows)} rows are on this page, and targets.tsv has all.`),
  ];
}

function regionPairView(pair, gene) {
  const heading = html("h3", {}, coloured(pair.names, " + "), " ", pair.called && tag(pair.kind));
  const test = `effect ${shown(pair.effect)} ± ${shown(pair.effect_error)}, p = ${shown(pair.p)}, q = ${shown(pair.q)}`;
  if (!pair.called) {
    return [heading,
      html("p", {}, `Tested and not called (${test}, at best). These data do not show cooperation, nor rule it out.`),
      facts(familyFacts(pair))];
  }
  const row = pair.responses.find(({ group }) => group === pair.group);
  return html("div", { class: "halves" },
    html("div", {}, heading,
      html("p", {}, `In ${spoken.get(pair.group)}, the two sites do ${pair.effect > 0 ? "more" : "less"} than their single effects predict (${test}).`),
      facts([
        ["Evidence", pair.evidence.split(",").map((contrast) => CONTRASTS[contrast] ?? contrast).join(" ")],
        ...(pair.spacing ? [["Spacing", [html("code", { class: "dna" }, pair.spacing), " where N gives the bases between."]]] : []),
        ...rnaFact(pair), ...(pair.remarks ?? []), ...familyFacts(pair),
      ]),
      targetTable(pair, gene)),
    html("div", {},
      html("h4", {}, `How the ${regions.unit}s respond in ${spoken.get(pair.group)}`),
      row?.both == null ? note("Too few have two strong sites to draw.") : [
        responseChart(row, pair.names),
        note(`Mean log2 ${regions.measure}, above each ${regions.unit}'s own mean, with two standard errors. `,
          `The orange bar is the same ${regions.unit}s less the pair's estimated effect: what independent TFs would give.`,
          (row.only_a == null || row.only_b == null) && pair.evidence.includes("half-site") && " A half-site is too short to be found alone, so it has no bar."),
        html("h4", {}, `The ${regions.unit}s with both sites, by ${regions.noun}`),
        profileChart(pair.responses),
        note("Blue: observed. Orange: if independent.",
          pair.responses.length > PROFILE_GROUPS && ` These are the ${PROFILE_GROUPS} that differ most; pair_responses.tsv has all.`),
      ]));
}
