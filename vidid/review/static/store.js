// All of the page's state. It changes only through `set`, and the page is drawn from it.

// These outlast a reload, and a restart of the server.
const KEPT = {
  author: null, // whose steps Undo takes back
  pane: "script",
  time: 0,
  zoom: 60, // seconds on the timeline; 0 for the whole film
  chosen: null, // a line's id, or the key of one that is not saved yet
  said: null, // the key of the chosen utterance
  drafts: {}, // by line: the fields that were typed, and the line as it was `seen` then
  typed: {}, // by box, for names, labels and spoken words: the action that would save them
  voicing: { duck: "12", voice: "0", extended: false, r128: false, pronounce: "" },
  keysAlone: true,
  query: "",
};

export const state = {
  ...KEPT,
  film: null, // what the index says
  findings: { lines: {}, untold: [] },
  progress: null, // of the proxy and the narration
  peaks: new Uint8Array(),
  advice: null, // on the chosen line as it is typed
  deleted: {}, // by id: lines that stay in the list, struck out, until the choice moves on
  visited: null, // the untold moment that was last gone to
  ticked: new Set(), // tracks
  hits: [],
  found: null, // the hit or chapter that was last gone to
  aloud: false,
  saving: 0,
  status: "",
  trouble: "",
};

const watchers = [];
let storageKey = null;
let isScheduled = false;

export function set(changes) {
  Object.assign(state, changes);
  if (storageKey && Object.keys(changes).some((name) => name in KEPT)) keep();
  if (isScheduled) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    for (const watcher of watchers) watcher();
  });
}

export const watch = (watcher) => watchers.push(watcher);

// Sets one entry of a table in the state, or with no value removes it.
export function put(table, key, value) {
  const entries = { ...state[table], [key]: value };
  if (value === undefined) delete entries[key];
  set({ [table]: entries });
}

// A screen reader announces only a change, so a message that is repeated gets a trailing space.
const anew = (text, last) => (text && text === last ? `${text}\u00a0` : text);
export const tell = (text) => set({ status: anew(text, state.status) });
export const warn = (text) => set({ trouble: anew(text, state.trouble) });

// Gives the same result again while `inputs` gives the same values.
export function derived(inputs, compute) {
  let last, result;
  return () => {
    const now = inputs();
    if (!last || now.some((value, k) => value !== last[k])) result = compute(...now);
    last = now;
    return result;
  };
}

export let canKeep = true;

function keep() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(Object.fromEntries(Object.keys(KEPT).map((name) => [name, state[name]]))));
  } catch {
    canKeep = false;
  }
}

// Each open tab holds one numbered desk, and keeps its things there. A new tab takes the first desk that is free.
export async function restore() {
  try {
    let desk = Number(sessionStorage.getItem(location.pathname));
    if (!desk || !(await take(desk))) for (desk = 1; !(await take(desk)); desk++);
    sessionStorage.setItem(location.pathname, desk);
    storageKey = `${location.pathname} ${desk}`;
    Object.assign(state, JSON.parse(localStorage.getItem(storageKey)));
  } catch {
    canKeep = false;
  }
}

const RELEASE_MILLISECONDS = 300; // in which the page before a reload lets go of its desk

function take(desk) {
  return new Promise((answer) => {
    const holdForGood = () => new Promise(() => answer(true));
    const signal = AbortSignal.timeout(RELEASE_MILLISECONDS);
    const name = `${location.pathname} ${desk}`;
    const ifFree = () => navigator.locks.request(name, { ifAvailable: true }, (lock) => (lock ? holdForGood() : answer(false)));
    navigator.locks.request(name, { signal }, holdForGood).catch(ifFree);
  });
}
