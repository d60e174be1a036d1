// The search. While it has a text, the timeline fades all other names, and a list leads to the longest instance of each.

const MOST_MATCHES = 12;

/** @param {() => Promise<Summary>} getSummary of the whole page */
function setUpSearch(getSummary) {
  const [field, list] = [inputById("search"), byId("matches")];
  const listLatest = latestOnly(list);

  const showMatches = () => listLatest(async (signal) => {
    list.hidden = !field.value.trim();
    if (list.hidden) return;
    if (!list.children.length) refill(list, [element("span", "quiet", "Reading the trace's names…")]);
    const {names} = await getSummary();
    if (signal.aborted) return;
    const matches = longestOfEach(names.filter(({label}) => matchesSearch(label)), ({view, label}) => `${view} ${label}`);
    const shown = matches.slice(0, MOST_MATCHES);
    const rest = matches.length ? `and ${formatCount(matches.length - shown.length)} more` : "No name matches.";
    refill(list, [
      ...shown.map((place) => button("", `${place.view} ${place.label}`, () => showNamedPlace(place),
        element("span", "", place.label), element("span", "quiet", viewTitle(place.view)))),
      shown.length && shown.length === matches.length ? "" : element("span", "quiet", rest),
    ]);
  });

  field.addEventListener("input", () => {
    update({search: field.value, pick: ""});
    showMatches();
  });
  field.addEventListener("focus", showMatches);
  field.addEventListener("keydown", (event) => {
    const first = list.hidden ? null : list.querySelector("button");
    if (event.key === "Enter") first?.click();
    else if (event.key === "ArrowDown") first?.focus();
    else if (event.key === "Escape") list.hidden = true;
    else return;
    event.preventDefault();
  });
  // Safari gives a clicked button no focus, and the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  byId("search-box").addEventListener("focusout", ({relatedTarget}) => {
    if (!byId("search-box").contains(/** @type {Node | null} */ (relatedTarget))) list.hidden = true;
  });
  stateListeners.push((changed) => changed("search") && (field.value = state.search));
}

/**
 * The longest of the places that have each key.
 * @template {Place} P
 * @param {P[]} places
 * @param {(place: P) => string} keyOf
 */
function longestOfEach(places, keyOf) {
  /** @type {Map<string, P>} */
  const longest = new Map();
  for (const place of places) {
    const other = longest.get(keyOf(place));
    if (!other || place.to - place.from > other.to - other.from) longest.set(keyOf(place), place);
  }
  return [...longest.values()];
}

/**
 * @template {Place} P
 * @param {P[]} places
 * @returns {P | undefined}
 */
const longestOf = (places) => longestOfEach(places, () => "")[0];
