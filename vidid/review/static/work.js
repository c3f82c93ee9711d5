// What needs work, and stepping through it from the playhead.
import { clock } from "./clock.js";
import { add, choose, chosen, rows, toNearestRoom } from "./lines.js";
import { now, seek } from "./player.js";
import { sentence } from "./server.js";
import { derived, set, state, tell } from "./store.js";

const SAME_SECONDS = 0.05;

export const isDoubtful = (row) => row.doubtful && !row.approved && !row.omitted;
export const isUnapproved = (row) => row.id && !row.approved && !row.omitted;
export const isUntold = (item) => item.omitted || item.message;

export function notesOn(row, findings = []) {
  if (row.isDeleted) return ["deleted"];
  return [
    row.isUnsaved && "not saved",
    row.omitted && "found no room",
    isDoubtful(row) && "doubtful",
    row.renamed && "someone in it has a new name",
    ...findings,
  ].filter(Boolean);
}

export const needsWork = (item) => item.message || notesOn(item, state.findings.lines[item.id]).length;

export const untold = derived(
  () => [state.findings.untold],
  (all) => all.map((item) => ({ ...item, key: `${item.start} ${item.message}`.replace(/\s/g, "_") })),
);

export const everything = derived(() => [rows(), untold()], (lines, moments) => [...lines, ...moments].sort((a, b) => a.start - b.start));

export function visit(item) {
  set({ pane: "script" });
  if (item.message) {
    choose({ key: null }, false);
    set({ visited: item.key });
    seek(item.start);
    return tell(`${clock(item.start)} ${sentence(item.message)}`);
  }
  choose(item);
  tell([`${clock(item.start)} ${item.text}`, ...notesOn(item, state.findings.lines[item.id])].join(" · "));
}

// To the next such item after the playhead, or with `by` of -1 the one before. It goes round at the film's end.
export function step(isWanted, by = 1) {
  const items = by > 0 ? everything() : everything().toReversed();
  const here = items.findIndex((item) => item.key === (state.visited ?? state.chosen) && Math.abs(item.start - now()) < SAME_SECONDS);
  const next = here < 0 ? items.findIndex((item) => by * (item.start - now()) > -SAME_SECONDS && (by > 0 || item !== chosen())) : here + 1;
  const first = next < 0 ? 0 : next;
  const item = [...items.slice(first), ...items.slice(0, first)].find((other) => !other.isDeleted && isWanted(other));
  if (item) visit(item);
  else tell("There is no more of that.");
}

export const visitedEvent = () => untold().find((item) => item.key === state.visited && item.text);

// An event that was gone to becomes a new line. It, or else the chosen line, is offered the nearest room.
export function take() {
  const event = visitedEvent();
  if (event) add(event.start, event.text);
  toNearestRoom();
}
