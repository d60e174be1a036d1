// One canvas of rows over time: its geometry, and all that is drawn beside and over the rows' pixels.

const AXIS_HEIGHT = 26;
const RIGHT_MARGIN = 4;
const LONGEST_ROW_NAME = pageRows.reduce((most, _, row) => Math.max(most, rowName(row).length), 10);

/** @typedef {CanvasRenderingContext2D} Context */

class Plot {
  /**
   * @param {Viewport} viewport
   * @param {number} fullWidth
   * @param {number} top the room above the rows
   * @param {number} height of the rows
   */
  constructor(viewport, fullWidth, top, height) {
    this.viewport = viewport;
    this.left = Math.round(Math.min(fullWidth / 4, 14 + 6.2 * Math.min(32, LONGEST_ROW_NAME)));
    this.top = top;
    this.width = Math.max(1, Math.floor(fullWidth) - this.left - RIGHT_MARGIN);
    this.height = height;
    this.fullWidth = this.left + this.width + RIGHT_MARGIN;
    this.fullHeight = top + height;
    this.rowHeight = height / viewport.rows;
  }

  /** @param {number} time */
  x(time) {
    return this.left + (time - this.viewport.from) / (this.viewport.to - this.viewport.from) * this.width;
  }

  /**
   * Canvases misdraw what lies very far outside them.
   * @param {number} time
   */
  nearX(time) {
    return clamp(this.x(time), this.left - 5, this.fullWidth + 5);
  }

  /** @param {number} row may have a fraction */
  y(row) {
    return this.top + (row - this.viewport.firstRow) * this.rowHeight;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.viewport.from + (x - this.left) / this.width * (this.viewport.to - this.viewport.from);
  }

  /** @param {number} y */
  rowAt(y) {
    return this.viewport.firstRow + (y - this.top) / this.rowHeight;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  holds(x, y) {
    return x >= this.left && x < this.left + this.width && y >= this.top && y < this.fullHeight;
  }

  /**
   * Gives a canvas the plot's size, and returns its context.
   * @param {HTMLCanvasElement} canvas
   * @param {number} scale
   */
  prepare(canvas, scale) {
    canvas.style.height = `${this.fullHeight}px`;
    return sizeCanvas(canvas, this.fullWidth, this.fullHeight, scale);
  }

  /**
   * From now on, the context draws only over the rows.
   * @param {Context} context
   */
  clip(context) {
    context.beginPath();
    context.rect(this.left, this.top, this.width, this.height);
    context.clip();
  }

  /**
   * Draws a picture, and clips the context. Returns what paintRows does.
   * @param {Context} context
   * @param {Picture} picture
   * @param {(label: string) => boolean} isShown the other values fade
   */
  paintPicture(context, picture, isShown) {
    const scale = context.getTransform().a;
    const image = context.createImageData(Math.round(this.width * scale), Math.round(this.height * scale));
    const colours = picture.values.map((value) =>
      blend(colourOf(picture.view, value), BACKGROUND, isShown(value.label) ? 0 : 0.88));
    const painted = paintRows(image, picture, this.viewport, colours, (row, height) => {
      const hasNext = !isStack(picture.view) && row + 1 < pageRows.length;
      const endsTask = hasNext && hasThreads && startsTask(row + 1);
      if (hasNext && rowRun(row + 1) !== rowRun(row)) return Math.round(Math.min(8 * scale, height / 2));
      return height < 6 * scale ? 0 : Math.round(scale * (height < 20 * scale ? 1 + Number(endsTask) : endsTask ? 5 : 2));
    });
    context.putImageData(image, Math.round(this.left * scale), Math.round(this.top * scale));

    this.clip(context);
    if (picture.rowsPerLane === 1 && this.rowHeight >= 6 && picture.view !== "states" && !hasAmounts(picture.view)) {
      picture.lanes.forEach((lane, index) => {
        this.paintBorders(context, picture.firstRow + index, lane, picture.view);
        if (this.rowHeight >= 15) this.paintLabels(context, picture.firstRow + index, lane, picture, colours);
      });
    }
    return painted;
  }

  /**
   * Parts two calls in a row, where there is room for that. Samples in a row are one stretch.
   * @param {Context} context
   * @param {number} row
   * @param {Lane} lane
   * @param {string} view
   */
  paintBorders(context, row, lane, view) {
    if (view === "samples" || (supplier.reductions(view).length && !isStack(view))) return;
    const [first, last] = lane.within(this.viewport);
    context.fillStyle = "#fff";
    for (let i = first, before = -Infinity, start = -Infinity; i <= last; i++) {
      const x = i < last ? this.x(lane.begins[i]) : Infinity;
      if (i < last && (!lane.starts[i] || x === start)) continue;
      if (start - before >= 5 && x - start >= 5 && start > this.left) {
        context.fillRect(Math.floor(start), this.y(row), 1, this.rowHeight);
      }
      [before, start] = [start, x];
    }
  }

  /**
   * Names the stretches of one value that have room for it.
   * @param {Context} context
   * @param {number} row
   * @param {Lane} lane
   * @param {Picture} picture
   * @param {Colour[]} colours
   */
  paintLabels(context, row, lane, {view, values}, colours) {
    const [first, last] = lane.within(this.viewport);
    const leastTime = 34 * (this.viewport.to - this.viewport.from) / this.width;
    context.textAlign = "left";
    for (let i = first, next = i + 1; i < last; i = next++) {
      const value = lane.values[i];
      while (next < last && lane.values[next] === value && lane.begins[next] === lane.ends[next - 1] &&
        lane.weights[next] > 0.999 && (view === "samples" || !lane.starts[next])) next++;
      if (lane.weights[i] < 0.999 || lane.ends[next - 1] - lane.begins[i] < leastTime) continue;
      const left = Math.max(this.left, this.x(lane.begins[i])) + 5;
      const room = Math.min(this.left + this.width, this.x(lane.ends[next - 1])) - left - 3;
      context.fillStyle = isLight(colours[value]) ? "#1b2333c0" : "#fff";
      context.fillText(fitText(context, values[value].label, room), left, this.y(row + 0.5) - (this.rowHeight < 20 ? 0 : 1));
    }
  }

  /**
   * The ticks, and above them where the window lies in the whole.
   * @param {Context} context
   */
  paintAxis(context) {
    const {from, to} = this.viewport;
    const whole = WHOLE.to - WHOLE.from;
    if (to - from < whole) {
      const length = Math.max(4, (to - from) / whole * this.width);
      context.fillStyle = "#e2e6ee";
      context.fillRect(this.left, 0, this.width, 3);
      context.fillStyle = QUIET;
      context.fillRect(this.left + (from - WHOLE.from) / (whole - to + from) * (this.width - length), 0, length, 3);
    }
    const least = Math.max(1, (to - from) * 120 / this.width);
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    context.fillStyle = QUIET;
    context.textAlign = "left";
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      const x = Math.round(this.x(tick * step));
      const text = tick ? formatTime(tick * step, step) : "0";
      context.fillRect(x, 9, 1, this.top - 12);
      if (x + 5 + context.measureText(text).width < this.fullWidth) context.fillText(text, x + 5, 15);
    }
  }

  /**
   * @param {Context} context
   * @param {number} selected
   */
  paintNames(context, selected) {
    const {firstRow, rows} = this.viewport;
    const isCrowded = this.rowHeight < 12;
    context.textAlign = "right";
    for (let row = firstRow, free = 0; row < firstRow + rows; row++) {
      const y = clamp(this.y(row + 0.5) - 1, this.top + 5, this.fullHeight - 6);
      const leads = row === firstRow || startsTask(row) || y > free + 60;
      const isInTheWay = selected >= 0 && Math.abs(this.y(selected + 0.5) - y) < 16;
      if (isCrowded && row !== selected && (y < free || !leads || isInTheWay)) continue;
      context.fillStyle = row === selected ? ACCENT : QUIET;
      context.fillText(fitText(context, rowName(row), this.left - 6), this.left - 6, y);
      free = y + 24;
    }
  }

  /**
   * A torn edge where the run goes on beyond what the page has.
   * @param {Context} context
   */
  paintCuts(context) {
    const cuts = [
      ...(runs.some(({cutsStart}) => cutsStart) ? [[WHOLE.from, 5]] : []),
      ...(runs.some(({cutsEnd}) => cutsEnd) ? [[WHOLE.to, -5]] : []),
    ];
    context.fillStyle = "#fff";
    for (const [time, depth] of cuts) {
      const x = this.nearX(time);
      context.beginPath();
      for (let y = this.top; y < this.fullHeight + 10; y += 10) {
        context.lineTo(x, y);
        context.lineTo(x + depth, y + 5);
      }
      context.lineTo(x, this.fullHeight + 10);
      context.fill();
    }
  }

  /**
   * The ends of a message's line, cut to the plot's sides.
   * @param {Message} message
   */
  lineOf({sent, received, sender, receiver}) {
    return [sent, received].map((time, isEnd) => {
      const near = clamp(time, this.timeAt(this.left - 5), this.timeAt(this.fullWidth + 5));
      const along = near === time ? isEnd : clamp((near - sent) / (received - sent || 1), 0, 1);
      return [this.x(near), this.y(sender + 0.5 + along * (receiver - sender))];
    });
  }

  /**
   * @param {Context} context
   * @param {Message[]} messages
   */
  paintMessages(context, messages) {
    context.strokeStyle = context.fillStyle = INK;
    context.globalAlpha = clamp(50 / messages.length, 0.06, 0.8);
    for (const [[startX, startY], [endX, endY]] of messages.map((message) => this.lineOf(message))) {
      context.beginPath();
      context.moveTo(startX, startY);
      context.lineTo(endX, endY);
      context.stroke();
      if (messages.length > 80) continue;
      context.beginPath();
      context.arc(endX, endY, 2, 0, 2 * Math.PI);
      context.fill();
    }
    context.globalAlpha = 1;
  }

  /**
   * The message whose line is nearest to a point, if that is within three pixels.
   * @param {Message[]} messages
   * @param {number} x
   * @param {number} y
   */
  messageAt(messages, x, y) {
    const distances = messages.map((message) => {
      const [[startX, startY], [endX, endY]] = this.lineOf(message);
      const [runX, runY] = [endX - startX, endY - startY];
      const along = clamp(((x - startX) * runX + (y - startY) * runY) / (runX ** 2 + runY ** 2 || 1), 0, 1);
      return Math.hypot(startX + along * runX - x, startY + along * runY - y);
    });
    const least = Math.min(...distances);
    return least < 3 ? messages[distances.indexOf(least)] : null;
  }

  /**
   * Strokes the context's path, dark on light, so that it shows on any colour.
   * @param {Context} context
   * @param {number} width
   */
  static strokeBoldly(context, width) {
    context.lineJoin = "round";
    for (const [colour, more] of [["#fff", 2], [INK, 0]]) {
      Object.assign(context, {strokeStyle: colour, lineWidth: width + Number(more)});
      context.stroke();
    }
    context.lineWidth = 1;
  }

  /**
   * @param {Context} context
   * @param {Message} message
   */
  markMessage(context, message) {
    const [[startX, startY], [endX, endY]] = this.lineOf(message);
    context.beginPath();
    context.moveTo(startX, startY);
    context.lineTo(endX, endY);
    context.moveTo(endX + 2, endY);
    context.arc(endX, endY, 2, 0, 2 * Math.PI);
    Plot.strokeBoldly(context, 2.5);
  }

  /**
   * @param {Context} context
   * @param {Span} span
   * @param {number} row
   */
  markInterval(context, {from, to}, row) {
    context.beginPath();
    context.rect(this.nearX(from), this.y(row) + 1, this.nearX(to) - this.nearX(from), Math.max(1, this.rowHeight - 3));
    Plot.strokeBoldly(context, 1.5);
  }

  /**
   * Veils the time around a span that is in view.
   * @param {Context} context
   * @param {Span} span
   */
  markSpan(context, {from, to}) {
    if (to <= this.viewport.from || from >= this.viewport.to) return;
    context.fillStyle = "#ffffff80";
    context.fillRect(0, this.top, this.nearX(from), this.height);
    context.fillRect(this.nearX(to), this.top, this.fullWidth, this.height);
    context.fillStyle = INK;
    for (const time of [from, to]) context.fillRect(Math.round(this.nearX(time)) - 0.5, this.top, 1, this.height);
  }

  /**
   * A line through the rows that the path is on. Where it changes rows more often than can be seen, each stay is a mark.
   * @param {Context} context
   * @param {Lane} stays whose values are rows
   */
  paintPath(context, stays) {
    const [first, last] = stays.within(this.viewport);
    const isDense = last - first > this.width / 6;
    /** @type {Map<number, number>} how far each line of pixels is drawn */
    const drawn = new Map();
    context.beginPath();
    for (let i = Math.max(0, first - 1); i < Math.min(stays.values.length, last + 1); i++) {
      const [left, right] = [this.nearX(stays.begins[i]), this.nearX(stays.ends[i])];
      const y = Math.round(this.y(stays.values[i] + 0.5));
      if (isDense && right < (drawn.get(y) ?? 0) + 1) continue;
      drawn.set(y, right);
      if (isDense || stays.begins[i] !== stays.ends[i - 1]) context.moveTo(left, y);
      else context.lineTo(left, y);
      context.lineTo(right, y);
    }
    Plot.strokeBoldly(context, 2.5);
  }
}

/**
 * The text, or as much of it as fits. Empty if too little does.
 * @param {Context} context
 * @param {string} text
 * @param {number} room
 */
function fitText(context, text, room) {
  const {width} = context.measureText(text);
  if (width <= room) return text;
  let length = Math.floor(text.length * room / width);
  while (length > 0 && context.measureText(`${text.slice(0, length)}…`).width > room) length--;
  return length >= 6 ? `${text.slice(0, length)}…` : "";
}
