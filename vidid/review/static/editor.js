import { clock, draw } from "./timeline.js";

const $ = (selector) => document.querySelector(selector);
const video = $("video"), voice = new Audio(), FIELDS = ["text", "start", "end", "pause"];
let state, peaks = new Uint8Array(), timeAt, rows = [], chosen = null, utterance = null, current = null, saving = Promise.resolve();

// Everything is built from nodes and never from markup, so users' text stays text.
function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}
const button = (text, onclick, properties) => make("button", { type: "button", onclick, ...properties }, text);
const tell = (text) => ($("#status").textContent = text);
const called = (id) => ((person) => `${person.name ?? person.label} (${id})`)(state.people.find((each) => each.id === id));
const seek = (time) => (video.currentTime = time + 0.001);

// ---- The server

async function ask(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}
const json = async (path, body) => (await ask(path, body)).json();
const STOPPED = "The server has stopped, so nothing can be saved. What you typed is kept. Run vidid review again.";

// Edits go one at a time, each made against the version that this page shows.
function edit(action, afterwards = () => {}) {
  const send = async () => {
    try {
      const next = await json("edit", { ...(action.call ? action() : action), version: state.version });
      $("#trouble").textContent = "";
      afterwards(next);
      show(next);
      tell(next.done);
    } catch (error) {
      $("#trouble").textContent = error.status ? error.message : STOPPED;
      if (error.status === 409) show(await json("state"));
    }
  };
  return (saving = saving.then(send).catch(() => {}));
}

async function watch() {
  try {
    await saving;
    const status = await json("status");
    await saving;
    if ($("#trouble").textContent === STOPPED) $("#trouble").textContent = "";
    if (status.version !== state.version) {
      const next = await json("state");
      if (next.version !== state.version) show(next), tell("The index was changed elsewhere. This is how it is now.");
    }
    $("#making").hidden = !status.film.running;
    $("#making progress").value = status.film.share;
    if (status.film.result && !video.getAttribute("src")) video.src = `film?${Date.now()}`;
    if (status.film.message) $("#trouble").textContent = status.film.message;
    const bar = $("#narrate progress");
    if (!bar.hidden && !status.narrated.running) tell(`${status.narrated.result ? "The narrated film is ready." : ""} ${status.narrated.message}`);
    Object.assign(bar, { hidden: !status.narrated.running, value: status.narrated.share });
    $("#narrated").hidden = !status.narrated.result;
  } catch {
    if ($("#trouble").textContent !== STOPPED) $("#trouble").textContent = STOPPED;
  }
  setTimeout(watch, 1000);
}

video.addEventListener("error", async () => (await ask("proxy", {}), video.removeAttribute("src")), { once: true });

// ---- Lists: each is one stop for Tab, and the arrow keys move within it

function fill(list, items, picked, words, pick) {
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...items.map((item) => {
    const node = button(make("time", {}, clock(item.start)), () => pick(item), { tabIndex: -1 });
    node.append(" ", ...words(item).filter(Boolean));
    return (item.node = make("li", { className: item.doubtful && !item.checked ? "doubtful" : "" }, node));
  }));
  mark(list, picked, hadFocus);
}

function mark(list, item, takesFocus = list.contains(document.activeElement)) {
  for (const node of list.querySelectorAll("[tabindex='0']")) Object.assign(node, { tabIndex: -1, ariaPressed: null });
  const node = (item?.node ?? list.firstChild)?.firstChild;
  if (!node) return;
  Object.assign(node, { tabIndex: 0, ariaPressed: item?.node ? "true" : null });
  if (takesFocus) node.focus();
  else if (item?.node) reveal(item.node);
}
const reveal = (node) => (node.parentNode.scrollTop = node.offsetTop - node.parentNode.clientHeight / 3);

for (const list of document.querySelectorAll("ol")) {
  list.addEventListener("keydown", (event) => {
    const item = event.target.closest("li");
    const next = { ArrowUp: item?.previousSibling, ArrowDown: item?.nextSibling, Home: list.firstChild, End: list.lastChild }[event.key];
    if (next) event.preventDefault(), next.firstChild.focus(), next.firstChild.click();
  });
}
const nearest = (items, time) => items.reduce((a, b) => (a && Math.abs(a.start - time) <= Math.abs(b.start - time) ? a : b), null);

// ---- The script

const typed = () => Object.fromEntries(FIELDS.map((name) => [name, name === "text" ? $("#text").value : Number($(`#${name}`).value)]));
const isDirty = () => Boolean(chosen) && FIELDS.some((name) => typed()[name] !== chosen[name]);
const asAction = () => ({ verb: "line", line: chosen?.id ?? null, ...typed() });
const seconds = (text) => (60 * (text.match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0)) / state.wpm;
const keep = () => localStorage.setItem(state.title, isDirty() ? JSON.stringify({ at: chosen.start, isNew: !chosen.id, ...typed() }) : "");

function open(line, values = line) {
  chosen = line;
  for (const name of FIELDS) $(`#${name}`).value = values?.[name] ?? "";
  $("#others").replaceChildren(...["", ...(line?.others ?? [])].map((text) => make("option", {}, text)));
  $("#others").parentElement.hidden = !line?.others?.length;
  $("#approve").ariaPressed = String(Boolean(line?.checked));
  $("#save").textContent = line?.omitted ? "Restore" : "Save";
  $("#findings").textContent = line?.findings?.join(". ") ?? "";
  for (const control of $("#line").elements) control.disabled = !line;
  mark($("#lines"), line);
  showFit();
}

function showFit() {
  const room = chosen?.room ? chosen.room[1] - chosen.room[0] : typed().end - typed().start;
  const words = Math.round((seconds(typed().text) * state.wpm) / 60);
  $("#fit").textContent = chosen ? `${words} words, and room for ${Math.floor(((room + typed().pause) * state.wpm) / 60)}` : "";
}

let checking;
$("#line").addEventListener("input", () => {
  if (!chosen.id && document.activeElement === $("#text")) $("#end").value = (typed().start + Math.max(1, seconds(typed().text) + 0.01)).toFixed(2);
  showFit();
  keep();
  clearTimeout(checking);
  checking = setTimeout(async () => {
    $("#findings").textContent = (await json("check", { ...asAction(), version: "" }).catch(() => [])).join(". ");
  }, 300);
});

function save() {
  if (!chosen || !typed().text.trim()) return saving;
  const sent = asAction();
  return edit(sent, () => {
    if (typed().text === sent.text) chosen = { ...sent, id: -1 }; // no longer unsaved, and found again by its time
    keep();
  });
}

async function choose(line) {
  if (isDirty()) await save();
  if (isDirty() && typed().text.trim()) return; // it could not be saved
  open(line.node ? nearest(rows.filter((row) => !row.omitted === !line.omitted), line.start) : line);
  seek(line.start);
}

async function step(isWanted, by = 1) {
  const at = rows.indexOf(chosen), order = by > 0 ? [...rows.slice(at + 1), ...rows.slice(0, at + 1)] : rows.slice(0, at).reverse();
  const line = order.find(isWanted);
  if (!line) return tell("There is no such line.");
  turnTo("script");
  await choose(line);
  tell(`${clock(line.start)} ${line.text}`);
}

async function add() {
  const start = Number(video.currentTime.toFixed(2));
  turnTo("script");
  await choose({ start, end: start + 1, pause: 0, text: "" });
  $("#text").focus();
}

function retime(start, end) {
  if (!chosen) return;
  [$("#start").value, $("#end").value] = [start.toFixed(3), end.toFixed(3)];
  save();
}

const pronounce = () => Object.fromEntries($("#pronounce").value.split("\n").map((line) => line.split("=").map((x) => x.trim())).filter(([a, b]) => a && b));

// The film's own voice if it is installed, and otherwise the browser's.
async function speak({ text, pause }, begin = () => {}) {
  const sound = await ask("say", { text, pronounce: pronounce() }).then((response) => response.blob(), () => null);
  const restore = () => (video.volume = 1);
  begin();
  video.volume = 10 ** (-$("#duck").value / 20);
  if (pause) video.pause(), setTimeout(() => video.play(), 1000 * pause);
  if (!sound) return speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { onend: restore, onerror: restore }));
  URL.revokeObjectURL(voice.src);
  Object.assign(voice, { src: URL.createObjectURL(sound), onended: restore }).play().then(() => tell("Speaking"), restore);
}

const hear = () => chosen && speak(typed(), () => ((current = chosen), seek(typed().start), video.play().catch(() => {})));
const approve = () => chosen?.id && edit({ verb: "approve", line: chosen.id, yes: !chosen.checked });
const remove = () => chosen?.id && edit({ verb: "delete", line: chosen.id }, () => open(chosen));
const moveHere = () => retime(video.currentTime, video.currentTime + typed().end - typed().start);
const nextDoubtful = () => step((line) => line.doubtful && !line.checked);
const nextUnchecked = () => step((line) => line.id && !line.checked);

$("#line").onsubmit = (event) => (event.preventDefault(), save());
$("#others").onchange = ({ target }) => target.value && (($("#text").value = target.value), showFit(), keep());
for (const [box, list] of [["#text", "#lines"], ["#said", "#utterances"]]) {
  $(box).onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) event.preventDefault(), $(box).form.requestSubmit();
    if (event.key === "Escape") $(`${list} [tabindex='0']`)?.focus();
  };
}

function showScript() {
  const values = isDirty() && chosen.id !== -1 ? typed() : undefined;
  const omitted = state.omitted.map(({ time, text }) => ({ start: time, end: +(time + seconds(text) + 0.01).toFixed(3), pause: 0, text, omitted: true }));
  rows = [...state.lines, ...omitted].sort((a, b) => a.start - b.start);
  const notes = (line) => [line.omitted && "found no room", line.checked ? "checked" : line.doubtful && "doubtful", ...(line.findings ?? [])];
  const line = values && !chosen.id ? chosen : nearest(rows, chosen?.start ?? 0);
  fill($("#lines"), rows, line, (each) => [each.text, ...notes(each).filter(Boolean).flatMap((note) => [" ", make("em", {}, note)])], choose);
  open(line, values ?? line);
  const left = state.lines.filter((each) => !each.checked);
  $("#next-doubtful").textContent = `Next of ${left.filter((each) => each.doubtful).length} doubtful`;
  $("#next-unchecked").textContent = `Next of ${left.length} unchecked`;
}

// ---- What the script leaves untold

const sentence = (text) => text[0].toUpperCase() + text.slice(1);
let visited = null;

function visit(finding) {
  visited = finding;
  mark($("#untold"), finding);
  seek(finding.start);
  tell(`${clock(finding.start)} ${sentence(finding.message)}`);
}

function nextUntold() {
  if (!state.untold.length) return tell("Nothing was found that is still to tell.");
  turnTo("script");
  visit(state.untold[(state.untold.indexOf(visited) + 1) % state.untold.length]);
}

function showUntold() {
  const words = (finding) => [sentence(finding.message), ...(finding.severity === "error" ? [" ", make("em", {}, "error")] : [])];
  visited = visited && state.untold.findLast((finding) => finding.start <= visited.start);
  fill($("#untold"), state.untold, null, words, visit);
  $("#work-left").hidden = !state.untold.length;
  $("#next-untold").textContent = `Next of ${state.untold.length} still to tell`;
}

// ---- People

const portrait = (src, alt) => make("img", { src, alt, loading: "lazy" });
const portraitOf = (id) => portrait(state.people.find((each) => each.id === id).thumbnail, called(id));

function card(person) {
  const who = person.id, box = (verb, title, value) => make("label", {}, `${title} `, make("input", {
    id: `${verb}-${who}`, value, defaultValue: value, onchange: ({ target }) => edit({ verb, who, text: target.value }, () => (target.defaultValue = target.value)),
  }));
  const into = make("select", { id: `into-${who}`, ariaLabel: `Merge ${who} into` }, ...state.people.filter((each) => each !== person).map((each) => make("option", { value: each.id }, called(each.id))));
  const own = state.tracks.filter((track) => track.person === who), tracks = make("details", {}, make("summary", { id: `tracks-${who}` }, `${own.length} tracks`));
  const ticked = () => [...tracks.querySelectorAll(":checked")].map((each) => Number(each.value));
  tracks.addEventListener("toggle", () => tracks.append(
    ...own.map((track) => make("label", {}, portrait(track.portrait, ""), make("span", {}, make("input", { type: "checkbox", value: track.id, onfocus: () => seek(track.start) }), ` ${clock(track.start)}`))),
    button("Make the ticked ones a new person", () => edit({ verb: "split", tracks: ticked() }), { id: `split-${who}` }),
  ), { once: true });
  const hint = [`${Math.round(person.screen_time)} s`, person.extra && "extra", ...person.suggestions.slice(0, 2).map((each) => `${each.name}?`)];
  return make("li", {}, portraitOf(who), make("div", { role: "group", ariaLabel: called(who) },
    make("b", {}, who), " ", make("small", {}, hint.filter(Boolean).join(" · ")),
    make("div", { className: "tools" }, box("name", "Name", person.name ?? ""), box("label", "Label", person.label)),
    make("div", { className: "tools" }, button("Merge into", () => edit({ verb: "merge", who: into.value, other: who }), { id: `merge-${who}` }), into,
      button("Ignore", () => edit({ verb: "ignore", who }), { id: `ignore-${who}` })),
    tracks));
}

function showPeople() {
  const { id } = document.activeElement, hadFocus = $("#people").contains(document.activeElement);
  const unsaved = [...document.querySelectorAll("#people input[id]")].filter((box) => box.value !== box.defaultValue);
  for (const box of unsaved) box.onchange = null;
  const pairs = state.people.flatMap((a, k) => a.may_be.filter((b) => state.people.findIndex((each) => each.id === b.person) > k).map((b) => ({ who: a.id, other: b.person, confidence: b.confidence })));
  $("#doubles").replaceChildren(...pairs.sort((a, b) => b.confidence - a.confidence).slice(0, 20).map(({ who, other }) => make("li", {},
    portraitOf(who), portraitOf(other),
    button("The same", () => edit({ verb: "merge", who, other }), { ariaLabel: `The same: ${called(who)} and ${called(other)}` }),
    button("Different", () => edit({ verb: "differ", who, other }), { ariaLabel: `Different: ${called(who)} and ${called(other)}` }))));
  $("#everyone").replaceChildren(...state.people.toSorted((a, b) => a.extra - b.extra).map(card));
  for (const box of unsaved) Object.assign(document.getElementById(box.id) ?? {}, { value: box.value });
  if (hadFocus) (document.getElementById(id) ?? $("[data-part=people]")).focus();
}

// ---- The transcript

const middle = () => (utterance.start + utterance.end) / 2;
const isReworded = () => utterance && $("#said").value !== utterance.text;
const reword = () => isReworded() && edit({ verb: "reword", start: middle(), text: $("#said").value }, () => ($("#said").value = utterance.text));

// A doubtful word is heard with what leads up to it, and the film then stops.
const LEAD_SECONDS = 1.5;
let doubt = null, stopAt = Infinity;

async function nextWord() {
  await saving;
  await reword();
  if (isReworded()) return; // it could not be saved
  const all = state.transcript.flatMap((said) => said.doubts.map((word) => ({ ...word, said })));
  const isLater = (word) => word.said.start > utterance.start || (word.said === utterance && word.from > (doubt?.from ?? -1));
  const next = all.find(isLater) ?? all[0];
  if (!next) return tell("No word is doubtful.");
  turnTo("transcript");
  openUtterance(next.said);
  doubt = next;
  $("#said").focus();
  $("#said").setSelectionRange(next.from, next.to);
  tell(`${clock(next.start)} Doubtful: ${next.said.text.slice(next.from, next.to)}`);
  seek(Math.max(0, next.start - LEAD_SECONDS));
  stopAt = next.said.end;
  video.play().catch(() => {});
}
video.addEventListener("timeupdate", () => video.currentTime >= stopAt && video.pause());
video.addEventListener("pause", () => video.paused && (stopAt = Infinity));

async function confirmWords() {
  if (!utterance) return;
  await (reword() || edit({ verb: "reword", start: middle(), text: utterance.text }));
  if (state.transcript.some((said) => said.doubts.length) && !utterance?.doubts.length) nextWord();
}

function marked({ text, doubts }) {
  const pieces = doubts.flatMap((word, k) => [text.slice(doubts[k - 1]?.to ?? 0, word.from), make("mark", {}, text.slice(word.from, word.to))]);
  return [...pieces, text.slice(doubts.at(-1)?.to ?? 0)];
}

function openUtterance(next, text = next?.text) {
  if (next?.start !== utterance?.start) doubt = null;
  utterance = next;
  if ($("#said").value !== (text ?? "")) $("#said").value = text ?? "";
  $("#speaker").value = next?.speaker;
  $("#speaker-name").value = state.speakers.find((each) => each.id === next?.speaker)?.name ?? "";
  for (const control of $("#utterance").elements) control.disabled = !next;
  mark($("#utterances"), next);
}

function showTranscript() {
  const text = isReworded() ? $("#said").value : undefined, next = nearest(state.transcript, utterance?.start ?? 0);
  const names = Object.fromEntries(state.speakers.map((each) => [each.id, each.name ?? each.id]));
  $("#speaker").replaceChildren(...Object.entries({ ...names, new: "A new speaker" }).map(([value, name]) => make("option", { value }, name)));
  fill($("#utterances"), state.transcript, next, (each) => [make("b", {}, `${names[each.speaker]}: `), ...marked(each)], async (each) => {
    await reword();
    if (!isReworded()) openUtterance(nearest(state.transcript, each.start)), seek(each.start);
  });
  openUtterance(next, text);
  $("#next-word").textContent = `Next of ${state.transcript.flatMap((said) => said.doubts).length} doubtful words`;
}

$("#utterance").onsubmit = (event) => (event.preventDefault(), reword());
$("#speaker").onchange = ({ target }) => edit({ verb: "assign", start: middle(), who: target.value });
$("#speaker-name").onchange = ({ target }) => edit({ verb: "name_speaker", who: utterance.speaker, text: target.value });

// ---- Searching and delivering

function showChapters() {
  fill($("#chapters"), state.chapters, null, (chapter) => [chapter.title], (chapter) => (mark($("#chapters"), chapter), seek(chapter.start)));
  $("#outline").hidden = !state.chapters.length;
}

$("#find").onsubmit = async (event) => {
  event.preventDefault();
  tell("Searching");
  const hits = await json(`search?${new URLSearchParams({ q: $("#query").value })}`).catch((error) => void tell(error.message));
  if (!hits) return;
  const words = (hit) => [hit.thumbnail && portrait(hit.thumbnail, ""), hit.why.map((each) => `${each.source}: ${each.text}`).join("; ")];
  fill($("#hits"), hits, null, words, (hit) => (mark($("#hits"), hit), seek(hit.start)));
  tell(`${hits.length} found`);
};

$("#narrate").onsubmit = async (event) => {
  event.preventDefault();
  const levels = { duck: Number($("#duck").value), voice: Number($("#voice").value), r128: $("#r128").checked };
  await ask("narrate", { ...levels, extended: $("#extended").checked, pronounce: pronounce() });
  $("#narrate progress").hidden = false;
  tell("Narrating");
};

// ---- The whole page

function turnTo(part) {
  for (const tab of document.querySelectorAll("[data-part]")) {
    tab.ariaPressed = String(tab.dataset.part === part);
    $(`#${tab.dataset.part}`).hidden = tab.dataset.part !== part;
  }
}
const redraw = () => state && (timeAt = draw($("canvas"), state, peaks, video.currentTime, Number($("#zoom").value)));

function show(next) {
  state = next;
  $("h1").textContent = state.title;
  document.title = `${state.title} · vidid`;
  showScript();
  showUntold();
  showPeople();
  showTranscript();
  showChapters();
  redraw();
}

video.ontimeupdate = () => {
  const line = state.lines.find((each) => each.start <= video.currentTime && video.currentTime < each.end);
  redraw();
  if (line === current) return;
  if (current?.node) current.node.ariaCurrent = null;
  current = line;
  $("#spoken").textContent = line && !$("#aloud").checked ? line.text : "";
  if (!line) return;
  line.node.ariaCurrent = "true";
  if (!video.paused) reveal(line.node);
  if (!video.paused && $("#aloud").checked) speak(line);
};

const KEYS = {
  K: ["Play or pause", () => (video.paused ? video.play() : video.pause())],
  J: ["Back 2 s", () => (video.currentTime -= 2)],
  L: ["Forward 2 s", () => (video.currentTime += 2)],
  N: ["Next line", () => step(() => true)],
  P: ["Previous line", () => step(() => true, -1)],
  D: ["Next doubtful line", nextDoubtful],
  U: ["Next unchecked line", nextUnchecked],
  T: ["Next moment that is still to tell", nextUntold],
  W: ["Next doubtful word of the transcript", nextWord],
  R: ["The words said are right", confirmWords],
  E: ["Edit the line's words", () => (turnTo("script"), $("#text").focus())],
  A: ["Add a line at the playhead", add],
  M: ["Move the line to the playhead", moveHere],
  I: ["Start the line at the playhead", () => retime(video.currentTime, typed().end)],
  O: ["End the line at the playhead", () => retime(typed().start, video.currentTime)],
  H: ["Hear the line over the film", hear],
  C: ["Approve the line", approve],
  X: ["Delete the line", remove],
  Z: ["Undo", () => edit({ verb: "undo" })],
  Y: ["Redo", () => edit({ verb: "redo" })],
};
$("dl").append(...Object.entries(KEYS).flatMap(([key, [does]]) => [make("dt", {}, make("kbd", {}, key)), make("dd", {}, does)]));
document.addEventListener("keydown", (event) => {
  const isAlone = $("#alone").checked && !event.altKey && !event.target.matches("textarea, select, input:not([type=checkbox])");
  const key = KEYS[isAlone ? event.key.toUpperCase() : event.altKey && event.shiftKey && event.code.replace("Key", "")];
  if (key && !event.ctrlKey && !event.metaKey) event.preventDefault(), key[1]();
});
const CLICKS = { undo: KEYS.Z[1], redo: KEYS.Y[1], add, hear, approve, delete: remove, move: moveHere, "next-doubtful": nextDoubtful, "next-unchecked": nextUnchecked, "next-untold": nextUntold, "next-word": nextWord, confirm: confirmWords };
for (const [id, does] of Object.entries(CLICKS)) $(`#${id}`).onclick = () => does();
$("nav").onclick = ({ target }) => target.dataset.part && turnTo(target.dataset.part);
$("#skip").onclick = () => turnTo("script");
$("canvas").onclick = ({ offsetX }) => (video.currentTime = timeAt(offsetX));
$("#zoom").onchange = window.onresize = redraw;
window.onbeforeunload = (event) => void ((isDirty() && typed().text) || isReworded() ? event.preventDefault() : 0);

show(await json("state"));
const kept = JSON.parse(localStorage.getItem(state.title) || "null");
if (kept) open((!kept.isNew && nearest(rows, kept.at)) || { ...kept, text: "" }, kept), tell("This is what you had typed and not saved.");
watch();
peaks = new Uint8Array(await (await ask("waveform")).arrayBuffer());
redraw();
