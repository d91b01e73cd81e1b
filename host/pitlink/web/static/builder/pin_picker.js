// A drawing of the board and its chips, on which a pin is chosen.

import { clamp, html } from "../dom.js";
import { openDialog } from "../shell.js";
import { button, withNames } from "./widgets.js";

const MOST_PINS_UNFOLDED = 50;
const HINT = "Green pins are free, and amber ones need care. Point at a grey one to see why it cannot work.";

const isRefused = (pin) => pin.severity === "error";

function about(pin) {
  if (pin.reason) return `${pin.reason}.`;
  return pin.users.length ? `${pin.label} can be shared with \`${pin.users.join("`, `")}\`.` : `${pin.label} is free.`;
}

/** The arrow keys move between the pins, so that a whole chip is one stop for the Tab key. */
function steerByArrows(frame, pins, rows) {
  const steps = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -rows, ArrowRight: rows, Home: -Infinity, End: Infinity };
  frame.onkeydown = (event) => {
    if (!(event.key in steps)) return;
    event.preventDefault();
    pins[clamp(pins.indexOf(event.target) + steps[event.key], 0, pins.length - 1)].focus();
  };
  frame.addEventListener("focusin", ({ target }) => pins.forEach((it) => (it.tabIndex = it === target ? 0 : -1)));
}

function drawPin(pin, isCurrent, explain, choose) {
  const attributes = { class: `pin ${pin.severity ?? "free"}`, tabindex: -1, "aria-label": pin.label };
  const element = button(html("b", {}, pin.label), () => (isRefused(pin) ? explain(pin) : choose(pin.value)), attributes);
  element.append(html("small", {}, [pin.printed, ...pin.users].filter(Boolean).join(" · ")));
  Object.assign(element, { ariaDisabled: isRefused(pin), ariaCurrent: isCurrent, ariaDescription: about(pin) });
  element.onfocus = element.onpointerenter = () => explain(pin);
  return element;
}

function drawPackage({ title, is_board: isBoard, pins }, isCurrent, explain, choose) {
  const buttons = pins.map((pin) => drawPin(pin, isCurrent(pin), explain, choose));
  const rows = Math.ceil(pins.length / 2);
  const side = (name, some) => html("div", { class: `side ${name}` }, ...some);
  const body = html("div", { class: "package-body", "aria-hidden": true }, html("span", {}, title));
  const frame = html("div", { class: isBoard ? "package board" : "package", role: "group", "aria-label": title });
  frame.append(side("left", buttons.slice(0, rows)), body, side("right", buttons.slice(rows)));
  steerByArrows(frame, buttons, rows);
  const first = [pins.findIndex(isCurrent), pins.findIndex((it) => !it.severity), 0].find((it) => it >= 0);
  buttons[first].tabIndex = 0;
  return frame;
}

/** A chain of displays has hundreds of pins, which are drawn only if they are asked for. */
function folded({ title, is_board: isBoard, pins }, isCurrent, draw) {
  const usable = pins.filter((it) => !isRefused(it)).length;
  const details = html("details", {}, html("summary", {}, `${title}: ${usable} of ${pins.length} pins can work`));
  details.open = isBoard || pins.some(isCurrent) || (usable > 0 && pins.length <= MOST_PINS_UNFOLDED);
  details.ontoggle = () => details.open && details.children.length === 1 && details.append(draw());
  details.ontoggle();
  return details;
}

/** Calls `onChoose` with the pin as a board file writes it, or with undefined for none. */
export function openPinPicker({ title, packages, current, mayBeNone, onChoose }) {
  const reason = html("p", { class: "pin-reason", role: "status" }, HINT);
  const explain = (pin) => reason.replaceChildren(...withNames(about(pin)));
  const choose = (value) => {
    dialog.close();
    onChoose(value);
  };
  const isCurrent = (pin) => pin.value === current || pin.label === current;
  const order = "The pins are drawn in the order of their numbers. Go by the numbers that are printed on your board.";
  const content = [
    html("p", { class: "faint" }, packages.length ? `${HINT} ${order}` : "This board has no chip that offers one. Add that first."),
    ...(mayBeNone ? [button("No pin", () => choose(undefined))] : []),
    ...packages.map((it) => folded(it, isCurrent, () => drawPackage(it, isCurrent, explain, choose))),
    reason,
  ];
  const dialog = openDialog({ title, content });
  (dialog.querySelector("[aria-current='true']") ?? dialog.querySelector(".pin[tabindex='0']"))?.focus();
}
