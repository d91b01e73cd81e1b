// The small elements of which the binding editor is made. Each has a name for a screen reader.

import { html } from "./dom.js";

export const select = (name, options, value) => {
  const element = html("select", { "aria-label": name }, ...options.map((it) => new Option(...[it].flat())));
  element.value = value;
  return element;
};

export const box = (name, value = "", more = {}) => {
  const attributes = { "aria-label": name, spellcheck: "false", autocapitalize: "off", autocomplete: "off", ...more };
  return Object.assign(html("rows" in more ? "textarea" : "input", attributes), { value });
};

export const button = (text, onclick, more = {}) => Object.assign(html("button", { type: "button", ...more }, text), { onclick });

export const field = (name, description, ...controls) =>
  html("div", { class: "binding-field" }, html("span", {}, name), html("div", {}, ...controls), html("small", {}, description));

/** Replaces an element's children. The focus passes to the new one of the same name and rank. */
export function redraw(element, children) {
  const nameOf = (it) => it.ariaLabel ?? it.textContent;
  const name = nameOf(document.activeElement);
  const namesakes = () => [...element.querySelectorAll("button, input, select, textarea")].filter((it) => nameOf(it) === name);
  const rank = namesakes().indexOf(document.activeElement);
  element.replaceChildren(...children);
  namesakes()[rank]?.focus({ preventScroll: true });
}
