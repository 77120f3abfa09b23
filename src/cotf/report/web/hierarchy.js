// The TFs on their three levels. Choosing one shows the TFs that it regulates, and its regulators.

const MOST_ARROWS = 60, MOST_A_LEVEL = 20;

function arrow(from, to, origin) {
  const [a, b] = [from, to].map((node) => node.getBoundingClientRect());
  const [x1, x2] = [a, b].map((box) => box.x + box.width / 2 - origin.x);
  const level = a.top === b.top, down = a.top < b.top;
  const y1 = (down ? a.bottom : a.top) - origin.y, y2 = (down || level ? b.top - 2 : b.bottom + 2) - origin.y;
  const bend = level ? y1 - 26 : (y1 + y2) / 2;
  return svg("path", { d: `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2}`, "marker-end": "url(#head)" });
}

function showHierarchy(root) {
  const tfs = records(run.hierarchy.tfs).map((row, tf) => ({ ...row, tf, name: row.tf }));
  const regulates = tfMatrix(run.hierarchy.regulates, tfs.length);
  const edges = tfs.flatMap((from) => tfs.filter((to) => regulates(from.tf, to.tf)).map((to) => [from, to]));
  const byLevel = ["top", "middle", "bottom"].map((level) => tfs.filter((tf) => tf.level === level));
  const crowded = byLevel.some((level) => level.length > MOST_A_LEVEL);
  const chips = new Map(tfs.map((tf) => [tf, button(tf.name, () => choose(tf === chosen ? null : tf), { class: `chip ${tf.level}` })]));
  const arrows = svg("g"), told = note();
  let chosen = null;

  function choose(tf) {
    chosen = tf;
    menu.value = tf?.name ?? "";
    const own = edges.filter((edge) => !tf || edge.includes(tf)), linked = new Set(own.flat());
    // Where not all TFs fit, those that have nothing to do with the chosen one make room.
    const fitting = (level) => level.filter((other) => !crowded || linked.has(other)).slice(0, MOST_A_LEVEL);
    const visible = new Set([tf, ...byLevel.flatMap(fitting)]);
    for (const [other, chip] of chips) {
      chip.hidden = !visible.has(other);
      chip.classList.toggle("dim", !linked.has(other));
      chip.setAttribute("aria-pressed", other === tf);
    }
    const drawn = own.filter((edge) => edge.every((end) => visible.has(end))), origin = levels.getBoundingClientRect();
    fill(arrows, (tf || drawn.length <= MOST_ARROWS) && drawn.map(([from, to]) => arrow(chips.get(from), chips.get(to), origin)));
    const named = (end) => own.filter((edge) => edge[end] !== tf).map((edge) => edge[end].name).join(", ") || "no TF";
    fill(told, crowded && `Each level shows up to ${MOST_A_LEVEL} of its most connected TFs. `, tf
      ? [`${tf.name} regulates ${named(1)}, and is regulated by ${named(0)}.`, !tf.modelled && " It was not examined as a target."]
      : drawn.length > MOST_ARROWS ? `The ${shown(drawn.length)} arrows between these TFs are too many to draw at once. Choose a TF to see its own.`
      : "Choose a TF to see what it regulates, and what regulates it.");
  }

  const menu = nameMenu("All TFs", tfs.map(({ name }) => name), (name) => choose(tfs.find((tf) => tf.name === name)));
  const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 6, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("polygon", { points: "0,0 8,4 0,8" }));
  const levels = html("div", { class: "levels" }, svg("svg", {}, head, arrows), byLevel.map((level) =>
    level.length && [html("span", { class: "soft" }, level[0].level), html("div", {}, level.map((tf) => chips.get(tf)))]));
  fill(root, crowded && menu, levels, told);
  choose(null);
  new ResizeObserver(() => choose(chosen)).observe(levels);
}

document.querySelectorAll("#hierarchy").forEach(showHierarchy);
