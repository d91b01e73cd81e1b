// Finds something in the sim to wire a control to, by words or by a click in its cockpit.

import { box, button } from "./binding_inputs.js";
import { call } from "./bridge.js";
import { html } from "./dom.js";

const CLICK = "Click it in the sim";

export class BindingSearch {
  #words = box("Search the sim", "", { type: "search", maxlength: 200, placeholder: "Search, as in: beacon light" });
  #matches = html("ul", { class: "binding-matches", "aria-label": "Matches" });
  #says = html("p", { class: "faint", "aria-live": "polite" });
  #click = button(CLICK, () => (this.#waiting ? this.stop() : this.#awaitClick()));
  #asking = null;
  #waiting = false;
  #slot = null;

  /** `onChoose(slot, match)` is given no slot unless the search was aimed at one. */
  constructor(control, onChoose) {
    Object.assign(this, { control, onChoose });
    const form = html("form", { class: "row" }, this.#words, html("button", {}, "Search"), this.#click);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#ask("/binding/search", "Searching…");
    };
    this.element = html("div", { class: "stack binding-search" }, form, this.#says, this.#matches);
    this.element.onkeydown = (event) => this.#walk(event);
    this.#say("");
  }

  setSim(sim) {
    if (sim.name !== this.sim?.name) {
      this.stop();
      this.#matches.replaceChildren();
    }
    this.sim = sim;
    this.element.hidden = !sim.searches;
    this.#click.hidden = !sim.names_clicks;
  }

  aim(slot) {
    this.#slot = slot;
    this.#say(slot ? `What you choose goes into “${slot.name}”.` : "");
    this.#words.focus();
    this.#words.select();
  }

  stop() {
    this.#asking?.abort();
    this.#setWaiting(false);
    this.#say("");
  }

  #say(text, isError = false) {
    Object.assign(this.#says, { textContent: text, className: isError ? "error" : "faint" });
  }

  #setWaiting(waiting) {
    this.#waiting = waiting;
    this.#click.textContent = waiting ? "Stop waiting" : CLICK;
  }

  #awaitClick() {
    const invitation = `Now go to ${this.sim.title}, and work the control in its cockpit.`;
    this.#ask("/binding/click", "Reading the cockpit…", ({ ready }) => {
      if (ready && this.#says.textContent !== invitation) this.#say(invitation);
    });
    this.#setWaiting(true);
  }

  async #ask(path, meanwhile, onProgress) {
    this.stop();
    const { signal } = (this.#asking = new AbortController());
    this.#say(meanwhile);
    const request = { control: this.control, sim: this.sim.name, words: this.#words.value, to_read: this.#slot?.key === "when" };
    try {
      const { matches } = await call(path, request, { signal, onProgress });
      const offered = matches.filter((it) => it.is_value || !request.to_read);
      this.#matches.replaceChildren(...offered.map((match, index) => this.#offer(match, index)));
      this.#matches.scrollTop = 0;
      this.#say(offered.length ? "Choose one." : "Nothing was found. Try fewer words, or type a name below.");
    } catch (error) {
      if (signal.aborted) return;
      this.#say(error.message, true);
    }
    this.#setWaiting(false);
  }

  #offer(match, index) {
    const { name, description, kind, entries, is_value: isValue } = match;
    // One cockpit control may be offered several times, and these keys tell the offers apart.
    const extras = Object.entries(isValue ? {} : entries[0]).filter(([, text]) => text !== name);
    const title = [name, ...extras.map(([key, text]) => `${key} = ${text}`)].join(", ");
    const choice = button(html("code", {}, title), () => {
      this.onChoose(this.#slot, match);
      this.#slot = null;
      this.#say(`Chosen: ${title}`);
    });
    choice.append(html("small", {}, [kind && `Suits: ${kind}`, description].filter(Boolean).join(" · ")));
    // Tab passes the whole list in one step, and the arrow keys move within it.
    choice.tabIndex = index ? -1 : 0;
    return html("li", {}, choice);
  }

  #walk(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [this.#words, ...this.#matches.querySelectorAll("button")];
    stops[Math.max(0, stops.indexOf(document.activeElement)) + step]?.focus();
  }
}
