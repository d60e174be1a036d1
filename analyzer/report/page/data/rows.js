// The rows and the views that the page has. A report of very many rows has only some of the trace's.

const traceRows = page.threads.flatMap((count, task) => Array.from({length: count}, (_, thread) => ({task, thread})));
const pageRows = page.embedded?.timeline.rows ?? [...traceRows.keys()];
const pageRowOf = new Map(pageRows.map((traceRow, row) => [traceRow, row]));
const hasThreads = traceRows.length > page.threads.length;

/**
 * -1 if the page lacks that row.
 * @param {number} traceRow
 */
const pageRow = (traceRow) => pageRowOf.get(traceRow) ?? -1;

/** @param {number} traceRow */
function traceRowName(traceRow) {
  const {task, thread} = traceRows[traceRow];
  const rank = page.threads.length > 1 || !hasThreads ? `rank ${task}` : "";
  return [rank, page.rowNames[traceRow] || (hasThreads ? `thread ${thread}` : "")].filter(Boolean).join(" · ");
}

/** @type {(row: number) => string} */
const rowName = (row) => traceRowName(pageRows[row]);
/** @type {(row: number) => number} */
const rowTask = (row) => traceRows[pageRows[row]].task;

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
const hasView = (view) => page.views.some(({name}) => name === view);
/** @type {(view: string) => string} */
const viewTitle = (view) =>
  VIEW_TITLES.get(view) ?? page.views.find(({name}) => name === view)?.title ?? `Type ${view.split(":")[1]}`;
