// What leads the page of a program that was not rebuilt: its hot functions, and the balance of its threads.

const HOT_FUNCTIONS = 8;
const MOST_BARS = 10;

/** @param {Summary} summary */
function showHotFunctions(summary) {
  const entries = summary.profile.sampled_functions.filter(({samples}) => samples).slice(0, HOT_FUNCTIONS);
  const names = shortenNames(entries.map(({name}) => name));
  refill(byId("hot-functions"), entries.map((entry, i) => {
    const place = longestOf(placesOf(entry, summary, ["samples"]));
    const line = summary.profile.sampled_lines.find(({name}) => name === entry.name)?.location;
    const item = button("ranked", entry.name, () => place && showNamedPlace(place),
      element("span", "", names[i], element("span", "quiet", line ? `most at ${line}` : "")), meter(entry.share ?? 0, ACCENT),
      element("span", "", formatShare(entry.share ?? 0)));
    return names[i] === entry.name ? item : addTooltip(item, entry.name);
  }));
}

/** @param {Summary} summary */
function showThreadBalance({samples, from, to}) {
  const threads = [...samples.keys()].filter((row) => samples[row]);
  const most = threads.reduce((highest, row) => Math.max(highest, samples[row]), 0);
  const mean = threads.reduce((sum, row) => sum + samples[row], 0) / threads.length;
  const ranked = [...threads].sort((a, b) => samples[b] - samples[a]);
  const hidden = threads.length - MOST_BARS;
  const bars = (hidden > 0 ? [...ranked.slice(0, MOST_BARS / 2), ...ranked.slice(-MOST_BARS / 2)] : threads).map((row) =>
    button("ranked", String(row), () => showPlace({from, to}, [pageRow(row)], {view: "samples", from, to}),
      element("span", "", traceRowName(row)), meter(samples[row] / most, ACCENT),
      element("span", "", formatCount(samples[row]))));
  if (hidden > 0) bars.splice(MOST_BARS / 2, 0, element("p", "quiet", `${plural(hidden, "thread")} between these`));

  const idle = samples.length - threads.length;
  const meaning = threads.length > 1 ? "mean / maximum of the samples" : "one thread has all samples";
  const balance = element("b", "", threads.length > 1 ? formatShare(mean / most) : "–");
  refill(byId("thread-balance"), [
    element("div", "headline", balance, element("span", "quiet", meaning)), ...bars,
    idle ? element("p", "quiet", `Left out: ${plural(idle, "row")} without samples.`) : "",
  ]);
}

/** @param {Summary} summary of the whole page */
function showSamples(summary) {
  const {functions, sampled_functions: sampled} = summary.profile;
  const leads = sampled.length > 0 && !functions.some(({kind}) => kind === "function");
  byId("hot-panel").hidden = byId("balance-panel").hidden = !leads;
  if (!leads) return;
  showHotFunctions(summary);
  showThreadBalance(summary);
}
