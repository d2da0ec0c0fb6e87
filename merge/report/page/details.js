// details.js - the tables, with their links into the flame graph.
import { element, link, note, section } from "./dom.js";
import { firstRank, quantity } from "./format.js";
import { rowsOf, sortableTable } from "./table.js";

/** @param {Profile} profile @param {Reveal} reveal */
export function waitsSection({ tables, job }, reveal) {
  const toCause = (/** @type {Row} */ row, /** @type {string} */ text) =>
    text && link(text, () => reveal(firstRank(row.causes), row.cause_function));
  return job.hasMpi && section("waits", "Waits", [],
    note("Who waited where, and for whom. Click a cause to see its calls."),
    sortableTable(tables.waits, {
      causes: (row) => toCause(row, row.causes),
      cause_function: (row) => toCause(row, row.cause_function),
    }));
}

/**
 * Opens or closes a row of hot source lines under a function's.
 * @param {HTMLElement} button @param {Profile["tables"]["lines"][0]} lines
 * @param {() => void} showCalls
 */
function toggleLines(button, lines, showCalls) {
  const row = /** @type {HTMLTableRowElement} */ (button.closest("tr"));
  if (row.nextElementSibling?.className === "lines") {
    row.nextElementSibling.remove();
    return;
  }
  const text = lines.map(([file, line, part]) =>
    `${quantity(part, "share").padStart(6)}  ${file}:${line}\n`).join("");
  row.after(element("tr", { className: "lines" },
    element("td", { colSpan: row.cells.length },
      element("code", {}, text ||
        "No source lines: it has no time of its own, or lacks -g.\n"),
      link("Show among the calls", showCalls))));
}

/** @param {Profile} profile @param {Reveal} reveal */
export function functionsSection({ tables }, reveal) {
  return tables.functions.total > 0 && section("functions", "Functions", [],
    note("Click a heading to sort, or a function for its hot source lines."),
    sortableTable(tables.functions, {
      name: (row) => {
        const button = link(row.name, () => toggleLines(button,
          tables.lines[row.index], () => reveal(null, row.name)));
        return button;
      },
    }));
}

/** @param {Profile} profile @param {Reveal} reveal */
export function rankTableSection({ tables }, reveal) {
  return section("ranks", "Ranks", [], sortableTable(tables.ranks, {
    rank: (row) => link(String(row.rank), () => reveal(row.rank, null)),
  }));
}

/** @param {Row} row */
function stackDetails(row) {
  const ranks = row.count === 1 ? `Rank ${row.ranks}`
    : `${quantity(row.count, "count")} ranks (${row.ranks})`;
  const title = [ranks, row.in_mpi && `in ${row.in_mpi}`,
    row.file && `at ${row.file}:${row.line}`].filter(Boolean).join(" ");
  return element("details", { open: row.index < 3 },
    element("summary", {}, title),
    element("ol", {}, ...row.stack.map((/** @type {string} */ name) =>
      element("li", { className: "name" }, name))));
}

/** Only a job that did not finish needs them. @param {Profile} profile */
export function stacksSection({ tables, job }) {
  return job.state !== "finished" && tables.stacks.total > 0 &&
    section("stacks", "Last seen", [],
      note("Where each rank was last seen, innermost call first."),
      ...rowsOf(tables.stacks).map(stackDetails));
}
