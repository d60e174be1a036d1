// Numbers in words, and the few DOM helpers. Text from the trace only ever becomes text nodes.
/* exported FONT, INK, QUIET, byId, element, formatTime, formatSize, formatShare, formatCount, showTooltip, addTooltip,
   makeTabs, sizeCanvas */

const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;
const INK = "#1b2333";
const QUIET = "#5f6b80";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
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
 * @param {number} amount
 * @param {string[]} units each 1000 times the one before
 * @param {number} [step] if given, amounts this far apart read differently
 */
function formatAmount(amount, units, step) {
  const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(Math.max(amount, 1)) / 3)));
  const scaled = amount / 1000 ** power;
  const decimals = step ? Math.ceil(3 * power - Math.log10(step) - 1e-9) : 2 - Math.floor(Math.log10(scaled || 1));
  return `${Number(scaled.toFixed(Math.max(0, Math.min(3 * power, decimals))))} ${units[power]}`;
}

/** @type {(ns: number, step?: number) => string} */
const formatTime = (ns, step) => formatAmount(ns, ["ns", "µs", "ms", "s"], step);
/** @type {(bytes: number) => string} */
const formatSize = (bytes) => formatAmount(bytes, ["B", "kB", "MB", "GB", "TB"]);
/** @type {(fraction: number) => string} */
const formatShare = (fraction) => `${(100 * fraction).toFixed(1)}%`;
/** @type {(count: number) => string} */
const formatCount = (count) => count.toLocaleString("en");

/**
 * @param {MouseEvent} event
 * @param {string} text empty to hide it
 */
function showTooltip(event, text) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  tooltip.textContent = text;
  tooltip.style.left = "0";
  const below = event.clientY + 16;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 24))}px`;
  tooltip.style.top = `${below + tooltip.offsetHeight < innerHeight ? below : below - 28 - tooltip.offsetHeight}px`;
}

/**
 * @param {HTMLElement} target
 * @param {(event: MouseEvent) => string} describe
 */
function addTooltip(target, describe) {
  target.addEventListener("mousemove", (event) => showTooltip(event, describe(event)));
  target.addEventListener("mouseleave", (event) => showTooltip(event, ""));
}

/**
 * Fills a container with buttons of which one is pressed, and presses the first.
 * @param {HTMLElement} container
 * @param {{title: string, show: () => void}[]} tabs
 */
function makeTabs(container, tabs) {
  const buttons = tabs.map((tab) => {
    const button = element("button", "", tab.title);
    button.addEventListener("click", () => {
      buttons.forEach((other) => other.setAttribute("aria-pressed", String(other === button)));
      tab.show();
    });
    return button;
  });
  container.append(...buttons);
  buttons.slice(0, 1).forEach((first) => first.click());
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
