// What can be done to a line. What is typed is a draft that belongs to one line's id, and can reach no other line.
import { clock, parseTime } from "./clock.js";
import { focus } from "./parts.js";
import { now, play, seek, speak, video, voicing } from "./player.js";
import { edit, json, saveTyped, settled } from "./server.js";
import { derived, put, set, state, tell, warn, watch } from "./store.js";

const FIELDS = ["text", "start", "end", "pause"];
const CHECK_MILLISECONDS = 120;
const VOICE_MILLISECONDS = 700;

const stored = derived(() => [state.film.lines], (lines) => new Map(lines.map((line) => [String(line.id), line])));
const asSeen = ({ start, end, pause, text }) => ({ start, end, pause, text });

// The stored lines, the deleted ones that are still shown, and drafts that have no stored line.
export const rows = derived(
  () => [stored(), state.deleted, Object.keys(state.drafts).join()],
  (lines, deleted) => {
    const all = new Map([...lines].map(([key, line]) => [key, Object.assign(line, { key })]));
    for (const [key, draft] of Object.entries(state.drafts)) {
      const line = all.get(key) ?? { ...draft.seen, key, isNew: true };
      all.set(key, { ...line, isUnsaved: true });
    }
    for (const [key, line] of Object.entries(deleted)) all.set(key, { ...line, isDeleted: true });
    return [...all.values()].sort((a, b) => a.start - b.start || a.id - b.id);
  },
);

export const chosen = derived(() => [rows(), state.chosen], (all, key) => all.find((row) => row.key === key));
export const editable = () => (chosen()?.isDeleted ? undefined : chosen());

// ---- Drafts

// A draft's times are numbers if they came from the film or the timeline, and text if they were typed.
const seconds = (time) => (typeof time === "string" ? parseTime(time) : time);

// The line that a draft asks for. A new start moves the line, and with no end it takes what its words need.
function wantedBy({ seen, ...typed }) {
  const start = seconds(typed.start ?? seen.start);
  const hasLength = seen.end > seen.start;
  let end = hasLength ? seen.end + (start - seen.start) : null;
  if (typed.end !== undefined) end = String(typed.end).trim() ? seconds(typed.end) : null;
  const pause = typed.pause === undefined ? seen.pause : seconds(typed.pause.trim() || "0");
  return { start, end, pause, text: typed.text ?? seen.text };
}

export const wanted = (row) => wantedBy(state.drafts[row.key] ?? { seen: row });

function fault({ start, end, pause }) {
  if (Number.isNaN(start)) return "Give the start as a time, such as 2:05.3.";
  if (Number.isNaN(end)) return "Give the end as a time, such as 2:05.3, or leave it empty.";
  if (Number.isNaN(pause)) return "Give the pause in seconds.";
}

export function type(fields) {
  const row = editable();
  if (row) put("drafts", row.key, { seen: asSeen(row), ...state.drafts[row.key], ...fields });
}

export function discard() {
  const row = chosen();
  if (!state.drafts[row?.key]) return;
  if (row.isNew && !sent.has(row.key)) set({ chosen: rows().findLast((other) => other !== row && other.start <= row.start)?.key ?? null });
  put("drafts", row.key);
  set({ trouble: "", status: "What you typed is discarded." });
}

// ---- Saving

const sent = new Map(); // by key: the draft that is on its way
const ids = new Map(); // the key that each new line got when it was saved
const successors = new WeakMap(); // what a line that was seen has become by this page's own saves
const keyNow = (key) => ids.get(key) ?? key;
const latest = (seen) => (successors.has(seen) ? latest(successors.get(seen)) : seen);

export function save(key = state.chosen) {
  const draft = state.drafts[key];
  if (!draft || JSON.stringify(sent.get(key)) === JSON.stringify(draft)) return;
  const { start, text } = wantedBy(draft);
  if (!text.trim() && !stored().has(key) && !sent.has(key)) return put("drafts", key);
  const where = `The line at ${clock(Number.isNaN(start) ? draft.seen.start : start)} is not saved.`;
  if (fault(wantedBy(draft))) return warn(`${where} ${fault(wantedBy(draft))}`);
  sent.set(key, draft);
  let seen;

  function action() {
    const line = stored().get(keyNow(key));
    seen = latest(draft.seen);
    const wish = wantedBy({ ...draft, seen });
    if (line && !line.omitted && FIELDS.every((name) => wish[name] === line[name])) return void settle(line);
    return { verb: "line", line: line?.id, seen: line && seen, wanted: wish };
  }

  // What has been typed since the draft was sent stays a draft.
  function settle(line) {
    const oldKey = keyNow(key);
    const newKey = String(line.id);
    successors.set(seen, asSeen(line));
    const left = FIELDS.filter((name) => state.drafts[oldKey]?.[name] !== undefined && state.drafts[oldKey][name] !== draft[name]);
    const rest = left.length ? { seen: latest(seen), ...Object.fromEntries(left.map((name) => [name, state.drafts[oldKey][name]])) } : undefined;
    put("drafts", oldKey);
    put("drafts", newKey, rest);
    if (oldKey !== newKey) ids.set(key, newKey);
    if (state.chosen === oldKey) set({ chosen: newKey });
  }

  // After a conflict the user has been told what the line now says, so saving again replaces that.
  function failed(error) {
    const line = stored().get(keyNow(key));
    const kept = state.drafts[keyNow(key)] ?? draft;
    if (!state.deleted[key]) put("drafts", keyNow(key), error.status === 409 && line ? { ...kept, seen: asSeen(line) } : kept);
    if (error.status) error.message = `${where} ${error.message}`;
    if (error.status === 409) error.message += " Save again to use your words, or press Escape to discard them.";
  }

  const saved = ({ changed }) => settle(stored().get(String(changed[0] ?? keyNow(key))));
  edit(action, { saved, failed }).then(() => sent.get(key) === draft && sent.delete(key));
}

// Enter and the Save button. They also give a line that found no room the place that is shown.
export function submit() {
  const row = editable();
  if (row?.omitted) type({});
  if (row && !wanted(row).text.trim()) return warn("A line needs words. Delete takes it out, and Escape discards what you typed.");
  save();
}

// Gives whether all that was typed is now saved.
export async function saveAll() {
  Object.keys(state.drafts).forEach((key) => save(key));
  Object.keys(state.typed).forEach(saveTyped);
  await settled();
  return !Object.keys({ ...state.drafts, ...state.typed }).length;
}

// ---- Verbs

const deleting = new Set();

export function choose(row, seeks = true) {
  if (row.key !== state.chosen) save();
  const deleted = Object.entries(state.deleted).filter(([key]) => key === row.key || deleting.has(key));
  if (deleted.length < Object.keys(state.deleted).length) set({ deleted: Object.fromEntries(deleted) });
  set({ chosen: row.key, visited: null });
  if (seeks) seek(row.start);
}

export function add(start = now(), text = "") {
  video.pause();
  const key = `new${Date.now()}`;
  const seen = { start: Number(start.toFixed(3)), end: null, pause: 0, text: "" };
  choose({ key }, false);
  put("drafts", key, { seen, text });
  set({ pane: "script" });
  focus("text");
}

// The line keeps its place in the list, so that a second press deletes nothing and Down goes to the line after it.
export function remove() {
  const row = editable();
  if (!row) return;
  if (row.isNew && !sent.has(row.key)) return discard();
  const seen = latest(state.drafts[row.key]?.seen ?? asSeen(row));
  const isSaving = sent.has(row.key);
  put("drafts", row.key);
  put("deleted", row.key, row);
  deleting.add(row.key);

  function action() {
    const line = stored().get(keyNow(row.key));
    return line && { verb: "delete", line: line.id, seen: isSaving ? asSeen(line) : seen };
  }

  edit(action).then((isDeleted) => {
    deleting.delete(row.key);
    if (!isDeleted || state.chosen !== row.key) put("deleted", row.key);
  });
}

// A deleted line that has come back is no longer struck out.
watch(() => {
  for (const key of Object.keys(state.deleted)) if (!deleting.has(key) && stored().has(key)) put("deleted", key);
});

export function approve() {
  const row = editable();
  if (!row) return;
  if (state.drafts[row.key]) return submit(); // the user's own words count as approved
  if (row.own) return tell("You wrote this line, so it counts as approved.");
  edit({ verb: "approve", line: row.id, seen: asSeen(row), yes: !row.approved });
}

export function retime(start, end) {
  type({ start, end });
  save();
}

function withTimes(change) {
  const row = editable();
  if (!row) return;
  const { start, end } = wanted(row);
  const [first, last] = change(start, end);
  retime(Math.max(0, first), last ?? "");
}

export const startHere = () => withTimes((start, end) => [now(), end]);
export const endHere = () => withTimes((start) => [start, now()]);
export const moveHere = () => withTimes((start, end) => [now(), end && end + now() - start]);
export const nudge = (by) => withTimes((start, end) => [start + by, end && end + by]);

export function hear() {
  const line = editable() && wanted(editable());
  if (line && !fault(line)) speak(line, editable().id, () => play(line.start));
}

export function undo(verb = "undo") {
  function saved({ changed }) {
    const line = changed.length === 1 && stored().get(String(changed[0]));
    const draft = line && state.drafts[line.id];
    if (draft) put("drafts", line.id, { ...draft, seen: asSeen(line) });
    else if (line && !state.drafts[state.chosen] && state.saving === 1) choose({ ...line, key: String(line.id) });
  }
  edit({ verb }, { saved });
}

// ---- Advice, as the line is typed

const trial = (row) => ({ line: stored().get(row.key)?.id, wanted: wanted(row) });

export async function toNearestRoom() {
  const row = editable();
  if (!row || fault(wanted(row))) return;
  const { nearest } = await json("check", trial(row)).catch(() => ({}));
  if (state.chosen !== row.key) return;
  if (nearest === null || nearest === undefined) return tell("No better room was found near it.");
  type({ start: nearest, end: "" });
  seek(nearest);
  focus("text");
  tell(`The best room is at ${clock(nearest)}. Enter saves the line there.`);
}

// The answer is put in the box of the line that it was asked for, unless something has been typed there since.
export async function suggest(path) {
  if (!state.film.can_suggest) return warn("This needs a chat describer. Start vidid review with one: see its help.");
  if (path === "describe" && !(editable() && isAtPlayhead(editable()))) add();
  const row = editable();
  if (!row || fault(wanted(row))) return;
  const asked = trial(row);
  tell("Asking the describer");
  try {
    const text = await json(path, asked);
    if (state.chosen !== row.key || wanted(row).text !== asked.wanted.text) return tell(`The describer suggested: ${text}`);
    type({ text });
    focus("text");
    tell(`The describer suggests: ${text} Enter saves it, and Escape discards it.`);
  } catch (error) {
    warn(error.message);
  }
}

const isAtPlayhead = (row) => wanted(row).start - 0.01 <= now() && now() <= (wanted(row).end ?? wanted(row).start + 0.01);

let asked = null;
let timers = [];

watch(() => {
  const row = state.film && editable();
  const question = row ? JSON.stringify([row.key, trial(row), state.film.version, state.voicing]) : null;
  if (question === asked) return;
  asked = question;
  timers.forEach(clearTimeout);
  if (!row) return set({ advice: null });
  const body = trial(row);
  const last = state.advice?.key === row.key ? state.advice : null;
  if (fault(body.wanted)) return set({ advice: { key: row.key, refusal: fault(body.wanted) } });
  set({ advice: last && { ...last, isSpoken: null } });
  const take = (news) => asked === question && set({ advice: { ...news, key: row.key } });

  async function check() {
    const advice = await json("check", body);
    take(advice);
    if (!advice.words || advice.refusal || asked !== question) return;
    const listen = async () => take({ ...advice, isSpoken: await json("fit", { ...body, voicing: voicing() }) });
    timers.push(setTimeout(() => listen().catch(() => {}), VOICE_MILLISECONDS));
  }

  timers = [setTimeout(() => check().catch(() => {}), CHECK_MILLISECONDS)];
});
