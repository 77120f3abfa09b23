// The calls as lines from pairs to targets, around a TF or gene of the reader's choice.

const NETWORK = { pairs: 20, genes: 36, row: 19, widest: 720, letter: 8.5 };

// The pairs take turns, so that one with many targets leaves room for the others.
function drawnCalls(chosen) {
  const byPair = [...new Set(chosen.map(({ pair }) => pair))].slice(0, NETWORK.pairs)
    .map((pair) => chosen.filter((call) => call.pair === pair));
  const inTurn = byPair.flatMap((own) => own.map((call, turn) => [turn, call.gene])).sort(([x], [y]) => x - y);
  const genes = new Set([...new Set(inTurn.map(([, gene]) => gene))].slice(0, NETWORK.genes));
  return byPair.flat().filter(({ gene }) => genes.has(gene));
}

function networkChart(drawn, room, focus) {
  const { row, widest, letter } = NETWORK;
  const hubs = [...new Set(drawn.map(({ pair }) => pair))], genes = [...new Set(drawn.map(({ gene }) => gene))];
  const margin = (names) => 14 + letter * Math.max(...names.map((name) => name.length));
  const left = margin(hubs.map((pair) => pair.label));
  const right = Math.max(Math.min(room, widest) - margin(genes), left + 80), width = right + margin(genes);
  const height = Math.max(genes.length * row, hubs.length * row * 1.3);
  const spread = (items) => new Map(items.map((item, place) => [item, ((place + 0.5) * height) / items.length]));
  const hubY = spread(hubs);
  // A target goes beside the middle of its pairs, which keeps crossings few.
  const middle = (gene) => {
    const ys = drawn.filter((call) => call.gene === gene).map(({ pair }) => hubY.get(pair));
    return ys.reduce((x, y) => x + y) / ys.length;
  };
  const geneY = spread(genes.sort((x, y) => middle(x) - middle(y)));

  const bend = (left + right) / 2;
  const edges = drawn.map((call) => {
    const from = hubY.get(call.pair), to = geneY.get(call.gene);
    const d = `M${left} ${from}C${bend} ${from} ${bend} ${to} ${right} ${to}`;
    return svg("path", { d, class: `edge ${call.kind}`, onclick: () => openPair(call.pair, call) },
      svg("title", {}, `${call.pair.label} on ${call.gene}: ${call.kind}`));
  });
  const light = (touches) => edges.forEach((edge, place) => edge.classList.toggle("dim", !touches(drawn[place])));
  const node = (touches, onclick, ...children) => svg("g", {
    class: "node", tabindex: 0, role: "button", onclick,
    onkeydown: ({ key }) => key === "Enter" && onclick(),
    onpointerenter: () => light(touches),
    onpointerleave: () => light(() => true),
  }, children);

  return svg("svg", { width, height, class: "chart" }, edges,
    hubs.map((pair) => node((call) => call.pair === pair, () => openPair(pair),
      svg("circle", { cx: left, cy: hubY.get(pair), r: 6, class: "hub" }),
      label(left - 12, hubY.get(pair) + 4, pair.label, { "text-anchor": "end", "font-weight": 600 }))),
    genes.map((gene) => node((call) => call.gene === gene, () => focus(gene),
      svg("circle", { cx: right, cy: geneY.get(gene), r: 3.5 }),
      label(right + 10, geneY.get(gene) + 4, gene, { "text-anchor": "start", "font-style": "italic" }))));
}

function showNetwork(root) {
  const menu = nameMenu("The best pairs", new Set(calls.flatMap(({ gene, pair }) => [gene, ...pair.names])), focus);
  const kinds = [...new Set(calls.map(({ kind }) => kind))].sort();
  const body = html("div");

  function focus(name) {
    menu.value = name;
    const chosen = calls.filter(({ gene, pair }) => !name || gene === name || pair.names.includes(name));
    const drawn = drawnCalls(chosen);
    fill(body, html("div", { class: "scroll" }, networkChart(drawn, root.clientWidth, focus)),
      drawn.length < run.n_calls && note(name
        ? `${shown(drawn.length)} of the ${count(chosen.length, "call")} that this page has on ${name}. network.tsv has all.`
        : `${shown(drawn.length)} of the ${shown(run.n_calls)} calls. network.tsv has all.`));
  }

  fill(root, html("div", { class: "controls" }, menu, kinds.map(tag)), body);
  focus("");
  addEventListener("resize", () => focus(menu.value));
}

document.querySelectorAll("#network").forEach(showNetwork);
