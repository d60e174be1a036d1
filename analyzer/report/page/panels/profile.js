// The profile's tables. A row leads to its longest instance.

const OWN_TIME = "Time";
const ALL_TIME = "Exclusive time leaves out the regions and calls inside; inclusive time has them.";

/**
 * A table's key and title, the views that show its names, what its minimum, mean and maximum are of, and what it holds.
 * @type {[ProfileTable | "files", string, string[], string, string][]}
 */
const TABLES = [
  ["functions", "Functions and regions", ["code"], "Exclusive time", `Share is of all the threads' time, exclusive. ${ALL_TIME}`],
  ["call_paths", "Call paths", ["code", "mpi", "calls"], "Inclusive time",
    `Share is of all the threads' time, inclusive. ${ALL_TIME}`],
  ["efficiency_by_region", "Efficiency by region", ["code"], "",
    "POP's efficiencies within each region that takes 1% of the time. Runtime is that of the rank that is in it longest."],
  ["sampled_functions", "Sampled functions", ["samples"], "", "Share is of all samples outside MPI calls and OpenMP's waits."],
  ["sampled_paths", "Sampled paths", ["samples"], "",
    "Share is of all samples outside MPI calls and OpenMP's waits, with callees."],
  ["sampled_lines", "Sampled lines", ["samples"], "", "Share is of all samples outside MPI calls and OpenMP's waits."],
  ["data", "Data", [], "",
    "Sampled accesses, by variable or by where it was allocated. Latency is the share of all loads' cycles."],
  ["mpi", "MPI calls", ["mpi"], OWN_TIME, "Share is of all the threads' time."],
  ["mpi_call_sites", "MPI call sites", ["mpi"], OWN_TIME, "Share is of all the threads' time."],
  ["kernels", "Kernels", ["code"], OWN_TIME, ""],
  ["transfers", "Transfers", ["code"], OWN_TIME, ""],
  ["devices", "Devices", [], "", "Busy is the share of the time in which the device ran a kernel or a transfer."],
  ["accelerator_calls", "CUDA and OpenCL calls", ["calls"], OWN_TIME, "Share is of all the threads' time."],
  ["other_calls", "Other calls", ["calls", "openmp"], OWN_TIME,
    "The time of these calls and constructs also counts for the code around them."],
  ["files", "I/O by file", [], "",
    "Other is the time in calls that neither read nor write. Bandwidth is the bytes over the slowest thread's time."],
  ["states", "States", ["states"], OWN_TIME, "Share is of all the threads' time."],
];

/** @type {(fraction: number) => Node} */
const shareBar = (fraction) => element("span", "", formatShare(fraction), meter(fraction, ACCENT));

/** @type {(value: number) => Node} */
const efficiencyBar = (value) => element("span", "", formatShare(value), meter(value, efficiencyColour(value)));
/** @type {(bytesPerSecond: number) => string} */
const formatBandwidth = (bytesPerSecond) => `${formatSize(bytesPerSecond)}/s`;

/** @type {[string, string, (figure: number) => Node | string][]} */
const COLUMNS = [
  ["share", "Share", shareBar], ["busy", "Busy", shareBar], ["samples", "Samples", formatCount],
  ["inclusive_samples", "With callees", formatCount], ["calls", "Calls", formatCount], ["time_ns", "Time", formatTime],
  ["inclusive_ns", "Inclusive", formatTime], ["exclusive_ns", "Exclusive", formatTime], ["waiting_ns", "Waiting", formatTime],
  ["bytes", "Bytes", formatCount], ["bytes_per_second", "Bandwidth", formatBandwidth],
  ["ipc", "IPC", (ipc) => ipc.toFixed(2)], ["thread_min_ns", "Minimum", formatTime], ["thread_mean_ns", "Mean", formatTime],
  ["thread_max_ns", "Maximum", formatTime], ["thread_imbalance", "Imbalance", formatShare],
  ["runtime_ns", "Runtime", formatTime], ["parallel_efficiency", "Parallel efficiency", efficiencyBar],
  ["load_balance", "Load balance", formatShare], ["communication_efficiency", "Communication", formatShare],
  ["mpi_parallel_efficiency", "MPI", formatShare], ["openmp_parallel_efficiency", "OpenMP", formatShare],
  ["other_ns", "Other", formatTime], ["bytes_read", "Bytes read", formatCount], ["bytes_written", "Bytes written", formatCount],
  ["mean_request", "Mean request", formatSize], ["bandwidth", "Bandwidth", formatBandwidth],
  ["loads", "Loads", formatCount], ["stores", "Stores", formatCount], ["latency_share", "Latency", shareBar],
  ["cycles_per_load", "Cycles a load", (cycles) => cycles.toFixed(0)], ["from_memory", "From memory", formatShare],
  ["from_remote", "Remote", formatShare], ["page_faults", "Page faults", formatCount],
  ["leading_share", "Leading thread's share", formatShare],
];

/**
 * @param {Summary} summary
 * @param {ProfileTable | "files"} table
 * @returns {Entry[]}
 */
function entriesOf({profile, files = [], fileCalls = []}, table) {
  if (table === "data") {
    return profile.data.map((object) => {
      const {first_touched_in: first, slowest_in: slowest} = object;
      const location = [first && `first touched in ${first}`, slowest && `slowest in ${slowest}`].filter(Boolean).join(", ");
      return Object.assign({}, object, {location});
    });
  }
  if (table !== "files") return profile[table];
  return files.map((file, i) => {
    const call = fileCalls[i];
    const place = {...call, view: file.interface === "MPI-IO" ? "mpi" : "calls", label: "", first: call.from, last: call.to};
    const location = `${file.interface}, ${file.rank_count === 1 ? "rank" : "ranks"} ${file.ranks}`;
    return Object.assign({}, file, {name: file.file, location, caller: null, kind: "file", place: {...place, location}});
  });
}

/**
 * The places of an entry's name: those at its source line, if there are any.
 * @param {Entry} entry
 * @param {Summary} summary
 * @param {string[]} views
 */
function placesOf({name, location, place: own}, {names}, views) {
  if (own) return [own];
  const named = names.filter(({view, label}) => label === name && views.includes(view));
  const located = named.filter((place) => place.location === location);
  return located.length ? located : named;
}

/**
 * @param {Entry} entry
 * @param {Summary} summary
 * @param {string[]} views
 * @param {number} index
 */
function nameCell(entry, summary, views, index) {
  const {name, location, caller, depth} = entry;
  const places = placesOf(entry, summary, views);
  const place = longestOf(places);
  const [cutsStart, cutsEnd] = [runs[0].cutsStart || summary.from > page.from, runs[0].cutsEnd || summary.to < page.to];
  const isCut = place?.view !== "samples" &&
    places.some(({first, last}) => (cutsStart && first <= summary.from) || (cutsEnd && last >= summary.to));
  const details = [caller && `in ${caller}`, location && !name.includes(location) && location].filter(Boolean).join(", ");
  const key = `${name} ${location} ${depth === null ? "" : index}`;
  const cell = element("td", "", place ? button("name", key, () => showNamedPlace(place), name) : name,
    details && element("span", "quiet", details), entry.untraced_calls ? element("span", "tag", "throttled") : "",
    isCut ? element("span", "tag", "cut") : "");
  cell.style.paddingLeft = `${Math.min(12 * (depth ?? 0), 180)}px`;
  return cell;
}

/**
 * @param {[string, string, ...unknown[]][]} tables each one's key and title
 * @param {string} chosen
 */
function showTableTabs(tables, chosen) {
  refill(byId("profile-tabs"),
    tables.map(([table, title]) => pressed(button("", table, () => update({table}), title), table === chosen)));
}

/** @param {Summary} summary */
function showProfile(summary) {
  const {profile} = summary;
  const hasFunctions = profile.functions.some(({kind}) => kind === "function");
  const tables = TABLES.filter(([key]) => key === state.table || entriesOf(summary, key).some(({depth}) => depth !== 0));
  const chosen = state.table || (!hasFunctions && profile.sampled_functions.length ? "sampled_functions" : "");
  const [key, , views, spread, meaning] = tables.find(([other]) => other === chosen) ?? tables[0] ?? TABLES[0];
  showTableTabs(tables, key);

  const entries = entriesOf(summary, key);
  const columns = COLUMNS.filter(([column]) =>
    entries.some((entry) => (entry[column] || (entry[column] === 0 && key === "efficiency_by_region")) &&
      (!column.startsWith("thread_") || traceRows.length > 1)));
  const spreads = columns.filter(([column]) => column.startsWith("thread_")).length;
  /** @type {(text: string, colSpan: number, className: string) => Node} */
  const heading = (text, colSpan, className) => Object.assign(element("th", className, text), {colSpan});
  const groups = [heading("", 1 + columns.length - spreads, ""), heading(`${spread}, each thread's total`, spreads, "group")];
  const head = element("thead", "", spreads ? element("tr", "", ...groups) : "",
    element("tr", "", ...["Name", ...columns.map(([, title]) => title)].map((title) => heading(title, 1, ""))));
  const rows = entries.map((entry, index) => element("tr", "", nameCell(entry, summary, views, index),
    ...columns.map(([column, , format]) => element("td", "", entry[column] === null ? "" : format(entry[column] ?? 0)))));
  refill(byId("profile"),
    [rows.length ? element("table", "", head, element("tbody", "", ...rows)) : element("p", "quiet", "None in this window.")]);

  const hasCuts = [...byId("profile").querySelectorAll(".tag")].some(({textContent}) => textContent === "cut");
  const overhead = profile.overhead === null ? "" : profile.overhead < 0.001 ? "under 0.1%"
    : `about ${formatShare(profile.overhead)}`;
  byId("profile-notes").textContent = [
    meaning, spreads ? "Mean is over the threads that have the row, not over calls. Imbalance is 1 − mean / maximum." : "",
    key === "files" && summary.lacksFiles ? "There are too many pairs of a thread and a file, so some are missing." : "",
    hasCuts ? "Cut: a call crosses an end of the window, and only its time inside counts." : "",
    overhead && `The tracer's overhead is ${overhead}.`,
  ].filter(Boolean).join(" ");
}
