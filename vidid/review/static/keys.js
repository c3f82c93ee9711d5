// The shortcuts, and the Keys pane. One that changes something works only in the pane that shows that thing.
import * as lines from "./lines.js";
import { focus } from "./parts.js";
import { now, seek, toggle } from "./player.js";
import { set, state, tell } from "./store.js";
import { confirmWords, nextWord } from "./transcript.js";
import { html } from "./vendor/preact.js";
import * as work from "./work.js";

const SKIP_SECONDS = 2;
const NUDGE_SECONDS = 0.1;
const isLine = (item) => !item.message;

export function toWords() {
  set({ pane: "script" });
  focus("text");
}

// Each has what it does, its function, and the pane that it needs, if any.
const KEYS = {
  K: ["Play or pause", toggle],
  J: [`Back ${SKIP_SECONDS} s`, () => seek(now() - SKIP_SECONDS)],
  L: [`Forward ${SKIP_SECONDS} s`, () => seek(now() + SKIP_SECONDS)],
  G: ["Next thing to look at: a doubt, a warning, a silence or an event", () => work.step(work.needsWork)],
  B: ["Back to the last such thing", () => work.step(work.needsWork, -1)],
  N: ["Next line", () => work.step(isLine)],
  P: ["Previous line", () => work.step(isLine, -1)],
  D: ["Next doubtful line", () => work.step(work.isDoubtful)],
  U: ["Next unapproved line", () => work.step(work.isUnapproved)],
  T: ["Next moment that is still to tell", () => work.step(work.isUntold)],
  E: ["Edit the line's words", toWords],
  A: ["Add a line at the playhead", () => lines.add()],
  F: ["Take the event as a line, or find the line room", work.take, "script"],
  V: ["Have the chat describer describe this moment", () => lines.suggest("describe"), "script"],
  S: ["Have the chat describer shorten the line to fit", () => lines.suggest("shorten"), "script"],
  M: ["Move the line to the playhead", lines.moveHere, "script"],
  I: ["Start the line at the playhead", lines.startHere, "script"],
  O: ["End the line at the playhead", lines.endHere, "script"],
  ",": [`Move the line ${NUDGE_SECONDS} s earlier`, () => lines.nudge(-NUDGE_SECONDS), "script"],
  ".": [`Move the line ${NUDGE_SECONDS} s later`, () => lines.nudge(NUDGE_SECONDS), "script"],
  H: ["Hear the line over the film", lines.hear, "script"],
  C: ["Approve the line", lines.approve, "script"],
  X: ["Delete the line", lines.remove, "script"],
  W: ["Next doubtful word of the transcript", nextWord],
  R: ["The words said are right", confirmWords, "transcript"],
  Z: ["Undo", () => lines.undo()],
  Y: ["Redo", () => lines.undo("redo")],
};
const PUNCTUATION = { Comma: ",", Period: "." };

function keyOf(event) {
  const isInBox = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey) {
    const key = event.key.toUpperCase();
    if (event.altKey || !["Z", "Y"].includes(key) || (isInBox && hasUnsavedText(event.target))) return null;
    return event.shiftKey ? "Y" : key;
  }
  if (event.altKey) return event.shiftKey ? (PUNCTUATION[event.code] ?? event.code.replace("Key", "")) : null;
  return state.keysAlone && !isInBox ? event.key.toUpperCase() : null;
}

// There, Ctrl+Z is the browser's own, and takes back typing.
function hasUnsavedText(box) {
  if (box.closest("#line")) return state.chosen in state.drafts;
  return !box.closest("#people, #transcript") || Object.keys(state.typed).length > 0;
}

document.addEventListener("keydown", (event) => {
  if (!state.film || event.defaultPrevented) return;
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (by && state.pane === "script" && event.target.matches("body, button")) {
    const row = lines.rows()[lines.rows().indexOf(lines.chosen()) + by];
    event.preventDefault();
    return row && work.visit(row);
  }
  const [does, perform, pane] = KEYS[keyOf(event)] ?? [];
  if (!perform) return;
  event.preventDefault();
  if (pane && pane !== state.pane) tell(`"${does}" works in the ${pane} pane.`);
  else perform();
});

export const Keys = () => html`
  <p>Outside a text box, press the key alone. Inside one, or with a screen reader, hold Alt and Shift too.</p>
  <label><input id="alone" type="checkbox" checked=${state.keysAlone} onChange=${({ target }) => set({ keysAlone: target.checked })} /> Keys work alone</label>
  <dl>${Object.entries(KEYS).map(([key, [does]]) => html`<dt><kbd>${key}</kbd></dt><dd>${does}</dd>`)}</dl>
  <p>In a box, Enter saves and Escape discards. Ctrl+Z undoes, and Ctrl+Shift+Z redoes. In a list, the arrow keys choose,
    and Enter goes to the words. Among tracks, Space ticks one, Shift with an arrow ticks a run, Ctrl+A ticks all, and Enter goes to the portraits.</p>`;
