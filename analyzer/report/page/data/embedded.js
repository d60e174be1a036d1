// The supplier of a report, whose data is in the page.

const MOST_MESSAGES = 1000;
const OTHER_VALUE = 1;
const FIRST_VALUE = 2;

/** @typedef {{from: number, to: number, value: number, depth: number}} Frame */

/** One view of all rows. */
class Track {
  /** @param {PackedTrack} packed */
  constructor(packed) {
    this.packed = packed;
    this.values = [...packed.values];
    this.isCounter = isCounter(packed.view);
    /** @type {Map<number, number>} the index of each value that only the lanes name */
    this.others = new Map();
    const hasBins = packed.binLength && !this.isCounter;
    this.lanes = packed.lanes.map((_, row) => (hasBins ? this.unpackBins(row) : this.unpackLane(row)));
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
    const numbers = new Varints(this.packed.lanes[row]);
    for (let begin = page.from, end; numbers.hasMore(); begin = end) {
      end = begin + numbers.take();
      const code = numbers.take();
      let value = code >> 1 ? (code >> 1) - FIRST_VALUE : null;
      if (code >> 1 === OTHER_VALUE) {
        const number = numbers.takeSigned();
        value = this.isCounter ? number : this.indexOther(number, String(number));
      }
      visit(begin, end, value, Boolean(code & 1), this.packed.nests ? numbers.take() : Number(value !== null));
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
    const {binLength, binTicks} = this.packed;
    const numbers = new Varints(this.packed.lanes[row]);
    const lane = new Lane();
    for (let tick = 0; numbers.hasMore();) {
      const begin = page.from + Math.floor(tick / binTicks) * binLength;
      const [ticks, index] = [numbers.take(), numbers.take()];
      tick += ticks;
      const end = Math.min(page.to, page.from + Math.ceil(tick / binTicks) * binLength);
      const value = index === OTHER_VALUE ? this.indexOther(NaN, "Other values") : index - FIRST_VALUE;
      if (index && end > begin) lane.add(begin, end, value, Math.min(1, ticks / binTicks), true);
    }
    return lane;
  }

  /**
   * Puts an exact lane's frames together from their pieces, in the order in which they begin.
   * @param {number} row
   */
  frames(row) {
    /** @type {Frame[][]} */
    const [frames, open] = [[], []];
    this.eachPiece(row, (from, to, value, starts, depth) => {
      const stays = starts && value !== null ? depth - 1 : depth;
      // Frames of different types may cross, so it is not always the innermost that was left.
      const goesOn = !starts && open.length > stays && open[stays - 1]?.value !== value &&
        open.find((frame) => frame.value === value);
      open.splice(stays).forEach((frame) => (frame.to = from));
      if (goesOn && stays) open.splice(stays - 1, 1, goesOn)[0].to = from;
      if (starts && value !== null) frames.push(open[stays] = {from, to, value, depth: stays});
      if (goesOn) goesOn.to = to;
    });
    open.forEach((frame) => (frame.to = page.to));
    return frames;
  }
}

/** @implements {Supplier} */
class EmbeddedSupplier {
  /** @param {NonNullable<Page["embedded"]>} data */
  constructor(data) {
    this.data = data;
    this.followsWindow = false;
    /** @type {Map<string, Track>} */
    this.tracks = new Map();
    /** @type {Map<string, Frame[]>} those of a few rows, by view and row */
    this.knownFrames = new Map();
    /** @type {Message[]} */
    this.messages = [];
    for (let sent = page.from, numbers = new Varints(data.timeline.messages); numbers.hasMore();) {
      const [delay, flight, sender, receiver, size, tag] = numbers.takeSeveral(6);
      sent += delay;
      this.messages.push({sent, received: sent + flight, sender: pageRow(sender), receiver: pageRow(receiver), size, tag});
    }
  }

  async verdict() {
    return this.data.verdict;
  }

  async summary() {
    return this.data.summary;
  }

  /** @param {string} view */
  track(view) {
    const name = isStack(view) ? "code" : view;
    const packed = /** @type {PackedTrack} */ (this.data.timeline.tracks.find((other) => other.view === name));
    const track = this.tracks.get(name) ?? new Track(packed);
    this.tracks.set(name, track);
    return track;
  }

  /**
   * @param {Track} track
   * @param {number} row
   */
  frames(track, row) {
    const key = `${track.packed.view} ${row}`;
    const frames = this.knownFrames.get(key) ?? (track.packed.binLength ? this.longFrames(track, row) : track.frames(row));
    if (this.knownFrames.size > 8) this.knownFrames.clear();
    this.knownFrames.set(key, frames);
    return frames;
  }

  /**
   * @param {Track} track
   * @param {number} row
   */
  longFrames(track, row) {
    const indexes = new Map(track.values.map(({type, number}, index) => [`${type} ${number}`, index]));
    const frames = [];
    for (const numbers = new Varints(this.data.timeline.longFrames); numbers.hasMore();) {
      const [traceRow, depth, from, length, type, number] = numbers.takeSeveral(6);
      if (traceRow !== pageRows[row]) continue;
      const value = indexes.get(`${type} ${number}`) ?? track.indexOther(number, String(number));
      frames.push({from, to: from + length, depth, value});
    }
    return frames.sort((a, b) => a.from - b.from || a.depth - b.depth);
  }

  /**
   * @param {Query} query
   * @returns {Promise<Picture>}
   */
  async picture({view, from, to, firstRow, rows, messages}) {
    const track = this.track(view);
    let {lanes} = track;
    if (isStack(view)) {
      lanes = Array.from({length: STACK_DEPTH}, () => new Lane());
      for (const frame of this.frames(track, Number(view.split(":")[1]))) {
        if (frame.to > from && frame.from < to) lanes[frame.depth]?.add(frame.from, frame.to, frame.value, 1, true);
      }
    }

    /** @type {(message: Message) => boolean} */
    const isInView = ({sent, received, sender, receiver}) =>
      messages && received >= from && sent <= to && Math.max(sender, receiver) >= firstRow &&
        Math.min(sender, receiver) < firstRow + rows;
    const share = Math.min(1, MOST_MESSAGES / this.messages.filter(isInView).length);
    return {
      view, values: track.values, lanes: lanes.slice(firstRow, firstRow + rows), firstRow, rowsPerLane: 1, isFinal: true,
      hasCells: false,
      // Multiples of the golden ratio sample evenly, and do not fall in step with a program's loops.
      messages: this.messages.filter((message, i) => (i * 0.6180339887) % 1 < share && isInView(message)),
      messageShare: share * (this.messages.length / this.data.timeline.messageCount || 1),
    };
  }

  /**
   * @param {string} view
   * @param {number} row
   * @param {number} time
   * @returns {Promise<Interval[]>}
   */
  async at(view, row, time) {
    const track = this.track(view);
    if (isStack(view) || (track.packed.nests && !track.packed.binLength)) {
      return this.frames(track, row).filter(({from, to}) => from <= time && time < to)
        .map(({from, to, value}) => ({...track.values[value], from, to}));
    }
    const {begins, ends, values, weights} = track.lanes[row];
    const intervals = [];
    for (let i = firstAbove(ends, time); begins[i] <= time; i++) {
      const value = track.isCounter ? {type: 0, label: "", number: Math.round(values[i] * (ends[i] - begins[i]))}
        : track.values[values[i]];
      intervals.push({...value, from: begins[i], to: ends[i], share: track.packed.binLength ? weights[i] : undefined});
    }
    return intervals;
  }

  /** @param {string} view */
  reductions(view) {
    const {messageCount, shortestFrame} = this.data.timeline;
    const {binLength} = this.track(view).packed;
    if (isStack(view)) return binLength ? [`its stack has only regions of ${formatTime(shortestFrame)} or more`] : [];
    const kept = this.messages.length;
    return [
      binLength ? `it shows the ${isCounter(view) ? "mean" : "mixture"} in each ${formatTime(binLength)}` : "",
      kept < messageCount ? `it has ${formatCount(kept)} of ${plural(messageCount, "message")}` : "",
      pageRows.length < traceRows.length ? `it has ${formatCount(pageRows.length)} of ${plural(traceRows.length, "row")}` : "",
    ].filter(Boolean);
  }
}
