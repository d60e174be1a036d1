// A series of runs: plots of the speed-up and of the factors that limit it, and POP's table.

const CHART = {height: 220, left: 46, right: 18, top: 12, bottom: 42};

/** @type {[string, string, string][]} a key, a title and a colour */
const PLOTTED_FACTORS = [
  ["global_efficiency", "Global efficiency", INK], ["load_balance", "Load balance", "#f29a2e"],
  ["communication_efficiency", "Communication", "#22a385"], ["computation_scalability", "Computation", "#8a5cd0"],
];

/**
 * Plots lines over the number of threads, on a logarithmic scale.
 * @param {string} id of the canvas
 * @param {number[]} threads
 * @param {{values: (number | null)[], colour: string, isDashed?: boolean}[]} lines
 * @param {{ticks: number[], scale: (value: number) => number, format: (value: number) => string}} axis
 */
function drawChart(id, threads, lines, {ticks, scale, format}) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const {height, left, right, top, bottom} = CHART;
  const width = canvas.clientWidth;
  const context = sizeCanvas(canvas, width, height, devicePixelRatio);
  /** @type {(value: number, ends: number[], scaled: (value: number) => number) => number} */
  const along = (value, ends, scaled) =>
    (scaled(value) - scaled(ends[0])) / (scaled(ends[ends.length - 1]) - scaled(ends[0]) || 1);
  /** @type {(count: number) => number} */
  const x = (count) => left + 8 + along(count, threads, Math.log) * (width - left - right - 8);
  /** @type {(value: number) => number} */
  const y = (value) => height - bottom - along(value, ticks, scale) * (height - top - bottom);

  context.textAlign = "right";
  for (const tick of ticks) {
    context.fillStyle = "#e2e6ee";
    context.fillRect(left, Math.round(y(tick)), width - left, 1);
    context.fillStyle = QUIET;
    context.fillText(format(tick), left - 6, y(tick));
  }
  context.textAlign = "center";
  context.fillText("Threads", (left + width) / 2, height - 8);
  for (let i = 0, free = 0; i < threads.length; i++) {
    if (x(threads[i]) < free) continue;
    context.fillText(String(threads[i]), x(threads[i]), height - bottom + 14);
    free = x(threads[i]) + 36;
  }

  for (const {values, colour, isDashed} of lines) {
    const points = values.flatMap((value, i) => (value === null ? [] : [[x(threads[i]), y(value)]]));
    Object.assign(context, {strokeStyle: colour, fillStyle: colour, lineWidth: isDashed ? 1 : 2});
    context.setLineDash(isDashed ? [4, 4] : []);
    context.beginPath();
    points.forEach(([across, down]) => context.lineTo(across, down));
    context.stroke();
    for (const [across, down] of isDashed ? [] : points) {
      context.beginPath();
      context.arc(across, down, 3.5, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

/** @param {SeriesRun[]} series */
function drawScaling(series) {
  const threads = series.map((run) => run.threads ?? 1);
  const [speedups, ideal] = [series.map(({speedup}) => speedup), threads.map((count) => count / threads[0])];
  const powers = [...speedups, ...ideal, 2].map((speedup) => Math.log2(speedup || 1));
  const [low, high] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const stride = Math.ceil((high - low) / 8);
  drawChart("speedup", threads, [{values: ideal, colour: QUIET, isDashed: true}, {values: speedups, colour: ACCENT}], {
    ticks: Array.from({length: Math.ceil((high - low) / stride) + 1}, (_, i) => 2 ** (low + i * stride)),
    scale: Math.log, format: (tick) => `${Number(tick.toPrecision(tick < 1 ? 2 : 7))}×`,
  });

  const lines = PLOTTED_FACTORS.map(([key, , colour]) => ({values: series.map((run) => run[key]), colour}));
  const percents = [100, ...lines.flatMap(({values}) => values.flatMap((value) => (value === null ? [] : [100 * value])))];
  const [least, most] = [Math.min(90, ...percents), Math.max(...percents)];
  const step = [2, 5, 10, 20].find((size) => 6 * size >= most - least) ?? 50 * Math.ceil((most - least) / 300);
  const first = Math.floor(least / step);
  drawChart("factors", threads, lines.reverse(), {
    ticks: Array.from({length: Math.ceil(most / step - 0.1) - first + 1}, (_, i) => (first + i) * step / 100),
    scale: Number, format: (tick) => `${Math.round(100 * tick)}%`,
  });
}

/** @param {SeriesRun[]} series */
function scalingTable(series) {
  /** @type {[string, string, number][]} */
  const lines = [
    ["global_efficiency", "Global efficiency", -1], ["parallel_efficiency", "Parallel efficiency", 0],
    ...efficiencyLines(series[series.length - 1]), ["computation_scalability", "Computation scalability", 0],
    ["ipc_scalability", "Instructions per cycle", 1], ["instruction_scalability", "Instructions", 1],
    ["frequency_scalability", "Frequency", 1],
  ];
  /** @type {(title: string, depth: number, cells: Node[]) => Node} */
  const row = (title, depth, cells) => element("tr", `depth-${Math.max(0, depth)}`, element("td", "", title), ...cells);
  /** @type {(title: string, format: (run: SeriesRun) => string) => Node} */
  const plainRow = (title, format) => row(title, 1, series.map((run) => element("td", "", format(run))));
  /** @param {number | null | undefined} value */
  const shaded = (value) => {
    if (typeof value !== "number") return element("td", "");
    const cell = element("td", "", formatShare(value));
    cell.style.background = value < 0.8 ? `${efficiencyColour(value)}38` : "";
    return cell;
  };
  return element("table", "",
    element("thead", "", element("tr", "", ...["", ...series.map(({trace}) => trace.replace(/.*\/|\.prv(\.gz)?$/g, ""))]
      .map((title) => element("th", "", title)))),
    element("tbody", "",
      plainRow("Ranks, threads", ({ranks, threads}) => `${ranks}, ${threads}`),
      plainRow("Runtime", (run) => formatTime(run.runtime_ns ?? 0)),
      plainRow("Speed-up", ({speedup}) => speedup?.toFixed(2) ?? ""),
      ...lines.filter(([key]) => !key || series.some((run) => typeof run[key] === "number"))
        .map(([key, title, depth]) => row(title, depth, series.map((run) => shaded(run[key]))))));
}

/** @param {SeriesRun[]} given */
function showScaling(given) {
  const series = [...given].sort((a, b) => Number(a.threads) - Number(b.threads));
  byId("scaling").hidden = false;
  byId("scaling-kind").textContent = `${series[0].scaling} scaling; the dashed line is ideal`;
  byId("factor-keys").append(...PLOTTED_FACTORS.map(([, title, colour]) => element("span", "key", swatch(colour), title)));
  byId("scaling-table").append(scalingTable(series));
  const warnings = series.flatMap((run) => run.warnings.map((text) => element("li", "", `${run.trace}: ${text}`)));
  byId("scaling-warnings").append(...warnings);
  byId("scaling-warnings").hidden = !warnings.length;
  const largest = series[series.length - 1];
  byId("scaling-loss").append(largest.scaling_loss ?? "");
  new ResizeObserver(() => drawScaling(series)).observe(byId("scaling"));
}
