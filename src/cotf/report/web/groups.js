// One group at a time: its drivers with their families, and its pairs with their top targets.

const NAMED_GENES = 10;
const groupView = html("div", { id: "group", "aria-live": "polite" });
const groupChips = groupNames.map((group) => button(group, () => showGroup(group), { class: "chip" }));

const driverColumns = [
  { title: "TF", value: (row) => row.tf, cell: (row) => html("b", {}, row.tf) },
  { title: "Effect", value: (row) => row.effect, down: true, help: `What a strong site adds to log2 ${regions.measure}, above its mean` },
  { title: "q", value: (row) => row.q, help: "False discovery rate" },
  { title: `${capital(regions.unit)}s`, value: (row) => row.n_regions, down: true, help: "Those with a site" },
  drivers.some((row) => row.rna_correlation != null) &&
    { title: "RNA r", value: (row) => row.rna_correlation, down: true, help: `Correlation of the TF's RNA with its effect, across the ${regions.noun}s` },
  {
    title: "Other TFs that match its sites", value: (row) => familyOf.get(row.tf).length, down: true,
    cell: ({ tf }) => html("span", { class: "soft wrapped" }, relatives(tf, familyOf.get(tf)).join(", ") || "–"),
  },
].filter(Boolean);

function driverTable(rows) {
  const table = pagedTable({ columns: driverColumns, size: 8 });
  table.list(rows);
  return table.node;
}

function pairLine(pair) {
  const genes = genesOf(pair).slice(0, NAMED_GENES), more = pair.n_genes - genes.length;
  return html("li", {},
    button(pair.label, () => openRegionPair(pair), { class: "link" }), " ", tag(pair.kind),
    ` in ${count(pair.n_regions, regions.unit)}. `,
    genes.length ? ["Top targets: ", html("i", {}, genes.join(", ")), more && ` and ${shown(more)} more`, "."] : "No target gene is known.");
}

function showGroup(group) {
  groupChips.forEach((chip, place) => chip.setAttribute("aria-pressed", groupNames[place] === group));
  const own = drivers.filter((row) => row.group === group);
  const raising = own.filter((row) => row.effect > 0), lowering = own.filter((row) => row.effect < 0).reverse();
  const called = regionPairs.filter((pair) => pair.called && pair.group === group);
  fill(groupView,
    html("h3", {}, `Drivers of ${spoken.get(group)}`),
    raising.length ? driverTable(raising) : html("p", {}, `No TF's sites are called for higher ${regions.measure} here.`),
    lowering.length && html("details", {},
      html("summary", {}, `Sites with lower ${regions.measure} here than in the average ${regions.noun}: ${count(lowering.length, "TF")}`),
      driverTable(lowering)),
    html("h3", {}, `Pairs of ${spoken.get(group)}`),
    called.length ? html("ul", {}, called.map(pairLine)) : html("p", {}, `No called pair acts most in this ${regions.noun}.`));
}

fill(document.getElementById("groups"), html("div", { class: "controls" }, groupChips), groupView);
showGroup(groupNames[0]);
