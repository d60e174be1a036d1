// The efficiencies, the findings, the profile, the histogram and the matrix.
/* global QUIET, addTooltip, byId, element, formatCount, formatShare, formatSize, formatTime, makeTabs, sizeCanvas */
/* exported showEfficiency, showFindings, showProfile, showHistogram, showMatrix */

/**
 * @param {number} fraction
 * @param {string} colour
 */
function meter(fraction, colour) {
  const fill = element("i", "");
  Object.assign(fill.style, {width: `${100 * Math.min(1, fraction)}%`, background: colour});
  return element("span", "meter", fill);
}

/**
 * POP takes 80% as the line between good and worth a look.
 * @param {number} efficiency
 */
const efficiencyColour = (efficiency) => (efficiency >= 0.8 ? "#22a385" : efficiency >= 0.6 ? "#f29a2e" : "#d9485a");

/** @param {Report["efficiency"]} figures */
function showEfficiency(figures) {
  const overall = figures.parallel_efficiency;
  const hybrid = figures.mpi_parallel_efficiency !== null &&
    (figures.openmp_parallel_efficiency !== null || overall === null);
  const lines = [["load_balance", "Load balance"], ["communication_efficiency", "Communication"]];
  for (const [prefix, name] of hybrid ? [["mpi_", "MPI"], ["openmp_", "OpenMP"]] : []) {
    lines.push([`${prefix}parallel_efficiency`, name], ...lines.slice(0, 2).map(([key, title]) => [prefix + key, title]));
  }

  const panel = byId("efficiency");
  panel.append(element("div", "headline", element("b", "", overall === null ? "–" : formatShare(overall)),
    element("span", "", "parallel efficiency")));
  for (const [key, title] of lines) {
    const value = figures[key];
    if (value === null) continue;
    panel.append(element("div", key.endsWith("parallel_efficiency") ? "metric major" : "metric",
      element("span", "", title), meter(value, efficiencyColour(value)), element("span", "", formatShare(value))));
  }
  if (figures.ipc) {
    panel.append(element("div", "metric major", element("span", "", "Instructions per cycle"), element("span", ""),
      element("span", "", figures.ipc.toFixed(2))));
  }
}

/** @param {Report["efficiency"]} efficiency */
function showFindings({findings, warnings}) {
  byId("findings").append(...findings.map(({share, title, text}) => element("li", "",
    element("span", "cost", formatShare(share)), element("div", "", element("b", "", title), element("p", "", text)))));
  if (!findings.length) byId("findings").replaceWith(element("p", "quiet", "No loss stands out."));
  byId("warnings").append(...warnings.map((warning) => element("li", "", warning)));
  byId("warnings").hidden = !warnings.length;
}

/** @param {Entry[]} entries */
function profileTable(entries) {
  /** @type {(fraction: number) => Node} */
  const bar = (fraction) => element("span", "", formatShare(fraction), meter(fraction, "#3566d6"));
  /** @type {[string, string, (figure: number) => Node | string][]} */
  const all = [
    ["share", "Share", bar], ["busy", "Busy", bar], ["calls", "Calls", formatCount], ["time_ns", "Time", formatTime],
    ["inclusive_ns", "Inclusive", formatTime], ["exclusive_ns", "Exclusive", formatTime],
    ["waiting_ns", "Waiting", formatTime], ["bytes", "Bytes", formatSize],
    ["bytes_per_second", "Bandwidth", (rate) => `${formatSize(rate)}/s`], ["ipc", "IPC", (ipc) => ipc.toFixed(2)],
    ["thread_min_ns", "Minimum", formatTime], ["thread_mean_ns", "Mean", formatTime],
    ["thread_max_ns", "Maximum", formatTime], ["thread_imbalance", "Imbalance", formatShare],
  ];
  const columns = all.filter(([key]) => entries.some((entry) => entry[key]));
  const rows = entries.map((entry) => {
    const place = entry.location && !entry.name.includes(entry.location) ? entry.location : "";
    const name = element("td", "", entry.name, element("span", "quiet", place),
      element("span", "quiet", entry.untraced_calls ? "throttled" : ""));
    name.style.paddingLeft = `${14 * (entry.depth ?? 0)}px`;
    return element("tr", "", name, ...columns.map(([key, , format]) => {
      const figure = entry[key];
      return element("td", "", figure === null ? "" : format(figure));
    }));
  });
  const headings = ["Name", ...columns.map(([, heading]) => heading)];
  return element("table", "", element("tr", "", ...headings.map((heading) => element("th", "", heading))), ...rows);
}

/** @param {Report["profile"]} profile */
function showProfile(profile) {
  /** @type {[ProfileTable, string][]} */
  const tables = [
    ["functions", "Functions and regions"], ["mpi", "MPI calls"], ["call_paths", "Call paths"], ["kernels", "Kernels"],
    ["transfers", "Transfers"], ["devices", "Devices"], ["accelerator_calls", "CUDA and OpenCL calls"],
    ["other_calls", "Other calls"], ["states", "States"],
  ];
  const useful = tables.filter(([key]) => profile[key].some((entry) => key !== "call_paths" || entry.depth));
  makeTabs(byId("profile-tabs"),
    useful.map(([key, title]) => ({title, show: () => byId("profile").replaceChildren(profileTable(profile[key]))})));
  if (profile.overhead === null) return;
  const overhead = profile.overhead < 0.001 ? "under 0.1%" : `about ${formatShare(profile.overhead)}`;
  byId("overhead").textContent = `Tracer's overhead: ${overhead}`;
}

/** @param {Report["histogram"]} bins */
function showHistogram(bins) {
  const highest = Math.max(...bins.map(({share}) => share));
  const columns = bins.map(({from, to, count, time_ns: time, share}) => {
    const fill = element("i", "");
    fill.style.height = `${count ? Math.max(0.5, 100 * share / highest) : 0}%`;
    const column = element("div", "column", element("span", "quiet", share >= 0.02 ? `${Math.round(100 * share)}%` : ""), fill);
    if (bins.length <= 10 || /^10*$/.test(String(from))) column.append(element("span", "quiet edge", formatTime(from)));
    addTooltip(column, () => `${formatTime(from)} to ${formatTime(to)}\n${formatCount(count)} bursts, ${formatTime(time)}`);
    return column;
  });
  byId("histogram").append(bins.length ? element("div", "columns", ...columns) : element("p", "quiet", "No useful time."));
}

/** @param {Report} report */
function showMatrix({matrix, matrixGroup, profile}) {
  if (!matrix.length) {
    byId("matrix").append(element("p", "quiet", "No point-to-point messages."));
    return;
  }
  const [margin, side] = [42, 288];
  const size = Math.ceil(profile.ranks / matrixGroup);
  const cell = side / size;
  const gap = cell > 8 ? 1.5 : 0;
  const most = Math.max(...matrix.map(({bytes}) => bytes));
  const canvas = document.createElement("canvas");
  const context = sizeCanvas(canvas, margin + side, margin + side, 2 * devicePixelRatio);
  const pairs = new Map(matrix.map((pair) => [(pair.sender - 1) * size + pair.receiver - 1, pair]));
  for (let index = 0; index < size * size; index++) {
    const pair = pairs.get(index);
    context.fillStyle = pair ? `hsl(222, 66%, ${88 - 50 * pair.bytes / (most || 1)}%)` : "#f4f6fa";
    context.fillRect(margin + index % size * cell, margin + Math.floor(index / size) * cell, cell - gap, cell - gap);
  }

  context.fillStyle = QUIET;
  context.textAlign = "center";
  for (let index = 0; index < size; index += Math.ceil(size / 8)) {
    context.fillText(String(index * matrixGroup), margin + (index + 0.5) * cell, margin - 10);
    context.fillText(String(index * matrixGroup), margin - 14, margin + (index + 0.5) * cell, 24);
  }
  context.fillText("Receiver", margin + side / 2, 10);
  context.rotate(-Math.PI / 2);
  context.fillText("Sender", -margin - side / 2, 7);

  /** @type {(index: number) => string} */
  const ranks = (index) => (matrixGroup === 1 ? `rank ${index}`
    : `ranks ${index * matrixGroup}–${Math.min(profile.ranks, (index + 1) * matrixGroup) - 1}`);
  addTooltip(canvas, ({offsetX, offsetY}) => {
    const [to, from] = [offsetX, offsetY].map((at) => Math.floor((at * (margin + side) / canvas.clientWidth - margin) / cell));
    const pair = to >= 0 && pairs.get(from * size + to);
    return pair ? `${ranks(from)} → ${ranks(to)}\n${formatSize(pair.bytes)} in ${formatCount(pair.messages)} messages` : "";
  });
  const grouping = matrixGroup > 1 ? `A cell is ${matrixGroup} ranks by ${matrixGroup}. ` : "";
  byId("matrix").append(canvas, element("p", "quiet", `${grouping}The darkest is ${formatSize(most)}.`));
}
