// ranks.js - compute, wait and transfer, by rank and by node.
import {
  box, cellTicks, choice, colourKey, element, explain, link, note, plot,
  pointOf, raster, section,
} from "./dom.js";
import { firstRank, quantity } from "./format.js";
import { rowsOf } from "./table.js";

const PARTS = ["compute", "wait", "transfer", "other"];
const PART_NAMES = ["compute", "wait", "transfer", "other MPI"];
const MOST_LANES = 8;
const COLUMNS_HEIGHT = 200;

/** @typedef {{label: string, rank: number | null, parts: number[]}} Bar */

/** @param {Row} row @returns {Bar} */
function barOf(row) {
  const [wait, transfer] = [row.wait_s ?? 0, row.transfer_s ?? 0];
  return {
    label: "rank" in row ? row.label ?? `rank ${row.rank}` : row.host,
    rank: row.rank ?? firstRank(row.ranks),
    parts: [row.useful_s ?? row.wall_s ?? 0, wait, transfer,
      Math.max((row.mpi_s ?? 0) - wait - transfer, 0)],
  };
}

/** @param {Bar} bar */
function describeBar(bar) {
  const lines = bar.parts.map((time, i) =>
    time > 0 && `${PART_NAMES[i]} ${quantity(time, "s")}`);
  return [bar.label, ...lines].filter(Boolean).join("\n");
}

/** @param {Bar[]} bars */
function busiestOf(bars) {
  return bars.reduce((most, bar) => bar.parts[0] > most.parts[0] ? bar : most);
}

/** @param {Bar} bar @param {number} longest @param {Reveal} reveal */
function lane(bar, longest, reveal) {
  const meter = box("meter", ...bar.parts.map((time, i) => element("i", {
    style: `width:${100 * time / longest}%;background:var(--${PARTS[i]})`,
  }, time > longest / 9 && quantity(time, "s"))));
  explain(meter, () => describeBar(bar));
  return box("lane", link(bar.label, () => reveal(bar.rank, null)), meter);
}

/** @param {Bar[]} bars @param {number} longest @param {Reveal} reveal */
function columnChart(bars, longest, reveal) {
  const pitch = bars.length <= 128 ? 8 : 1;
  const canvas = raster(bars.length * pitch, COLUMNS_HEIGHT, COLUMNS_HEIGHT,
    (fill) => {
      const paint = (/** @type {Bar} */ bar, left = 0, width = 1) => {
        let top = COLUMNS_HEIGHT;
        bar.parts.forEach((time, i) => {
          const height = time / longest * COLUMNS_HEIGHT;
          top -= height;
          fill(PARTS[i], 1, left, top, width, height);
        });
      };
      bars.forEach((bar, x) => paint(bar, x * pitch, Math.max(pitch - 1, 1)));
      // Among so many the busiest would be thinner than a pixel.
      const busiest = busiestOf(bars);
      if (pitch === 1) paint(busiest, bars.indexOf(busiest) - 2, 5);
    });
  const barAt = (/** @type {number} */ x) => bars[Math.floor(x * bars.length)];
  // Where bars are thinner than pixels, this blends them and loses none.
  canvas.style.imageRendering = pitch > 1 ? "" : "auto";
  explain(canvas, (x) => describeBar(barAt(x)));
  canvas.onclick = (event) =>
    reveal(barAt(pointOf(canvas, event)[0]).rank, null);
  return plot(canvas,
    { labels: [longest, longest / 2, 0].map((time) => quantity(time, "s")) },
    cellTicks(bars.map((bar) => bar.label)));
}

/** @param {Table} table @param {Reveal} reveal */
function timeChart(table, reveal) {
  const bars = rowsOf(table).map(barOf);
  const longest = Math.max(0,
    ...bars.map((bar) => bar.parts.reduce((a, b) => a + b)));
  if (!longest) return note("No time was measured.");
  const used = PARTS.map((part, i) => [`var(--${part})`, PART_NAMES[i]])
    .filter((_, i) => bars.some((bar) => bar.parts[i] > longest / 1000));
  const chart = bars.length <= MOST_LANES
    ? box("lanes", ...bars.map((bar) => lane(bar, longest, reveal)))
    : columnChart(bars, longest, reveal);
  const key = colourKey(used);
  const busiest = busiestOf(bars);
  if (bars.length > MOST_LANES) {
    key.append(link(`busiest: ${busiest.label}`,
      () => reveal(busiest.rank, null)));
  }
  return box("", chart, key, table.total > bars.length &&
    note(`Of every ${Math.round(2 * table.total / bars.length)} neighbours, ` +
      "the busiest and the idlest are drawn."));
}

/** @param {Profile} profile @param {Reveal} reveal */
export function ranksSection({ tables }, reveal) {
  const place = box("");
  const draw = () => place.replaceChildren(
    timeChart(by.value === "node" ? tables.nodes : tables.ranks, reveal));
  const by = choice("by", [["rank", "by rank"], ["node", "by node"]], draw);
  draw();
  return section("time", "Where the time went", [by],
    note("Click a rank to see its calls. A node shows the mean of its ranks."),
    place);
}
