// Turns lanes into pixels. Where a pixel's time holds several values, they share a crowded row's height in proportion, and
// are otherwise blended, so that short events weigh what they should at any zoom.

/** A column tells so many values apart. Beyond that, the smallest share takes in the others. */
const COLUMN_SLOTS = 12;
const COUNTER_SHADES = 256;

/** The shares of the values in each pixel column of a band: one row, or all the rows that share a line of pixels. */
class Band {
  /**
   * @param {number} columns
   * @param {Span} window
   */
  constructor(columns, window) {
    this.columns = columns;
    this.window = window;
    this.counts = new Uint8Array(columns);
    this.values = new Int32Array(columns * COLUMN_SLOTS);
    this.shares = new Float64Array(columns * COLUMN_SLOTS);
    /** For a counter, the sum of its rates times their shares. */
    this.sums = new Float64Array(columns);
    this.rows = 0;
    this.isCrowded = false;
  }

  clear() {
    this.counts.fill(0);
    this.sums.fill(0);
    this.rows = 0;
    this.isCrowded = false;
  }

  /**
   * @param {Lane} lane
   * @param {number} rows how many the lane counts for
   * @param {Float64Array | null} totals gains each value's columns times rows; null for a counter
   */
  add(lane, rows, totals) {
    const {columns, counts, values, shares, sums, window} = this;
    const perTime = columns / (window.to - window.from);
    const [first, last] = lane.within(window);
    let mixed = 0;
    for (let i = first; i < last; i++) {
      const begin = Math.max(0, (lane.begins[i] - window.from) * perTime);
      const end = Math.min(columns, (lane.ends[i] - window.from) * perTime);
      const value = totals ? lane.values[i] : 0;
      const weight = lane.weights[i] * rows;
      if (totals) totals[value] += (end - begin) * weight;
      mixed += Math.min(1, lane.weights[i]) < 0.999 ? end - begin : 0;
      for (let x = begin, column = Math.floor(begin); x < end; x = ++column) {
        const share = (Math.min(end, column + 1) - x) * weight;
        const unused = column * COLUMN_SLOTS + counts[column];
        let slot = column * COLUMN_SLOTS;
        while (slot < unused && values[slot] !== value) slot++;
        if (slot === unused && counts[column] < COLUMN_SLOTS) {
          counts[column]++;
          values[slot] = value;
          shares[slot] = 0;
        } else if (slot === unused) {
          slot = this.evict(column, value, share);
        }
        shares[slot] += share;
        if (!totals) sums[column] += share * lane.values[i];
      }
    }
    this.rows += rows;
    this.isCrowded = this.isCrowded || last - first > columns || mixed > columns / 2;
  }

  /**
   * Returns the slot with the least share. It takes the new value if that has more.
   * @param {number} column
   * @param {number} value
   * @param {number} share
   */
  evict(column, value, share) {
    let least = column * COLUMN_SLOTS;
    for (let slot = least + 1; slot < (column + 1) * COLUMN_SLOTS; slot++) {
      least = this.shares[slot] < this.shares[least] ? slot : least;
    }
    if (share > this.shares[least]) this.values[least] = value;
    return least;
  }

  /** Each column's mean rate; NaN where the counter did not count. */
  rates() {
    return this.sums.map((sum, column) => (this.counts[column] ? sum / this.shares[column * COLUMN_SLOTS] : NaN));
  }

  /**
   * @param {Uint32Array} pixels
   * @param {number} top
   * @param {number} bottom
   * @param {Colour[]} colours
   * @param {boolean} stacks
   */
  paint(pixels, top, bottom, colours, stacks) {
    const {columns, counts, values, shares} = this;
    for (let x = 0; x < columns; x++) {
      const first = x * COLUMN_SLOTS;
      const end = first + counts[x];
      let [red, green, blue] = BACKGROUND;
      let y = bottom;
      // In the order of the values, so that each keeps its level from one column to the next.
      for (let done = -1, filled = 0, count = counts[x]; count > 0; count--) {
        let slot = -1;
        for (let i = first; i < end; i++) slot = values[i] > done && (slot < 0 || values[i] < values[slot]) ? i : slot;
        done = values[slot];
        const colour = colours[done];
        const share = shares[slot] / this.rows;
        filled += share;
        red += share * (colour[0] - BACKGROUND[0]);
        green += share * (colour[1] - BACKGROUND[1]);
        blue += share * (colour[2] - BACKGROUND[2]);
        const limit = stacks ? Math.max(top, bottom - Math.round(filled * (bottom - top))) : bottom;
        for (const pixel = toPixel(colour[0], colour[1], colour[2]); y > limit;) pixels[--y * columns + x] = pixel;
      }
      const rest = stacks ? toPixel(BACKGROUND[0], BACKGROUND[1], BACKGROUND[2]) : toPixel(red, green, blue);
      while (y > top) pixels[--y * columns + x] = rest;
    }
  }
}

/**
 * As ImageData has it on a little-endian machine.
 * @type {(red: number, green: number, blue: number) => number}
 */
const toPixel = (red, green, blue) => 255 << 24 | (blue + 0.5) << 16 | (green + 0.5) << 8 | (red + 0.5);

/**
 * Paints a picture's rows. Returns each value's share of what is in view or, for a counter, its highest rate.
 * @param {ImageData} image
 * @param {Picture} picture
 * @param {Viewport} viewport
 * @param {Colour[]} colours of the picture's values
 * @param {(row: number, height: number) => number} gapAfter a row of that height; both are in the image's pixels
 */
function paintRows(image, picture, viewport, colours, gapAfter) {
  const pixels = new Uint32Array(image.data.buffer);
  const totals = hasAmounts(picture.view) ? null : new Float64Array(picture.values.length);
  const band = new Band(image.width, viewport);
  const rowHeight = image.height / viewport.rows;
  const endRow = viewport.firstRow + viewport.rows;
  /** @type {{top: number, bottom: number, rates: Float64Array}[]} */
  const counted = [];

  // Lanes that are less than a pixel high gather in the band until they fill one.
  let top = Math.round(Math.max(0, picture.firstRow - viewport.firstRow) * rowHeight);
  picture.lanes.forEach((lane, index) => {
    const first = Math.max(viewport.firstRow, picture.firstRow + index * picture.rowsPerLane);
    const end = Math.min(endRow, picture.firstRow + (index + 1) * picture.rowsPerLane);
    if (end <= first) return;
    band.add(lane, end - first, totals);
    const next = Math.round((end - viewport.firstRow) * rowHeight);
    if (next === top) return;
    const gap = gapAfter(end - 1, rowHeight);
    if (totals) band.paint(pixels, top, next - gap, colours, gap > 0 && band.isCrowded);
    else counted.push({top, bottom: next - gap, rates: band.rates()});
    band.clear();
    top = next;
  });

  const highestRate = counted.reduce((most, {rates}) => rates.reduce((high, rate) => (rate > high ? rate : high), most), 0);
  const ramp = Array.from({length: COUNTER_SHADES}, (_, shade) => rampColour(shade / (COUNTER_SHADES - 1)));
  const shades = [BACKGROUND, ...ramp].map(([red, green, blue]) => toPixel(red, green, blue));
  for (const {top: start, bottom, rates} of counted) {
    const line = Uint32Array.from(rates, (rate) =>
      shades[Number.isNaN(rate) ? 0 : 1 + Math.round((COUNTER_SHADES - 1) * Math.max(0, rate / highestRate || 0))]);
    for (let y = start; y < bottom; y++) pixels.set(line, y * image.width);
  }
  return {shares: Array.from(totals ?? [], (total) => total / image.width / viewport.rows), highestRate};
}
