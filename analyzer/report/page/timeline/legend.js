// The legend: the values that are in view, largest first, with their shares.

const SHORT_LEGEND = 12;
const LONG_LEGEND = 500;

/** @type {(label: string) => boolean} */
const matchesSearch = (label) => label.toLowerCase().includes(state.search.trim().toLowerCase());
/** @type {(label: string) => boolean} */
const isPicked = (label) => (state.pick ? label === state.pick : matchesSearch(label));

class Legend {
  constructor() {
    this.isLong = false;
    /** @type {{label: string, name: string, colour: Colour, share: number}[]} those that are shown */
    this.keys = [];
    this.highestRate = 0;
    /** @type {Set<string>} */
    this.throttled = new Set();
  }

  /**
   * @param {Picture} picture
   * @param {ReturnType<paintRows>} painted
   */
  show(picture, painted) {
    this.highestRate = painted.highestRate;
    /** @type {Map<string, {value: Value, share: number}>} */
    const byLabel = new Map();
    painted.shares.forEach((share, index) => {
      const value = picture.values[index];
      if (share > 0 && matchesSearch(value.label)) {
        byLabel.set(value.label, {value, share: share + (byLabel.get(value.label)?.share ?? 0)});
      }
    });
    const ranked = [...byLabel.values()].sort((a, b) => b.share - a.share);
    const shown = ranked.filter(({value}, rank) =>
      rank < (this.isLong ? LONG_LEGEND : SHORT_LEGEND) || value.label === state.pick);
    const names = shortenNames(shown.map(({value}) => value.label));
    this.keys = shown.map(({value, share}, i) =>
      ({label: value.label, name: names[i], colour: colourOf(picture.view, value), share}));

    const buttons = this.keys.map(({label, name, colour, share}) => {
      const figure = element("span", "quiet", formatShare(share) + (this.throttled.has(label) ? ", throttled" : ""));
      const key = button("key", `value ${label}`, () => update({pick: label === state.pick ? "" : label}), swatch(css(colour)),
        element("span", "", name), figure);
      return pressed(name === label ? key : addTooltip(key, label), label === state.pick);
    });
    const more = ranked.length - shown.length;
    if (ranked.length > SHORT_LEGEND && (more || this.isLong)) {
      buttons.push(button("key link", "more", () => {
        this.isLong = !this.isLong;
        this.show(picture, painted);
      }, this.isLong ? `Fewer${more ? ` (a search finds ${formatCount(more)} more)` : ""}` : `${formatCount(more)} more`));
    }
    const absent = element("span", "key quiet",
      state.search ? "No name in view matches the search." : "Nothing of this view is here.");
    const scale = hasAmounts(picture.view) && rampScale("0", formatShade(picture.view, this.highestRate));
    refill(byId("legend"), scale ? [scale] : buttons.length ? buttons : [absent]);
  }
}
