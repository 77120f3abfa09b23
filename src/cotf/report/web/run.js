// The results across cells, as cotf.report.explorer wrote them.

const pairs = records(run.pairs).map((pair) => {
  const names = [run.tfs[pair.a], run.tfs[pair.b]];
  return { ...pair, names, label: names.join(" + "), targets: [] };
});
const regionVerdicts = records(run.region_verdicts).map((pair) =>
  ({ ...pair, names: [pair.tf_a, pair.tf_b], label: `${pair.tf_a} + ${pair.tf_b}`, targets: [] }));
const judged = run.both_tests ? [...regionVerdicts, ...pairs].sort((x, y) => (x.q ?? 1) - (y.q ?? 1)) : pairs;
const targets = records(run.targets).map((target) => ({ ...target, pair: pairs[target.pair] }));
targets.forEach((target) => target.pair.targets.push(target));
const calls = targets.filter((target) => target.called);
const callsOf = (pair) => pair.targets.filter((target) => target.called);
