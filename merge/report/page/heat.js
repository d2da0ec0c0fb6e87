// heat.js - the maps: ranks by time, memory by time, senders by receivers.
import {
  box, cellTicks, choice, colourScale, explain, note, plot, raster, section,
} from "./dom.js";
import { firstRank, quantity } from "./format.js";

const MEMORY_HEIGHT = 240;
const MATRIX_HEIGHT = 240;

/** @param {Timeline} timeline */
function timeTicks({ bin, memory }) {
  return {
    labels: [0, 0.25, 0.5, 0.75, 1].map(
      (share) => quantity(share * bin * memory.length, "s")),
  };
}

/** @param {Timeline} timeline @param {"cpu" | "mpi"} what */
function heatMap(timeline, what) {
  const { tracks, bin, memory: { length: bins } } = timeline;
  const full = Math.max(100, ...tracks.map(
    (track) => Math.max(...track[what].map((percent) => percent ?? 0))));
  const height = Math.min(Math.max(tracks.length * 24, 72), 256);
  const canvas = raster(bins, tracks.length, height, (fill) =>
    tracks.forEach((track, y) => track[what].forEach((percent, x) => {
      if (percent === null) return;
      fill("well", 1, x, y, 1, 1);
      fill(what === "mpi" ? "wait" : "compute", percent / full, x, y, 1, 1);
    })));
  explain(canvas, (x, y) => {
    const track = tracks[Math.floor(y * tracks.length)];
    const at = Math.floor(x * bins);
    const shareOf = (/** @type {Measure[]} */ percents) =>
      quantity((percents[at] ?? NaN) / 100, "share");
    return `rank ${track.ranks} at ${quantity(at * bin, "s")}\n` +
      `in MPI ${shareOf(track.mpi)}, CPU ${shareOf(track.cpu)}`;
  });
  const key = what === "mpi"
    ? colourScale("wait", "0%", "100% of the time in MPI")
    : colourScale("compute", "idle", `${full}% of a core`);
  canvas.style.background = "none";
  return box("", plot(canvas,
    cellTicks(tracks.map(({ ranks }) => `rank ${firstRank(ranks)}`)),
    timeTicks(timeline)), key);
}

/** @param {Profile} profile */
export function timelineSection({ timeline }) {
  if (!timeline.memory.length) {
    return section("timeline", "Timeline", [],
      note("The run was too short for a timeline."));
  }
  const place = box("");
  const draw = () => place.replaceChildren(
    heatMap(timeline, what.value === "mpi" ? "mpi" : "cpu"));
  const hasMpi = timeline.tracks.some((track) => track.mpi.some(Boolean));
  const options = [["mpi", "time in MPI"], ["cpu", "use of CPU"]];
  const what = choice("shade", options.slice(hasMpi ? 0 : 1), draw);
  draw();
  return section("timeline", "Timeline", [what],
    note("Each row is a rank, or the mean of neighbouring ranks."), place);
}

/** @param {Timeline} timeline @param {number} peak */
function memoryChart(timeline, peak) {
  const { memory, bin } = timeline;
  const canvas = raster(memory.length, MEMORY_HEIGHT, MEMORY_HEIGHT, (fill) =>
    memory.forEach((range, x) => range.forEach((size) => {
      const height = (size ?? 0) / peak * MEMORY_HEIGHT;
      fill("good", 0.5, x, MEMORY_HEIGHT - height, 1, height);
    })));
  explain(canvas, (x) => {
    const at = Math.floor(x * memory.length);
    const sizes = memory[at].map((size) => quantity(size, "bytes"));
    return `at ${quantity(at * bin, "s")}\n${sizes.join(" to ")}`;
  });
  return plot(canvas,
    { labels: [peak, peak / 2, 0].map((size) => quantity(size, "bytes")) },
    timeTicks(timeline));
}

/** @param {Profile} profile */
export function memorySection({ timeline, job }) {
  const peak = Math.max(0, ...timeline.memory.map(([, most]) => most ?? 0));
  return section("memory", "Memory", [],
    note("Resident memory of the smallest and the largest rank" +
      (job.memory ? `: ${job.memory}` : " was not measured.")),
    peak > 0 && memoryChart(timeline, 1.05 * peak));
}

/** @param {Matrix} matrix @param {number} ranks @param {2 | 3} field */
function matrixMap({ block, cells }, ranks, field) {
  const side = Math.ceil(ranks / block);
  const most = Math.max(1, ...cells.map((cell) => cell[field]));
  const canvas = raster(side, side, MATRIX_HEIGHT, (fill) => {
    for (const cell of cells) {
      const shade = 0.15 + 0.85 * Math.sqrt(cell[field] / most);
      fill("compute", shade, cell[1], cell[0], 1, 1);
    }
  });
  const name = (/** @type {number} */ at) => block === 1 ? `rank ${at}`
    : `ranks ${at * block}-${Math.min((at + 1) * block, ranks) - 1}`;
  explain(canvas, (x, y) => {
    const [from, to] = [Math.floor(y * side), Math.floor(x * side)];
    const cell = cells.find(([a, b]) => a === from && b === to) ?? [0, 0, 0, 0];
    return `${name(from)} to ${name(to)}\n${quantity(cell[2], "bytes")} in ` +
      `${quantity(cell[3], "count")} messages`;
  });
  const ticks = cellTicks(
    Array.from({ length: side }, (_, at) => String(at * block)));
  return box("", plot(canvas, ticks, ticks), colourScale("compute", "none",
    quantity(most, field === 2 ? "bytes" : "count")));
}

/** @param {Profile} profile */
export function matrixSection({ matrix, job }) {
  if (!matrix.cells.length) return null;
  const place = box("");
  const draw = () => place.replaceChildren(
    matrixMap(matrix, job.ranks, what.value === "bytes" ? 2 : 3));
  const what = choice("amount",
    [["bytes", "bytes"], ["messages", "messages"]], draw);
  draw();
  return section("matrix", "Messages", [what],
    note("Senders run down, and receivers across."), place);
}
