// The results across regions, as cotf.report.regions.explorer wrote them.

const regions = run.regions;
const spoken = new Map(regions.groups), groupNames = [...spoken.keys()];
const members = regions.families.map((family) => (family ? family.split(",") : []));
const familyOf = new Map(regions.named.map(([tf, family]) => [tf, members[family]]));
const drivers = records(regions.drivers);
const regionPairs = records(regions.pairs).map((pair) => ({
  ...pair,
  names: [pair.tf_a, pair.tf_b],
  label: `${pair.tf_a} + ${pair.tf_b}`,
  families: [members[pair.family_a], members[pair.family_b]],
  responses: [],
  targets: [],
}));
records(regions.responses).forEach((row) => regionPairs[row.pair].responses.push(row));
records(regions.targets).forEach((row) => regionPairs[row.pair].targets.push(row));

const genesOf = (pair) => [...new Set(pair.targets.filter(({ score }) => score > 0).map(({ gene }) => gene).filter(Boolean))];
const relatives = (tf, family) => family.filter((other) => other !== tf);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const kindTag = (pair) => (pair.called ? tag(pair.kind) : soft("not called"));
