// Saves the timeline as a picture that says what it shows.

const SAVED_SCALE = 2;
const SAVED_LINE = 19;
const SAVED_MARGIN = 14;

/**
 * Lays items out in lines. Returns each one's place, as x and a line's number.
 * @param {number[]} widths
 * @param {number} room
 */
function flow(widths, room) {
  let [x, line] = [0, 0];
  return widths.map((width) => {
    if (x && x + width > room) [x, line] = [0, line + 1];
    x += width;
    return [x - width, line];
  });
}

/** @param {TimelinePanel} timeline */
function savePicture(timeline) {
  const [rows, steps, stack, canvas] = [0, 1, 2, 3].map(() => document.createElement("canvas"));
  timeline.paint(rows, SAVED_SCALE);
  if (timeline.steps.count) timeline.paintSteps(steps, SAVED_SCALE);
  if (timeline.showsStack()) timeline.paintStack(stack, SAVED_SCALE);
  const width = rows.width / SAVED_SCALE;
  const plots = [rows, ...(timeline.steps.count ? [steps] : []), ...(timeline.showsStack() ? [stack] : [])];

  const someRows = state.rows < WHOLE.rows ? `${rowName(state.firstRow)} to ${rowName(state.firstRow + state.rows - 1)}` : "";
  const title = [page.name, viewTitle(state.view), formatSpan(state), someRows, state.path ? "with the critical path" : ""];
  const selection = byId("selection").textContent;
  const notes = [
    hasAmounts(state.view) && `From light to dark: 0 to ${formatShade(state.view, timeline.legend.highestRate)}.`,
    state.pick && `Picked out: ${state.pick}.`, state.search && `Picked out: names with "${state.search}".`,
    selection && `Selected: ${selection}.`, timeline.reduction(), ...timeline.thinnings(),
  ].filter(Boolean).join(" ");

  const ruler = sizeCanvas(canvas, 1, 1, 1);
  const keys = timeline.legend.keys.map(({name, colour, share}) => ({text: `${name}  ${formatShare(share)}`, colour}));
  const words = notes ? notes.split(" ") : [];
  const keyPlaces = flow(keys.map(({text}) => ruler.measureText(text).width + 32), width);
  const wordPlaces = flow(words.map((word) => ruler.measureText(`${word} `).width), width);
  const [keysHeight, notesHeight] = [keyPlaces, wordPlaces].map((places) =>
    (places.length && places[places.length - 1][1] + 1) * SAVED_LINE);
  const plotsHeight = plots.reduce((sum, {height}) => sum + height / SAVED_SCALE, 0);

  const height = 2 * SAVED_LINE + plotsHeight + keysHeight + notesHeight;
  const context = sizeCanvas(canvas, width + 2 * SAVED_MARGIN, height + 2 * SAVED_MARGIN, SAVED_SCALE);
  context.translate(SAVED_MARGIN, SAVED_MARGIN);
  Object.assign(context, {fillStyle: INK, font: `600 ${FONT.replace("12px", "14px")}`});
  context.fillText(title.filter(Boolean).join("  ·  "), 0, 8, width);
  context.font = FONT;
  context.translate(0, SAVED_LINE + 4);
  for (const plot of plots) {
    context.drawImage(plot, 0, 0, width, plot.height / SAVED_SCALE);
    context.translate(0, plot.height / SAVED_SCALE);
  }
  keyPlaces.forEach(([x, line], i) => {
    context.fillStyle = css(keys[i].colour);
    context.fillRect(x, (line + 1) * SAVED_LINE - 6, 11, 11);
    context.fillStyle = INK;
    context.fillText(keys[i].text, x + 16, (line + 1) * SAVED_LINE, width - 16);
  });
  context.fillStyle = QUIET;
  wordPlaces.forEach(([x, line], i) => context.fillText(words[i], x, keysHeight + (line + 1) * SAVED_LINE, width));
  Object.assign(document.createElement("a"), {href: canvas.toDataURL(), download: `${runs[runs.length - 1].name}.png`}).click();
}
