// Building the page. Strings always become text nodes, so a name is never read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  fill(node, ...children);
  return node;
}

// Lists are flattened, and `condition && child` may leave a child out.
const fill = (node, ...children) => node?.replaceChildren(...children.flat(Infinity).filter(Boolean));
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...children) => html("p", { class: "note" }, children);
const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);
const tag = (kind) => html("span", { class: `tag ${kind}` }, kind);
const nameMenu = (none, names, choose) =>
  html("select", { "aria-label": "Choose a gene", onchange: ({ target }) => choose(target.value) },
    html("option", { value: "" }, none), [...names].sort().map((name) => html("option", { value: name }, name)));

function shown(number) {
  if (number == null) return "–";
  if (Number.isInteger(number)) return number.toLocaleString("en-US");
  const text = Math.abs(number) < 0.001 ? number.toExponential(0) : `${Number(number.toPrecision(2))}`;
  return text.replaceAll("-", "−");
}

const count = (number, noun) => `${shown(number)} ${noun}${number === 1 ? "" : "s"}`;

// A table that sorts by any column and shows `size` rows at a time. A column has a `title`, and
// `value(row)` to sort by; `cell(row)` if it is no number, and `down` if large values come first.
function pagedTable({ columns, size, pick }) {
  const node = html("div");
  let given = [], rows = [], page = 0, by = null, down = false, picked = null;

  function arrange() {
    const order = (x, y) => (x == null) - (y == null) || ((x > y) - (x < y)) * (down ? -1 : 1);
    rows = by ? [...given].sort((x, y) => order(by.value(x), by.value(y))) : given;
    turn(0);
  }

  function heading(column) {
    const sort = () => {
      down = by === column ? !down : Boolean(column.down);
      by = column;
      arrange();
      node.querySelector("[aria-sort] button").focus();
    };
    const sorted = by === column ? (down ? "descending" : "ascending") : null;
    return html("th", { class: column.cell ? null : "number", "aria-sort": sorted, title: column.help },
      button(column.title, sort));
  }

  function line(row) {
    const cells = columns.map(({ title, cell, value }, place) => {
      const content = cell ? cell(row) : title === "q" && value(row) === 0 ? "< 1e−300" : shown(value(row));
      return html("td", { class: cell ? null : "number" }, place || !pick ? content : html("button", {}, content));
    });
    return html("tr", { class: row === picked ? "picked" : null, onclick: () => pick?.(row) }, cells);
  }

  function turn(to) {
    page = to;
    const first = page * size, last = Math.min(first + size, rows.length);
    const step = (label, by, disabled) => button(label, () => {
      turn(page + by);
      [...node.querySelectorAll(".pager button:enabled")].at(by > 0 ? -1 : 0).focus();
    }, { disabled: disabled ? "" : null });
    fill(node,
      rows.length && html("div", { class: "scroll" }, html("table", { class: pick ? "paged pickable" : "paged" },
        html("thead", {}, html("tr", {}, columns.map(heading))),
        html("tbody", {}, rows.slice(first, last).map(line)))),
      rows.length > size && html("div", { class: "pager" },
        step("‹ Previous", -1, page === 0),
        `${shown(first + 1)}–${shown(last)} of ${shown(rows.length)}`,
        step("Next ›", 1, last === rows.length)));
  }

  return {
    node,
    list(those) {
      given = those;
      arrange();
    },
    mark(row) {
      picked = row;
      node.querySelectorAll("tbody tr").forEach((tr, place) =>
        tr.classList.toggle("picked", rows[page * size + place] === row));
    },
  };
}

const run = JSON.parse(document.getElementById("data").textContent);

const records = ({ columns, rows }) =>
  rows.map((row) => Object.fromEntries(columns.map((name, place) => [name, row[place]])));

// Names match as they do in the inputs: in any letter case, and NKX2.2 as NKX2-2.
const folded = (name) => name.trim().toUpperCase().replace(/[._]/g, "-");

const soft = (text) => html("span", { class: "soft" }, text);

const coloured = ([a, b], between) => [html("b", { class: "tf-a" }, a), between, html("b", { class: "tf-b" }, b)];
const facts = (rows) => rows.length &&
  html("dl", {}, rows.map(([name, text]) => [html("dt", {}, name), html("dd", {}, text)]));

const label = (x, y, text, attributes = {}) => svg("text", { x, y, "text-anchor": "middle", ...attributes }, text);
const chart = (width, height, title, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, class: "chart", role: "img", "aria-label": title }, children);

// A name may itself hold a separator, so the whole text is tried first, and then ever finer splits.
function wordsOf(text, isKnown) {
  const separators = [/$^/, /\s+\+\s+|\s*,\s*/, /\s+/, /\s*(?:[+,;/]|::)\s*|\s+/];
  const splits = separators.map((at) => text.trim().split(at).filter((word) => word && !/^(with|and|on|in|\+)$/.test(word)));
  return splits.find((words) => words.every(isKnown)) ?? splits.at(-1);
}

// Scroll a card's heading into view, unless it is there already.
function reveal(node) {
  const { top } = node.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.8) node.scrollIntoView({ block: "start" });
}

// A packed matrix of yes and no, with a row and a column for each TF.
function tfMatrix(packed, size) {
  const bytes = atob(packed);
  return (row, column) => {
    const bit = row * size + column;
    return Boolean(bytes.charCodeAt(bit >> 3) & (128 >> (bit & 7)));
  };
}

// Whether each test passes a name: of one of the pair's `sides`, no side twice, or one of `others`.
const fits = ([test, ...rest], sides, others) => !test ||
  sides.some((side, place) => side.some(test) && fits(rest, sides.toSpliced(place, 1), others)) ||
  (others.some(test) && fits(rest, sides, others));
