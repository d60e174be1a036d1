// Numbers in words, and DOM helpers. Text from the trace only ever becomes text nodes.

const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;
const TIME_UNITS = ["ns", "µs", "ms", "s"];

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(id: string) => HTMLInputElement} */
const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * @param {number} amount
 * @param {string[]} units each 1000 times the one before
 * @param {number} [step] if given, amounts this far apart read differently
 */
function formatAmount(amount, units, step) {
  const rounded = Math.abs(step ? amount : Number(amount.toPrecision(3)));
  const power = clamp(Math.floor(Math.log10(rounded || 1) / 3), 0, units.length - 1);
  const scaled = amount / 1000 ** power;
  const decimals = step ? Math.ceil(3 * power - Math.log10(step) - 1e-9) : 2 - Math.floor(Math.log10(Math.abs(scaled) || 1));
  return `${Number(scaled.toFixed(clamp(decimals, 0, 3 * power)))} ${units[power]}`;
}

/** @type {(ns: number, step?: number) => string} */
const formatTime = (ns, step) => formatAmount(ns, TIME_UNITS, step);
/** @type {(span: Span) => string} */
const formatSpan = ({from, to}) => [from, to].map((time) => formatTime(time, (to - from) / 100 || 1)).join(" to ");
/** @type {(bytes: number) => string} */
const formatSize = (bytes) => formatAmount(bytes, ["B", "kB", "MB", "GB", "TB"]);
/** @type {(perNanosecond: number) => string} */
const formatRate = (perNanosecond) => formatAmount(1e9 * perNanosecond, ["/s", "k/s", "M/s", "G/s", "T/s"]);
/** @type {(fraction: number) => string} */
const formatShare = (fraction) => (fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`);
/** @type {(count: number) => string} */
const formatCount = (count) => count.toLocaleString("en");
/** @type {(count: number, noun: string) => string} */
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Reads a time with its unit, as traceprv does. NaN if it is none.
 * @param {string} text
 */
function parseTime(text) {
  const [, number, unit] = /^\s*(\d+\.?\d*|\.\d+)\s*([nuµμm]?s)\s*$/.exec(text.trim() === "0" ? "0s" : text) || [];
  return unit ? Math.round(Number(number) * 1000 ** TIME_UNITS.indexOf(unit.replace(/[uμ]/, "µ"))) : NaN;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {string} key tells the button from the others of its container, for `refill`
 * @param {() => void} act
 * @param {...(Node | string)} children
 */
function button(className, key, act, ...children) {
  const made = element("button", className, ...children);
  made.dataset.key = key;
  made.addEventListener("click", act);
  return made;
}

/**
 * @param {HTMLElement} target
 * @param {boolean} isPressed
 */
function pressed(target, isPressed) {
  target.setAttribute("aria-pressed", String(isPressed));
  return target;
}

/**
 * @param {number} fraction
 * @param {string} colour
 */
function meter(fraction, colour) {
  const fill = element("i", "");
  Object.assign(fill.style, {width: `${100 * clamp(fraction, 0, 1)}%`, background: colour});
  return element("span", "meter", fill);
}

/** @param {string} colour */
function swatch(colour) {
  const made = element("i", "swatch");
  made.style.background = colour;
  return made;
}

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
function plainTable(headings, rows) {
  return element("table", "", element("thead", "", element("tr", "", ...headings.map((text) => element("th", "", text)))),
    element("tbody", "", ...rows.map((cells) => element("tr", "", ...cells.map((cell) => element("td", "", cell))))));
}

/**
 * Replaces a container's content, and keeps the focus. Its buttons are one stop for Tab, and the arrows move among them.
 * @param {HTMLElement} container
 * @param {(Node | string)[]} children
 */
function refill(container, children) {
  const focused = container.contains(document.activeElement) ? /** @type {HTMLElement} */ (document.activeElement) : null;
  container.replaceChildren(...children);
  const buttons = [...container.querySelectorAll("button")];
  const current = buttons.find(({dataset}) => dataset.key === focused?.dataset.key) ??
    buttons.find((other) => other.getAttribute("aria-pressed") === "true") ?? buttons[0];
  buttons.forEach((other) => (other.tabIndex = other === current ? 0 : -1));
  if (focused && focused !== container) current?.focus({preventScroll: true});

  container.onkeydown = (event) => {
    const from = buttons.findIndex((other) => other === event.target);
    const to = {ArrowLeft: from - 1, ArrowUp: from - 1, ArrowRight: from + 1, ArrowDown: from + 1, Home: 0,
      End: buttons.length - 1}[event.key];
    if (from < 0 || to === undefined || isBrowserKey(event)) return;
    event.preventDefault();
    buttons[clamp(to, 0, buttons.length - 1)].focus();
    buttons.forEach((other) => (other.tabIndex = other === document.activeElement ? 0 : -1));
  };
}

/** @type {(event: KeyboardEvent) => boolean} */
const isBrowserKey = (event) => event.ctrlKey || event.metaKey || event.altKey;

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {string} text empty to hide it
 */
function showTooltip({clientX, clientY}, text) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  tooltip.textContent = text;
  tooltip.style.left = "0";
  const below = clientY + 16;
  tooltip.style.left = `${clamp(clientX + 14, 0, innerWidth - tooltip.offsetWidth - 24)}px`;
  tooltip.style.top = `${Math.max(0, below + tooltip.offsetHeight < innerHeight ? below : below - 28 - tooltip.offsetHeight)}px`;
}

const hideTooltip = () => showTooltip({clientX: 0, clientY: 0}, "");

/**
 * Shows a text while the target has the pointer or the focus.
 * @param {HTMLElement} target
 * @param {string} text
 */
function addTooltip(target, text) {
  target.addEventListener("mousemove", (event) => showTooltip(event, text));
  target.addEventListener("focus", () => {
    const box = target.getBoundingClientRect();
    showTooltip({clientX: box.left, clientY: box.bottom - 10}, text);
  });
  target.addEventListener("mouseleave", hideTooltip);
  target.addEventListener("blur", hideTooltip);
  return target;
}

/** @type {Map<HTMLElement, number>} */
const pendingWork = new Map();

/**
 * Marks a part of the page as busy until the work ends. Shows why it failed, unless it was called off.
 * @param {HTMLElement} part
 * @param {Promise<unknown>} work
 */
async function busyWith(part, work) {
  /** @param {number} change */
  const count = (change) => {
    pendingWork.set(part, (pendingWork.get(part) ?? 0) + change);
    part.setAttribute("aria-busy", String(pendingWork.get(part) !== 0));
  };
  count(1);
  try {
    await work;
  } catch (error) {
    const {name, message} = /** @type {Error} */ (error);
    if (name !== "AbortError") Object.assign(byId("failure"), {hidden: false, textContent: message});
  }
  count(-1);
}

/**
 * Returns a function that starts a piece of work, and calls off the one that it started before.
 * @param {HTMLElement} part
 * @returns {(work: (signal: AbortSignal) => Promise<unknown>) => void}
 */
function latestOnly(part) {
  let controller = new AbortController();
  return (work) => {
    controller.abort();
    controller = new AbortController();
    busyWith(part, work(controller.signal));
  };
}

/**
 * Clears a canvas to white, and returns a context that draws in CSS pixels with `scale` device pixels to each.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @param {number} scale
 */
function sizeCanvas(canvas, width, height, scale) {
  canvas.width = Math.round(width * scale);
  canvas.height = Math.round(height * scale);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(scale, scale);
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width + 1, height + 1);
  context.font = FONT;
  context.textBaseline = "middle";
  return context;
}
