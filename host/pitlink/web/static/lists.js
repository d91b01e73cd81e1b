// Draws the parts of the page that are text: sims, mismatches, notices and the trail.

import { byId, html, keepingFocus } from "./dom.js";

const TRAIL_KEPT = 40;
const STAGES = { pin: "pin", event: "event", action: "action", answer: "sim" };

const breakable = (text) => text.split(/(?=\/)/).flatMap((step) => [html("wbr"), step]);

export function showSims(sims) {
  const item = ({ label, phase, aircraft, live }) => {
    const state = live ? (phase === "running" ? "good" : "fair") : "idle";
    const words = [label, phase, aircraft].filter(Boolean).join(" · ");
    return html("li", { class: "health", "data-state": state }, words);
  };
  byId("sims").replaceChildren(...sims.map(item));
  byId("sync").disabled = !sims.some(({ live }) => live);
}

/** `find` is called with the control of a mismatch that the user picks. */
export function showMismatches(mismatches, find) {
  const items = Object.entries(mismatches).map(([id, { text }]) => {
    const button = html("button", { "data-mismatch": id }, html("strong", {}, id), `${text}.`);
    button.onclick = () => find(id);
    return html("li", {}, button);
  });
  keepingFocus("data-mismatch", () => byId("mismatches").replaceChildren(...items));
  byId("mismatch-board").hidden = byId("to-mismatches").hidden = !items.length;
  byId("to-mismatches").textContent = `≠ ${items.length} ${items.length === 1 ? "mismatch" : "mismatches"}`;
}

export function showNotices(notices) {
  const item = ({ at, text, severity }) =>
    html("li", { class: severity }, html("time", {}, new Date(at * 1000).toLocaleTimeString()), text);
  byId("notices").replaceChildren(...notices.map(item).reverse());
  byId("notice-board").hidden = !notices.length;
}

export class Trail {
  #items = new Map();

  /** `moved` is called for each row whose control has moved since the last frame. */
  show(rows, moved) {
    for (const row of rows) {
      const known = this.#items.get(row.number);
      const item = known?.item ?? html("li");
      const stages = Object.entries(STAGES).filter(([key]) => row[key]);
      const terms = stages.flatMap(([key, name]) => [html("dt", {}, name), html("dd", {}, ...breakable(row[key]))]);
      item.replaceChildren(html("strong", {}, row.control), html("dl", {}, ...terms));
      if (!known) byId("trail").prepend(item);
      if (row.pin && row.event !== known?.event) moved(row.control);
      this.#items.set(row.number, { item, event: row.event });
    }
    for (const number of [...this.#items.keys()].slice(0, -TRAIL_KEPT)) {
      this.#items.get(number).item.remove();
      this.#items.delete(number);
    }
  }

  clear() {
    this.#items.clear();
    byId("trail").replaceChildren();
  }
}
