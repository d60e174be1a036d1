// The window, the view and the selection. The address keeps them, and every panel follows them.

const SHORTEST_WINDOW = 20;
const READABLE_ROWS = 32;
const WHOLE = {from: page.from, to: Math.max(page.to, page.from + 1), firstRow: 0, rows: pageRows.length};
const NO_SELECTION = {row: -1, at: -1, message: "", finding: -1, step: ""};
const NO_PICK = {pick: "", search: ""};

/** @type {State} */
const DEFAULT_STATE = {
  ...WHOLE, ...NO_SELECTION, ...NO_PICK, messages: true, stack: true, path: false, table: "",
  // Without calls or regions, a trace's states say only that it ran.
  view: page.views.map(({name}) => name).find(isConfigured) ??
    (hasView("samples") && !["mpi", "code", "openmp"].some(hasView) ? "samples" : "states"),
};

/** @type {State} */
let state = {...DEFAULT_STATE};
/** @type {((changed: (...keys: (keyof State)[]) => boolean) => void)[]} */
const stateListeners = [];
let addressTimer = 0;

/**
 * The nearest state that the page can show.
 * @param {State} wanted
 * @returns {State}
 */
function confine(wanted) {
  const length = Math.min(WHOLE.to - WHOLE.from, Math.max(SHORTEST_WINDOW, Math.round(wanted.to - wanted.from)));
  const from = clamp(Math.round(wanted.from), WHOLE.from, WHOLE.to - length);
  const rows = clamp(Math.round(wanted.rows), 1, WHOLE.rows);
  return {
    ...wanted, from, to: from + length, rows, firstRow: clamp(Math.round(wanted.firstRow), 0, WHOLE.rows - rows),
    row: clamp(Math.round(wanted.row), -1, WHOLE.rows - 1),
    at: wanted.at < WHOLE.from ? -1 : Math.min(Math.round(wanted.at), WHOLE.to - 1),
    view: hasView(wanted.view) ? wanted.view : DEFAULT_STATE.view,
  };
}

function address() {
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULT_STATE[/** @type {keyof State} */ (key)]);
  return `#${new URLSearchParams(changed.map(([key, value]) => [key, String(value)]))}`;
}

function writeAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  if (address() !== (location.hash || "#")) history.replaceState(null, "", address());
}

/** @param {State} wanted */
function setState(wanted) {
  const before = state;
  state = confine(wanted);
  stateListeners.forEach((listener) => listener((...keys) => keys.some((key) => state[key] !== before[key])));
}

/**
 * Browsers refuse an address that changes at every frame, so a series of changes is written a few times a second.
 * @param {Partial<State>} changes
 */
function update(changes) {
  setState({...state, ...changes});
  if (!addressTimer) addressTimer = setTimeout(writeAddress, 120);
}

/**
 * An update that the browser's Back undoes.
 * @param {Partial<State>} changes
 */
function jump(changes) {
  writeAddress();
  setState({...state, ...changes});
  if (address() !== (location.hash || "#")) history.pushState(null, "", address());
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULT_STATE).map(([key, usual]) => {
    const text = given.get(key);
    if (text === null || typeof usual === "string") return [key, text ?? usual];
    return [key, typeof usual === "boolean" ? text === "true" : Number.isFinite(Number(text)) ? Number(text) : usual];
  });
  setState(Object.fromEntries(entries));
}

/**
 * Shows a stretch of time with its surroundings, and brings the timeline into sight.
 * @param {Span} span
 * @param {number[]} rows to keep in sight; the first is selected. -1 is a row that the page lacks
 * @param {Partial<State>} changes
 */
function showPlace({from, to}, rows, changes) {
  const margin = Math.max((to - from) / 2, SHORTEST_WINDOW / 2);
  const known = rows.filter((row) => row >= 0);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const count = Math.max(READABLE_ROWS, high - low + 3);
  jump({
    ...NO_SELECTION, ...NO_PICK, from: Math.max(WHOLE.from, from - margin), to: Math.min(WHOLE.to, to + margin),
    ...(known.length ? {rows: count, firstRow: (low + high + 1 - count) / 2} : {rows: WHOLE.rows}), row: rows[0] ?? -1,
    ...changes,
  });
  byId("timeline").focus({preventScroll: true});
  byId("timeline-panel").scrollIntoView({block: "nearest"});
}

/** @param {NamedPlace} place */
function showNamedPlace(place) {
  showPlace(place, [pageRow(place.row)], {view: place.view, pick: place.label, at: place.from});
}

/** @type {(message: Message) => string} */
const messageKey = ({sent, received, sender, receiver, size, tag}) => [sent, received, sender, receiver, size, tag].join("_");

/** @returns {Message | null} */
function selectedMessage() {
  const [sent, received, sender, receiver, size, tag] = state.message.split("_").map(Number);
  const isValid = sender in pageRows && receiver in pageRows && Number.isFinite(sent + received + size + tag);
  return isValid ? {sent, received, sender, receiver, size, tag} : null;
}

/**
 * @param {number} factor below 1 to zoom in
 * @param {number} [time] stays in place
 */
function zoom(factor, time = (state.from + state.to) / 2) {
  const allowed = Math.max(factor, SHORTEST_WINDOW / (state.to - state.from));
  update({from: time - (time - state.from) * allowed, to: time + (state.to - time) * allowed});
}

/**
 * @param {number} factor
 * @param {number} [row] stays in place
 */
function zoomRows(factor, row = state.row < 0 ? state.firstRow : state.row + 0.5) {
  const rows = Math.max(1, factor < 1 ? Math.floor(state.rows * factor) : Math.ceil(state.rows * factor));
  update({firstRow: row - (row - state.firstRow) * rows / state.rows, rows});
}

/** @param {number} part of the window */
function pan(part) {
  const shift = part * (state.to - state.from);
  update({from: state.from + shift, to: state.to + shift});
}

const reset = () => jump({...WHOLE, ...NO_SELECTION, ...NO_PICK});
