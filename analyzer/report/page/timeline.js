// The timeline's controls: tracks, zoom, pan, tooltips, the legend, and what is said of a reduced timeline.
/* global INK, Painter, Track, addTooltip, byId, element, firstAbove, formatCount, formatShare, formatSize, formatTime,
   makeTabs, unpackMessages */
/* exported TimelinePanel */

const LEGEND_LENGTH = 18;
const SHORTEST_WINDOW = 20;

class TimelinePanel {
  /** @param {Report} report */
  constructor(report) {
    const {timeline} = report;
    this.report = report;
    this.timeline = timeline;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    this.showsMessages = /** @type {HTMLInputElement} */ (byId("show-messages"));
    this.messages = unpackMessages(timeline);
    this.end = Math.max(timeline.to, timeline.from + 1);
    this.viewport = {from: timeline.from, to: this.end, firstRow: 0, rows: timeline.rows.length};
    this.painter = new Painter(timeline, this.viewport, this.canvas.clientWidth);
    /**
     * Unpacked when first shown.
     * @type {Track[]}
     */
    this.tracks = [];
    this.track = this.unpack(0);
    this.picked = 0;
    this.frame = 0;
    /** @type {{x: number, y: number, lastX: number, selects: boolean, start: Viewport} | null} */
    this.drag = null;

    byId("show-messages-label").hidden = !this.messages.length;
    const tabs = ["States", "MPI calls", "Regions", "Other calls"]
      .map((title, index) => ({title, show: () => this.show(index)}));
    makeTabs(byId("tracks"), tabs.filter((_, index) => !index || timeline.tracks[index].values.some(({time}) => time)));
    this.listen();
  }

  /** @param {number} index */
  unpack(index) {
    this.tracks[index] = this.tracks[index] || new Track(this.timeline.tracks[index], this.timeline, index === 0);
    return this.tracks[index];
  }

  /** @param {number} index */
  show(index) {
    this.track = this.unpack(index);
    this.pick(0);
  }

  /** @param {number} picked */
  pick(picked) {
    const total = (this.end - this.timeline.from) * this.timeline.rows.length;
    const throttled = new Set(this.report.profile.functions.filter((entry) => entry.untraced_calls).map(({name}) => name));
    const keys = this.track.ranking.slice(0, LEGEND_LENGTH).map((index) => {
      const {label, time} = this.track.values[index];
      const swatch = element("i", "swatch");
      swatch.style.background = this.track.colours[index];
      const share = formatShare(time / total) + (throttled.has(label) ? ", throttled" : "");
      const key = element("button", "key", swatch, element("span", "", label), element("span", "quiet", share));
      key.setAttribute("aria-pressed", String(index === picked));
      key.addEventListener("click", () => this.pick(index === picked ? 0 : index));
      return key;
    });
    const more = this.track.ranking.length - keys.length;
    byId("legend").replaceChildren(...keys, more ? element("span", "key quiet", `and ${more} more`) : "");
    this.picked = picked;
    this.draw();
  }

  content() {
    return {track: this.track, picked: this.picked, messages: this.showsMessages.checked ? this.messages : []};
  }

  draw() {
    const {from, to} = this.viewport;
    this.painter = new Painter(this.timeline, this.viewport, this.canvas.clientWidth);
    const context = this.painter.paint(this.canvas, this.content(), devicePixelRatio);
    if (this.drag?.selects) {
      context.fillStyle = "#1b233340";
      context.fillRect(this.drag.x, 0, this.drag.lastX - this.drag.x, this.painter.fullHeight);
    }
    const step = (to - from) / 100;
    const thinned = this.painter.lines.length < this.painter.linesInView ? "; zoom in for more message lines" : "";
    byId("window").textContent = `${formatTime(from, step)} to ${formatTime(to, step)}${thinned}`;
    this.explainReduction();
  }

  explainReduction() {
    const {timeline, viewport} = this;
    const reasons = [
      timeline.tracks.some(({exact}) => !exact) && `it shows the mixture in each ${formatTime(timeline.binLength)}`,
      this.messages.length < timeline.messageCount &&
        `it has ${formatCount(this.messages.length)} of ${formatCount(timeline.messageCount)} messages`,
      timeline.rows.length < timeline.rowCount &&
        `it has ${formatCount(timeline.rows.length)} of ${formatCount(timeline.rowCount)} rows (filter --tasks picks others)`,
    ];
    const length = Math.ceil(Math.min(viewport.to - viewport.from, timeline.exactLength));
    const from = Math.max(0, Math.floor((viewport.from + viewport.to - length) / 2));
    byId("reduced").hidden = timeline.exact;
    byId("reduced-text").textContent = `This timeline is reduced: ${reasons.filter(Boolean).join(", and ")}. ` +
      `The figures below are exact. For an exact ${formatTime(length)} in the middle of this view:`;
    byId("exact-command").textContent =
      `traceprv report ${this.report.shellWord} --from ${from}ns --to ${from + length}ns -o window.html`;
  }

  /**
   * Shows as much of that as there is.
   * @param {Partial<Viewport>} wanted
   */
  moveTo(wanted) {
    const {from, to, firstRow, rows} = {...this.viewport, ...wanted};
    const length = Math.min(this.end - this.timeline.from, Math.max(SHORTEST_WINDOW, to - from));
    const start = Math.max(this.timeline.from, Math.min(from, this.end - length));
    const count = Math.max(1, Math.min(this.timeline.rows.length, Math.round(rows)));
    const first = Math.max(0, Math.min(Math.round(firstRow), this.timeline.rows.length - count));
    Object.assign(this.viewport, {from: start, to: start + length, firstRow: first, rows: count});
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  /**
   * @param {number} factor below 1 to zoom in
   * @param {number} [time] stays in place
   */
  zoom(factor, time = (this.viewport.from + this.viewport.to) / 2) {
    const {from, to} = this.viewport;
    const allowed = Math.max(factor, SHORTEST_WINDOW / (to - from));
    this.moveTo({from: time - (time - from) * allowed, to: time + (to - time) * allowed});
  }

  /**
   * @param {number} factor
   * @param {number} row
   */
  zoomRows(factor, row) {
    const {firstRow, rows} = this.viewport;
    const wanted = factor < 1 ? Math.floor(rows * factor) : Math.ceil(rows * factor);
    this.moveTo({firstRow: row - (row - firstRow) * wanted / rows, rows: wanted});
  }

  /** @param {number} part of the window */
  pan(part) {
    const {from, to} = this.viewport;
    this.moveTo({from: from + part * (to - from), to: to + part * (to - from)});
  }

  reset() {
    this.moveTo({from: this.timeline.from, to: this.end, firstRow: 0, rows: this.timeline.rows.length});
  }

  /** @param {MouseEvent} event */
  describe({offsetX, offsetY}) {
    const time = this.painter.timeAt(offsetX);
    const row = Math.floor(this.painter.rowAt(offsetY));
    const {from, to, firstRow, rows} = this.viewport;
    if (this.drag || time < from || time >= to || row < firstRow || row >= firstRow + rows) return "";

    const step = (to - from) / 1000;
    const {names} = this.painter;
    const message = this.painter.lines.length <= 400 && this.painter.lineAt(offsetX, offsetY);
    if (message) {
      return `Message of ${formatSize(message.size)}, tag ${message.tag}\n` +
        `${names[message.sender]} → ${names[message.receiver]}\n` +
        `sent at ${formatTime(message.sent, step)}, received ${formatTime(message.received - message.sent)} later`;
    }
    const lane = this.track.lanes[row];
    const first = firstAbove(lane.ends, time);
    const parts = [];
    for (let i = first; i < lane.ends.length && lane.begins[i] <= time; i++) {
      const label = this.track.values[lane.values[i]].label || "None";
      parts.push(this.track.exact ? label : `${label}, about ${Math.round(100 * lane.weights[i])}%`);
    }
    if (!parts.length) return "";
    const when = `${formatTime(lane.ends[first] - lane.begins[first])}, from ${formatTime(lane.begins[first], step)}`;
    return [...parts, when, `${names[row]} (${this.timeline.rows[row].name})`].join("\n");
  }

  /** @param {PointerEvent} event */
  dragTo({offsetX, offsetY}) {
    if (!this.drag) return;
    const {start, x, y, selects} = this.drag;
    const shift = (x - offsetX) / this.painter.width * (start.to - start.from);
    const firstRow = start.firstRow + (y - offsetY) / this.painter.height * start.rows;
    this.drag.lastX = offsetX;
    this.moveTo(selects ? {} : {from: start.from + shift, to: start.to + shift, firstRow});
  }

  endDrag() {
    const {drag} = this;
    this.drag = null;
    if (!drag?.selects) return;
    const [from, to] = [drag.x, drag.lastX].sort((a, b) => a - b).map((x) => this.painter.timeAt(x));
    this.moveTo(Math.abs(drag.x - drag.lastX) > 3 ? {from, to} : {});
  }

  /** The view with its legend, at twice the screen's resolution. */
  save() {
    const canvas = document.createElement("canvas");
    const legend = byId("legend").getBoundingClientRect();
    const context = this.painter.paint(canvas, this.content(), 2, legend.height + 12);
    context.textAlign = "left";
    this.track.ranking.slice(0, LEGEND_LENGTH).forEach((index, place) => {
      const key = byId("legend").children[place].getBoundingClientRect();
      const [x, y] = [key.left - legend.left + 7, this.painter.fullHeight + 6 + key.top - legend.top + key.height / 2];
      context.fillStyle = this.track.colours[index];
      context.fillRect(x, y - 6, 11, 11);
      context.fillStyle = INK;
      context.fillText(this.track.values[index].label, x + 17, y, key.width - 30);
    });
    Object.assign(document.createElement("a"), {href: canvas.toDataURL(), download: `${this.report.name}.png`}).click();
  }

  listen() {
    const {canvas} = this;
    addTooltip(canvas, (event) => this.describe(event));
    canvas.addEventListener("wheel", (event) => {
      const amount = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
      const whole = this.viewport.to - this.viewport.from >= this.end - this.timeline.from;
      if (event.shiftKey) this.zoomRows(1.003 ** amount, this.painter.rowAt(event.offsetY));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.painter.width);
      else if (whole && amount > 0) return; // With nothing more to show, the page scrolls.
      else this.zoom(1.003 ** amount, this.painter.timeAt(event.offsetX));
      event.preventDefault();
    }, {passive: false});
    canvas.addEventListener("pointerdown", ({pointerId, offsetX, offsetY, shiftKey, button}) => {
      if (button) return;
      canvas.setPointerCapture(pointerId);
      this.drag = {x: offsetX, y: offsetY, lastX: offsetX, selects: shiftKey, start: {...this.viewport}};
    });
    canvas.addEventListener("pointermove", (event) => this.dragTo(event));
    canvas.addEventListener("pointerup", () => this.endDrag());
    canvas.addEventListener("pointercancel", () => this.endDrag());
    canvas.addEventListener("dblclick", () => this.reset());

    /** @type {Record<string, () => void>} */
    const keys = {"+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2), "0": () => this.reset(),
      "ArrowLeft": () => this.pan(-0.2), "ArrowRight": () => this.pan(0.2)};
    canvas.addEventListener("keydown", ({key}) => keys[key]?.());
    byId("zoom-in").addEventListener("click", keys["+"]);
    byId("zoom-out").addEventListener("click", keys["-"]);
    byId("reset").addEventListener("click", keys["0"]);
    byId("save").addEventListener("click", () => this.save());
    this.showsMessages.addEventListener("change", () => this.draw());
    addEventListener("resize", () => this.moveTo({}));
  }
}
