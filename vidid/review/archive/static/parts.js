// What the views share: asking the server, wording, and a few controls.
import { html, useEffect, useState } from "../../static/vendor/preact.js";

export async function fetched(path, body) {
  const options = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server has stopped. Start vidid review again: the bin and all names are saved.");
  });
  if (!response.ok) throw new Error((await response.text()) || `The server answered ${response.status}.`);
  return response;
}

export const ask = async (path, body) => (await fetched(path, body)).json();

// The latest answer, which stays while the next is awaited. Without a body nothing is asked. A change of `round` asks again.
export function useAnswer(path, body, round) {
  const question = JSON.stringify([path, body, round]);
  const [state, setState] = useState({});
  useEffect(() => {
    if (!body) return;
    let isLatest = true;
    ask(path, body).then(
      (answer) => isLatest && setState({ question, answer }),
      (error) => isLatest && setState({ question, error: error.message }),
    );
    return () => (isLatest = false);
  }, [question]);
  return { ...state, isWaiting: Boolean(body) && state.question !== question };
}

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}:${two(whole % 60)}` : `${Math.floor(minutes / 60)}:${two(minutes % 60)}:${two(whole % 60)}`;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const fileName = (path) => path.split(/[/\\]/).pop();

export const moment = (hit) => `${fileName(hit.name)} at ${clock(hit.start)}`;

export const fieldsOf = (form) => Object.fromEntries(new FormData(form));

// Words that tell a screen reader which of many like controls this is.
export const Unseen = ({ children }) => html`<span class="unseen"> ${children}</span>`;

export function Poster({ itemKey, picture, isSound }) {
  if (itemKey && picture) return html`<img class="poster" src=${`item/${itemKey}/${picture}`} alt="" loading="lazy" />`;
  return html`<span class="poster" aria-hidden="true">${isSound ? "Sound" : ""}</span>`;
}

// A button that cannot be used stays focusable, so that the focus is never lost.
export function Button({ isOff, onClick, children, ...rest }) {
  return html`<button type="button" aria-disabled=${isOff ? "true" : null} onClick=${(event) => isOff || onClick(event)} ...${rest}>${children}</button>`;
}

export function Pages({ page, pages, turnTo }) {
  if (pages < 2) return null;
  return html`<nav class="row" aria-label="Pages">
    <${Button} isOff=${page === 0} onClick=${() => turnTo(page - 1)}>Previous page<//>
    <span>Page ${page + 1} of ${pages}</span>
    <${Button} isOff=${page === pages - 1} onClick=${() => turnTo(page + 1)}>Next page<//>
  </nav>`;
}

// It is always on the page, so that a screen reader hears each change.
export const Outcome = ({ error, children }) =>
  html`<p id="outcome" role="status" class=${error ? "trouble" : "faint"}>${error ?? children}</p>`;
