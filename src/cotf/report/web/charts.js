// The three pictures of a pair on one target.

function surfaceChart({ groups: [rows, columns], rates, cells }, [a, b]) {
  const left = 66, top = 4, side = 192, bottom = top + side;
  const width = side / columns.length, height = side / rows.length;
  const highest = Math.max(...rates.flat(), 0.01);
  const squares = rates.map((line, row) => line.map((rate, column) => {
    const x = left + column * width, y = bottom - (row + 1) * height;
    const shade = rate == null ? 0 : 0.05 + (0.95 * rate) / highest;
    return svg("g", { class: shade > 0.7 ? "light" : null },
      svg("rect", { x, y, width: width - 2, height: height - 2, rx: 3, class: "square", "fill-opacity": shade }),
      label(x + width / 2 - 1, y + height / 2 - 1, rate?.toFixed(2) ?? "–"),
      label(x + width / 2 - 1, y + height / 2 + 11, `n=${cells[row][column]}`, { class: "small" }));
  }));
  return chart(264, 236, "Response surface", squares,
    rows.map((name, row) => label(left - 6, bottom - (row + 0.5) * height + 3, name, { class: "soft", "text-anchor": "end" })),
    columns.map((name, column) => label(left + (column + 0.5) * width, bottom + 13, name, { class: "soft" })),
    label(-(top + side / 2), 12, a, { class: "tf-a", transform: "rotate(-90)" }),
    label(left + side / 2, bottom + 32, b, { class: "tf-b" }));
}

// The rates with neither TF high, each alone and both; and beside the last, what independence gives.
function cornerChart({ corners: [[neither, onlyB], [onlyA, both]] }, [a, b]) {
  const rates = [neither, onlyA, onlyB, both];
  if (rates.includes(null)) return note(`Too few ${run.unit}s have one TF high without the other to compare them.`);
  const sum = Math.max(onlyA + onlyB - neither, 0), product = neither ? (onlyA * onlyB) / neither : sum;
  const highest = Math.max(...rates, sum, product, 0.01), bottom = 194;
  const y = (rate) => bottom - (160 * rate) / highest;
  const x = (place) => 84 + 46 * place;
  const bars = rates.map((rate, place) => [
    svg("rect", { x: x(place) - 16, y: y(rate), width: 32, height: bottom - y(rate), rx: 2, class: place < 3 ? "bar" : "square" }),
    label(x(place), bottom + 15, place % 2 ? "high" : "low", { class: place % 2 ? "tf-a" : "soft" }),
    label(x(place), bottom + 32, place > 1 ? "high" : "low", { class: place > 1 ? "tf-b" : "soft" }),
  ]);
  const [upper, lower] = [y(Math.max(sum, product)), y(Math.min(sum, product))];
  return chart(264, 236, "Each TF alone, and both",
    bars,
    svg("rect", { x: x(3) - 24, y: upper - 1.5, width: 48, height: lower - upper + 3, class: "band" }),
    rates.map((rate, place) => label(x(place), y(rate) - 4, rate.toFixed(2), { class: "haloed" })),
    svg("rect", { x: 68, y: 5, width: 16, height: 8, class: "band" }),
    label(90, 13, "expected if independent", { class: "soft", "text-anchor": "start" }),
    label(60, bottom + 15, a, { class: "tf-a", "text-anchor": "end" }),
    label(60, bottom + 32, b, { class: "tf-b", "text-anchor": "end" }));
}

// A peak as a line, with one TF's sites above it and the other's below.
function siteTrack([peak, start, length, region, ...sites], names) {
  const percent = (bases) => `${(100 * bases) / length}%`;
  const marks = sites.map((spans, side) => spans.map(([from, to]) =>
    html("i", {
      class: side ? "tf-b" : "tf-a",
      style: `left: ${percent(from)}; width: ${percent(to - from)}`,
      title: `${names[side]}: bases ${shown(start + from + 1)} to ${shown(start + to)}`,
    })));
  return [note([peak, `${shown(length)} bp`, region].filter(Boolean).join(" · ")), html("div", { class: "track" }, marks)];
}
