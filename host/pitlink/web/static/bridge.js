// The page's connection to the bridge: frames in, commands and calls out, and whether it answers.

import { linkSettings, toast } from "./shell.js";

const RETRY_MS = 1000;
const PING_MS = 500;
const PINGS_MISSED = 6;
const CLOCK_SAMPLES = 10;
const TOO_MANY_PAGES = 1013;
const NO_ANSWER = "The bridge does not answer";

// A tablet's link has the key before the #, since its server shows nothing at all without it.
const linkedKey = () => linkSettings().get("key") ?? new URLSearchParams(location.search).get("key") ?? "";

const key = linkedKey();
const frameListeners = new Map();
const connectionListeners = [];

let socket = null;
let connected = null;
let owner = Boolean(key);
let unanswered = 0;
let clockOffsets = [];

/** Calls `listener(value)` whenever a frame holds this key. */
export function onFrame(name, listener) {
  frameListeners.set(name, [...(frameListeners.get(name) ?? []), listener]);
}

function announce(name, value) {
  for (const listener of frameListeners.get(name) ?? []) listener(value);
}

/** Calls `listener(connected, reason)` when the bridge starts or stops answering. */
export const onConnection = (listener) => connectionListeners.push(listener);

/** Whether this page was opened with the key. The frame's key "owner" tells of a wrong one. */
export const isOwner = () => owner;

export const hasKey = () => Boolean(key);

function setConnected(now, reason = `${NO_ANSWER}. Trying again…`) {
  if (now && connected) return;
  connected = now;
  for (const listener of connectionListeners) listener(now, reason);
}

const write = (message) => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));

/** Each command and call says when it was given, so that a bridge which was held up can drop it. */
function bridgeClock() {
  // A ping that was slow to come back gives too small an offset, and never too large a one.
  return clockOffsets.length ? performance.now() / 1000 + Math.max(...clockOffsets) : null;
}

export function send(command) {
  if (!connected) return toast(`${NO_ANSWER}, so that was dropped.`);
  write({ ...command, at: bridgeClock() });
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
  if (rest) yield rest;
}

/** Gives the call's answer, or throws an Error with words for the user and the bridge's `details`. */
export async function call(path, body = {}, { onProgress, signal } = {}) {
  if (connected === false) throw Object.assign(new Error(NO_ANSWER), { details: {} });
  const headers = { Authorization: `Bearer ${encodeURIComponent(key)}`, "Given-At": bridgeClock() ?? "" };
  let answer = {};
  try {
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal });
    for await (const line of linesOf(response)) {
      answer = JSON.parse(line);
      if (!answer.error) onProgress?.(answer);
    }
  } catch (error) {
    if (signal?.aborted) throw error;
    answer = { error: error instanceof SyntaxError ? "pitlink failed. Its terminal says why" : NO_ANSWER };
  }
  if (answer.error) throw Object.assign(new Error(answer.error), { details: answer });
  if (answer.files) announce("files", answer.files);
  return answer;
}

function receive({ data }) {
  const message = JSON.parse(data);
  unanswered = 0;
  setConnected(true);
  // Asking only as the screen is painted lets a slow or hidden page skip frames.
  if (!("clock" in message || "refused" in message)) requestAnimationFrame(() => write({ do: "next" }));
  for (const [name, value] of Object.entries(message)) announce(name, value);
}

function reconnect(reason) {
  socket.onmessage = socket.onclose = null;
  socket.close();
  socket = null;
  setConnected(false, reason);
  setTimeout(open, RETRY_MS);
}

function open() {
  [unanswered, clockOffsets] = [0, []];
  socket = new WebSocket(`ws://${location.host}/live?${new URLSearchParams({ key })}`);
  socket.onopen = () => write({ do: "ping" });
  socket.onmessage = receive;
  socket.onclose = ({ code, reason }) => reconnect(code === TOO_MANY_PAGES ? reason : undefined);
}

/** Pings are counted and not timed, since a page that was itself asleep has missed no answer. */
function ping() {
  if (socket?.readyState !== WebSocket.OPEN) return;
  // Closing also makes the bridge let go of whatever this page was holding.
  if (++unanswered > PINGS_MISSED) reconnect();
  else write({ do: "ping" });
}

export function connect() {
  onFrame("clock", (clock) => {
    clockOffsets = [...clockOffsets, clock - performance.now() / 1000].slice(-CLOCK_SAMPLES);
  });
  onFrame("refused", (reason) => toast(`${reason}.`));
  setInterval(ping, PING_MS);
  open();
}

onFrame("owner", (is) => (owner = is));
// Pasting the link over the plain address changes only what follows the #, which loads nothing.
addEventListener("hashchange", () => linkedKey() !== key && location.reload());
