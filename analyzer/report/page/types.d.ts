// The data that page.c and timeline.c write into the page. Times are nanoseconds.

interface Value {
  label: string;
  number?: number;
  time: number;
}

/** A lane is base64 of pieces: a length and an index into `values`, each seven bits to a byte. Index 0 is nothing.
 *  Lengths are nanoseconds if the track is exact, else ticks of a bin, whose pieces have no order. */
interface PackedTrack {
  exact: boolean;
  values: Value[];
  lanes: string[];
}

interface Timeline {
  from: number;
  to: number;
  binLength: number;
  binTicks: number;
  rowCount: number;
  rows: {task: number; name: string}[];
  /** States, MPI calls, regions, other calls. */
  tracks: PackedTrack[];
  messageCount: number;
  /** Packed like a lane: time since the previous send, time in flight, sender's row, receiver's row, size, tag. */
  messages: string;
  exact: boolean;
  exactLength: number;
}

interface Message {
  sent: number;
  received: number;
  sender: number;
  receiver: number;
  size: number;
  tag: number;
}

type Figures = Record<string, number | null>;
type Entry = Figures & {name: string; location: string | null};
type ProfileTable = "functions" | "call_paths" | "mpi" | "accelerator_calls" | "kernels" | "transfers" | "devices" |
  "other_calls" | "states";

interface Report {
  name: string;
  shellWord: string;
  date: string;
  version: string;
  histogram: {from: number; to: number; count: number; time_ns: number; share: number}[];
  matrix: {sender: number; receiver: number; messages: number; bytes: number}[];
  matrixGroup: number;
  efficiency: Figures & {warnings: string[]; findings: {share: number; title: string; text: string}[]};
  profile: Record<ProfileTable, Entry[]> & {ranks: number; threads: number; overhead: number | null; notes: {text: string}[]};
  timeline: Timeline;
}
