// Talking to the server. Edits go one at a time, in the order in which they were made.
import { canKeep, put, set, state, tell, warn } from "./store.js";

const POLL_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 600; // the whole script is checked once there has been no edit for this long
const STOPPED = "The server has stopped, so nothing can be saved. Run vidid review again, and keep this page open.";

export async function ask(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error(canKeep ? `${STOPPED} What you typed is kept.` : STOPPED);
  });
  if (!response.ok) throw Object.assign(new Error(sentence(await response.text())), { status: response.status });
  return response;
}

export const json = async (path, body) => (await ask(path, body)).json();
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const mine = (path) => json(`${path}?${new URLSearchParams({ author: state.author })}`);

let queue = Promise.resolve();

function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

export const settled = () => queue;

// `action` may be a function, which is asked when its turn comes and may give nothing. `saved` and `failed` are called
// before the page is drawn again. The promise gives whether the edit was saved.
export function edit(action, { saved, failed } = {}) {
  set({ saving: state.saving + 1, trouble: "" });
  return inTurn(async () => {
    try {
      const sent = typeof action === "function" ? action() : action;
      if (!sent) return true;
      const answer = await json("edit", { ...sent, author: state.author });
      adopt(answer.state ?? amended(answer));
      saved?.(answer);
      tell(answer.done);
      return true;
    } catch (error) {
      if (error.status === 409) await mine("state").then(adopt, () => {});
      failed?.(error);
      warn(error.message);
      return false;
    } finally {
      set({ saving: state.saving - 1 });
    }
  });
}

// If something else had changed the index, the old version is kept, so that the next poll fetches everything.
function amended({ changed, rows, since, news }) {
  const lines = [...state.film.lines.filter((line) => !changed.includes(line.id)), ...rows];
  return { ...news, lines, version: since === state.film.version ? news.version : state.film.version };
}

let checking;

function adopt(news) {
  set({ film: { ...state.film, ...news } });
  clearTimeout(checking);
  const { film } = state;
  const take = (findings) => state.film === film && set({ findings });
  checking = setTimeout(() => json("findings").then(take, () => {}), IDLE_MILLISECONDS);
}

export async function connect() {
  if (!state.author) set({ author: await json("join", {}) });
  adopt(await mine("state"));
  poll();
  ask("waveform").then(async (response) => set({ peaks: new Uint8Array(await response.arrayBuffer()) }), () => {});
}

async function poll() {
  try {
    const known = state.film.version;
    const { version, ...progress } = await mine("status");
    if (JSON.stringify(progress) !== JSON.stringify(state.progress)) set({ progress });
    if (state.trouble.startsWith(STOPPED)) set({ trouble: "", status: "The server is back." });
    if (version !== known && known === state.film.version && !state.saving) await inTurn(catchUp);
  } catch (error) {
    if (!state.trouble.startsWith(error.message)) warn(error.message);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

async function catchUp() {
  const film = await mine("state");
  if (film.version === state.film.version) return;
  adopt(film);
  tell("The index was changed elsewhere. This is how it is now.");
}

// ---- Boxes that hold one text: a name, a label, or the words of an utterance

const sending = new Set();

export function saveTyped(key) {
  const action = state.typed[key];
  if (!action || sending.has(action)) return;
  sending.add(action);
  const saved = () => state.typed[key] === action && put("typed", key);
  edit(action, { saved }).then(() => sending.delete(action));
}

// The properties of a box that saves on Enter or when it is left, and discards on Escape.
export function box(key, stored, action) {
  return {
    value: state.typed[key]?.text ?? stored,
    onInput: ({ target }) => put("typed", key, target.value === stored && !state.saving ? undefined : { ...action, text: target.value }),
    onBlur: () => document.hasFocus() && saveTyped(key),
    onKeyDown(event) {
      if (event.key === "Escape") put("typed", key);
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      saveTyped(key);
    },
  };
}
