// flame.js - the call tree as a flame graph, for the job or for one rank.
import {
  box, choice, colourKey, element, explain, note, section,
} from "./dom.js";
import { quantity } from "./format.js";

const ROW_HEIGHT = 22;
const THINNEST_FRAME = 0.001;
const THINNEST_ROW = 0.005;
const CHARACTERS_IN_A_ROW = 145;

const FLAME_KEYS = {
  kind: [["hsl(208 62% 76%)", "the program and its libraries"],
    ["hsl(22 88% 72%)", "MPI"]],
  imbalance: [["hsl(8 0% 84%)", "the same in all ranks"],
    ["hsl(8 90% 64%)", "the busiest rank has twice the mean, or more"]],
};

/**
 * In a narrow frame the end of a name tells more than its namespaces do.
 * @param {string} name @param {number} width
 */
function fitName(name, width) {
  const room = width * CHARACTERS_IN_A_ROW;
  while (name.length > room && /^\w+::\w+::./.test(name)) {
    name = name.replace(/^\w+::/, "");
  }
  return room >= 3 ? name : null;
}

class FlameGraph {
  /** @param {Flame} flame @param {string} unit */
  constructor(flame, unit) {
    this.flame = flame;
    this.unit = unit;
    this.focus = 0;
    /** @type {number[]} */
    this.totals = [];
    /** @type {number[][]} */
    this.children = flame.calls.map(() => []);
    const inMpi = this.inMpi = [false];
    flame.calls.forEach(([parent, name], call) => {
      if (!call) return;
      this.children[parent].push(call);
      inMpi[call] = inMpi[parent] || flame.names[name][1];
    });

    this.rank = choice("rank", [["", "mean of all ranks"],
      ...flame.trees.map(({ rank }) => [String(rank), `rank ${rank}`])],
    () => this.draw());
    this.colouring = choice("colour", [["kind", "colour by kind"],
      ["imbalance", "colour by imbalance"]], () => this.draw());
    this.search = element("input", {
      type: "search", placeholder: "Search", oninput: () => this.draw(),
    });
    this.status = note("");
    this.key = box("");
    this.frames = box("flame");
    this.frames.onclick = (event) => this.zoom(this.callAt(event));
    explain(this.frames, (x, y, event) => this.describe(this.callAt(event)));
    this.draw();
  }

  /** @param {MouseEvent} event */
  callAt(event) {
    const { call } = /** @type {HTMLElement} */ (event.target).dataset;
    return call === undefined ? null : Number(call);
  }

  /** @param {number} call */
  nameOf(call) {
    return call ? this.flame.names[this.flame.calls[call][1]][0] : "all";
  }

  /** @param {number | null} call */
  describe(call) {
    if (call === null) return null;
    const [, , mean, max, maxRank] = this.flame.calls[call];
    const total = this.totals[call];
    return `${this.nameOf(call)}\n${quantity(total, this.unit)}, ` +
      `${quantity(total / this.totals[0], "share")} of all\n` +
      `mean ${quantity(mean, this.unit)}, ` +
      `most ${quantity(max, this.unit)} in rank ${maxRank}`;
  }

  /** @param {number | null} call */
  zoom(call) {
    this.focus = call ?? this.focus;
    this.draw();
  }

  /** @type {Reveal} */
  reveal(rank, name) {
    const kept = this.flame.trees.some((tree) => tree.rank === rank);
    this.rank.value = kept ? String(rank) : "";
    this.search.value = name ?? "";
    this.zoom(0);
    if (rank !== null && !kept) {
      this.status.prepend(`Rank ${rank} is not in this page: hpcprof report ` +
        `--rank ${rank} --format html makes one for it. `);
    }
  }

  weigh() {
    const { calls, trees } = this.flame;
    const tree = trees.find(({ rank }) => String(rank) === this.rank.value);
    this.totals = tree ? [...tree.own] : calls.map((call) => call[2]);
    for (let call = calls.length - 1; tree && call > 0; call--) {
      this.totals[calls[call][0]] += this.totals[call];
    }
    if (!this.totals[this.focus]) this.focus = 0;
  }

  /** @param {number} call */
  matches(call) {
    const wanted = this.search.value.toLowerCase();
    return Boolean(wanted && call) &&
      this.nameOf(call).toLowerCase().includes(wanted);
  }

  /** Nested matches count once. */
  matchedTotal() {
    const inside = [false];
    let total = 0;
    this.flame.calls.forEach(([parent], call) => {
      inside[call] = inside[parent] || this.matches(call);
      if (inside[call] && !inside[parent]) total += this.totals[call];
    });
    return total;
  }

  /** @param {number} call */
  colourOf(call) {
    const [, name, mean, max] = this.flame.calls[call];
    if (this.colouring.value === "imbalance") {
      const excess = Math.min(max / mean - 1, 1);
      return `hsl(8 ${90 * Math.sqrt(excess)}% ${84 - 20 * excess}%)`;
    }
    const shade = 72 + name * 7 % 9;
    return this.inMpi[call]
      ? `hsl(22 88% ${shade - 4}%)` : `hsl(208 62% ${shade}%)`;
  }

  /**
   * @param {number} call @param {number} depth
   * @param {number} left @param {number} width
   */
  addFrame(call, depth, left, width) {
    const frame = box("frame", fitName(this.nameOf(call), width));
    frame.dataset.call = String(call);
    frame.classList.toggle("match", this.matches(call));
    frame.classList.toggle("above", call < this.focus);
    frame.style.cssText = `top:${depth * ROW_HEIGHT}px;left:${100 * left}%;` +
      `width:${100 * width}%;background:${this.colourOf(call)}`;
    this.frames.append(frame);
  }

  /** Returns the number of rows. */
  layOut() {
    const above = [];
    for (let call = this.focus; call;) {
      call = this.flame.calls[call][0];
      above.unshift(call);
    }
    above.forEach((call, depth) => this.addFrame(call, depth, 0, 1));
    const pending = [[this.focus, above.length, 0]];
    let rows = 0;
    for (const [call, depth, start] of pending) {
      const width = this.totals[call] / this.totals[this.focus];
      // A deep sliver gets no rows of its own until it is zoomed into.
      if (!(width >= (depth < rows ? THINNEST_FRAME : THINNEST_ROW))) continue;
      this.addFrame(call, depth, start, width);
      rows = depth + 1;
      let left = start;
      for (const child of this.children[call]) {
        pending.push([child, depth + 1, left]);
        left += this.totals[child] / this.totals[this.focus];
      }
    }
    return rows;
  }

  draw() {
    this.weigh();
    this.frames.replaceChildren();
    this.frames.style.height = `${this.layOut() * ROW_HEIGHT}px`;
    this.key.replaceChildren(colourKey(
      FLAME_KEYS[this.colouring.value === "kind" ? "kind" : "imbalance"]));
    const matched = this.matchedTotal();
    this.status.textContent = this.search.value
      ? `Matches take ${quantity(matched, this.unit)}, ` +
        `${quantity(matched / this.totals[0], "share")} of all.`
      : "Each call lies under its caller, as wide as its share. Click one " +
        "to zoom in, and a row above it to zoom out.";
  }
}

/** @param {Profile} profile @returns {[HTMLElement, Reveal]} */
export function flameSection({ flame, job }) {
  if (!flame) {
    const empty = section("calls", "Calls", [], note(job.noSamples));
    return [empty, () => empty.scrollIntoView()];
  }
  const graph = new FlameGraph(flame, job.unit);
  const part = section("calls", job.event ? `Calls, by ${job.event}` : "Calls",
    [graph.rank, graph.colouring, graph.search],
    graph.status, graph.frames, graph.key);
  return [part, (rank, name) => {
    graph.reveal(rank, name);
    part.scrollIntoView();
  }];
}
