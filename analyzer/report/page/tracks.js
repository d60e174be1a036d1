// Unpacks the timeline's data, and gives each value a colour.
/* exported Track, unpackMessages, firstAbove */

const PALETTE = [
  "#3566d6", "#f29a2e", "#22a385", "#d9485a", "#8a5cd0", "#4fb7e0", "#d9c22e", "#e57db5", "#7fb241", "#a5683f",
  "#21407f", "#f5b98f", "#0f6b63", "#8f2740", "#bda4ec", "#9fdccd", "#8c8420", "#7d8aa3",
];
const BACKGROUND = "#f1f3f8";

/**
 * Close to Paraver's, so that its users feel at home.
 * @type {Record<number, string>}
 */
const STATE_COLOURS = {
  0: "#d5e2f5", 1: "#3566d6", 2: "#f7f8fb", 3: "#e8604c", 4: "#e05299", 5: "#b02e45", 6: "#4cb963", 7: "#edd03a",
  8: "#ea6a6a", 9: "#2a8347", 10: "#d46fe0", 11: "#b3a6e8", 12: "#a3a23a", 13: "#f5a033", 14: "#7fe0c3", 15: "#bfd46a",
  16: "#8a5cd0", 17: "#f0487a", 30: "#f4743b", 31: "#84cf52", 32: "#76a821",
};

/** @param {string} base64 */
function unpackNumbers(base64) {
  const bytes = atob(base64);
  const numbers = new Float64Array(bytes.length);
  let count = 0;
  for (let i = 0, weight = 1; i < bytes.length; i++) {
    const byte = bytes.charCodeAt(i);
    numbers[count] += (byte & 127) * weight;
    weight = byte & 128 ? weight * 128 : 1;
    count += byte & 128 ? 0 : 1;
  }
  return numbers.subarray(0, count);
}

/** @param {Timeline} timeline */
function unpackMessages(timeline) {
  const numbers = unpackNumbers(timeline.messages);
  /** @type {Message[]} */
  const messages = [];
  for (let i = 0, sent = timeline.from; i < numbers.length; i += 6) {
    const [delay, flight, sender, receiver, size, tag] = numbers.subarray(i, i + 6);
    sent += delay;
    messages.push({sent, received: sent + flight, sender, receiver, size, tag});
  }
  return messages;
}

/**
 * @param {Float64Array} sorted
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

/** Piece i fills the part `weights[i]` of the time from `begins[i]` to `ends[i]`, which is all of it if exact. */
class Lane {
  /**
   * @param {Float64Array} numbers
   * @param {Timeline} timeline
   * @param {boolean} exact
   */
  constructor(numbers, timeline, exact) {
    const count = numbers.length / 2;
    const ticks = exact ? 1 : timeline.binTicks;
    const bin = exact ? 1 : timeline.binLength;
    this.begins = new Float64Array(count);
    this.ends = new Float64Array(count);
    this.weights = new Float32Array(count);
    this.values = new Uint16Array(count);
    for (let i = 0, position = 0; i < count; i++) {
      this.begins[i] = timeline.from + Math.floor(position / ticks) * bin;
      position += numbers[2 * i];
      this.ends[i] = Math.min(timeline.to, timeline.from + Math.ceil(position / ticks) * bin);
      this.weights[i] = Math.min(1, numbers[2 * i] / ticks);
      this.values[i] = numbers[2 * i + 1];
    }
  }
}

class Track {
  /**
   * @param {PackedTrack} packed
   * @param {Timeline} timeline
   * @param {boolean} ofStates
   */
  constructor(packed, timeline, ofStates) {
    this.exact = packed.exact;
    /** States are few, so the legend is enough. */
    this.labelled = packed.exact && !ofStates;
    this.values = packed.values;
    this.lanes = packed.lanes.map((lane) => new Lane(unpackNumbers(lane), timeline, packed.exact));
    /** Indexes of the values that occur, longest first. */
    this.ranking = [...this.values.keys()].filter((index) => this.values[index].time > 0);
    this.ranking.sort((a, b) => this.values[b].time - this.values[a].time);
    this.colours = this.values.map(() => BACKGROUND);
    this.ranking.forEach((index, rank) => {
      const usual = ofStates && STATE_COLOURS[this.values[index].number ?? -1];
      this.colours[index] = usual || PALETTE[rank % PALETTE.length];
    });
  }
}
