// The data of the page. Times are nanoseconds. Rows count from 0.

// What page.c writes into the page.

interface View {
  /** As view_parse takes it, or that of a configuration's view: see cfg_view.h. */
  name: string;
  /** The label of the view's event type or the name of its window, if it has one. */
  title: string | null;
  /** Labels of the .pcf that the view may show. */
  labels: string[];
}

interface RunData {
  name: string;
  shellWord: string;
  date: string;
  from: number;
  to: number;
  /** Whether the run goes on before `from`, and after `to`. */
  cutsStart: boolean;
  cutsEnd: boolean;
  /** For each task, its number of rows. */
  threads: number[];
  /** Empty for a row that has Paraver's usual name. */
  rowNames: string[];
  views: View[];
  /** These three are absent if a server has the data. */
  summary?: Summary;
  timeline?: PackedTimeline;
  steps?: PackedSteps | null;
}

/** One object of `traceprv efficiency --format json`. */
type SeriesRun = Verdict["efficiency"] & {trace: string; scaling: string; scaling_loss: string | null};

interface Change {
  name: string;
  location: string | null;
  status: string;
  before_ns: number | null;
  after_ns: number | null;
  change_ns: number;
  change: number | null;
  calls_before: number | null;
  calls_after: number | null;
}

type ChangeTable = "functions" | "sampled_functions" | "devices" | "mpi" | "other_calls" | "call_paths" | "states";

/** That of `traceprv compare --format json`. */
interface Comparison extends Record<ChangeTable, Change[]> {
  before: string[];
  after: string[];
  summary: string[];
  runtime: Change;
  efficiencies: {name: string; before: number; after: number; status: string}[];
}

interface PageData {
  version: string;
  /** One; or for a comparison, two or none. */
  runs: RunData[];
  verdict?: Verdict;
  /** The findings of the run that is shown include what has grown, so they replace the verdict's. */
  series?: {runs: SeriesRun[]; shown: number; sources: Excerpt[]};
  comparison?: Comparison;
}

// What timeline.c and track.c write. A packed string is base64 of varints.

interface Value {
  type: number;
  number: number;
  label: string;
  isLock?: boolean;
}

/** A lane is packed pieces, one after the other in time. Index 0 is nothing, 1 is any value that is not in `values`, and
 *  2 is the first of those.
 *  - Exact, or of a counter: length, 2 * index + whether a frame begins, the value in zigzag form if the index is 1, and
 *    the depth if the track nests.
 *  - Otherwise: length in ticks of a bin, and index. The pieces of one bin have no order. */
interface PackedTrack {
  view: string;
  nests: boolean;
  /** 0 if the track is exact. */
  binLength: number;
  binTicks: number;
  values: Value[];
  lanes: string[];
}

interface PackedTimeline {
  /** The trace's row for each lane. */
  rows: number[];
  messageCount: number;
  /** Packed: time since the previous send, time in flight, sender's row, receiver's row, size, tag. */
  messages: string;
  /** Packed regions of at least `shortestFrame`: row, start, length, type, value. */
  longFrames: string;
  shortestFrame: number;
  tracks: PackedTrack[];
  /** A report of a window this long would be exact. */
  exactLength: number;
}

// What summary.c and verdict.c write.

interface Span {
  from: number;
  to: number;
}

/** The largest instance of something. */
interface Place extends Span {
  row: number;
}

interface NamedPlace extends Place {
  view: string;
  label: string;
  location: string;
  /** When the first instance begins, and the last one ends. */
  first: number;
  last: number;
}

type Figures = Record<string, number | null>;
type Entry = Figures & {kind: string; name: string; location: string | null; caller: string | null} & {place?: NamedPlace};
type ProfileTable = "functions" | "call_paths" | "sampled_functions" | "sampled_paths" | "sampled_lines" | "mpi" |
  "mpi_call_sites" | "accelerator_calls" | "kernels" | "transfers" | "devices" | "other_calls" | "states" |
  "efficiency_by_region" | "data";

interface Pair {
  sender: number;
  receiver: number;
  messages: number;
  bytes: number;
}

interface Summary extends Span {
  profile: Record<ProfileTable, Entry[]> & {overhead: number | null; notes: {text: string}[]};
  /** Those of `traceprv stats --by file`, and each one's longest call. Absent if the trace has no I/O. */
  files?: (Figures & {file: string; interface: string; ranks: string})[];
  fileCalls?: Place[];
  lacksFiles?: boolean;
  histogram: {from: number; to: number; count: number; time_ns: number; share: number}[];
  /** Between groups of `matrixGroup` tasks, which count from 1. */
  matrix: Pair[];
  matrixGroup: number;
  names: NamedPlace[];
  bursts: Place[];
  pairs: (Place & {receiver: number; size: number; tag: number})[];
  /** Each row's samples at work; empty if the window has none. */
  samples: number[];
}

interface Finding {
  title: string;
  text: string;
  share: number;
  gain_ns: number;
  rank: number | null;
  region: string | null;
  location: string | null;
  from_ns: number | null;
  to_ns: number | null;
}

interface Excerpt {
  location: string;
  /** Why there are no lines, or null. */
  problem: string | null;
  isNewer: boolean;
  line: number;
  firstLine: number;
  lines: string[];
}

interface PackedSteps {
  count: number;
  median: number;
  /** The steps in a piece. */
  each: number;
  /** Packed: the time since the end of the previous piece, and the length. */
  pieces: string;
}

interface Verdict {
  steps: PackedSteps | null;
  efficiency: Figures & {warnings: string[]; findings: Finding[]; findings_withheld: string | null; hang: string[]};
  sources: Excerpt[];
  /** The critical path's stays, packed from the latest back: row, gap to the later stay or to `pathEnd`, length. */
  path: string;
  pathEnd: number;
  /** Stays that are shorter than this were left out. */
  shortestStay: number;
}

// What the two suppliers give. Their rows are the page's: see rows.js.

interface Message {
  sent: number;
  received: number;
  sender: number;
  receiver: number;
  size: number;
  tag: number;
}

interface Viewport extends Span {
  firstRow: number;
  rows: number;
}

/** In the view `stack:ROW`, row d is that row's frames at depth d. */
interface Query extends Viewport {
  view: string;
  columns: number;
  lanes: number;
  messages: boolean;
}

interface Picture {
  view: string;
  values: Value[];
  /** Lane k sums `rowsPerLane` rows, from `firstRow + k * rowsPerLane`. */
  lanes: Lane[];
  firstRow: number;
  rowsPerLane: number;
  /** False if a finer picture can be had. */
  isFinal: boolean;
  /** Whether a narrower window could place a piece's start more exactly. */
  hasCells: boolean;
  messages: Message[];
  /** The share of those in view that `messages` has. */
  messageShare: number;
}

/** A frame, a state, or a counter's reading, whose `number` is its increase. */
interface Interval extends Value, Span {
  /** In a reduced track, the part of the bin that the value fills. */
  share?: number;
}

interface Supplier {
  /** Whether `summary` heeds its window. */
  followsWindow: boolean;
  verdict(): Promise<Verdict>;
  summary(window: Span, signal: AbortSignal): Promise<Summary>;
  picture(query: Query, quick: boolean, signal?: AbortSignal): Promise<Picture>;
  /** What is open at that time, outermost first. */
  at(view: string, row: number, time: number, signal?: AbortSignal): Promise<Interval[]>;
  /** Clauses on what the view lacks; none if it is exact. */
  reductions(view: string): string[];
}

/** All that the address keeps. */
interface State extends Viewport {
  view: string;
  messages: boolean;
  stack: boolean;
  path: boolean;
  /** The label that is picked out, and the text of the search. */
  pick: string;
  search: string;
  /** The selection: a row, and on it the time of an interval, or a message, a finding or steps. -1 and "" are none. */
  row: number;
  at: number;
  message: string;
  finding: number;
  step: string;
  table: string;
}
