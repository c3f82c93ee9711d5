// The timeline: a scale, the sound with its speech, the lines, and a row for each of the main people.
// A line's bar is dragged to move it, and by its ends to trim it. The lists and the keys do the same without a pointer.
import { clock } from "./clock.js";
import * as lines from "./lines.js";
import { memo } from "./parts.js";
import { seek } from "./player.js";
import { derived, state } from "./store.js";
import { html, useLayoutEffect, useRef } from "./vendor/preact.js";
import { isDoubtful } from "./work.js";

const PEAK_RATE = 20; // a second, as the server sends them
const PEOPLE_ROWS = 3;
const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600]; // seconds between the scale's marks
const MARK_PIXELS = 80;
const DRAG_PIXELS = 4; // a shorter drag is a click
const SNAP_PIXELS = 6;
const CLEAR_SECONDS = 0.1; // between a line and one that it snaps to
const SHORTEST_SECONDS = 0.3;

// The stretch that is shown. It stays still until the playhead leaves it.
let first = 0;
let length = 0;
let isDragging = false;

function follow() {
  const { duration } = state.film;
  const wanted = Math.min(state.zoom || duration, duration);
  const isInView = wanted === length && state.time >= first && state.time < first + length * 0.95;
  length = wanted;
  if (!isInView && !isDragging) first = Math.max(0, Math.min(state.time - length / 4, duration - length));
}

const isShown = (start, end) => end >= first && start < first + length;
const percent = (seconds) => `${(100 * seconds) / length}%`;
const placed = (start, end) => ({ left: percent(Math.max(start, first) - first), width: percent(end - Math.max(start, first)) });

function drag(event, row) {
  if (event.button) return;
  event.stopPropagation();
  const part = event.target.dataset.part ?? "whole";
  const perPixel = length / event.currentTarget.parentNode.clientWidth;
  const { start, end } = barOf(row);
  const others = lines.rows().filter((other) => other.key !== row.key && !other.omitted && !other.isDeleted && other.end);
  const edges = [...state.film.gaps.flat(), ...others.flatMap((other) => [other.start - CLEAR_SECONDS, other.end + CLEAR_SECONDS])];
  const pull = (time) => edges.map((edge) => edge - time).find((by) => Math.abs(by) < SNAP_PIXELS * perPixel);
  lines.choose(row, false);

  function move({ clientX }) {
    isDragging ||= Math.abs(clientX - event.clientX) >= DRAG_PIXELS;
    if (!isDragging) return;
    let by = (clientX - event.clientX) * perPixel;
    by += (part !== "end" ? pull(start + by) : undefined) ?? (part !== "start" ? pull(end + by) : undefined) ?? 0;
    const least = part === "end" ? start + SHORTEST_SECONDS - end : -start;
    const most = part === "start" ? end - SHORTEST_SECONDS - start : state.film.duration - end;
    by = Math.max(least, Math.min(by, most));
    lines.type({ start: part === "end" ? start : start + by, end: part === "start" ? end : end + by });
  }

  function drop({ type }) {
    listening.abort();
    if (!isDragging) seek(row.start);
    else if (type === "pointerup") lines.save();
    else lines.discard();
    isDragging = false;
  }

  const listening = new AbortController();
  addEventListener("pointermove", move, { signal: listening.signal });
  for (const ending of ["pointerup", "pointercancel"]) addEventListener(ending, drop, { signal: listening.signal });
}

// Where a line is drawn: as it is being typed or dragged, if it is.
function barOf(row) {
  if (!state.drafts[row.key]) return row;
  const { start, end, text } = lines.wanted(row);
  if (Number.isNaN(start)) return row;
  const advised = state.advice?.key === row.key ? state.advice.end : null;
  return { start, end: Math.max(end || advised || 0, start + SHORTEST_SECONDS), text };
}

const Bar = memo(({ row, start, end, text, isChosen, isRefused }) => {
  const kinds = [row.approved ? "approved" : isDoubtful(row) && "doubt", isChosen && "chosen", isRefused && "refused"];
  return html`
    <div id=${`bar-${row.key}`} class=${["span", ...kinds].filter(Boolean).join(" ")} style=${placed(start, end)} title=${text}
      onPointerDown=${(event) => drag(event, row)}><i data-part="start" />${text}<i data-part="end" /></div>`;
});

function Bars() {
  const shown = lines.rows().filter((row) => !row.isDeleted && (!row.omitted || row.isUnsaved)).map((row) => [row, barOf(row)]);
  return shown.filter(([, bar]) => isShown(bar.start, bar.end)).map(([row, { start, end, text }]) => {
    const isChosen = row.key === state.chosen;
    return html`<${Bar} key=${row.key} ...${{ row, start, end, text, isChosen, first, length }} isRefused=${isChosen && Boolean(state.advice?.refusal)} />`;
  });
}

const Spans = memo(({ spans, kind }) => spans.filter(([start, end]) => isShown(start, end)).map(([start, end]) => (
  html`<div class=${kind} style=${placed(start, end)} />`
)));

const Scale = memo(({ width }) => {
  const step = STEPS.find((seconds) => (seconds / length) * width > MARK_PIXELS) ?? STEPS.at(-1);
  const marks = [];
  for (let time = Math.ceil(first / step) * step; time < first + length; time += step) marks.push(time);
  return marks.map((time) => html`<span style=${{ left: percent(time - first) }}>${clock(time).slice(0, -2)}</span>`);
});

const Waveform = memo(({ peaks }) => {
  const canvas = useRef();
  useLayoutEffect(() => {
    const width = (canvas.current.width = canvas.current.clientWidth * devicePixelRatio);
    const height = (canvas.current.height = canvas.current.clientHeight * devicePixelRatio);
    const pen = canvas.current.getContext("2d");
    const peakAt = (x) => (first + (x / width) * length) * PEAK_RATE;
    pen.fillStyle = "#888";
    for (let x = 0; x < width; x++) {
      const level = (Math.max(0, ...peaks.subarray(peakAt(x), peakAt(x + 1) + 1)) / 255) * height;
      pen.fillRect(x, (height - level) / 2, 1, level + 1);
    }
  });
  return html`<canvas ref=${canvas} />`;
});

const mainPeople = derived(() => [state.film.people, state.film.tracks], (people, tracks) => (
  people.toSorted((a, b) => b.screen_time - a.screen_time).slice(0, PEOPLE_ROWS).map((person) => ({
    name: person.name ?? person.label,
    spans: tracks.filter((track) => track.person === person.id).map((track) => [track.start, track.end]),
  }))
));

function onPointerDown({ clientX, currentTarget }) {
  const { left, width } = currentTarget.getBoundingClientRect();
  seek(first + ((clientX - left) / width) * length);
}

export function Timeline() {
  follow();
  const view = { first, length, width: innerWidth }; // the parts are drawn again when these change
  return html`
    <div id="timeline" role="img" aria-label="Timeline of the speech, lines and people. The lists have the same." onPointerDown=${onPointerDown}>
      <div class="row scale"><${Scale} ...${view} /></div>
      <div class="row sound"><${Spans} spans=${state.film.speech} kind="speech" ...${view} /><${Waveform} peaks=${state.peaks} ...${view} /></div>
      <div class="row bars"><${Spans} spans=${state.film.gaps} kind="gap" ...${view} /><${Bars} /></div>
      ${mainPeople().map(({ name, spans }) => html`<div class="row person"><${Spans} spans=${spans} kind="seen" ...${view} /><span>${name}</span></div>`)}
      <div class="playhead" style=${{ left: percent(state.time - first) }} />
    </div>`;
}
