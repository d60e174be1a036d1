// Puts the page together, and keeps the tables at the window where the supplier can.

/** The tables wait until the window has rested for so many milliseconds. */
const REST = 150;

/** @type {Promise<Summary> | null} */
let summaryOfWhole = null;
const wholeSummary = () => (summaryOfWhole = summaryOfWhole ?? supplier.summary(WHOLE, new AbortController().signal));

/** @param {TimelinePanel} timeline */
function setUpTables(timeline) {
  const matrix = new MatrixPanel();
  const loadLatest = latestOnly(byId("tables"));
  /** @type {Summary | null} */
  let shown = null;

  const load = () => loadLatest(async (signal) => {
    const isWhole = !supplier.followsWindow || state.to - state.from === WHOLE.to - WHOLE.from;
    if (!isWhole) await new Promise((resolve) => setTimeout(resolve, REST));
    const summary = await (isWhole ? wholeSummary() : supplier.summary(state, signal));
    if (signal.aborted || summary === shown) return;
    shown = summary;
    showProfile(summary);
    showHistogram(summary);
    matrix.show(summary);
    for (const label of document.querySelectorAll(".tables-span")) {
      label.textContent = isWhole ? `all ${formatTime(summary.to - summary.from)}` : formatSpan(summary);
    }
    summary.profile.functions.forEach(({name, untraced_calls: untraced}) => untraced && timeline.legend.throttled.add(name));
    timeline.drawSoon();
  });
  stateListeners.push((changed) => {
    if (changed("from", "to")) load();
    if (changed("table") && shown) showProfile(shown);
  });
  load();
}

/**
 * Makes a change above the timeline. If the timeline is in use, the page scrolls so that it stays in place.
 * @param {() => void} change
 */
function keepTimelineStill(change) {
  const panel = byId("timeline-panel");
  const [isInUse, {top}] = [panel.matches(":hover, :focus-within"), panel.getBoundingClientRect()];
  change();
  if (isInUse) scrollBy(0, panel.getBoundingClientRect().top - top);
}

/** @param {TimelinePanel} timeline */
async function loadVerdict(timeline) {
  const verdict = await supplier.verdict();
  keepTimelineStill(() => showVerdict(verdict));
  timeline.takeVerdict(verdict);
  const notes = (await wholeSummary()).profile.notes.filter(({text}) => !verdict.efficiency.warnings.join().includes(text));
  byId("notes").append(...notes.map(({text}) => element("div", "", text)));
}

/** @param {Run} run */
function describeRun({threads, rowNames, from, to, date}) {
  return [
    plural(threads.length, "rank"), plural(rowNames.length, rowNames.some(Boolean) ? "row" : "thread"),
    formatTime(to - from) + (from ? ` from ${formatTime(from)}` : ""), date,
  ].join(" · ");
}

function setUpTimeline() {
  const timeline = new TimelinePanel();
  setUpToolbar(timeline);
  setUpSearch(wholeSummary);
  [timeline.canvas, timeline.stepsCanvas, timeline.stackCanvas].forEach((canvas) => listenToPointer(timeline, canvas));
  listenToKeys(timeline);
  return timeline;
}

function showRun() {
  byId("facts").textContent = describeRun(runs[0]);
  const timeline = setUpTimeline();
  setUpTables(timeline);
  busyWith(byId("verdict"), loadVerdict(timeline));
  /** @param {Summary} summary */
  const showLate = (summary) => keepTimelineStill(() => showSamples(summary));
  if (hasView("samples")) busyWith(byId("verdict"), wholeSummary().then(showLate));
}

/** @param {Comparison} comparison */
async function showRuns(comparison) {
  document.querySelectorAll(".of-one-run").forEach((part) => part.toggleAttribute("hidden", true));
  byId("timeline-panel").hidden = !runs.length;
  if (runs.length) setUpTimeline();
  byId("notes").append(...runs.map((run) =>
    element("div", "", `The timeline ${run.side} is of ${run.shellWord}, moved to start at 0: ${describeRun(run)}`)));
  showComparison(comparison, (await wholeSummary()).names);
}

async function main() {
  document.title = `${page.name}: trace ${page.isServed ? "viewer" : "report"}`;
  byId("name").textContent = page.name;
  byId("version").textContent = pageData.version;
  readAddress();
  if (pageData.series) showScaling(pageData.series.runs);
  if (pageData.comparison) await showRuns(pageData.comparison);
  else showRun();
  stateListeners.forEach((listener) => listener(() => true));
  addEventListener("hashchange", readAddress);
}

busyWith(document.body, main());
