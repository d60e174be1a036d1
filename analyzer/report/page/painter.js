// Draws a window of a track. Where a pixel's time holds several values, they share a crowded row's height in
// proportion, and are otherwise blended, so that short events weigh what they should at any zoom.
/* global INK, QUIET, firstAbove, formatTime, sizeCanvas */
/* exported Painter */

const AXIS_HEIGHT = 22;
const RIGHT_MARGIN = 4;
const MOST_LINES = 1000;
const FADED = "#e8ebf2";

/** @typedef {{from: number, to: number, firstRow: number, rows: number}} Viewport */

/** @param {string} colour */
const channels = (colour) => [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));

class Painter {
  /**
   * @param {Timeline} timeline
   * @param {Viewport} viewport
   * @param {number} width
   */
  constructor(timeline, viewport, width) {
    const threaded = timeline.rows.some((row, i) => i > 0 && row.task === timeline.rows[i - 1].task);
    this.rows = timeline.rows;
    this.names = timeline.rows.map(({name}) => {
      const [, task, thread] = /^THREAD 1\.(\d+)\.(\d+)$/.exec(name) || [];
      const rank = `rank ${Number(task) - 1}`;
      return !task ? name.slice(0, 24) : threaded ? `${rank} · thread ${Number(thread) - 1}` : rank;
    });
    this.viewport = viewport;
    this.left = Math.round(Math.min(width / 3, 14 + 6.4 * Math.max(...this.names.map((name) => name.length))));
    this.width = Math.max(1, Math.floor(width) - this.left - RIGHT_MARGIN);
    this.height = Math.min(this.rows.length > 100 ? 520 : 400, this.rows.length * (this.rows.length > 4 ? 32 : 48));
    this.fullWidth = this.left + this.width + RIGHT_MARGIN;
    this.fullHeight = AXIS_HEIGHT + this.height;
    /**
     * The messages whose lines were drawn, and how many were in view.
     * @type {Message[]}
     */
    this.lines = [];
    this.linesInView = 0;
  }

  /** @param {number} time */
  x(time) {
    return this.left + (time - this.viewport.from) / (this.viewport.to - this.viewport.from) * this.width;
  }

  /** @param {number} row may have a fraction */
  y(row) {
    return AXIS_HEIGHT + (row - this.viewport.firstRow) / this.viewport.rows * this.height;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.viewport.from + (x - this.left) / this.width * (this.viewport.to - this.viewport.from);
  }

  /** @param {number} y */
  rowAt(y) {
    return this.viewport.firstRow + (y - AXIS_HEIGHT) / this.height * this.viewport.rows;
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{track: Track, picked: number, messages: Message[]}} content `picked` is a value's index, or 0
   * @param {number} scale
   * @param {number} [extraHeight]
   */
  paint(canvas, {track, picked, messages}, scale, extraHeight = 0) {
    const context = sizeCanvas(canvas, this.fullWidth, this.fullHeight + extraHeight, scale);
    const image = context.createImageData(Math.ceil(this.width * scale), Math.ceil(this.height * scale));
    const colours = track.colours.map((colour, index) => (picked && index && index !== picked ? FADED : colour));
    this.paintRows(image, track, colours, scale);
    context.putImageData(image, Math.round(this.left * scale), Math.round(AXIS_HEIGHT * scale));
    this.paintAxis(context);
    this.paintNames(context);

    context.save();
    context.beginPath();
    context.rect(this.left, AXIS_HEIGHT, this.width, this.height);
    context.clip();
    if (track.labelled && this.height / this.viewport.rows >= 18) this.paintLabels(context, track, colours);
    this.paintMessages(context, messages);
    context.restore();
    return context;
  }

  /**
   * @param {ImageData} image
   * @param {Track} track
   * @param {string[]} colours
   * @param {number} scale
   */
  paintRows(image, track, colours, scale) {
    const distinct = [...new Set([...track.ranking, 0].map((index) => colours[index]))];
    const slots = colours.map((colour) => distinct.indexOf(colour));
    const palette = distinct.map(channels);
    const shares = new Float32Array(image.width * distinct.length);
    const {firstRow, rows} = this.viewport;
    const rowHeight = image.height / rows;
    const threaded = this.rows[this.rows.length - 1].task + 1 < this.rows.length;

    // Rows that are less than a pixel high gather in `shares` until they fill one.
    for (let row = firstRow, top = 0; row < firstRow + rows; row++) {
      const pieces = this.addShares(shares, image.width, track.lanes[row], slots);
      const bottom = Math.round((row + 1 - firstRow) * rowHeight);
      if (bottom === top) continue;
      const endsTask = threaded && row + 1 < firstRow + rows && this.rows[row + 1].task !== this.rows[row].task;
      const gap = rowHeight < 6 * scale ? 0 : Math.round(scale * (rowHeight < 14 * scale ? 1 : endsTask ? 6 : 2));
      const stacked = rowHeight >= 6 * scale && (!track.exact || pieces > image.width);
      Painter.paintBand(image, shares, palette, top, bottom - gap, stacked);
      shares.fill(0);
      top = bottom;
    }
  }

  /**
   * Adds how much of each pixel column each colour fills. Returns the number of pieces in view.
   * @param {Float32Array} shares
   * @param {number} columns
   * @param {Lane} lane
   * @param {number[]} slots
   */
  addShares(shares, columns, lane, slots) {
    const {from, to} = this.viewport;
    const perTime = columns / (to - from);
    const stride = shares.length / columns;
    const first = firstAbove(lane.ends, from);
    let i = first;
    for (; i < lane.ends.length && lane.begins[i] < to; i++) {
      const end = Math.min(columns, (lane.ends[i] - from) * perTime);
      const slot = slots[lane.values[i]];
      for (let x = Math.max(0, (lane.begins[i] - from) * perTime); x < end; x = Math.floor(x) + 1) {
        shares[Math.floor(x) * stride + slot] += (Math.min(end, Math.floor(x) + 1) - x) * lane.weights[i];
      }
    }
    return i - first;
  }

  /**
   * @param {ImageData} image
   * @param {Float32Array} shares
   * @param {number[][]} palette
   * @param {number} top
   * @param {number} bottom
   * @param {boolean} stacked
   */
  static paintBand(image, shares, palette, top, bottom, stacked) {
    const pixels = image.data;
    /** @type {(x: number, y: number, red: number, green: number, blue: number) => void} */
    const put = (x, y, red, green, blue) => {
      const at = 4 * (y * image.width + x);
      pixels[at] = red;
      pixels[at + 1] = green;
      pixels[at + 2] = blue;
      pixels[at + 3] = 255;
    };
    for (let x = 0; x < image.width; x++) {
      const first = x * palette.length;
      let total = 0;
      for (let slot = 0; slot < palette.length; slot++) total += shares[first + slot];
      let [red, green, blue, filled, y] = [0, 0, 0, 0, bottom];
      for (let slot = 0; slot < palette.length; slot++) {
        const share = shares[first + slot] / total;
        if (!share) continue;
        const colour = palette[slot];
        filled += share;
        red += share * colour[0];
        green += share * colour[1];
        blue += share * colour[2];
        const limit = stacked ? bottom - Math.round(filled * (bottom - top)) : bottom;
        while (y > limit) put(x, --y, colour[0], colour[1], colour[2]);
      }
      while (total && y > top) put(x, --y, red, green, blue);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  paintAxis(context) {
    const {from, to} = this.viewport;
    const least = Math.max(1, (to - from) * 120 / this.width);
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    context.fillStyle = QUIET;
    context.textAlign = "left";
    for (let tick = Math.ceil(from / step); tick * step <= to; tick++) {
      const x = Math.round(this.x(tick * step));
      const text = tick ? formatTime(tick * step, step) : "0";
      context.fillRect(x, 4, 1, AXIS_HEIGHT - 7);
      if (x + 5 + context.measureText(text).width < this.fullWidth) context.fillText(text, x + 5, 10);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  paintNames(context) {
    const {firstRow, rows} = this.viewport;
    const crowded = this.height / rows < 12;
    context.fillStyle = QUIET;
    context.textAlign = "right";
    for (let row = firstRow, free = 0; row < firstRow + rows; row++) {
      const y = Math.max(this.y(row + 0.5) - 1, AXIS_HEIGHT + 5);
      const leads = row === firstRow || this.rows[row].task !== this.rows[row - 1].task || y > free + 60;
      if (crowded && (y < free || !leads || y > this.fullHeight - 5)) continue;
      context.fillText(this.names[row], this.left - 8, y, this.left - 8);
      free = y + 24;
    }
  }

  /**
   * Names the pieces that have room for it.
   * @param {CanvasRenderingContext2D} context
   * @param {Track} track
   * @param {string[]} colours
   */
  paintLabels(context, track, colours) {
    const {from, to, firstRow, rows} = this.viewport;
    context.textAlign = "center";
    for (let row = firstRow; row < firstRow + rows; row++) {
      const lane = track.lanes[row];
      for (let i = firstAbove(lane.ends, from); i < lane.ends.length && lane.begins[i] < to; i++) {
        const left = this.x(Math.max(from, lane.begins[i]));
        const right = this.x(Math.min(to, lane.ends[i]));
        const {label} = track.values[lane.values[i]];
        if (right - left < 60 || right - left < context.measureText(label).width + 24) continue;
        const [red, green, blue] = channels(colours[lane.values[i]]);
        context.fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue > 150 ? "#1b2333a0" : "#ffffffd8";
        context.fillText(label, (left + right) / 2, this.y(row + 0.5) - 1);
      }
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Message[]} messages
   */
  paintMessages(context, messages) {
    const {from, to, firstRow, rows} = this.viewport;
    const inView = messages.filter(({sent, received, sender, receiver}) =>
      received >= from && sent <= to && Math.max(sender, receiver) >= firstRow && Math.min(sender, receiver) < firstRow + rows);
    // Multiples of the golden ratio sample evenly, and do not fall in step with a program's loops.
    this.lines = inView.filter((_, i) => (i * 0.6180339887) % 1 < MOST_LINES / inView.length);
    this.linesInView = inView.length;

    context.strokeStyle = context.fillStyle = INK;
    context.globalAlpha = Math.max(0.1, Math.min(0.8, 60 / this.lines.length));
    for (const {sent, received, sender, receiver} of this.lines) {
      context.beginPath();
      context.moveTo(this.x(sent), this.y(sender + 0.5));
      context.lineTo(this.x(received), this.y(receiver + 0.5));
      context.stroke();
      if (this.lines.length > 80) continue;
      context.beginPath();
      context.arc(this.x(received), this.y(receiver + 0.5), 2, 0, 2 * Math.PI);
      context.fill();
    }
  }

  /**
   * The drawn message that passes within three pixels of a point.
   * @param {number} x
   * @param {number} y
   */
  lineAt(x, y) {
    return this.lines.find(({sent, received, sender, receiver}) => {
      const [startX, startY] = [this.x(sent) - x, this.y(sender + 0.5) - y];
      const [runX, runY] = [this.x(received) - x - startX, this.y(receiver + 0.5) - y - startY];
      const along = Math.max(0, Math.min(1, -(startX * runX + startY * runY) / (runX ** 2 + runY ** 2 || 1)));
      return Math.hypot(startX + along * runX, startY + along * runY) < 3;
    });
  }
}
