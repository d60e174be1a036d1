// The timeline's mouse and keys. The plain wheel, and keys with Ctrl, Alt or Meta, are left to the browser.

const LEAST_DRAG = 4;

/**
 * @param {TimelinePanel} timeline
 * @param {HTMLCanvasElement} canvas
 */
function listenToPointer(timeline, canvas) {
  /** @type {{x: number, y: number, zooms: boolean, hasMoved: boolean, start: State} | null} */
  let drag = null;
  const hasRows = canvas === timeline.canvas;
  /** @param {PointerEvent | null} pointer */
  const point = (pointer) => {
    timeline.pointer = pointer;
    if (!pointer) hideTooltip();
    timeline.hover();
  };

  canvas.addEventListener("wheel", (event) => {
    const plot = timeline.plot();
    const amount = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
    if (event.ctrlKey || event.metaKey) zoom(1.004 ** amount, plot.timeAt(event.offsetX));
    else if (event.shiftKey && hasRows) zoomRows(1.003 ** amount, plot.rowAt(event.offsetY));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / plot.width);
    else return;
    event.preventDefault();
  }, {passive: false});

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    const cannotPan = state.to - state.from === WHOLE.to - WHOLE.from && state.rows === WHOLE.rows;
    const zooms = event.shiftKey || cannotPan || (hasRows && event.offsetY < AXIS_HEIGHT);
    drag = {x: event.offsetX, y: event.offsetY, zooms, hasMoved: false, start: state};
  });

  canvas.addEventListener("pointermove", (event) => {
    if (drag && Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) >= LEAST_DRAG) drag.hasMoved = true;
    point(drag?.hasMoved ? null : event);
    if (!drag?.hasMoved) return;
    const {x, y, start} = drag;
    const plot = timeline.plot();
    if (drag.zooms) {
      const [from, to] = [x, event.offsetX].map((at) => clamp(plot.timeAt(at), state.from, state.to)).sort((a, b) => a - b);
      timeline.dragged = Math.abs(event.offsetX - x) >= LEAST_DRAG ? {from, to} : null;
      timeline.drawSoon();
    } else {
      const shift = (x - event.offsetX) / plot.width * (start.to - start.from);
      const rowShift = hasRows ? (y - event.offsetY) / plot.rowHeight : 0;
      update({from: start.from + shift, to: start.to + shift, firstRow: start.firstRow + rowShift});
    }
  });

  canvas.addEventListener("pointerup", (event) => {
    if (timeline.dragged) jump(timeline.dragged);
    else if (drag && !drag.hasMoved) busyWith(timeline.panel, selectAt(timeline, event));
    timeline.canvas.focus({preventScroll: true});
    point(event);
  });
  canvas.addEventListener("lostpointercapture", () => {
    drag = timeline.dragged = null;
    timeline.drawSoon();
  });
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("dblclick", reset);
  addEventListener("scroll", () => timeline.hover());
}

/**
 * @param {TimelinePanel} timeline
 * @param {PointerEvent} event
 */
async function selectAt(timeline, event) {
  const [place, steps] = [timeline.locate(event), timeline.stepsAt(event)];
  if (steps) {
    showSteps(steps);
  } else if (!place) {
    const onName = event.target === timeline.canvas && event.offsetY >= AXIS_HEIGHT;
    update({...NO_SELECTION, row: onName ? Math.floor(timeline.plot().rowAt(event.offsetY)) : -1});
  } else if (place.depth >= 0) {
    const frame = (await timeline.intervalsAt(place)).pop();
    if (!frame) return;
    const views = [...FRAME_VIEWS.keys()].filter(hasView);
    const open = await Promise.all(views.map((name) => supplier.at(name, place.row, frame.from)));
    const view = views.find((_, i) => open[i].some(({type}) => type === frame.type)) ?? "code";
    update({...NO_SELECTION, view, row: place.row, at: frame.from, pick: frame.label, search: ""});
  } else {
    update({...NO_SELECTION, row: place.row, ...(place.message ? {message: messageKey(place.message)} : {at: place.time})});
  }
}

/**
 * Selects the row's next or previous interval, and pans to it if need be.
 * @param {TimelinePanel} timeline
 * @param {boolean} isBack
 */
async function stepInterval(timeline, isBack) {
  const row = timeline.stackRow();
  const {view, from, to} = state;
  const at = selectedMessage()?.sent ?? state.at;
  let start = isBack ? to - 1 : from;
  if (at >= from && at < to) {
    const last = isBack ? await findStart(view, row, {from: WHOLE.from, to: at + 1}, true) : -1;
    start = await findStart(view, row, isBack ? {from: WHOLE.from, to: last} : {from: at + 1, to: WHOLE.to}, isBack);
  }
  if (start < 0) return;
  const shift = start < from || start >= to ? start - (from + to) / 2 : 0;
  update({...NO_SELECTION, row, at: start, from: from + shift, to: to + shift});
}

/** @param {number} rows */
function stepRow(rows) {
  const row = clamp(state.row < 0 ? state.firstRow : state.row + rows, 0, WHOLE.rows - 1);
  update({row, message: "", step: "", firstRow: clamp(state.firstRow, row + 1 - state.rows, row)});
}

/**
 * Selects the next or previous of the messages that are drawn.
 * @param {TimelinePanel} timeline
 * @param {boolean} isBack
 */
function stepMessage(timeline, isBack) {
  const messages = [...timeline.messages()].sort((a, b) => (isBack ? -1 : 1) * (a.sent - b.sent || a.sender - b.sender));
  const keys = messages.map(messageKey);
  const next = keys.includes(state.message) ? messages[keys.lastIndexOf(state.message) + 1]
    : messages.find(({sent}) => state.at < 0 || (isBack ? sent <= state.at : sent >= state.at));
  if (next) update({...NO_SELECTION, row: next.sender, message: messageKey(next)});
}

/** @param {ReturnType<Steps["cell"]>} cell */
function showSteps({from, to, name}) {
  jump({...NO_SELECTION, row: state.row, step: name, from: from - (to - from) / 10, to: to + (to - from) / 10});
}

/**
 * Goes to the step after or before the selected one, or else to the first in view.
 * @param {Steps} steps
 * @param {boolean} isBack
 */
function stepLoop(steps, isBack) {
  const selected = steps.named(state.step);
  const number = !selected ? steps.lane.values[steps.lane.within(state)[0]] : isBack ? selected.first - 1 : selected.last + 1;
  const next = number <= steps.count && steps.named(String(number));
  if (next) showSteps(next);
}

/** @param {TimelinePanel} timeline */
function zoomToSelection(timeline) {
  const message = selectedMessage();
  const span = message ? {from: message.sent, to: message.received}
    : timeline.selected?.interval ?? timeline.markedSpan();
  if (span) jump({from: span.from - (span.to - span.from) / 10, to: span.to + (span.to - span.from) / 10});
}

/** @param {TimelinePanel} timeline */
function listenToKeys(timeline) {
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "+": () => zoom(0.5, state.at >= state.from && state.at < state.to ? state.at : undefined),
    "-": () => zoom(2),
    "0": reset,
    "ArrowLeft": () => pan(-0.2),
    "ArrowRight": () => pan(0.2),
    "ArrowUp": () => stepRow(-1),
    "ArrowDown": () => stepRow(1),
    "Shift ArrowUp": () => zoomRows(0.5),
    "Shift ArrowDown": () => zoomRows(2),
    "Shift ArrowLeft": () => stepInterval(timeline, true),
    "Shift ArrowRight": () => stepInterval(timeline, false),
    "m": () => stepMessage(timeline, false),
    "M": () => stepMessage(timeline, true),
    "s": () => stepLoop(timeline.steps, false),
    "S": () => stepLoop(timeline.steps, true),
    "Enter": () => zoomToSelection(timeline),
    "Escape": () => update({...NO_SELECTION, ...NO_PICK}),
  };
  actions["="] = actions["+"];

  // A step may have to ask the server, and the next key starts from where it ends.
  let turn = Promise.resolve();
  timeline.canvas.addEventListener("keydown", (event) => {
    const action = (event.shiftKey && actions[`Shift ${event.key}`]) || actions[event.key];
    if (!action || isBrowserKey(event)) return;
    event.preventDefault();
    turn = busyWith(timeline.panel, turn.then(action));
  });
}
