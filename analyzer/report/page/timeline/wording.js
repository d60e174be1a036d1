// What the tooltip and the selection's line say of intervals and messages, and short forms of long names.

const LONGEST_NAME = 48;
const MOST_OUTER_FRAMES = 4;

/**
 * An interval's length and start, or what is known of them if the page's window cuts it.
 * @param {Interval} interval
 * @param {Run} run
 */
function describeTime({from, to}, run) {
  const [cutsStart, cutsEnd] = [run.cutsStart && from <= run.from + run.shift, run.cutsEnd && to >= run.to + run.shift];
  const start = formatTime(from, Math.min(to - from, state.to - state.from) / 1000);
  if (!cutsStart && !cutsEnd) return `${formatTime(to - from)}, from ${start}`;
  const ends = [cutsStart && `begins before ${formatTime(from, 1)}`, cutsEnd && `ends after ${formatTime(to, 1)}`];
  return `at least ${formatTime(to - from)}${cutsStart ? "" : `, from ${start}`} (cut: it ${ends.filter(Boolean).join(" and ")})`;
}

/**
 * Lines on the last of the intervals, and on the frames around it.
 * @param {string} view
 * @param {number} row
 * @param {Interval[]} intervals
 */
function describeIntervals(view, row, intervals) {
  const run = rowRun(row);
  const inner = intervals[intervals.length - 1];
  if (!inner) return [isCounter(view) ? "Not counted" : isConfigured(view) ? "0" : "Nothing here"];
  const {from, to, number, label} = inner;
  if (isCounter(view)) return [`${formatRate(number / (to - from))}: ${formatCount(number)} counted`, describeTime(inner, run)];
  if (inner.share !== undefined) {
    return [...intervals.map((part) => `${part.label}, about ${Math.round(100 * (part.share ?? 0))}%`),
      `of ${formatSpan(inner)}`];
  }
  if (view === "samples") {
    return [label, `sampled at ${formatTime(from, (to - from) / 100)}, and drawn for ${formatTime(to - from)}`];
  }
  const outer = intervals.slice(0, -1).reverse();
  return [label, describeTime(inner, run),
    ...outer.slice(0, MOST_OUTER_FRAMES).map((frame) => `in ${frame.label}: ${describeTime(frame, run)}`),
    ...(outer.length > MOST_OUTER_FRAMES ? [`and ${outer.length - MOST_OUTER_FRAMES} more around these`] : [])];
}

/** @param {Message} message */
function describeMessage({sent, received, sender, receiver, size, tag}) {
  const start = formatTime(sent, Math.min(received - sent || 1, state.to - state.from) / 1000);
  return [`Message of ${plural(size, "byte")}, tag ${tag}`, `${rowName(sender)} → ${rowName(receiver)}`,
    `sent at ${start}, received ${formatTime(received - sent)} later`];
}

/**
 * Shortens long names, and keeps of each the parts that tell it from the others.
 * @param {string[]} names all different
 */
function shortenNames(names) {
  const sorted = [...names].sort();
  const shortened = new Map(sorted.map((name, place) => {
    if (name.length <= LONGEST_NAME) return [name, name];
    const differences = [sorted[place - 1] ?? "", sorted[place + 1] ?? ""].map((other) => {
      let at = 0;
      while (at < name.length && name[at] === other[at]) at++;
      return at;
    });
    const head = differences.some((at) => at > LONGEST_NAME - 12) ? 18 : LONGEST_NAME - 12;
    /** @type {(at: number) => boolean} */
    const isKept = (at) => at < head || at >= name.length - 8 || differences.some((other) => at > other - 8 && at < other + 12);
    return [name, name.split("").map((letter, at) => (isKept(at) ? letter : isKept(at - 1) ? "…" : "")).join("")];
  }));
  const forms = [...shortened.values()];
  return names.map((name) => {
    const form = shortened.get(name) ?? name;
    return forms.indexOf(form) === forms.lastIndexOf(form) ? form : name;
  });
}
