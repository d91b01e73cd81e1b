// What every part of the page shares: its views, its dialogs, and a place for a passing message.

import { byId, html } from "./dom.js";

const TOAST_MS = 6000;
const DEFERRED_MS = 2000;

const views = new Map();
let toastTimer = 0;

/** The settings that follow the # of the page's address, which a browser sends to no server. */
export const linkSettings = () => new URLSearchParams(location.hash.slice(1));

/** Adds a button to the header, which shows `element` in place of the other views. */
export function addView({ name, title, element, onShow = () => {} }) {
  const button = html("button", { "aria-pressed": "false" }, title);
  button.onclick = () => showView(name);
  byId("views").append(button);
  element.hidden = true;
  if (!element.isConnected) document.querySelector("main").append(element);
  views.set(name, { button, element, onShow });
}

export function showView(name) {
  for (const [its, { button, element }] of views) {
    element.hidden = its !== name;
    button.ariaPressed = its === name;
  }
  document.body.dataset.view = name;
  const settings = linkSettings();
  if (settings.has("view") || name !== [...views.keys()][0]) {
    settings.set("view", name);
    history.replaceState(null, "", `#${settings}`);
  }
  views.get(name).onShow();
}

export function showLinkedView() {
  const name = linkSettings().get("view");
  showView(views.has(name) ? name : [...views.keys()][0]);
}

/** The element that has taken the place of one, since an edit draws a view anew. */
const twinOf = (gone) => [...document.querySelectorAll(gone.localName)].find((it) => it.isEqualNode(gone));

/** Opens a dialog and returns it. Escape or its `close()` closes it, and the focus then goes back. */
export function openDialog({ title, content, onClose = () => {}, modal = true }) {
  const close = html("button", { type: "button" }, "Close");
  const heading = html("div", { class: "dialog-heading" }, html("h2", {}, title), close);
  const dialog = html("dialog", { "aria-label": title }, heading, html("div", { class: "dialog-body" }, ...content));
  const opener = document.activeElement;
  close.onclick = () => dialog.close();
  dialog.onclose = () => {
    dialog.remove();
    if (!opener.isConnected && document.activeElement === document.body) twinOf(opener)?.focus();
    onClose();
  };
  document.body.append(dialog);
  if (modal) dialog.showModal();
  else dialog.show();
  return dialog;
}

// A browser does this by itself only for a modal dialog.
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog:modal")) document.querySelector("dialog[open]")?.close();
});

/** Says something for a few seconds, above any dialog. */
export function toast(text) {
  const element = byId("toast");
  element.togglePopover(false);
  element.togglePopover(true);
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), TOAST_MS);
}

// What is docked beside the panels starts below the header, whose height depends on the status line.
new ResizeObserver(([{ target }]) => {
  document.body.style.setProperty("--header-height", `${target.offsetHeight}px`);
}).observe(document.querySelector("body > header"));

/** Gives functions that stand for those of a module, which is loaded only after the first drawing. */
export function deferred(path, ...names) {
  // It does not wait for a click, by when the bridge may have stopped answering.
  const early = () => import(path).catch(() => toast("Part of this page did not load. Reload it."));
  setTimeout(early, DEFERRED_MS);
  return names.map((name) => async (...args) => (await import(path))[name](...args));
}
