// The histogram of useful bursts. A bar leads to its longest burst.

/** @param {Summary} summary */
function showHistogram({histogram: bins, bursts}) {
  const highest = Math.max(...bins.map(({share}) => share));
  /** @type {(index: number) => boolean} A label would run into a higher neighbour of a narrow bar. */
  const hasRoom = (index) => bins.length <= 16 || [-1, 1].every((side) => !(bins[index + side]?.share > bins[index].share));
  const columns = bins.map(({from, to, count, time_ns: time, share}, index) => {
    const place = longestOf(bursts.filter((burst) => burst.to - burst.from >= from && burst.to - burst.from < to));
    const fill = element("i", "");
    fill.style.height = `${count ? Math.max(0.5, 100 * share / highest) : 0}%`;
    const parts = [element("span", "quiet", share >= 0.02 && hasRoom(index) ? `${Math.round(100 * share)}%` : ""), fill,
      bins.length <= 8 || /^10*$/.test(String(from)) ? element("span", "quiet edge", formatTime(from)) : ""];
    if (!place) return element("div", "column", ...parts);

    const text = `${formatTime(from)} to ${formatTime(to)}\n` +
      `${plural(count, "burst")}, ${formatTime(time)}, ${formatShare(share)} of the useful time`;
    const lead = () => showPlace(place, [pageRow(place.row)], {view: "states", at: place.from});
    const column = button("column", String(from), lead, ...parts);
    column.setAttribute("aria-label", text);
    return addTooltip(column, text);
  });
  refill(byId("histogram"), [bins.length ? element("div", "columns", ...columns) : element("p", "quiet", "No useful time.")]);
}
