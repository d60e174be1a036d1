// The timeline's panel: draws the rows and the stack for the state, and says what is selected and under the pointer.

const LEVEL_HEIGHT = 19;
const STACK_TOP = 6;
const TALLEST_STACK = 12 * LEVEL_HEIGHT;
const ROWS_HEIGHT = Math.min(WHOLE.rows > 100 ? 512 : 384, WHOLE.rows * (WHOLE.rows > 4 ? 28 : 40));

class TimelinePanel {
  constructor() {
    this.panel = byId("timeline-panel");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
    this.stackCanvas = /** @type {HTMLCanvasElement} */ (byId("stack"));
    this.stepsCanvas = /** @type {HTMLCanvasElement} */ (byId("steps"));
    this.legend = new Legend();
    this.rowFeed = new PictureFeed(() => this.drawSoon());
    this.stackFeed = new PictureFeed(() => this.drawSoon());
    /** The stack only grows, so that what is below it keeps still. */
    this.levels = 1;
    this.isDue = false;

    /** @type {Finding[]} */
    this.findings = [];
    this.steps = new Steps(null);
    this.path = new Lane();
    this.shortestStay = 0;
    /** @type {{interval: Interval, depth: number} | null} the depth is in the stack, or -1 */
    this.selected = null;
    /** @type {Span | null} what a drag is about to zoom to */
    this.dragged = null;
    /** @type {{clientX: number, clientY: number} | null} */
    this.pointer = null;
    this.describeLatest = latestOnly(this.panel);
    this.selectLatest = latestOnly(this.panel);

    stateListeners.push((changed) => {
      if (changed("view", "row", "at", "message", "finding", "step", "pick")) this.select();
      this.refresh();
    });
    new ResizeObserver(() => this.refresh()).observe(this.panel);
    addEventListener("resize", () => this.refresh());
  }

  /** @param {Verdict} verdict */
  takeVerdict({efficiency, path, pathEnd, shortestStay, steps}) {
    this.steps = new Steps(steps);
    this.findings = efficiency.findings;
    this.shortestStay = shortestStay;
    const stays = [];
    for (let from = pathEnd, numbers = new Varints(path); numbers.hasMore();) {
      const [row, gap, length] = numbers.takeSeveral(3);
      from -= gap + length;
      if (pageRow(row) >= 0) stays.push([from, from + length, pageRow(row)]);
    }
    stays.reverse().forEach(([from, to, row]) => this.path.add(from, to, row, 1, true));
    inputById("show-path").disabled = !stays.length;
    this.select();
  }

  showsStack() {
    return state.stack && hasView("code");
  }

  stackRow() {
    return state.row < 0 ? state.firstRow : state.row;
  }

  stackView() {
    return `stack:${this.stackRow()}`;
  }

  plot() {
    return new Plot(state, this.canvas.clientWidth, AXIS_HEIGHT, ROWS_HEIGHT);
  }

  stackPlot() {
    const viewport = {from: state.from, to: state.to, firstRow: 0, rows: this.levels};
    return new Plot(viewport, this.canvas.clientWidth, STACK_TOP, Math.min(TALLEST_STACK, this.levels * LEVEL_HEIGHT));
  }

  stepsPlot() {
    return new Plot(state, this.canvas.clientWidth, STEPS_TOP, STEPS_HEIGHT);
  }

  /** The span of the finding or the steps that are selected, or null. */
  markedSpan() {
    return findingSpan(this.findings[state.finding]) ?? this.steps.named(state.step);
  }

  /** The messages that are drawn. */
  messages() {
    return (state.messages && this.rowFeed.picture?.messages) || [];
  }

  refresh() {
    const {view, from, to, firstRow, rows, messages} = state;
    const columns = Math.min(8192, Math.round(this.plot().width * devicePixelRatio));
    this.rowFeed.want({view, from, to, firstRow, rows, columns, lanes: ROWS_HEIGHT, messages});
    if (this.showsStack()) {
      this.stackFeed.want({view: this.stackView(), from, to, firstRow: 0, rows: STACK_DEPTH, columns, lanes: STACK_DEPTH,
        messages: false});
    }
    this.drawSoon();
  }

  drawSoon() {
    if (this.isDue) return;
    this.isDue = true;
    busyWith(this.panel, new Promise(requestAnimationFrame).then(() => {
      this.isDue = false;
      this.draw();
    }));
  }

  draw() {
    const painted = this.paint(this.canvas, devicePixelRatio);
    if (painted && this.rowFeed.picture) this.legend.show(this.rowFeed.picture, painted);
    this.stepsCanvas.hidden = !this.steps.count;
    if (this.steps.count) this.paintSteps(this.stepsCanvas, devicePixelRatio);
    this.stackCanvas.hidden = !this.showsStack();
    if (this.showsStack()) this.paintStack(this.stackCanvas, devicePixelRatio);
    byId("thinned").textContent = this.thinnings().join(" ");
    this.explainReduction();
    this.hover();
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} scale
   */
  paint(canvas, scale) {
    const plot = this.plot();
    const context = plot.prepare(canvas, scale);
    plot.paintAxis(context);
    plot.paintNames(context, state.row);
    const {picture} = this.rowFeed;
    if (picture?.view !== state.view) return null;

    const painted = plot.paintPicture(context, picture, isPicked);
    plot.paintMessages(context, this.messages());
    this.paintMarks(context, plot);
    if (state.path) plot.paintPath(context, this.path);
    if (this.selected) plot.markInterval(context, this.selected.interval, state.row);
    const message = selectedMessage();
    if (message) plot.markMessage(context, message);
    return painted;
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} scale
   */
  paintStack(canvas, scale) {
    const picture = this.stackFeed.picture?.view === this.stackView() ? this.stackFeed.picture : null;
    picture?.lanes.forEach((lane, depth) => (this.levels = Math.max(this.levels, lane.begins.length ? depth + 1 : 0)));
    const plot = this.stackPlot();
    const context = plot.prepare(canvas, scale);
    Object.assign(context, {fillStyle: QUIET, textAlign: "right"});
    const name = fitText(context, rowName(this.stackRow()), plot.left - 6);
    (this.levels > 1 ? ["Stack of", name] : ["Stack"]).forEach((text, line) =>
      context.fillText(text, plot.left - 6, STACK_TOP + 10 + 16 * line));
    if (!picture) return;
    plot.paintPicture(context, picture, FRAME_VIEWS.has(state.view) ? isPicked : () => true);
    this.paintMarks(context, plot);
    if (this.selected && this.selected.depth >= 0) plot.markInterval(context, this.selected.interval, this.selected.depth);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} scale
   */
  paintSteps(canvas, scale) {
    const plot = this.stepsPlot();
    const context = plot.prepare(canvas, scale);
    this.steps.paint(context, plot);
    this.paintMarks(context, plot);
  }

  /**
   * @param {Context} context
   * @param {Plot} plot
   */
  paintMarks(context, plot) {
    plot.paintCuts(context);
    const span = this.dragged ?? this.markedSpan();
    if (span) plot.markSpan(context, span);
  }

  /** Sentences on the lines that are not drawn. */
  thinnings() {
    const count = this.messages().length;
    const share = this.rowFeed.picture?.messageShare ?? 1;
    const inView = Number((count / share).toPrecision(2));
    return [
      count && share < 1 ? `${formatCount(count)} of about ${formatCount(inView)} messages are drawn.` : "",
      state.path && this.shortestStay ? `The path lacks its stays of under ${formatTime(this.shortestStay)}.` : "",
      state.view === "samples" ? "Each sample is drawn until the next." : "",
    ].filter(Boolean);
  }

  /** A sentence on what the report lacks of what is shown; empty if it is exact. */
  reduction() {
    const reasons = [state.view, ...(this.showsStack() ? [this.stackView()] : [])].flatMap((view) => supplier.reductions(view));
    return reasons.length ? `This timeline is reduced: ${reasons.join("; ")}.` : "";
  }

  explainReduction() {
    const reduction = this.reduction();
    byId("reduced").hidden = !reduction;
    const {shellWord, shift, timeline} = rowRun(this.stackRow());
    const length = Math.min(state.to - state.from, timeline?.exactLength ?? 0);
    const from = Math.floor((state.from + state.to - length) / 2) - shift;
    byId("reduced-text").textContent = `${reduction} The tables are exact.`;
    byId("view-command").textContent = `traceprv view ${shellWord}`;
    byId("exact-length").textContent = formatTime(length);
    byId("exact-command").textContent = `traceprv report ${shellWord} --from ${from}ns --to ${from + length}ns -o window.html`;
  }

  /** Finds out what the state selects, and says it. */
  select() {
    const {view, row, at, pick} = state;
    const [message, finding, step] = [selectedMessage(), this.findings[state.finding], this.steps.named(state.step)];
    this.selected = null;
    this.selectLatest(async (signal) => {
      let lines = row < 0 ? [] : [rowName(row)];
      if (message) {
        lines = describeMessage(message);
      } else if (step) {
        lines = this.steps.describe(step);
      } else if (finding) {
        const span = findingSpan(finding);
        lines = [finding.title, ...(span ? [`at its worst from ${formatSpan(span)}`] : []), ...lines];
      } else if (row >= 0 && at >= 0) {
        const [open, stack] = await Promise.all([supplier.at(view, row, at, signal),
          FRAME_VIEWS.has(view) ? supplier.at(this.stackView(), row, at, signal) : []]);
        if (signal.aborted) return;
        const picked = open.findIndex(({label, from, share}) => label === pick && from === at && share === undefined);
        const shown = picked < 0 ? open : open.slice(0, picked + 1);
        const interval = shown[shown.length - 1];
        const depth = stack.findIndex(({from, label}) => from === interval?.from && label === interval.label);
        this.selected = interval ? {interval, depth} : null;
        lines.unshift(...describeIntervals(view, row, shown));
      }
      const [title, ...details] = lines;
      byId("selection").replaceChildren(...(title ? [element("b", "", title), ...details.map((line) => ` · ${line}`)] : []));
      this.drawSoon();
    });
  }

  /**
   * What is drawn at a point of the screen, or null.
   * @param {{clientX: number, clientY: number}} point
   */
  locate({clientX, clientY}) {
    const canvas = document.elementFromPoint(clientX, clientY);
    if (canvas !== this.canvas && canvas !== this.stackCanvas) return null;
    const inStack = canvas === this.stackCanvas;
    const plot = inStack ? this.stackPlot() : this.plot();
    const box = canvas.getBoundingClientRect();
    const [x, y] = [clientX - box.x, clientY - box.y];
    if (!plot.holds(x, y)) return null;
    const row = Math.floor(plot.rowAt(y));
    return {
      view: inStack ? this.stackView() : state.view, time: Math.floor(plot.timeAt(x)), row: inStack ? this.stackRow() : row,
      depth: inStack ? row : -1, message: inStack ? null : plot.messageAt(this.messages(), x, y),
    };
  }

  /**
   * The steps that are drawn at a point of the screen, if any are.
   * @param {{clientX: number, clientY: number}} point
   */
  stepsAt({clientX, clientY}) {
    if (document.elementFromPoint(clientX, clientY) !== this.stepsCanvas) return undefined;
    const [plot, x] = [this.stepsPlot(), clientX - this.stepsCanvas.getBoundingClientRect().x];
    return this.steps.cellsIn(plot).find(({from, to}) => x >= plot.left && from <= plot.timeAt(x) && plot.timeAt(x) < to);
  }

  /**
   * The frames at a located point. In the stack, the last is the one at the point's depth.
   * @param {NonNullable<ReturnType<TimelinePanel["locate"]>>} place
   * @param {AbortSignal} [signal]
   */
  async intervalsAt({view, row, time, depth}, signal) {
    const open = await supplier.at(view, row, time, signal);
    return depth < 0 ? open : depth < open.length ? open.slice(0, depth + 1) : [];
  }

  /** Renews the tooltip, whether the pointer has moved or the picture beneath it. */
  hover() {
    const {pointer} = this;
    const place = pointer && this.locate(pointer);
    this.describeLatest(async (signal) => {
      if (!pointer) return;
      const open = place ? await this.intervalsAt(place, signal) : [];
      const lines = place ? [...describeIntervals(place.view, place.row, open), rowName(place.row)] : [];
      const steps = this.stepsAt(pointer);
      if (steps) lines.push(...this.steps.describe(steps));
      if (place?.message) lines.unshift(...describeMessage(place.message), "");
      if (!signal.aborted) showTooltip(pointer, lines.join("\n"));
    });
  }
}

/**
 * A finding's worst instance, if it has one.
 * @param {Finding | undefined} finding
 */
const findingSpan = (finding) => (finding?.to_ns ? {from: finding.from_ns ?? 0, to: finding.to_ns} : null);
