// What changed between runs. A row leads to its longest instance in either run's timeline.

const MOST_CHANGES = 100;

/** @type {[ChangeTable, string, string[], string][]} a key, a title, the views that show its names, and what its times are */
const CHANGE_TABLES = [
  ["functions", "Functions and regions", ["code"], "Exclusive time of the slowest rank."],
  ["sampled_functions", "Sampled functions", ["samples"], "A thread's mean time, from its samples."],
  ["devices", "Kernels and transfers", ["code"], ""],
  ["mpi", "MPI calls", ["mpi"], "Time of the slowest rank, waiting included."],
  ["other_calls", "Other calls", ["calls", "openmp"], ""],
  ["call_paths", "Call paths", [], "Inclusive time."],
  ["states", "States", ["states"], ""],
];

/** @type {Record<string, string>} */
const STATUS_COLOURS = {
  slower: "#d9485a", worse: "#d9485a", new: "#d9485a", faster: "#22a385", better: "#22a385", gone: "#22a385",
};

/** @type {(change: number | null, format: (amount: number) => string) => string} */
const signed = (change, format) => (change === null ? "" : (change < 0 ? "−" : change > 0 ? "+" : "") + format(Math.abs(change)));

/**
 * @param {string} status
 * @param {string} text
 */
function inStatusColour(status, text) {
  const made = element("span", "", text);
  made.style.color = STATUS_COLOURS[status] ?? QUIET;
  return made;
}

/**
 * @param {Comparison} comparison
 * @param {NamedPlace[]} places
 */
function showChanges(comparison, places) {
  const tables = CHANGE_TABLES.filter(([key]) => comparison[key].length);
  const [key, , views, meaning] = tables.find(([other]) => other === state.table) ?? tables[0] ?? CHANGE_TABLES[0];
  showTableTabs(tables, key);

  const changes = comparison[key].slice(0, MOST_CHANGES);
  const largest = Math.max(1, ...changes.map((change) => Math.abs(change.change_ns)));
  const rows = changes.map(({name, location, status, ...figures}, index) => {
    const place = longestOf(places.filter(({view, label}) => label === name && views.includes(view)));
    const bar = meter(Math.abs(figures.change_ns) / largest, STATUS_COLOURS[status] ?? "#aab3c3");
    const calls = [figures.calls_before, figures.calls_after].map((count) => formatCount(Math.round(count ?? 0)));
    return [
      element("span", "", place ? button("name", String(index), () => showNamedPlace(place), name) : name,
        location && !name.includes(location) ? element("span", "quiet", location) : ""),
      ...[figures.before_ns, figures.after_ns].map((time) => (time === null ? "" : formatTime(time))),
      element("span", "", signed(figures.change_ns, formatTime), bar), signed(figures.change, formatShare),
      inStatusColour(status, status), calls[0] === calls[1] ? "" : calls.join(" → "),
    ];
  });
  refill(byId("profile"), [plainTable(["Name", "Before", "After", "Change", "", "Status", "Calls, if changed"], rows)]);
  byId("profile-notes").textContent = `${meaning} Noise is a change that the spread of the runs or iterations explains.`;
}

/**
 * @param {Comparison} comparison
 * @param {NamedPlace[]} places
 */
function showComparison(comparison, places) {
  const {runtime, summary, efficiencies} = comparison;
  byId("comparison").hidden = false;
  byId("profile-title").textContent = "Changes, largest first";
  byId("change").append(
    element("div", "headline", element("b", "", inStatusColour(runtime.status, signed(runtime.change, formatShare))), "runtime"),
    ...summary.map((sentence) => element("p", "", sentence)));
  const rows = efficiencies.map(({name, before, after, status}) => [
    name[0].toUpperCase() + name.slice(1).replace(/_/g, " "), formatShare(before), formatShare(after),
    inStatusColour(status, status),
  ]);
  byId("efficiency-changes").append(plainTable(["", "Before", "After", "Status"], rows));
  byId("efficiency-changes").hidden = !rows.length;
  byId("change").className = rows.length ? "half" : "wide";
  stateListeners.push((changed) => changed("table") && showChanges(comparison, places));
}
