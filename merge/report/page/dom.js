// dom.js - building blocks. Text only ever enters the page as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...Child} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) {
    if (child) made.append(child);
  }
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/** @param {string} className @param {...Child} children */
export function box(className, ...children) {
  return element("div", { className }, ...children);
}

/** @param {string | null} text */
export function note(text) {
  return element("p", { className: "note" }, text);
}

/** @param {Child} text @param {() => void} onclick */
export function link(text, onclick) {
  return element("button", { className: "link", onclick }, text);
}

/**
 * @param {string} id @param {string} title
 * @param {Child[]} controls @param {...Child} children
 */
export function section(id, title, controls, ...children) {
  return element("section", { id },
    box("title", element("h2", {}, title), ...controls), ...children);
}

/**
 * @param {string} name @param {string[][]} options values and their labels
 * @param {() => void} onchange
 */
export function choice(name, options, onchange) {
  return element("select", { name, title: name, onchange },
    ...options.map(([value, label]) => element("option", { value }, label)));
}

/** @param {string[][]} entries colours and their meanings */
export function colourKey(entries) {
  return box("key", ...entries.map(([colour, meaning]) => element("span", {},
    element("i", { style: `background:${colour}` }), meaning)));
}

/** @param {string} colour @param {string} least @param {string} most */
export function colourScale(colour, least, most) {
  const style = "width:120px;margin:0 8px;" +
    `background:linear-gradient(90deg, var(--well), var(--${colour}))`;
  return box("key", element("span", {}, least, element("i", { style }), most));
}

/**
 * Shows what 'describe' says about the point under the pointer, whose
 * coordinates run from 0 to 1.
 * @param {HTMLElement} target
 * @param {(x: number, y: number, event: MouseEvent) => string | null} describe
 */
export function explain(target, describe) {
  const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));
  target.onmouseleave = () => { tip.hidden = true; };
  target.onmousemove = (event) => {
    tip.textContent = describe(...pointOf(target, event), event);
    tip.hidden = !tip.textContent;
    const { clientX: x, clientY: y } = event;
    const left = Math.min(x + 14, innerWidth - tip.offsetWidth - 24);
    const top = Math.min(y + 18, innerHeight - tip.offsetHeight - 4);
    tip.style.left = `${Math.max(left, 0)}px`;
    tip.style.top = `${top}px`;
  };
}

/**
 * @param {HTMLElement} target @param {MouseEvent} event
 * @returns {[number, number]}
 */
export function pointOf(target, event) {
  const { left, top, width, height } = target.getBoundingClientRect();
  const inside = (/** @type {number} */ at) => Math.max(0, Math.min(at, 0.999));
  return [inside((event.clientX - left) / width),
    inside((event.clientY - top) / height)];
}

/**
 * A canvas of so many cells, stretched to fill its place. It is painted again
 * when the theme changes. 'fill' takes the name of one of the theme's colours.
 * @param {number} width @param {number} height @param {number} shownHeight
 * @param {(fill: (colour: string, alpha: number, x: number, y: number,
 *   width: number, height: number) => void) => void} paint
 */
export function raster(width, height, shownHeight, paint) {
  const canvas = element("canvas",
    { width, height, style: `height:${shownHeight}px` });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d"));
  const repaint = () => {
    const theme = getComputedStyle(document.documentElement);
    let current = "";
    context.clearRect(0, 0, width, height);
    paint((colour, alpha, ...rectangle) => {
      if (colour !== current) {
        context.fillStyle = theme.getPropertyValue(`--${colour}`);
      }
      current = colour;
      context.globalAlpha = alpha;
      context.fillRect(...rectangle);
    });
  };
  matchMedia("(prefers-color-scheme: dark)")
    .addEventListener("change", repaint);
  repaint();
  return canvas;
}

/**
 * Labels for an axis: one for each cell if they are few, else some of them.
 * @param {string[]} labels
 */
export function cellTicks(labels) {
  if (labels.length <= 12) return { labels, centred: true };
  const at = (/** @type {number} */ share) =>
    labels[Math.round(share * (labels.length - 1))];
  return { labels: [0, 0.25, 0.5, 0.75, 1].map(at), centred: false };
}

/**
 * @typedef {{labels: string[], centred?: boolean}} Ticks
 * @param {HTMLElement} canvas @param {Ticks} left @param {Ticks} bottom
 */
export function plot(canvas, left, bottom) {
  const axis = (/** @type {Ticks} */ ticks, side = "") =>
    box(`ticks ${side} ${ticks.centred ? "centred" : ""}`,
      ...ticks.labels.map((label) => element("span", {}, label)));
  return box("plot", axis(left, "left"), canvas, box(""), axis(bottom));
}
