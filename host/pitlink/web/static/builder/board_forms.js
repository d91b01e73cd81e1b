// The forms that start a board, and that change its name or its chip.

import { call } from "../bridge.js";
import { html } from "../dom.js";
import { openDialog, toast } from "../shell.js";
import { labelled, submitting } from "./widgets.js";

function nameField(value, note) {
  const input = html("input", { value, required: "", spellcheck: false, autocapitalize: "none" });
  return { element: labelled("name", input, note), value: () => input.value.trim() };
}

function chipField(chips, chosen) {
  const offer = ({ chip, title, about }) => {
    const radio = html("input", { type: "radio", name: "chip", value: chip, "aria-label": title });
    radio.checked = chip === chosen;
    return html("label", {}, radio, html("b", {}, title), html("small", {}, about));
  };
  const legend = html("legend", {}, "chip, as printed on the module's metal lid");
  const element = html("fieldset", {}, legend, html("div", { class: "build-offers" }, ...chips.map(offer)));
  return { element, value: () => element.querySelector(":checked").value };
}

export async function newBoardForm(onDone = () => {}) {
  const starts = await call("/build/starts");
  const name = nameField(starts.name, starts.file ? `Its file will be ${starts.file}.` : `Its file takes this name, in ${starts.folder}.`);
  const chip = chipField(starts.chips, starts.chips[0].chip);
  const option = ([value, about]) => html("option", { value }, value === "blank" ? "nothing" : `${value}: ${about}`);
  const starter = html("select", {}, ...Object.entries(starts.starters).map(option));
  return submitting([name.element, chip.element, labelled("start from", starter)], "Start the board", async () => {
    const { file } = await call("/build/new", { name: name.value(), chip: chip.value(), starter: starter.value });
    onDone();
    toast(`Wrote ${file}.`);
  });
}

export async function addBoard() {
  const dialog = openDialog({ title: "New board", content: [await newBoardForm(() => dialog.close())] });
}

export async function editBoard(board) {
  const name = nameField(board.name, "A real board keeps its name, so flash it again after you change this.");
  const chip = chipField((await call("/build/starts")).chips, board.mcu);
  const save = async () => {
    await call("/build/settings", { board: board.name, version: board.version, name: name.value(), chip: chip.value() });
    dialog.close();
  };
  const dialog = openDialog({ title: `The board ${board.name}`, content: [submitting([name.element, chip.element], "Save", save)] });
}
