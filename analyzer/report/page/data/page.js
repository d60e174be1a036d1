// The page's data. A comparison has two runs, whose rows follow each other and whose windows both start at time 0.

/** @type {PageData} */
const pageData = JSON.parse(byId("data").textContent ?? "");

/** Each run, with what must be added to its times and to its rows. */
const runs = pageData.runs.map((run, index) => ({
  ...run,
  side: pageData.comparison ? ["before", "after"][index] : "",
  shift: pageData.comparison ? -run.from : 0,
  firstRow: index ? pageData.runs[0].rowNames.length : 0,
}));

/** @typedef {typeof runs[0]} Run */

const page = {
  name: pageData.comparison ? nameComparison(pageData.comparison) : runs[0].name,
  from: runs.length ? runs[0].from + runs[0].shift : 0,
  to: Math.max(0, ...runs.map(({to, shift}) => to + shift)),
  isServed: runs.some(({timeline}) => !timeline),
  /** @type {View[]} */
  views: [],
};
for (const view of runs.flatMap(({views}) => views)) {
  const known = page.views.find(({name}) => name === view.name);
  if (known) known.labels.push(...view.labels);
  else page.views.push(view);
}

/**
 * Leaves out the folder that all the runs share.
 * @param {Comparison} comparison
 */
function nameComparison({before, after}) {
  let folder = before[0].replace(/[^/]*$/, "");
  while (![...before, ...after].every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return [before, after].map(([first, ...rest]) => first.slice(folder.length) + (rest.length ? ` and ${rest.length} more` : ""))
    .join(" → ");
}
