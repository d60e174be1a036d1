// The bytes between ranks, as a square and as a ranked list. A pair leads to its largest message.

const MATRIX_MARGIN = 42;
const MATRIX_SIDE = 258;
const RANKED_PAIRS = 100;

class MatrixPanel {
  constructor() {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("matrix"));
    /** @type {Summary["pairs"]} */
    this.places = [];
    /** @type {Map<string, Pair>} by sender and receiver, from 0 */
    this.pairs = new Map();
    this.group = this.size = this.most = 1;
    this.cursor = [0, 0];
    this.listen();
  }

  /** @param {Summary} summary */
  show({matrix, matrixGroup, pairs}) {
    this.places = pairs;
    this.pairs = new Map(matrix.map((pair) => [`${pair.sender - 1},${pair.receiver - 1}`, pair]));
    this.group = matrixGroup;
    this.size = Math.ceil(runs[0].threads.length / matrixGroup);
    byId("matrix-body").hidden = !matrix.length;
    byId("no-matrix").hidden = matrix.length > 0;

    const ranked = [...matrix].sort((a, b) => b.bytes - a.bytes).slice(0, RANKED_PAIRS);
    this.most = ranked[0]?.bytes ?? 0;
    byId("matrix-scale").replaceChildren(rampScale("0", formatSize(this.most)));
    const rows = ranked.map(({sender, receiver, bytes, messages}) => {
      const cell = [sender - 1, receiver - 1];
      return [button("name", String(cell), () => this.lead(cell), this.name(cell)), formatCount(bytes), formatCount(messages)];
    });
    refill(byId("pairs"), [plainTable(["Ranks", "Bytes", "Messages"], rows)]);
    this.draw();
  }

  /** @param {number[]} cell */
  name(cell) {
    return cell.map((index) => {
      const [first, last] = [index * this.group, Math.min(runs[0].threads.length, (index + 1) * this.group) - 1];
      return first === last ? first : `${first}–${last}`;
    }).join(" → ");
  }

  /** @param {number[]} cell */
  describe(cell) {
    const pair = this.pairs.get(String(cell));
    const traffic = pair ? `${plural(pair.bytes, "byte")} in ${plural(pair.messages, "message")}` : "no messages";
    return `Ranks ${this.name(cell)}\n${traffic}`;
  }

  /** @param {number[]} cell */
  lead(cell) {
    const place = this.places.find(({row, receiver}) =>
      [row, receiver].every((end, i) => Math.floor(traceRows[end].task / this.group) === cell[i]));
    if (!place) return;
    const {from: sent, to: received, size, tag} = place;
    const [sender, receiver] = [pageRow(place.row), pageRow(place.receiver)];
    showPlace(place, [sender, receiver], {message: messageKey({sent, received, sender, receiver, size, tag}), messages: true});
  }

  draw() {
    const {size, canvas} = this;
    const side = MATRIX_SIDE / size;
    const gap = side > 8 ? 1.5 : 0;
    /** @type {(index: number) => number} */
    const edge = (index) => MATRIX_MARGIN + index * side;
    const context = sizeCanvas(canvas, edge(size), edge(size), 2 * devicePixelRatio);
    for (let sender = 0; sender < size; sender++) {
      for (let receiver = 0; receiver < size; receiver++) {
        const pair = this.pairs.get(`${sender},${receiver}`);
        context.fillStyle = pair ? css(rampColour(pair.bytes / (this.most || 1))) : "#f6f7fb";
        context.fillRect(edge(receiver), edge(sender), side - gap, side - gap);
      }
    }
    const hasCursor = canvas === document.activeElement;
    byId("matrix-cell").textContent = hasCursor ? this.describe(this.cursor).replace("\n", ": ") : "";
    if (hasCursor) {
      context.rect(edge(this.cursor[1]), edge(this.cursor[0]), side - gap, side - gap);
      Plot.strokeBoldly(context, 1.5);
    }

    Object.assign(context, {fillStyle: QUIET, textAlign: "center"});
    for (let index = 0; index < size; index += Math.ceil(size / (this.group > 1 ? 5 : 8))) {
      context.fillText(String(index * this.group), edge(index + 0.5), MATRIX_MARGIN - 10);
      context.fillText(String(index * this.group), MATRIX_MARGIN - 14, edge(index + 0.5), 26);
    }
    context.fillText("Receiver", edge(size / 2), 10);
    context.rotate(-Math.PI / 2);
    context.fillText("Sender", -edge(size / 2), 7);
  }

  /** @param {MouseEvent} event */
  cellAt({offsetX, offsetY}) {
    const scale = (MATRIX_MARGIN + MATRIX_SIDE) / this.canvas.clientWidth;
    const cell = [offsetY, offsetX].map((at) => Math.floor((at * scale - MATRIX_MARGIN) / MATRIX_SIDE * this.size));
    return cell.every((index) => index >= 0 && index < this.size) ? cell : null;
  }

  listen() {
    const {canvas} = this;
    canvas.addEventListener("mousemove", (event) => {
      const cell = this.cellAt(event);
      showTooltip(event, cell ? this.describe(cell) : "");
    });
    canvas.addEventListener("mouseleave", hideTooltip);
    canvas.addEventListener("click", (event) => {
      const cell = this.cellAt(event);
      if (!cell) return;
      this.cursor = cell;
      this.draw();
      this.lead(cell);
    });
    canvas.addEventListener("focus", () => this.draw());
    canvas.addEventListener("blur", () => this.draw());
    canvas.addEventListener("keydown", (event) => {
      const step = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Enter: [0, 0]}[event.key];
      if (!step || isBrowserKey(event)) return;
      event.preventDefault();
      this.cursor = this.cursor.map((index, i) => clamp(index + step[i], 0, this.size - 1));
      this.draw();
      if (event.key === "Enter") this.lead(this.cursor);
    });
  }
}
