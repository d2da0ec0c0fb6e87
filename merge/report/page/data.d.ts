// data.d.ts - the data that ../html/ writes into the page.
// Times are in seconds. What was not measured is null.

type Measure = number | null;

interface Job {
  command: string;
  size: string;
  state: string | null;
  endReason: string | null;
  verdict: string | null;
  launchId: string | null;
  event: string | null;
  /** Of the calls' figures. */
  unit: string;
  memory: string;
  trust: string;
  noSamples: string;
  version: string;
  hasMpi: boolean;
  wall: Measure;
  ranks: number;
  efficiency: Record<string, Measure>;
}

interface Finding {
  kind: string;
  ranks: string;
  name: string | null;
  cost: Measure;
  text: string;
  advice: string | null;
  evidence: { label: string | null; name: string | null; text: string }[];
}

interface Column {
  key: string;
  heading: string | null;
  kind: string;
  meaning: string | null;
}

interface Table {
  columns: Column[];
  rows: unknown[][];
  /** How many rows the whole view has. */
  total: number;
  whyEmpty: string | null;
}

/** A table's row by its columns' keys, with its place as `index`. */
type Row = Record<string, any>;

interface Flame {
  names: [name: string, inMpi: boolean][];
  /** In depth-first order. Call 0 is the root. */
  calls: [parent: number, name: number, mean: number, max: number,
          maxRank: number][];
  trees: { rank: number; own: number[] }[];
}

interface Timeline {
  bin: number;
  /** In percent. */
  tracks: { ranks: string; cpu: Measure[]; mpi: Measure[] }[];
  memory: [leastBytes: Measure, mostBytes: Measure][];
}

interface Matrix {
  /** The number of ranks in a row or column. */
  block: number;
  cells: [from: number, to: number, bytes: number, messages: number][];
}

interface Profile {
  job: Job;
  findings: Finding[];
  warnings: string[];
  tables: {
    ranks: Table; nodes: Table; functions: Table; mpi: Table; waits: Table;
    counters: Table; stacks: Table;
    lines: [file: string, line: number, share: number][][];
  };
  flame: Flame | null;
  timeline: Timeline;
  matrix: Matrix;
}

/** Shows a rank, and optionally marks a function, in the flame graph. */
type Reveal = (rank: number | null, name: string | null) => void;

type Child = Node | string | null | false;
