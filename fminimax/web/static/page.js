// What both pages share. Text from a game or a user only ever goes into text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== null));
  return element;
}

export const number = (count) => count.toLocaleString("en");

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

// Unlike a disabled button, this one keeps the keyboard's focus.
export const enable = (id, enabled) => byId(id).setAttribute("aria-disabled", !enabled);

export function onClick(id, act) {
  byId(id).addEventListener("click", () => byId(id).getAttribute("aria-disabled") !== "true" && act());
}

// Let a shape be pressed like a button.
export function pressable(shape, act) {
  shape.setAttribute("tabindex", 0);
  shape.addEventListener("click", act);
  shape.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  });
}

// Keys that press buttons, except where a field needs them.
export function shortcuts(buttons) {
  document.addEventListener("keydown", (event) => {
    const button = byId(buttons[event.key]);
    const taken = event.target.matches("input, textarea, select") || event.altKey || event.ctrlKey || event.metaKey;
    if (!button || taken || button.closest("[hidden]")) return;
    event.preventDefault();
    button.click();
  });
}

// Null clears the error. `retry` is offered if the fault was the server's or the network's, and not the request's.
export function showError(error, retry) {
  if (error?.name === "AbortError") return;
  byId("error").replaceChildren(error?.message ?? "", ...(retry && error instanceof Outage ? [retryButton(retry)] : []));
  byId("error").hidden = !error;
}

function retryButton(retry) {
  const button = html("button", { type: "button" }, "Try again");
  button.addEventListener("click", () => retry());
  return button;
}

const BUSY_AFTER = 300, SLOW_AFTER = 4000; // milliseconds
const busySigns = document.body.appendChild(html("div", { id: "busy", role: "status" }));

// Turns `work(signal, ...given)`, which asks the server, into a function of `given`. A call cancels the one before.
// While it waits the page shows a busy sign, and later a retry. Its failure is shown, and its success clears any error.
// The function resolves to whether the work succeeded, and its `cancel()` gives up the work under way.
export function task(work) {
  let current;
  async function run(...given) {
    current?.abort();
    const { signal } = (current = new AbortController());
    const retry = () => run(...given);
    const sign = html("p", {}, html("progress", { "aria-hidden": true }), "Waiting for the server");
    const timers = [setTimeout(() => busySigns.prepend(sign), BUSY_AFTER), setTimeout(() => sign.append(retryButton(retry)), SLOW_AFTER)];
    try {
      await work(signal, ...given);
      signal.throwIfAborted();
      showError(null);
      return true;
    } catch (error) {
      if (!signal.aborted) showError(error, retry);
      return false;
    } finally {
      timers.forEach(clearTimeout);
      sign.remove();
    }
  }
  return Object.assign(run, { cancel: () => current?.abort() });
}

// The address of a page, without its empty fields, and as readable as a URL may be.
export function address(path, fields) {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => (value ?? null) !== null));
  return `${path}?${query}`.replace(/%(2C|2F|3A|3D)/g, decodeURIComponent).replace(/\?$/, "");
}

// In an address, moves are set apart by spaces, so a space within one is escaped.
export const joinMoves = (moves) => moves.map((name) => name.replace(/[% ]/g, encodeURIComponent)).join(" ") || null;

export const splitMoves = (text) =>
  (text ?? "").split(" ").filter(Boolean).map((name) => name.replace(/%2[05]/g, decodeURIComponent));

// A failure that says nothing against the request, so that the same one may work later.
export class Outage extends Error {
  constructor(message = "The server does not answer. Is `fminimax serve` still running?") {
    super(message);
  }
}

export function lost(error) {
  throw error.name === "AbortError" ? error : new Outage();
}

export async function post(name, fields, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields), signal };
  const response = await fetch(`/api/${name}`, request).catch(lost);
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw error ? new Error(error) : new Outage(`The server failed, with status ${response.status}.`);
}

export const ask = async (name, fields, signal) => (await post(name, fields, signal)).json().catch(lost);
