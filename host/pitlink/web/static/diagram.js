// The wiring diagram of each board: its figures and its tables, for the screen and for paper.

import { byId, html } from "./dom.js";
import { schematic } from "./schematic.js";

const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));

/** A table's head is printed again on each page, so a long figure keeps its title. */
function figure({ name, what, blocks }) {
  return html(
    "table",
    { class: "figure", role: "img", "aria-label": `Drawing of ${name}. The tables say the same.` },
    html("thead", {}, row("th", [`${name} · ${what}`])),
    html("tbody", {}, ...schematic(blocks).map((strip) => row("td", [strip]))),
  );
}

function table({ title, columns, rows }) {
  return html(
    "table",
    { class: "list" },
    html("caption", {}, title),
    html("thead", {}, row("th", [...columns, "Done"])),
    html("tbody", {}, ...rows.map((cells) => row("td", [...cells, "☐"]))),
  );
}

function sheet({ name, file, diagram: { advice, figures, tables } }) {
  return html(
    "article",
    { class: "sheet", "aria-label": `Wiring of ${name}` },
    html("h2", {}, name, html("small", {}, ` Wiring diagram of ${file}`)),
    html("ul", {}, ...advice.map((text) => html("li", {}, text))),
    ...figures.map(figure),
    ...tables.map(table),
  );
}

/** It is drawn only when it is looked at or printed, since it is larger than the panels. */
export class Diagram {
  #boards = [];
  #isDrawn = false;
  #choice = html("select", { "aria-label": "Board to print" });
  #papers = html("div", { class: "papers" });

  constructor() {
    const button = html("button", { class: "primary" }, "Print");
    button.onclick = () => print();
    this.#choice.onchange = () => this.take(this.#boards);
    byId("sheets").append(html("div", { class: "row" }, this.#choice, button), this.#papers);
    addEventListener("beforeprint", () => this.draw());
  }

  take(boards) {
    const chosen = this.#choice.value;
    const options = boards.map(({ name }) => new Option(name, name, false, name === chosen));
    this.#choice.replaceChildren(new Option("Every board", ""), ...options);
    this.#choice.hidden = boards.length < 2;
    [this.#boards, this.#isDrawn] = [boards, false];
    if (!byId("sheets").hidden) this.draw();
  }

  draw() {
    if (this.#isDrawn) return;
    this.#isDrawn = true;
    const chosen = this.#boards.filter(({ name }) => [name, ""].includes(this.#choice.value));
    this.#papers.replaceChildren(...(chosen.length ? chosen.map(sheet) : ["There is no board, and so nothing to wire."]));
  }
}
