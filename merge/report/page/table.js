// table.js - any view as a table that sorts by the column clicked.
import { box, element, note } from "./dom.js";
import { firstRank, quantity } from "./format.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;

/** @param {Table} table @returns {Row[]} */
export function rowsOf(table) {
  return table.rows.map((cells, index) => ({
    index,
    ...Object.fromEntries(table.columns.map(({ key }, i) => [key, cells[i]])),
  }));
}

/** @param {Column} column */
function isMeasure(column) {
  return !["text", "name", "ranks", "index"].includes(column.kind);
}

/** @param {Column} column */
function classOf(column) {
  return isMeasure(column) || column.kind === "index" ? "number" : column.kind;
}

/** @param {Column} column @param {Row} row */
function cellText(column, row) {
  if (classOf(column) !== "number") return row[column.key];
  return quantity(row[column.key],
    column.kind === "amount" ? row.unit : column.kind);
}

/** The unmeasured come last. @param {Column} column @param {number} sign */
function byColumn(column, sign) {
  const valueOf = (/** @type {Row} */ row) =>
    column.kind === "ranks" ? firstRank(row[column.key]) : row[column.key];
  return (/** @type {Row} */ left, /** @type {Row} */ right) => {
    const [a, b] = [valueOf(left), valueOf(right)];
    if (a === b) return left.index - right.index;
    if (a === null || b === null) return a === null ? 1 : -1;
    return a < b ? -sign : sign;
  };
}

/** @param {Table} table @param {Column[]} columns */
function legendOf(table, columns) {
  const parts = columns.filter((column) => column.meaning)
    .map(({ heading, meaning }) => `${heading}: ${meaning}.`);
  if (table.total > table.rows.length) {
    parts.push(`This page holds ${quantity(table.rows.length, "count")} of ` +
      `${quantity(table.total, "count")} rows; hpcprof report has them all.`);
  }
  return note(parts.join(" "));
}

/**
 * @param {Table} table
 * @param {Record<string, (row: Row) => Child>} custom cells, by column key
 */
export function sortableTable(table, custom = {}) {
  const rows = rowsOf(table);
  if (!rows.length) return note(table.whyEmpty);
  const columns = table.columns.filter(({ key, heading }) =>
    heading && rows.some((row) => row[key] !== null));
  const body = element("tbody");
  const more = element("button", { className: "more" }, "Show more");
  let shown = FIRST_ROWS;

  const draw = () => {
    body.replaceChildren(...rows.slice(0, shown).map((row) =>
      element("tr", {}, ...columns.map((column) =>
        element("td", { className: classOf(column) },
          custom[column.key]?.(row) || cellText(column, row))))));
    more.hidden = shown >= rows.length;
  };
  const headings = columns.map((column) => {
    const heading = element("th", { className: classOf(column) });
    const onclick = () => {
      const before = heading.getAttribute("aria-sort");
      const falling = before ? before === "ascending" : isMeasure(column);
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
      rows.sort(byColumn(column, falling ? -1 : 1));
      draw();
    };
    heading.append(element("button", { onclick }, column.heading));
    return heading;
  });
  more.onclick = () => { shown += MORE_ROWS; draw(); };
  draw();
  return box("", box("scroll", element("table", {},
    element("thead", {}, element("tr", {}, ...headings)), body)),
  more, legendOf(table, columns));
}
