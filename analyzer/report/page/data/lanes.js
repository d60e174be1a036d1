// A lane: what one row, or several, did in time. Both suppliers make lanes, and the painter knows nothing else.

/** Reads varints: seven bits to a byte, the lowest first. */
class Varints {
  /** @param {Uint8Array | string} source bytes, or base64 */
  constructor(source) {
    if (typeof source === "string") {
      const text = atob(source);
      this.bytes = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) this.bytes[i] = text.charCodeAt(i);
    } else {
      this.bytes = source;
    }
    this.next = 0;
  }

  hasMore() {
    return this.next < this.bytes.length;
  }

  take() {
    let number = 0;
    for (let weight = 1, byte = 128; byte & 128; weight *= 128) {
      byte = this.bytes[this.next++];
      number += (byte & 127) * weight;
    }
    return number;
  }

  /** In zigzag form: the sign is the lowest bit. */
  takeSigned() {
    const isNegative = this.bytes[this.next] & 1;
    const half = Math.floor(this.take() / 2);
    return isNegative ? -half - 1 : half;
  }

  /** @param {number} count */
  takeSeveral(count) {
    return Array.from({length: count}, () => this.take());
  }
}

/**
 * The index of the first number that is above the limit.
 * @param {number[]} sorted
 * @param {number} limit
 */
function firstAbove(sorted, limit) {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Pieces in the order of time. Those that share their time are a mixture; time that no piece fills has no value. */
class Lane {
  constructor() {
    /** @type {number[]} */
    this.begins = [];
    /** @type {number[]} */
    this.ends = [];
    /** @type {number[]} an index in the picture's values; for a counter, its increase in a nanosecond */
    this.values = [];
    /** @type {number[]} the part of the piece's time, and of the lane's rows, that the value fills */
    this.weights = [];
    /** @type {boolean[]} whether an interval starts with the piece, or in its cell */
    this.starts = [];
  }

  /**
   * @param {number} begin
   * @param {number} end
   * @param {number} value
   * @param {number} weight
   * @param {boolean} starts
   */
  add(begin, end, value, weight, starts) {
    this.begins.push(begin);
    this.ends.push(end);
    this.values.push(value);
    this.weights.push(weight);
    this.starts.push(starts);
  }

  /**
   * The first piece in a window, and the first after it.
   * @param {Span} window
   */
  within({from, to}) {
    let end = firstAbove(this.begins, to);
    while (end && this.begins[end - 1] === to) end--;
    return [firstAbove(this.ends, from), end];
  }
}
