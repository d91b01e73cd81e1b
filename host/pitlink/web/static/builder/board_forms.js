// The forms that start a board, and that change its name or its chip.

import { call } from "../bridge.js";
import { html } from "../dom.js";
import { openDialog, toast } from "../shell.js";
import { button, labelled, submitting } from "./widgets.js";

function nameField(value, note) {
  const input = html("input", { value, required: "", spellcheck: false, autocapitalize: "none" });
  return { element: labelled("name", input, note), value: () => input.value.trim() };
}

/** The joysticks are listed only once one is wanted, since that loads SDL. */
function joystickField(current) {
  const select = html("select");
  const note = html("small", { role: "status" });
  const look = async () => {
    const chosen = select.value;
    const found = await call("/build/joysticks").then((it) => it.joysticks, (error) => error);
    const keys = (it) => JSON.stringify({ device: it.device, device_id: it.device_id ?? null });
    const known = new Map([current?.device && current, ...(found.length ? found : [])].filter(Boolean).map((it) => [keys(it), it]));
    select.replaceChildren(...[...known].map(([value, it]) => html("option", { value }, it.device + (it.device_id ? ` (${it.device_id})` : ""))));
    if (known.has(chosen)) select.value = chosen;
    note.textContent = found.message ?? (found.length ? "" : "No joystick is plugged in.");
  };
  const element = html("div", { class: "stack" }, labelled("joystick", select), note, html("div", { class: "row" }, button("Look again", look)));
  const value = () => {
    if (!select.value) throw new Error("Plug the joystick in, and press Look again.");
    return JSON.parse(select.value);
  };
  return { element, look, value };
}

function chipField(chips, chosen, currentJoystick) {
  const offer = ({ chip, title, about }) => {
    const radio = html("input", { type: "radio", name: "chip", value: chip, "aria-label": title });
    radio.checked = chip === chosen;
    return html("label", {}, radio, html("b", {}, title), html("small", {}, about));
  };
  const legend = html("legend", {}, "chip, as printed on the module's metal lid");
  const offers = html("div", { class: "build-offers" }, ...chips.map(offer));
  const joystick = joystickField(currentJoystick);
  const chip = () => offers.querySelector(":checked")?.value;
  offers.onchange = () => (joystick.element.hidden = chip() !== "joystick") || joystick.look();
  offers.onchange();
  const element = html("fieldset", { class: "stack" }, legend, offers, joystick.element);
  return { element, value: () => ({ chip: chip(), ...(chip() === "joystick" && joystick.value()) }) };
}

export async function newBoardForm(onDone = () => {}) {
  const starts = await call("/build/starts");
  const name = nameField(starts.name, starts.file ? `Its file will be ${starts.file}.` : `Its file takes this name, in ${starts.folder}.`);
  const chip = chipField(starts.chips, starts.chips[0].chip);
  const option = ([value, about]) => html("option", { value }, value === "blank" ? "nothing" : `${value}: ${about}`);
  const starter = html("select", {}, ...Object.entries(starts.starters).map(option));
  return submitting([name.element, chip.element, labelled("start from", starter)], "Start the board", async () => {
    const { file } = await call("/build/new", { name: name.value(), ...chip.value(), starter: starter.value });
    onDone();
    toast(`Wrote ${file}.`);
  });
}

export async function addBoard() {
  const dialog = openDialog({ title: "New board", content: [await newBoardForm(() => dialog.close())] });
}

export async function editBoard(board) {
  const name = nameField(board.name, board.mcu === "joystick" ? "" : "A real board keeps its name, so flash it again after you change this.");
  const chip = chipField((await call("/build/starts")).chips, board.mcu, board.joystick);
  const save = async () => {
    await call("/build/settings", { board: board.name, version: board.version, name: name.value(), ...chip.value() });
    dialog.close();
  };
  const dialog = openDialog({ title: `The board ${board.name}`, content: [submitting([name.element, chip.element], "Save", save)] });
}
