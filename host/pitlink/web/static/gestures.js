// Turns mouse, touch and keys into the few gestures that controls understand. Whatever scrolls the
// page is left to the browser: the wheel always, and a finger unless it taps or rests.

const ARROWS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };
const PAGE_KEYS = { PageUp: 10, PageDown: -10 };
const TAP_SLACK = 6;
const GRIP_MS = 400;
const SCROLLING_FOR_MS = 120;

let scrolledAt = -Infinity;
addEventListener("scroll", () => (scrolledAt = performance.now()), { capture: true, passive: true });

/**
 * A mouse grips a control at once. A finger grips it after resting on it, and a tap is a grip that
 * ends at once. `x` and `y` are pixels right of and above the middle of `centre`. `pulled` is pixels
 * up or to the right since the grip began.
 */
export function onPointer(element, { down, move, up }, centre = element) {
  let grip = null;
  let timer = 0;
  let mayTap = false;

  const read = (event) => {
    const box = centre.getBoundingClientRect();
    const [right, above] = [event.clientX - grip.start.clientX, grip.start.clientY - event.clientY];
    grip.dragged ||= Math.hypot(right, above) > TAP_SLACK;
    const [x, y] = [event.clientX - box.left - box.width / 2, box.top + box.height / 2 - event.clientY];
    const clicked = !grip.dragged && event.type !== "pointercancel";
    return { x, y, pulled: right + above, dragged: grip.dragged, clicked, target: grip.start.target };
  };
  const take = () => {
    [grip.isTaken, mayTap] = [true, false];
    element.classList.add("gripped");
    down?.(read(grip.start));
  };
  const end = (event) => {
    clearTimeout(timer);
    if (grip.isTaken) up?.(read(event));
    element.classList.remove("gripped");
    grip = null;
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button || grip) return;
    grip = { start: event };
    element.setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") return take();
    mayTap = true;
    // A finger that lands on a moving page has come to stop it.
    if (performance.now() - scrolledAt > SCROLLING_FOR_MS) timer = setTimeout(take, GRIP_MS);
  });
  element.addEventListener("pointermove", (event) => {
    if (grip?.start.pointerId !== event.pointerId) return;
    const pointer = read(event);
    if (grip.isTaken) move?.(pointer);
    else if (pointer.dragged) clearTimeout(timer);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => grip?.start.pointerId === event.pointerId && end(event));
  }
  // Only the browser knows a tap from the start or the end of a swipe, and it says so with a click.
  element.addEventListener("click", (event) => {
    if (!mayTap || grip) return;
    grip = { start: event };
    take();
    end(event);
  });
  element.addEventListener("touchmove", (event) => grip?.isTaken && event.preventDefault(), { passive: false });
  element.addEventListener("contextmenu", (event) => grip && event.preventDefault());
}

/** Calls `step(count, isRepeat)` for the arrow keys, and `done` when the key is let go. */
export function onSteps(element, { step, done = () => {}, pages = false }) {
  // After a click, Page Up and Page Down are far more likely to be meant for the page.
  let wasClicked = false;
  element.addEventListener("pointerdown", () => (wasClicked = true));
  element.addEventListener("keydown", (event) => {
    const count = ARROWS[event.key] ?? (pages && !wasClicked && PAGE_KEYS[event.key]);
    if (!count || event.altKey || event.metaKey) return;
    event.preventDefault();
    wasClicked = false;
    step(count, event.repeat);
  });
  element.addEventListener("keyup", (event) => event.key in ARROWS && done());
  element.addEventListener("blur", () => {
    wasClicked = false;
    done();
  });
}

/** Calls `hold(true)` and later `hold(false)`, for Space or Enter. */
export function onPress(element, hold) {
  let held = false;
  const change = (down) => held !== down && hold((held = down));
  for (const type of ["keydown", "keyup"]) {
    element.addEventListener(type, (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      change(type === "keydown");
    });
  }
  element.addEventListener("blur", () => change(false));
  // A screen reader's click comes with no pointer and no key.
  element.addEventListener("click", (event) => {
    if (!event.detail && !event.pointerType) [true, false].forEach(change);
  });
}
