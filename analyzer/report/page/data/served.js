// The supplier of `traceprv view`, which asks its server. analyzer/viewer/ describes the requests.

const SUPERSEDED = 409;

/** @implements {Supplier} */
class ServedSupplier {
  constructor() {
    this.followsWindow = true;
  }

  /**
   * @param {string} name
   * @param {Record<string, string | number>} parameters
   * @param {AbortSignal} [signal]
   * @returns {Promise<Response>}
   */
  async ask(name, parameters, signal) {
    const query = new URLSearchParams(Object.entries(parameters).map(([key, value]) => [key, String(value)]));
    const response = await fetch(`${name}?${query}`, {signal}).catch((error) => {
      throw signal?.aborted ? error
        : new Error("traceprv view does not answer. If it has ended, start it again and open its new address.");
    });
    if (response.status === SUPERSEDED) return this.ask(name, parameters, signal);
    if (!response.ok) throw new Error(`traceprv view says: ${await response.text()}`);
    return response;
  }

  async verdict() {
    return (await this.ask("verdict", {})).json();
  }

  /**
   * @param {Span} window
   * @param {AbortSignal} signal
   */
  async summary({from, to}, signal) {
    return (await this.ask("summary", {from, to}, signal)).json();
  }

  /**
   * @param {Query} query
   * @param {boolean} quick
   * @param {AbortSignal} [signal]
   * @returns {Promise<Picture>}
   */
  async picture({messages, ...query}, quick, signal) {
    const response = await this.ask("picture", {...query, ...(quick && {quick: 1}), ...(messages && {messages: 1})}, signal);
    const bytes = new Uint8Array(await response.arrayBuffer());
    const lineEnd = bytes.indexOf(10);
    const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
    const numbers = new Varints(bytes.subarray(lineEnd + 1));
    const allRows = isStack(query.view) ? STACK_DEPTH : pageRows.length;
    const lanes = Array.from({length: head.lanes}, (_, lane) => ServedSupplier.unpackLane(numbers, head.edges,
      Math.min(head.rowsPerLane, allRows - head.firstRow - lane * head.rowsPerLane), hasAmounts(query.view) ? head.unit : 0));

    const lines = [];
    for (let i = 0; i < head.messages?.length; i += 6) {
      const [sent, received, sender, receiver, size, tag] = head.messages.slice(i, i + 6);
      lines.push({sent, received, sender, receiver, size, tag});
    }
    return {messageShare: 1, ...head, view: query.view, lanes, hasCells: true, messages: lines};
  }

  /**
   * @param {Varints} numbers
   * @param {number[]} edges of the columns
   * @param {number} rows that the lane sums
   * @param {number} unit if not 0, the three values are the time counted, and the increase and decrease in this unit
   */
  static unpackLane(numbers, edges, rows, unit) {
    const lane = new Lane();
    for (let column = 0; column < edges.length - 1;) {
      const code = numbers.take();
      const begin = edges[column];
      const end = edges[column += Math.max(1, code >> 1)];
      const sums = [0, 0, 0];
      for (let count = numbers.take(); count > 0; count--) {
        const value = numbers.take();
        const amount = numbers.take();
        if (unit) sums[value] = amount;
        else lane.add(begin, end, value, amount / (end - begin) / rows, Boolean(code & 1));
      }
      const [counted, increase, decrease] = sums;
      const rate = unit * (increase - decrease) / counted;
      if (counted) lane.add(begin, end, rate, counted / (end - begin) / rows, Boolean(code & 1));
    }
    return lane;
  }

  /**
   * @param {string} view
   * @param {number} row
   * @param {number} time
   * @param {AbortSignal} [signal]
   */
  async at(view, row, time, signal) {
    return (await (await this.ask("at", {view, row, time}, signal)).json()).intervals;
  }

  reductions() {
    return [];
  }
}

/** @type {Supplier} */
const supplier = page.isServed ? new ServedSupplier() : new EmbeddedSupplier();
