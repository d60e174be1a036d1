// The rows and the views that the page has. A report of very many rows has only some of the trace's.

const traceRows = runs.flatMap((run) =>
  run.threads.flatMap((count, task) => Array.from({length: count}, (_, thread) => ({run, task, thread}))));
const pageRows = runs.flatMap(({timeline, rowNames, firstRow}) =>
  (timeline?.rows ?? [...rowNames.keys()]).map((row) => firstRow + row));
const pageRowOf = new Map(pageRows.map((traceRow, row) => [traceRow, row]));
const hasThreads = traceRows.some(({thread}) => thread);

/**
 * -1 if the page lacks that row.
 * @param {number} traceRow
 */
const pageRow = (traceRow) => pageRowOf.get(traceRow) ?? -1;

/** @param {number} traceRow */
function traceRowName(traceRow) {
  const {run, task, thread} = traceRows[traceRow];
  const rank = run.threads.length > 1 || !hasThreads ? `rank ${task}` : "";
  const name = run.rowNames[traceRow - run.firstRow] || (hasThreads ? `thread ${thread}` : "");
  return [run.side, rank, name].filter(Boolean).join(" · ");
}

/** @type {(row: number) => string} */
const rowName = (row) => traceRowName(pageRows[row]);
/** @type {(row: number) => Run} */
const rowRun = (row) => traceRows[pageRows[row]].run;
/** @type {(row: number) => boolean} */
const startsTask = (row) => traceRows[pageRows[row]].thread === 0;

const STACK_DEPTH = 64;
const VIEW_TITLES = new Map([
  ["states", "States"], ["mpi", "MPI calls"], ["code", "Regions"], ["openmp", "OpenMP"], ["calls", "Other calls"],
  ["samples", "Samples"],
]);

/** @type {(view: string) => boolean} */
const isStack = (view) => view.startsWith("stack:");
/** @type {(view: string) => boolean} */
const isCounter = (view) => view.startsWith("counter:");
/** @type {(view: string) => boolean} */
const isConfigured = (view) => view.startsWith("cfg");
/**
 * Whether a view is drawn in shades, and not with a colour for each value.
 * @type {(view: string) => boolean}
 */
const hasAmounts = (view) => isCounter(view) || view.startsWith("cfg-amount:");
/** @type {(view: string, amount: number) => string} */
const formatShade = (view, amount) =>
  (isCounter(view) ? formatRate(amount) : amount.toLocaleString("en", {maximumSignificantDigits: 4}));
/** @type {(view: string) => boolean} */
const hasView = (view) => page.views.some(({name}) => name === view);
/** @type {(view: string) => string} */
const viewTitle = (view) =>
  VIEW_TITLES.get(view) ?? page.views.find(({name}) => name === view)?.title ?? `Type ${view.split(":")[1]}`;
