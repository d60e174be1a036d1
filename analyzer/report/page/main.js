// Fills the page from its data.
/* global TimelinePanel, byId, element, formatCount, formatTime, showEfficiency, showFindings, showHistogram,
   showMatrix, showProfile */

/** @type {Report} */
const report = JSON.parse(byId("data").textContent ?? "");

/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

const {from: start, to: finish} = report.timeline;
document.title = `${report.name}: trace report`;
byId("name").textContent = report.name;
byId("facts").textContent = [
  plural(report.profile.ranks, "rank"),
  plural(report.profile.threads, "thread"),
  formatTime(finish - start) + (start ? ` from ${formatTime(start)}` : ""),
  report.date,
].join(" · ");
byId("footer").append(...[
  ...report.profile.notes.map(({text}) => text).filter((note) => !report.efficiency.warnings.join().includes(note)),
  `Made by Tracecc ${report.version}. The profile's tables have their largest rows; traceprv profile has all.`,
].map((line) => element("div", "", line)));

showEfficiency(report.efficiency);
showFindings(report.efficiency);
showProfile(report.profile);
showHistogram(report.histogram);
showMatrix(report);
new TimelinePanel(report);
