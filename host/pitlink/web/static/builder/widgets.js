// The small pieces that all of the builder's views and dialogs use.

import { html } from "../dom.js";

export function button(text, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.onclick = onClick;
  return element;
}

export function labelled(text, input, note) {
  if (note) input.ariaDescription = note;
  const label = html("label", {}, html("span", {}, text), input);
  return html("div", { class: "build-field" }, label, ...(note ? [html("small", {}, ...withNames(note))] : []));
}

/** Messages mark names with backticks, as the terminal shows them. */
export const withNames = (text) => text.split("`").map((piece, at) => (at % 2 ? html("code", {}, piece) : piece));

/** A place for faults and cautions. */
export function outcome() {
  const element = html("div", { class: "stack build-outcome", role: "status" });
  const show = (texts, kind) => element.replaceChildren(...texts.map((it) => html("p", { class: kind }, ...withNames(it))));
  return {
    element,
    warn: (texts) => show(texts, "warning"),
    fail: (error) => show(error.details?.faults ?? [error.message], "error"),
  };
}

/** A form whose `submit` may throw, and cannot be sent twice at once. */
export function submitting(content, label, submit, { said = outcome(), others = [] } = {}) {
  const send = html("button", { class: "primary" }, label);
  const actions = html("div", { class: "stack build-actions" }, said.element, html("div", { class: "row" }, send, ...others));
  const form = html("form", { class: "stack" }, ...content, actions);
  let isBusy = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await submit().catch(said.fail);
    isBusy = false;
  };
  return form;
}
