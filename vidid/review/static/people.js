// The People pane: every track, in a grid for each person. Ticked tracks go to anyone in one action.
import { clock } from "./clock.js";
import { Button, memo } from "./parts.js";
import { seek } from "./player.js";
import { box, edit } from "./server.js";
import { derived, put, set, state, tell, watch } from "./store.js";
import { html, useState } from "./vendor/preact.js";

const PAIRS_SHOWN = 8;
const called = (person) => `${person.name ?? person.label} (${person.id})`;
const shortId = (person) => person.id.replace("PERSON", "P").replace("UNSEEN", "U");
const counted = (count) => (count === 1 ? "1 track" : `${count} tracks`);

const everyone = derived(() => [state.film.people], (people) => people.toSorted((a, b) => a.extra - b.extra));

const tracksOf = derived(() => [state.film.tracks], (tracks) => {
  const groups = {};
  for (const track of tracks) (groups[track.person] ??= []).push(track);
  return groups;
});

const pairs = derived(() => [state.film.people], (people) => {
  const all = people.flatMap((first, k) => first.may_be.map(({ person, confidence }) => (
    { first, second: people.slice(k + 1).find((other) => other.id === person), confidence }
  )));
  return all.filter((pair) => pair.second).sort((a, b) => b.confidence - a.confidence).slice(0, PAIRS_SHOWN);
});

// What was typed for someone who is there no more can never be saved.
watch(() => {
  for (const [key, { verb, who }] of Object.entries(state.film && !state.saving ? state.typed : {})) {
    if (["name", "label"].includes(verb) && !state.film.people.some((person) => person.id === who)) put("typed", key);
  }
});

function tick(tracks, isTicked) {
  const ticked = new Set(state.ticked);
  for (const { id } of tracks) ticked[isTicked ? "add" : "delete"](id);
  set({ ticked });
}

// `who` is a person's id, "new" or "nobody". The ticks go at once, so that a second click moves nothing.
function give(who, ids = [...state.ticked]) {
  if (!ids.length) return tell("Tick some tracks first.");
  const wereTicked = ids.filter((id) => state.ticked.has(id)).map((id) => ({ id }));
  tick(wereTicked, false);
  edit({ verb: "assign_tracks", who, tracks: ids }, { failed: () => tick(wereTicked, true) });
}

// ---- Dragging: a person, a track, or the ticked tracks

let dragged = [];

const dragging = (ids) => ({
  draggable: true,
  onDragStart(event) {
    dragged = ids();
    event.dataTransfer.setData("text/plain", "");
  },
  onDragEnd: () => (dragged = []),
});

const dropping = (who) => ({
  onDragOver: (event) => dragged.length && event.preventDefault(),
  onDrop(event) {
    event.preventDefault();
    const own = new Set(tracksOf()[who]?.map((track) => track.id));
    if (dragged.some((id) => !own.has(id))) give(who, dragged);
  },
});

const allOf = (who) => () => tracksOf()[who].map((track) => track.id);

// ---- Parts

const Tile = memo(({ track, isTicked, isActive }) => html`
  <li id=${`track-${track.id}`} role="option" aria-selected=${isTicked} class=${isActive ? "active" : ""}
    aria-label=${`${track.kind} at ${clock(track.start)}`} title=${`${track.kind} ${track.id}, at ${clock(track.start)}`}
    ...${dragging(() => (state.ticked.has(track.id) ? [...state.ticked] : [track.id]))}>
    <img src=${track.portrait} alt="" loading="lazy" draggable=${false} /><time>${clock(track.start).slice(0, -2)}</time>
  </li>`);

// One stop for Tab. The arrow keys move and show the film there; Space ticks, and with Shift a run is ticked.
const Grid = memo(({ tracks, label, ticked }) => {
  const [last, setLast] = useState(0);
  const place = Math.min(last, tracks.length - 1);

  function go(next, extends_) {
    const to = Math.max(0, Math.min(next, tracks.length - 1));
    if (extends_) tick(tracks.slice(Math.min(place, to), Math.max(place, to) + 1), true);
    setLast(to);
    seek((tracks[to].start + tracks[to].end) / 2);
    document.getElementById(`track-${tracks[to].id}`).scrollIntoView({ block: "nearest" });
  }

  function onClick({ target, currentTarget, shiftKey }) {
    const to = [...currentTarget.children].indexOf(target.closest("li"));
    if (to < 0) return;
    if (!shiftKey) tick([tracks[to]], !ticked.has(tracks[to].id));
    go(to, shiftKey);
  }

  function onKeyDown(event) {
    const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(" ").length;
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -Infinity, End: Infinity };
    if (event.key in moves) go(place + moves[event.key], event.shiftKey);
    else if (event.key === " ") tick([tracks[place]], !ticked.has(tracks[place].id));
    else if (event.key === "a" && (event.ctrlKey || event.metaKey)) tick(tracks, true);
    else return;
    event.preventDefault();
  }

  return html`
    <ul class="grid" role="listbox" aria-multiselectable="true" aria-label=${label} tabindex="0"
      aria-activedescendant=${`track-${tracks[place].id}`} onClick=${onClick} onKeyDown=${onKeyDown}>
      ${tracks.map((track, k) => html`<${Tile} key=${track.id} track=${track} isTicked=${ticked.has(track.id)} isActive=${k === place} />`)}
    </ul>`;
});

function Group({ who, title, children }) {
  const tracks = tracksOf()[who];
  if (!tracks) return null;
  const isWhole = tracks.every((track) => state.ticked.has(track.id));
  return html`
    <div class="group" role="group" aria-label=${title} ...${dropping(who === "ignored" ? "nobody" : who)}>
      <div class="tools">
        <label><input id=${`all-${who}`} type="checkbox" checked=${isWhole} aria-label=${`Tick all of ${title}`}
          onChange=${() => tick(tracks, !isWhole)} /> <b>${children ? who : title}</b></label>
        ${children}
      </div>
      <${Grid} tracks=${tracks} label=${`Tracks of ${title}`} ticked=${state.ticked} />
    </div>`;
}

function Person({ person }) {
  const who = person.id;
  const guesses = person.suggestions.slice(0, 2).map(({ name }) => `${name}?`).join(" ");
  return html`
    <${Group} who=${who} title=${called(person)}>
      <input id=${`name-${who}`} class="name" aria-label=${`Name of ${who}`} placeholder=${guesses || "Name"}
        ...${box(`name ${who}`, person.name ?? "", { verb: "name", who })} />
      <input id=${`label-${who}`} class="label" aria-label=${`Label of ${who}`} ...${box(`label ${who}`, person.label, { verb: "label", who })} />
      <${Button} id=${`ignore-${who}`} aria-label=${`Ignore ${called(person)}`} does=${() => edit({ verb: "ignore", who })}>Ignore<//>
      <small>${Math.round(person.screen_time)} s${person.extra && ", extra"}</small>
    <//>`;
}

function Pair({ first, second }) {
  const both = `${called(first)} and ${called(second)}`;
  const say = (verb) => () => state.saving || edit({ verb, who: first.id, other: second.id });
  return html`
    <li>
      <img src=${first.thumbnail} alt=${called(first)} /><img src=${second.thumbnail} alt=${called(second)} />
      <${Button} aria-label=${`The same: ${both}`} does=${say("merge")}>The same<//>
      <${Button} aria-label=${`Different: ${both}`} does=${say("differ")}>Different<//>
    </li>`;
}

// It stands under the film.
export function Cast() {
  const count = state.ticked.size;
  const target = (who) => ({ id: `to-${who}`, when: count, does: () => give(who), ...dropping(who) });
  return html`
    <div id="cast" role="group" aria-labelledby="giving">
      <p id="giving" class="hint" aria-live="polite">
        ${count ? `Give ${counted(count)} to:` : "Tick tracks, then choose whose they are. Or drag one portrait onto another."}
      </p>
      <div class="portraits">
        ${everyone().map((person) => html`
          <${Button} key=${person.id} aria-label=${called(person)} title=${called(person)} ...${target(person.id)}>
            <span ...${dragging(allOf(person.id))}><img src=${person.thumbnail} alt="" draggable=${false} />${person.name ?? shortId(person)}</span>
          <//>`)}
        <${Button} class="plain" ...${target("new")}>A new person<//>
        <${Button} class="plain" ...${target("nobody")}>Nobody<//>
        <${Button} id="untick" class="plain" when=${count} does=${() => set({ ticked: new Set() })}>Clear ticks<//>
      </div>
    </div>`;
}

// From a ticked track, Enter goes to the portraits.
function toCast(event) {
  if (event.key !== "Enter" || !event.target.matches(".grid, [type=checkbox]")) return;
  event.preventDefault();
  document.querySelector("#cast button").focus();
}

export function People() {
  return html`
    <div id="groups" onKeyDown=${toCast}>
      ${everyone().map((person) => html`<${Person} key=${person.id} person=${person} />`)}
      <${Group} key="nobody" who="nobody" title="Given to nobody" />
      <${Group} key="ignored" who="ignored" title="Ignored" />
      <div key="pairs" hidden=${!pairs().length}>
        <h2>May be the same</h2>
        <ul id="doubles">${pairs().map((pair) => html`<${Pair} key=${pair.first.id + pair.second.id} ...${pair} />`)}</ul>
      </div>
    </div>`;
}
