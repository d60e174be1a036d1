// One view of a report, unpacked. types.d.ts describes its bytes.

const OTHER_VALUE = 1;
const FIRST_VALUE = 2;

/** @type {PackedTrack} */
const NO_TRACK = {view: "", nests: false, binLength: 0, binTicks: 0, values: [], lanes: []};

/** @typedef {{from: number, to: number, value: number}} Frame */

/** @type {(run: Run) => PackedTimeline} */
const timelineOf = (run) => /** @type {PackedTimeline} */ (run.timeline);

/** One view of all rows, of all runs. */
class Track {
  /** @param {string} view */
  constructor(view) {
    this.view = view;
    this.isCounter = isCounter(view);
    /** @type {Value[]} */
    this.values = [];
    /** @type {Map<number, number>} the index of each value that only the lanes name */
    this.others = new Map();
    /** Where each row's pieces are. A run may lack the view. */
    this.rows = runs.flatMap((run) => {
      const {rows, tracks} = timelineOf(run);
      const {nests, binLength, binTicks, values, lanes} = tracks.find((track) => track.view === view) ?? NO_TRACK;
      const firstValue = this.values.length;
      this.values.push(...values);
      const span = {from: run.from + run.shift, to: run.to + run.shift};
      return rows.map((_, lane) => ({...span, nests, binLength, binTicks, firstValue, pieces: lanes[lane] ?? ""}));
    });
    this.binLength = this.rows.reduce((longest, {binLength}) => Math.max(longest, binLength), 0);
    /** @type {Lane[]} unpacked when they are first needed */
    this.lanes = [];
    this.framed = {row: -1, frames: /** @type {Frame[]} */ ([])};
  }

  /** @param {number} row */
  lane(row) {
    const hasBins = this.rows[row].binLength && !this.isCounter;
    return (this.lanes[row] = this.lanes[row] ?? (hasBins ? this.unpackBins(row) : this.unpackLane(row)));
  }

  /**
   * A row's frames, in the order in which they begin. A reduced row has only its long regions.
   * @param {number} row
   */
  frames(row) {
    const {binLength} = this.rows[row];
    if (row !== this.framed.row) this.framed = {row, frames: binLength ? this.longFrames(row) : this.joinPieces(row)};
    return this.framed.frames;
  }

  /**
   * @param {number} number
   * @param {string} label
   */
  indexOther(number, label) {
    if (!this.others.has(number)) this.others.set(number, this.values.push({type: 0, number, label}) - 1);
    return this.others.get(number) ?? 0;
  }

  /**
   * Visits the pieces of an exact lane. A value of null is nothing; a counter's is its increase.
   * @param {number} row
   * @param {(begin: number, end: number, value: number | null, starts: boolean, depth: number) => void} visit
   */
  eachPiece(row, visit) {
    const {from, nests, firstValue, pieces} = this.rows[row];
    const numbers = new Varints(pieces);
    for (let begin = from, end; numbers.hasMore(); begin = end) {
      end = begin + numbers.take();
      const code = numbers.take();
      let value = code >> 1 ? firstValue + (code >> 1) - FIRST_VALUE : null;
      if (code >> 1 === OTHER_VALUE) {
        const number = numbers.takeSigned();
        value = this.isCounter ? number : this.indexOther(number, String(number));
      }
      visit(begin, end, value, Boolean(code & 1), nests ? numbers.take() : Number(value !== null));
    }
  }

  /** @param {number} row */
  unpackLane(row) {
    const lane = new Lane();
    this.eachPiece(row, (begin, end, value, starts) => {
      if (value !== null && end > begin) lane.add(begin, end, this.isCounter ? value / (end - begin) : value, 1, starts);
    });
    return lane;
  }

  /** @param {number} row */
  unpackBins(row) {
    const {from, to, binLength, binTicks, firstValue, pieces} = this.rows[row];
    const numbers = new Varints(pieces);
    const lane = new Lane();
    for (let tick = 0; numbers.hasMore();) {
      const begin = from + Math.floor(tick / binTicks) * binLength;
      const [ticks, index] = [numbers.take(), numbers.take()];
      tick += ticks;
      const end = Math.min(to, from + Math.ceil(tick / binTicks) * binLength);
      const value = index === OTHER_VALUE ? this.indexOther(NaN, "Other values") : firstValue + index - FIRST_VALUE;
      if (index && end > begin) lane.add(begin, end, value, Math.min(1, ticks / binTicks), true);
    }
    return lane;
  }

  /**
   * Puts an exact lane's frames together.
   * @param {number} row
   */
  joinPieces(row) {
    /** @type {Frame[][]} */
    const [frames, open] = [[], []];
    this.eachPiece(row, (from, to, value, starts, depth) => {
      const stays = starts && value !== null ? depth - 1 : depth;
      // Frames of different types may cross, so it is not always the innermost that was left.
      const goesOn = !starts && open.length > stays && open[stays - 1]?.value !== value &&
        open.find((frame) => frame.value === value);
      open.splice(stays).forEach((frame) => (frame.to = from));
      if (goesOn && stays) open.splice(stays - 1, 1, goesOn)[0].to = from;
      if (starts && value !== null) frames.push(open[stays] = {from, to, value});
      if (goesOn) goesOn.to = to;
    });
    open.forEach((frame) => (frame.to = this.rows[row].to));
    return frames;
  }

  /** @param {number} row */
  longFrames(row) {
    const [run, {firstValue}] = [rowRun(row), this.rows[row]];
    const {tracks, longFrames} = timelineOf(run);
    const own = tracks.find(({view}) => view === this.view)?.values ?? [];
    const indexes = new Map(own.map(({type, number}, index) => [`${type} ${number}`, firstValue + index]));
    const frames = [];
    for (const numbers = new Varints(this.view === "code" ? longFrames : ""); numbers.hasMore();) {
      const [traceRow, start, length, type, number] = numbers.takeSeveral(5);
      if (run.firstRow + traceRow !== pageRows[row]) continue;
      const value = indexes.get(`${type} ${number}`) ?? this.indexOther(number, String(number));
      frames.push({from: start + run.shift, to: start + run.shift + length, value});
    }
    // They were written as they ended, so of two with the same times the outer one is later.
    return frames.reverse().sort((a, b) => a.from - b.from);
  }
}
