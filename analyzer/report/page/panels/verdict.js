// What is wrong: the diagnosis of a hang, the efficiencies, and the findings with their source.

const LARGE_LOSS = 0.05;

/**
 * POP takes 80% as the line between good and worth a look.
 * @param {number} efficiency
 */
const efficiencyColour = (efficiency) => (efficiency >= 0.8 ? "#22a385" : efficiency >= 0.6 ? "#f29a2e" : "#d9485a");

/**
 * The lines of POP's hierarchy: a key, a title, and a depth. A line without a key is a heading.
 * @param {Figures} figures
 * @returns {[string, string, number][]}
 */
function efficiencyLines(figures) {
  /** @type {(key: string) => boolean} */
  const has = (key) => typeof figures[key] === "number";
  /** @type {(prefix: string) => [string, string, number][]} */
  const factors = (prefix) =>
    [[`${prefix}load_balance`, "Load balance", 1], [`${prefix}communication_efficiency`, "Communication", 1]];
  /** @type {[string, string, number][]} */
  const network = [["serialisation_efficiency", "Serialisation", 2], ["transfer_efficiency", "Transfer", 2]];
  /** @type {[string, string, number][]} */
  const teams = [["openmp_serial_efficiency", "Serial code", 1], ["openmp_region_balance", "Balance in regions", 1],
    ["openmp_scheduling_efficiency", "Scheduling", 1]];
  const isHybrid = has("mpi_parallel_efficiency") && (has("openmp_parallel_efficiency") || !has("parallel_efficiency"));

  const lines = factors("");
  if (isHybrid) lines.push(["mpi_parallel_efficiency", "MPI", 0], ...factors("mpi_"));
  lines.push(...network);
  if (isHybrid) lines.push(["openmp_parallel_efficiency", "OpenMP", 0], ...factors("openmp_"));
  if (teams.some(([key]) => has(key))) lines.push(["", "Within OpenMP", 0], ...teams);
  lines.push(["device_parallel_efficiency", "Devices", 0], ...factors("device_"),
    ["device_orchestration_efficiency", "Orchestration", 1],
    ["offload_efficiency", "Offload", 0]);
  return lines.filter(([key]) => !key || has(key));
}

/** @param {Figures} figures */
function showEfficiency(figures) {
  const {parallel_efficiency: overall, from_ns: from, to_ns: to, ipc} = figures;
  /** @type {(depth: number, ...parts: (Node | string)[]) => Node} */
  const metric = (depth, ...parts) => element("div", `metric depth-${depth}`, ...parts.map((part) => element("span", "", part)));
  byId("efficiency").replaceChildren(
    element("div", "headline", element("b", "", overall === null ? "–" : formatShare(overall)), "parallel efficiency"),
    ...efficiencyLines(figures).map(([key, title, depth]) => {
      const value = figures[key] ?? 0;
      return key ? metric(depth, title, meter(value, efficiencyColour(value)), formatShare(value)) : metric(depth, title, "", "");
    }),
    ipc ? metric(0, "Instructions per cycle", "", ipc.toFixed(2)) : "",
  );
  byId("efficiency-span").textContent = figures.outside_ns ? formatSpan({from: from ?? 0, to: to ?? 0}) : "";
}

/** @param {Excerpt} excerpt */
function sourceListing({problem, isNewer, line, firstLine, lines}) {
  if (problem) return [element("p", "quiet", `The source is not shown: ${problem}`)];
  const texts = lines.map((text) => text.replace(/\t/g, "    "));
  const indent = Math.min(...texts.filter(Boolean).map((text) => text.search(/\S|$/)));
  const listing = element("pre", "source", ...texts.map((text, i) => element(firstLine + i === line ? "mark" : "span", "",
    element("i", "", String(firstLine + i)), `${text.slice(indent)}\n`)));
  const warning = "This file has changed since the trace was written, so its lines may have moved.";
  return [listing, isNewer ? element("p", "quiet", warning) : ""];
}

/**
 * @param {Finding} finding
 * @param {number} index
 * @param {Excerpt | undefined} excerpt
 */
function findingItem(finding, index, excerpt) {
  const {title, text, share, gain_ns: gain, rank, region, location} = finding;
  const span = findingSpan(finding);
  const row = rank === null ? -1 : pageRow(traceRows.findIndex(({task}) => task === rank));
  const show = () => showPlace(span ?? WHOLE, [row], {finding: index, view: "states"});
  const lead = button("link", "show", show, "Show in the timeline");
  const cost = element("b", share >= LARGE_LOSS ? "cost large" : "cost", formatShare(share));
  // The finding's text rounds down to three digits.
  const shownGain = gain - gain % 10 ** Math.max(0, String(Math.round(gain)).length - 3);
  const where = element("span", "quiet", [location ?? region, formatTime(shownGain)].filter(Boolean).join(" · "));
  const details = element("details", "", element("summary", "", cost, element("span", "", element("b", "", title), where)),
    element("p", "", text), ...(excerpt ? sourceListing(excerpt) : []));
  details.toggleAttribute("open", !index);
  return element("li", "", details, span || row >= 0 ? lead : "");
}

/** @param {Verdict} verdict */
function showVerdict({efficiency, sources}) {
  const {findings, findings_withheld: withheld, warnings, hang} = efficiency;
  showEfficiency(efficiency);
  const items = findings.map((finding, index) =>
    findingItem(finding, index, sources.find(({location}) => location === finding.location)));
  const absence = element("p", "quiet", withheld ?? "No loss stands out.");
  byId("findings").replaceChildren(items.length ? element("ol", "", ...items) : absence);
  byId("findings-unit").hidden = !items.length;
  for (const [id, sentences] of /** @type {const} */ ([["warnings", warnings], ["hang", hang]])) {
    byId(id).replaceChildren(...sentences.map((sentence) => element("li", "", sentence)));
  }
  byId("warnings").hidden = !warnings.length;
  byId("hang-panel").hidden = !hang.length;
  byId("has-source").hidden = page.isServed || sources.every(({problem}) => problem);
}
