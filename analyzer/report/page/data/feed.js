// Gets pictures from the supplier.

/** Keeps a picture of the latest query. A quick request is left to finish, so that a drag gets pictures all along. */
class PictureFeed {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    /** @type {Picture | null} perhaps of an earlier query */
    this.picture = null;
    /** @type {Query | null} */
    this.wanted = null;
    this.isRunning = false;
    this.refining = new AbortController();
  }

  /** @param {Query} query */
  want(query) {
    if (JSON.stringify(query) === JSON.stringify(this.wanted)) return;
    this.wanted = query;
    this.refining.abort();
    if (!this.isRunning) busyWith(byId("timeline-panel"), this.run());
  }

  /** @param {Picture} picture */
  take(picture) {
    if (picture.lanes.length) this.picture = picture;
    this.redraw();
    return picture;
  }

  async run() {
    this.isRunning = true;
    try {
      for (let query = null; this.wanted && query !== this.wanted;) {
        query = this.wanted;
        const {signal} = this.refining = new AbortController();
        if (this.take(await supplier.picture(query, true)).isFinal || signal.aborted) continue;
        await supplier.picture(query, false, signal).then((picture) => this.take(picture), (error) => {
          if (!signal.aborted) throw error;
        });
      }
    } finally {
      this.isRunning = false;
    }
  }
}

/**
 * The first or the last time in a window at which an interval of the row starts; -1 if there is none.
 * @param {string} view
 * @param {number} row
 * @param {Span} window
 * @param {boolean} isLast
 * @returns {Promise<number>}
 */
async function findStart(view, row, {from, to}, isLast) {
  if (from >= to) return -1;
  const query = {view, from, to, firstRow: row, rows: 1, columns: 1024, lanes: 1, messages: false};
  const {lanes: [lane], hasCells} = await supplier.picture(query, false);
  const [first, end] = lane.within({from, to});
  for (let i = isLast ? end - 1 : first, tried = -1; i >= first && i < end; i += isLast ? -1 : 1) {
    if (!lane.starts[i] || lane.begins[i] === tried) continue;
    tried = lane.begins[i];
    const cell = {from: Math.max(from, tried), to: Math.min(to, lane.ends[i])};
    const canNarrow = hasCells && cell.to - cell.from > 1 && cell.to - cell.from < to - from;
    const start = canNarrow ? await findStart(view, row, cell, isLast) : tried;
    if (start >= from) return start;
  }
  return -1;
}
