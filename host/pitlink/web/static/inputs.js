// The widgets for inputs. Each gives its element, `show(state)`, a `hint`, and `enable(send)`, which
// lets the user move it. It is drawn where the board reports it, and not where the user has put it.
// One that has positions also has `markSim(position)`, for where the sim is if that differs.

import { clamp, html, polar, rotate, setStyles } from "./dom.js";
import { onPointer, onPress, onSteps } from "./gestures.js";

const PIXELS_A_DETENT = 9;
const DEGREES_A_DETENT = 15;
const LEVER = { everyMs: 50, steps: 20, travel: 80, handle: 12 };
const SELECTOR = { radius: 37, handle: 26, dead: 8, mostNames: 16 };
const LETTER = 7;
const REPORTED_WITHIN_MS = 700;
const SPRUNG_MARK = "\u21a9\ufe0e";

/** Where a control stands for the next gesture, which may come before the board has reported. */
class Position {
  reported = 0;
  #asked = 0;
  #askedAt = -Infinity;

  get now() {
    return performance.now() - this.#askedAt < REPORTED_WITHIN_MS ? this.#asked : this.reported;
  }

  ask(position) {
    [this.#asked, this.#askedAt] = [position, performance.now()];
    return { do: "set", position };
  }
}

const slider = (name, max, ...children) =>
  html("div", { class: name, role: "slider", "aria-valuemin": 0, "aria-valuemax": max }, ...children);

/** What toggles and selectors share: named positions, of which some may spring back. */
class Positions {
  #at = new Position();
  #held = null;

  constructor({ positions, rests }) {
    Object.assign(this, { names: positions, rests });
    this.marks = positions.map((name, place) => {
      const mark = html("span", { class: "position", "data-place": place }, name);
      if (place in rests) mark.append(html("small", { title: "It springs back" }, SPRUNG_MARK));
      return mark;
    });
  }

  get now() {
    return this.#at.now;
  }

  /** Returns the position in words. */
  show(position) {
    const place = position === null ? null : Number(position);
    this.#at.reported = place ?? 0;
    this.#mark("chosen", place);
    if (place === null) return "not known";
    return place in this.rests ? `${this.names[place]}, which springs back` : this.names[place];
  }

  markSim = (place) => this.#mark("in-sim", place);

  #mark(name, place) {
    this.marks.forEach((mark, its) => mark.classList.toggle(name, its === place));
  }

  /** `aim` gives the position that a grip beside the names asks for, and `follow` that of a drag. */
  enable(element, send, { aim, follow, centre, up = 1 }) {
    const go = (wanted) => {
      const place = clamp(wanted, 0, this.names.length - 1);
      if (place === this.now) return;
      this.#held = place in this.rests ? place : null;
      send(this.#at.ask(place));
    };
    const letGo = () => {
      if (this.#held !== null) send(this.#at.ask(this.rests[this.#held]));
      this.#held = null;
    };
    const down = (pointer) => go(Number(pointer.target.closest(".position")?.dataset.place ?? aim(pointer)));
    onPointer(element, { down, move: (it) => follow && it.dragged && go(follow(it)), up: letGo }, centre);
    // A key that is held down must not run on into a position such as START.
    onSteps(element, { step: (count, isRepeat) => isRepeat || go(this.now + up * count), done: letGo });
    return { go, letGo };
  }
}

function toggle(control) {
  const positions = new Positions(control);
  const [count, body] = [control.positions.length, html("div", {}, html("i"), html("b"))];
  // A lever such as the gear's is drawn the way that its names say.
  const rises = !/^up$/i.test(control.positions[0]);
  const [bottom, ...others] = rises ? positions.marks : positions.marks.toReversed();
  const children = [others.pop(), body, bottom];
  body.append(...others);
  const element =
    count > 2 ? slider("toggle", 2, ...children) : html("div", { class: "toggle", role: "switch" }, ...children);
  return {
    element,
    hint: "Click it, or use the arrow keys",
    markSim: positions.markSim,
    show({ position }) {
      const words = positions.show(position);
      const height = (2 * position) / (count - 1);
      element.dataset.throw = position === null ? "middle" : ["down", "middle", "up"][rises ? height : 2 - height];
      if (count > 2) Object.assign(element, { ariaValueNow: position, ariaValueText: words });
      else Object.assign(element, { ariaChecked: Boolean(position), ariaDescription: words });
    },
    enable(send) {
      const up = rises ? 1 : -1;
      const aim = ({ y }) => (count > 2 ? positions.now + up * Math.sign(y) : 1 - positions.now);
      const { go, letGo } = positions.enable(element, send, { aim, up });
      if (count === 2) onPress(element, (down) => (down ? go(1 - positions.now) : letGo()));
    },
  };
}

function selector(control) {
  const positions = new Positions(control);
  const count = control.positions.length;
  const apart = Math.min(count > 3 ? 40 : 50, 320 / count);
  const angle = (place) => (place - (count - 1) / 2) * apart;
  const radius = SELECTOR.radius + 3 * clamp(count - 6, 0, 8);
  const reach = { side: SELECTOR.handle, below: SELECTOR.handle };
  positions.marks.forEach((mark, place) => {
    if (place % Math.ceil(count / SELECTOR.mostNames)) mark.replaceChildren("·");
    const { x, y } = polar(radius, angle(place));
    // A name grows away from the handle, so that a long one covers neither it nor a neighbour.
    const shift = Math.abs(x) < 4 ? 0.5 : Number(x < 0);
    setStyles(mark, { left: `${x}px`, top: `${y - 6 * (shift === 0.5)}px`, translate: `${-100 * shift}% -50%` });
    const width = (mark.textContent.length + 1) * LETTER;
    reach.side = Math.max(reach.side, Math.abs(x) + (shift === 0.5 ? width / 2 : width));
    reach.below = Math.max(reach.below, Number(y) + 8);
  });
  const ticks = control.positions.map((_, place) => setStyles(html("i"), { rotate: `${angle(place)}deg` }));
  const handle = html("b");
  const hub = html("div", {}, ...ticks, handle, ...positions.marks);
  const element = slider("selector", count - 1, hub);
  setStyles(element, { padding: `${radius + 14}px ${reach.side}px ${reach.below + 4}px` });
  return {
    element,
    hint: "Click a position, or use the arrow keys",
    markSim: positions.markSim,
    show({ position }) {
      Object.assign(element, { ariaValueText: positions.show(position), ariaValueNow: position });
      rotate(handle, angle(position ?? 0));
    },
    enable(send) {
      const aim = ({ x }) => positions.now + (Math.abs(x) < SELECTOR.dead ? 0 : Math.sign(x));
      // Near the middle, a pixel is a great many degrees.
      const follow = ({ x, y }) =>
        Math.hypot(x, y) < SELECTOR.handle
          ? positions.now
          : Math.round((Math.atan2(x, y) * 180) / Math.PI / apart + (count - 1) / 2);
      positions.enable(element, send, { aim, follow, centre: hub });
    },
  };
}

function button({ cap }) {
  const element = html("div", { class: "push", role: "button" }, html("b", {}, cap ?? ""));
  return {
    element,
    hint: "Hold it down, or hold Space",
    show: ({ position }) => (element.ariaPressed = Boolean(position)),
    enable(send) {
      const hold = (down) => send({ do: "set", position: Number(down) });
      onPointer(element, { down: () => hold(true), up: () => hold(false) });
      onPress(element, hold);
    },
  };
}

function knob() {
  const handle = html("b");
  const body = html("div", {}, handle);
  const element = html("div", { class: "knob", role: "spinbutton" }, html("span", {}, "−"), body, html("span", {}, "+"));
  return {
    element,
    hint: "Click − or +, drag up or down, or use the arrow keys",
    show({ detents }) {
      element.ariaValueNow = detents;
      rotate(handle, detents * DEGREES_A_DETENT);
    },
    enable(send) {
      const turn = (detents) => detents && send({ do: "turn", detents: clamp(detents, -100, 100) });
      let turned = 0;
      onSteps(element, { step: turn, pages: true });
      onPointer(element, {
        down: () => (turned = 0),
        move({ pulled }) {
          const detents = Math.trunc(pulled / PIXELS_A_DETENT);
          turn(detents - turned);
          turned = detents;
        },
        up: ({ clicked, x }) => clicked && turn(x < 0 ? -1 : 1),
      });
    },
  };
}

function lever({ zones = {} }) {
  const marks = Object.entries(zones).map(([name, [from, to]]) => {
    const mark = setStyles(html("span", { class: "position zone" }, name), { "--from": from, "--to": to });
    return { name, mark };
  });
  const [ghost, reading] = [html("i", { hidden: "" }), html("span", { class: "reading" })];
  const track = html("div", {}, ...marks.map(({ mark }) => mark), ghost, html("b"));
  const element = slider("lever", 100, track, reading);
  element.ariaOrientation = "vertical";
  setStyles(element, { "padding-right": `${LETTER * Math.max(0, ...marks.map(({ name }) => name.length + 1))}px` });
  const at = new Position();
  return {
    element,
    hint: "Click or drag it, or use the arrow keys",
    markSim(position) {
      ghost.hidden = position === null;
      setStyles(ghost, { "--level": position });
    },
    show({ position, zones: within }) {
      at.reported = position ?? 0;
      element.ariaValueNow = Math.round(at.reported * 100);
      reading.textContent = position === null ? "–" : `${element.ariaValueNow}%`;
      element.ariaValueText = [reading.textContent, ...within].join(", ");
      for (const { name, mark } of marks) mark.classList.toggle("chosen", within.includes(name));
      setStyles(track, { "--level": at.reported });
    },
    enable(send) {
      // The board plays each move in turn, so a drag sends only its newest position.
      let newest = null;
      const go = (position) => {
        if (!newest) setTimeout(() => (send(newest), (newest = null)), LEVER.everyMs);
        newest = at.ask(clamp(position, 0, 1));
      };
      // A lever that is taken by its handle stays where it is until it is pulled.
      let offset = 0;
      const down = ({ y }) => {
        offset = y - (at.now - 0.5) * LEVER.travel;
        if (Math.abs(offset) < LEVER.handle) return;
        offset = 0;
        go(0.5 + y / LEVER.travel);
      };
      onPointer(element, { down, move: ({ y, dragged }) => dragged && go(0.5 + (y - offset) / LEVER.travel) }, track);
      onSteps(element, { step: (count) => go((Math.round(at.now * LEVER.steps) + count) / LEVER.steps), pages: true });
    },
  };
}

export const INPUTS = { toggle, button, selector, knob, lever };
