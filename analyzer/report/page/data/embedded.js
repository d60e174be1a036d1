// The supplier of a report, whose data is in the page.

const MOST_MESSAGES = 1000;

/** @implements {Supplier} */
class EmbeddedSupplier {
  constructor() {
    this.followsWindow = false;
    /** @type {Map<string, Track>} */
    this.tracks = new Map();
    /** @type {Stack | null} */
    this.stack = null;
    /** @type {Message[]} */
    this.messages = [];
    for (const run of runs) {
      for (let sent = run.from + run.shift, numbers = new Varints(timelineOf(run).messages); numbers.hasMore();) {
        const [delay, flight, ...rest] = numbers.takeSeveral(6);
        const [sender, receiver] = rest.splice(0, 2).map((row) => pageRow(run.firstRow + row));
        sent += delay;
        this.messages.push({sent, received: sent + flight, sender, receiver, size: rest[0], tag: rest[1]});
      }
    }
    this.messageCount = runs.reduce((sum, run) => sum + timelineOf(run).messageCount, 0);
  }

  async verdict() {
    const {verdict, series} = pageData;
    const ofSeries = series && {efficiency: series.runs[series.shown], sources: series.sources};
    return /** @type {Verdict} */ ({...verdict, ...ofSeries, steps: runs[0].steps});
  }

  /** In a comparison, only its names are of both runs. */
  async summary() {
    const names = runs.flatMap(({summary, shift, firstRow}) => (summary?.names ?? []).map((place) =>
      ({...place, row: firstRow + place.row, from: place.from + shift, to: place.to + shift})));
    return /** @type {Summary} */ ({...runs[0]?.summary, names});
  }

  /** @param {string} view */
  track(view) {
    const track = this.tracks.get(view) ?? new Track(view);
    this.tracks.set(view, track);
    return track;
  }

  /** @param {string} view */
  stackOf(view) {
    const row = Number(view.split(":")[1]);
    if (this.stack?.row !== row) this.stack = new Stack([...FRAME_VIEWS.keys()].map((name) => this.track(name)), row);
    return this.stack;
  }

  /**
   * @param {Query} query
   * @returns {Promise<Picture>}
   */
  async picture({view, from, to, firstRow, rows, messages}) {
    const source = isStack(view) ? this.stackOf(view) : this.track(view);
    const lanes = Array.from({length: rows}, (_, i) => (source instanceof Stack ? source.lanes[i] : source.lane(firstRow + i)));

    /** @type {(message: Message) => boolean} */
    const isInView = ({sent, received, sender, receiver}) =>
      messages && received >= from && sent <= to && Math.max(sender, receiver) >= firstRow &&
        Math.min(sender, receiver) < firstRow + rows;
    const share = Math.min(1, MOST_MESSAGES / this.messages.filter(isInView).length);
    return {
      view, values: source.values, lanes, firstRow, rowsPerLane: 1, isFinal: true, hasCells: false,
      // Multiples of the golden ratio sample evenly, and do not fall in step with a program's loops.
      messages: this.messages.filter((message, i) => (i * 0.6180339887) % 1 < share && isInView(message)),
      messageShare: share * (this.messages.length / this.messageCount || 1),
    };
  }

  /**
   * @param {string} view
   * @param {number} row
   * @param {number} time
   * @returns {Promise<Interval[]>}
   */
  async at(view, row, time) {
    if (isStack(view)) return this.stackOf(view).at(time);
    const track = this.track(view);
    const {nests, binLength} = track.rows[row];
    if (nests && !binLength) {
      return track.frames(row).filter(({from, to}) => from <= time && time < to)
        .map(({from, to, value}) => ({...track.values[value], from, to}));
    }
    const {begins, ends, values, weights} = track.lane(row);
    const intervals = [];
    for (let i = firstAbove(ends, time); begins[i] <= time; i++) {
      const value = track.isCounter ? {type: 0, label: "", number: Math.round(values[i] * (ends[i] - begins[i]))}
        : track.values[values[i]];
      intervals.push({...value, from: begins[i], to: ends[i], share: binLength ? weights[i] : undefined});
    }
    return intervals;
  }

  /** @param {string} view */
  reductions(view) {
    if (isStack(view)) {
      const shortest = formatTime(Math.max(...runs.map((run) => timelineOf(run).shortestFrame)));
      return [...FRAME_VIEWS].filter(([name]) => this.track(name).binLength)
        .map(([name, frames]) => `its stack lacks the ${frames}${name === "code" ? ` of under ${shortest}` : ""}`);
    }
    const {messageCount} = this;
    const {binLength} = this.track(view);
    const kept = this.messages.length;
    return [
      binLength ? `it shows the ${isCounter(view) ? "mean" : "mixture"} in each ${formatTime(binLength)}` : "",
      kept < messageCount ? `it has ${formatCount(kept)} of ${plural(messageCount, "message")}` : "",
      pageRows.length < traceRows.length ? `it has ${formatCount(pageRows.length)} of ${plural(traceRows.length, "row")}` : "",
    ].filter(Boolean);
  }
}
