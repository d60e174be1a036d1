// The controls above the timeline. None of them changes its size, so that nothing moves under the pointer.

function setUpViews() {
  const menu = /** @type {HTMLSelectElement} */ (byId("more-views"));
  const names = page.views.map(({name}) => name);
  const others = names.filter((name) => !VIEW_TITLES.has(name));
  /** @type {[string, string[]][]} */
  const groups = [["Configurations", others.filter(isConfigured)], ["Counters", others.filter(isCounter)],
    ["Event types", others.filter((name) => !isCounter(name) && !isConfigured(name))]];
  for (const [label, views] of groups.filter((group) => group[1].length)) {
    menu.append(Object.assign(element("optgroup", "", ...views.map((name) => new Option(viewTitle(name), name))), {label}));
  }
  menu.hidden = !others.length;
  menu.addEventListener("change", () => update({view: menu.value, pick: ""}));

  const show = () => {
    refill(byId("views"), names.filter((name) => VIEW_TITLES.has(name)).map((view) =>
      pressed(button("", view, () => update({view, pick: ""}), viewTitle(view)), view === state.view)));
    menu.value = others.includes(state.view) ? state.view : "";
  };
  stateListeners.push((changed) => changed("view") && show());
  show();
}

function setUpRange() {
  const [fromField, toField] = [inputById("from"), inputById("to")];
  let isTyping = false;
  const show = () => {
    for (const [field, time] of /** @type {const} */ ([[fromField, state.from], [toField, state.to]])) {
      field.value = field.defaultValue = formatTime(time, (state.to - state.from) / 1000);
      field.setCustomValidity("");
    }
  };
  /** @type {(field: HTMLInputElement, shown: number) => number} */
  const read = (field, shown) => (field.value === field.defaultValue ? shown : parseTime(field.value));

  for (const field of [fromField, toField]) {
    const apply = () => {
      const [from, to] = [read(fromField, state.from), read(toField, state.to)];
      const problem = Number.isNaN(from + to) ? "A time has a unit: 1.5s, 20ms, 300us or 40ns."
        : from >= to ? "The start must come before the end."
          : from >= WHOLE.to || to <= WHOLE.from ? `This page has the time from ${formatSpan(WHOLE)}.` : "";
      [fromField, toField].forEach((other) => other.setCustomValidity(other === field ? problem : ""));
      if (problem) return false;
      isTyping = true;
      jump({from: Math.max(from, WHOLE.from), to: Math.min(to, WHOLE.to)});
      isTyping = false;
      return true;
    };
    field.addEventListener("change", apply);
    field.addEventListener("keydown", ({key}) => {
      if (key === "Escape" || (key === "Enter" && apply())) show();
      else if (key === "Enter") field.reportValidity();
    });
  }
  stateListeners.push((changed) => changed("from", "to") && !isTyping && show());
  show();
}

/** @param {TimelinePanel} timeline */
function setUpToolbar(timeline) {
  setUpViews();
  setUpRange();
  for (const key of /** @type {const} */ (["messages", "stack", "path"])) {
    const box = inputById(`show-${key}`);
    box.addEventListener("change", () => update({[key]: box.checked}));
    stateListeners.push(() => (box.checked = state[key]));
  }
  byId("stack-option").hidden = !hasView("code");
  byId("messages-option").hidden = pageRows.length === 1 || runs.every((run) => run.timeline?.messageCount === 0);
  byId("path-option").hidden = Boolean(pageData.comparison);
  byId("zoom-in").addEventListener("click", () => zoom(0.5));
  byId("zoom-out").addEventListener("click", () => zoom(2));
  byId("reset").addEventListener("click", reset);
  byId("save").addEventListener("click", () => savePicture(timeline));
}
