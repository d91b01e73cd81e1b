// Every element is made here. A string child becomes a text node, so no name can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export function rotate(element, degrees) {
  element.style.transform = `rotate(${degrees}deg)`;
}

/** The point at an angle clockwise from twelve o'clock. */
export function polar(radius, degrees) {
  const radians = (degrees * Math.PI) / 180;
  return { x: (radius * Math.sin(radians)).toFixed(2), y: (-radius * Math.cos(radians)).toFixed(2) };
}

/** The page's security policy refuses a `style` attribute, but not this. */
export function setStyles(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value);
  return element;
}

/** Runs `redraw`, and gives the focus back to the element that has the same value of `attribute`. */
export function keepingFocus(attribute, redraw) {
  const value = document.activeElement?.getAttribute(attribute);
  redraw();
  if (value) document.querySelector(`[${attribute}="${CSS.escape(value)}"]`)?.focus({ preventScroll: true });
}
