// The steps of the main loop, as a strip below the rows. Where they are too narrow, a cell is ten of them, or a hundred.

const STEPS_TOP = 4;
const STEPS_HEIGHT = 18;
const NARROWEST_CELL = 7;
/** A cell stands out if its steps take so many times the median. */
const SLOW_STEP = 1.25;

class Steps {
  /** @param {PackedSteps | null} packed */
  constructor(packed) {
    /** Its values are the number of each piece's first step. */
    this.lane = new Lane();
    this.count = packed?.count ?? 0;
    this.each = packed?.each ?? 1;
    this.median = packed?.median ?? 0;
    for (let end = 0, numbers = new Varints(packed?.pieces ?? ""); numbers.hasMore();) {
      const begin = end + numbers.take();
      end = begin + numbers.take();
      this.lane.add(begin, end, 1 + this.lane.values.length * this.each, 1, true);
    }
  }

  /**
   * Some consecutive pieces, as a span with its first and last step.
   * @param {number} index of the first
   * @param {number} pieces
   */
  cell(index, pieces) {
    const {begins, ends, values} = this.lane;
    const last = Math.min(index + pieces, values.length) - 1;
    const [first, final] = [values[index], Math.min(this.count, values[last] + this.each - 1)];
    return {from: begins[index], to: ends[last], first, last: final, name: first === final ? `${first}` : `${first}–${final}`};
  }

  /**
   * The cell that starts with a step, and ends with another; null if there is none.
   * @param {string} name
   */
  named(name) {
    const pieces = name.split("–").map((number) => Math.floor((Number(number) - 1) / this.each));
    const [first, last] = [pieces[0], pieces[pieces.length - 1]];
    return first in this.lane.values && last >= first ? this.cell(first, last - first + 1) : null;
  }

  /** @param {Plot} plot */
  cellsIn(plot) {
    const [first, end] = this.lane.within(plot.viewport);
    const width = Math.min(plot.x(this.lane.ends[end - 1]), plot.fullWidth) - Math.max(plot.x(this.lane.begins[first]), 0);
    const pieces = 10 ** Math.max(0, Math.ceil(Math.log10((end - first) * NARROWEST_CELL / Math.max(width, NARROWEST_CELL))));
    const cells = [];
    for (let index = first - first % pieces; index < end; index += pieces) cells.push(this.cell(index, pieces));
    return cells;
  }

  /** @param {ReturnType<Steps["cell"]>} cell */
  describe({from, to, first, last, name}) {
    const each = first === last ? "" : `${formatTime((to - from) / (last - first + 1))} each; `;
    return [`${first === last ? "Step" : "Steps"} ${name} of ${formatCount(this.count)}`,
      `${formatTime(to - from)}, from ${formatTime(from, (to - from) / 1000)}`,
      `${each}the median is ${formatTime(this.median)}`];
  }

  /**
   * @param {Context} context
   * @param {Plot} plot
   */
  paint(context, plot) {
    const middle = plot.top + plot.height / 2;
    Object.assign(context, {fillStyle: QUIET, textAlign: "right"});
    context.fillText("Steps", plot.left - 6, middle);
    plot.clip(context);
    context.textAlign = "center";
    for (const {from, to, first, last, name} of this.cellsIn(plot)) {
      const [left, right] = [from, to].map((time) => Math.round(clamp(plot.x(time), plot.left - 1, plot.left + plot.width)));
      context.fillStyle = to - from > SLOW_STEP * this.median * (last - first + 1) ? "#f9d9a8" : "#e2e6ee";
      context.fillRect(left + 1, plot.top, Math.max(1, right - left - 1), plot.height);
      context.fillStyle = INK;
      if (context.measureText(name).width + 5 < right - left) context.fillText(name, (left + right + 1) / 2, middle + 1);
    }
  }
}
