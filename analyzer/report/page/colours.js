// A value's colour depends only on its label and on the labels of the run, so all pages of one run agree.

/** @typedef {number[]} Colour red, green and blue, up to 255 */

const INK = "#1b2333";
const QUIET = "#5f6b80";
const ACCENT = "#3566d6";

/** @type {(hex: string) => Colour} */
const channels = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
/** @type {(colour: Colour) => string} */
const css = (colour) => `rgb(${colour.map(Math.round)})`;
/** @type {(first: Colour, second: Colour, part: number) => Colour} */
const blend = (first, second, part) => first.map((channel, i) => channel + part * (second[i] - channel));
/** @type {(colour: Colour) => boolean} */
const isLight = ([red, green, blue]) => 0.3 * red + 0.59 * green + 0.11 * blue > 150;

const BACKGROUND = channels("#f1f3f8");

/** It grows when a view has more labels. */
const palette = [
  "#3566d6", "#f29a2e", "#22a385", "#d9485a", "#8a5cd0", "#4fb7e0", "#d9c22e", "#e57db5", "#7fb241", "#a5683f",
  "#21407f", "#f5b98f", "#0f6b63", "#8f2740", "#bda4ec", "#9fdccd", "#8c8420", "#7d8aa3",
].map(channels);
const FEWEST_COLOURS = 10;

/** These have the palette's first colours in every run. */
const USUAL_CALLS = [
  "Send", "Allreduce", "Isend", "Recv", "Barrier", "Irecv", "Bcast", "Wait", "Reduce", "Sendrecv", "Alltoall", "Allgather",
  "Gather", "Waitall", "Waitany", "Finalize", "Alltoallv", "Init",
].map((name) => `MPI_${name}`);

/**
 * Close to Paraver's, so that its users feel at home.
 * @type {Record<number, string>}
 */
const STATE_COLOURS = {
  0: "#d5e2f5", 1: "#3566d6", 2: "#f7f8fb", 3: "#e8604c", 4: "#e05299", 5: "#b02e45", 6: "#4cb963", 7: "#edd03a",
  8: "#f0907f", 9: "#2a8347", 10: "#d46fe0", 11: "#b3a6e8", 12: "#a3a23a", 13: "#f5a033", 14: "#7fe0c3", 15: "#bfd46a",
  16: "#8a5cd0", 17: "#f0487a", 30: "#f4743b", 31: "#84cf52", 32: "#76a821",
};

/** A grid of colours, without those that are garish, grey, or near black or white. */
const SPARE_COLOURS = Array.from({length: 12 ** 3}, (_, i) => [1, 12, 144].map((unit) => 20 + 20 * (Math.floor(i / unit) % 12)))
  .filter((colour) => {
    const [least, most] = [Math.min(...colour), Math.max(...colour)];
    return most - least >= 40 && most - least <= 160 && most >= 100 && least <= 160;
  });

/**
 * Adds the spare colour that is farthest from all in the palette, until the palette has that size.
 * @param {number} size
 */
function growPalette(size) {
  const distances = SPARE_COLOURS.map(() => Infinity);
  for (let known = 0; palette.length < size; palette.push(SPARE_COLOURS[distances.indexOf(Math.max(...distances))])) {
    for (; known < palette.length; known++) {
      const [red, green, blue] = palette[known];
      SPARE_COLOURS.forEach(([r, g, b], i) => {
        distances[i] = Math.min(distances[i], 3 * (r - red) ** 2 + 4 * (g - green) ** 2 + 2 * (b - blue) ** 2);
      });
    }
  }
}

/**
 * FNV-1a.
 * @param {string} text
 */
const hashText = (text) => [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 8;

/** The views of the program's own frames share their colours, since a name may be in several, and the stack has all. */
const SHARED_VIEWS = ["code", "openmp", "calls"];

/** @type {Map<string, Map<string, Colour>>} */
const viewColours = new Map();

/** @type {(view: string) => string[]} */
const labelsOf = (view) => page.views.find(({name}) => name === view)?.labels ?? [];

/**
 * Gives each label of the view a colour of its own. It starts at the label's hash, so that other runs mostly agree too.
 * @param {string} view
 */
function assignColours(view) {
  const slots = view === "mpi" ? [...USUAL_CALLS] : [];
  const all = (SHARED_VIEWS.includes(view) ? SHARED_VIEWS : [view]).flatMap(labelsOf);
  const labels = [...new Set(all)].filter((label) => !slots.includes(label));
  const size = Math.max(FEWEST_COLOURS, slots.length + labels.length);
  for (const label of labels.sort()) {
    let slot = hashText(label) % size;
    while (slots[slot] !== undefined) slot = (slot + 1) % size;
    slots[slot] = label;
  }
  growPalette(size);
  const colours = new Map();
  slots.forEach((label, slot) => colours.set(label, palette[slot]));
  viewColours.set(view, colours);
  return colours;
}

/** @type {(view: string) => Map<string, Colour>} */
const coloursOf = (view) => viewColours.get(view) ?? assignColours(view);

/**
 * @param {string} view
 * @param {Value} value
 * @returns {Colour}
 */
function colourOf(view, {type, number, label}) {
  const isState = view === "states" || (isConfigured(view) && !type);
  if (isState && STATE_COLOURS[number]) return channels(STATE_COLOURS[number]);
  const owner = isConfigured(view) ? ["code", "mpi"].find((other) => coloursOf(other).has(label)) ?? view
    : !isStack(view) ? view : label.startsWith("MPI_") && !coloursOf("code").has(label) ? "mpi" : "code";
  const assigned = coloursOf(owner).get(label);
  if (assigned) return assigned;
  const isUnlabelled = label === String(number) && !coloursOf(owner).size;
  return isUnlabelled ? palette[Math.abs(number) % USUAL_CALLS.length] : SPARE_COLOURS[hashText(label) % SPARE_COLOURS.length];
}

const RAMP = ["#dbe7f7", "#86b4e6", "#3566d6", "#17255c"].map(channels);

/**
 * The colour of an amount.
 * @param {number} fraction of the largest
 */
function rampColour(fraction) {
  const place = clamp(fraction || 0, 0, 1) * (RAMP.length - 1);
  const below = Math.min(Math.floor(place), RAMP.length - 2);
  return blend(RAMP[below], RAMP[below + 1], place - below);
}

/**
 * @param {string} low
 * @param {string} high
 */
function rampScale(low, high) {
  const ramp = element("i", "ramp");
  ramp.style.background = `linear-gradient(to right, ${RAMP.map(css)})`;
  return element("span", "scale quiet", low, ramp, high);
}
