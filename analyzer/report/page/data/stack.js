// A report's stack of one row, which is put together from the views of its frames.

/** @type {Map<string, string>} the views that have frames, and what to call them */
const FRAME_VIEWS = new Map([
  ["code", "regions"], ["mpi", "MPI calls"], ["openmp", "OpenMP constructs"], ["calls", "other calls"],
]);

class Stack {
  /**
   * @param {Track[]} tracks
   * @param {number} row
   */
  constructor(tracks, row) {
    this.row = row;
    /** @type {Value[]} */
    this.values = [];
    this.lanes = Array.from({length: STACK_DEPTH}, () => new Lane());

    // A parallel region or a task is in two views, and a lock is no frame.
    const regionTypes = new Set(tracks.filter(({view}) => view === "code").flatMap(({values}) => values.map(({type}) => type)));
    const frames = tracks.flatMap((track) => {
      const own = track.frames(row);
      const first = this.values.length;
      this.values = this.values.concat(track.values);
      return own.filter(({from, to, value}) => {
        const {type, isLock} = track.values[value];
        return to > from && !isLock && (track.view === "code" || !regionTypes.has(type));
      }).map((frame) => ({...frame, value: first + frame.value}));
    });

    /** @type {number[]} the ends of the open frames */
    const open = [];
    for (const {from, to, value} of frames.sort((a, b) => a.from - b.from || b.to - a.to)) {
      while (open[open.length - 1] <= from) open.pop();
      this.lanes[open.push(to) - 1]?.add(from, to, value, 1, true);
    }
  }

  /** @param {number} time */
  at(time) {
    return this.lanes.flatMap(({begins, ends, values}) => {
      const i = firstAbove(ends, time);
      return begins[i] <= time ? [{...this.values[values[i]], from: begins[i], to: ends[i]}] : [];
    });
  }
}
