// The results across cells, as cotf.report.explorer wrote them.

// A packed matrix of yes and no, with a row and a column for each TF.
function tfMatrix(packed) {
  const bytes = atob(packed);
  return (row, column) => {
    const bit = row * run.tfs.length + column;
    return Boolean(bytes.charCodeAt(bit >> 3) & (128 >> (bit & 7)));
  };
}

const pairs = records(run.pairs).map((pair) => {
  const names = [run.tfs[pair.a], run.tfs[pair.b]];
  return { ...pair, names, label: names.join(" + "), targets: [] };
});
const targets = records(run.targets).map((target) => ({ ...target, pair: pairs[target.pair] }));
targets.forEach((target) => target.pair.targets.push(target));
const calls = targets.filter((target) => target.called);
const callsOf = (pair) => pair.targets.filter((target) => target.called);
