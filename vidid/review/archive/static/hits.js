// The search form and its hits.
import { html, useEffect, useRef, useState } from "../../static/vendor/preact.js";
import { Button, clock, counted, fieldsOf, moment, Outcome, Poster, Unseen, useAnswer } from "./parts.js";

const KINDS = { "": "Anywhere", seen: "In the picture", said: "In the speech", written: "In writing on screen", described: "In the description", record: "In the record" };
const SOUGHT = ["text", "person", "speaker", "since", "until"];
const FILTERS = ["without", "person", "speaker", "kind", "since", "until"];
const HITS_AT_A_TIME = 20;

export function Search({ place, go, player, bin }) {
  const { fields } = place;
  const [round, setRound] = useState(0);
  const { answer: listing } = useAnswer("items", {});
  const box = useRef();
  useEffect(() => box.current.focus(), []);
  const submit = (event) => {
    event.preventDefault();
    go("search", { ...fieldsOf(event.currentTarget), item: fields.item });
    setRound(round + 1);
  };
  const field = (name, label, rest) => html`<label>${label} <input name=${name} ...${rest} /></label>`;
  const isAsked = SOUGHT.some((name) => fields[name]);
  return html`
    <form role="search" onSubmit=${submit} ref=${(form) => fillIn(form, fields)}>
      <div class="row">
        <label class="wide">What is seen, said or written <input ref=${box} id="query" name="text" type="search" /></label>
        <button class="main">Search</button>
      </div>
      <details open=${FILTERS.some((name) => fields[name]) || undefined}>
        <summary>Filters</summary>
        <div class="filters">
          <label>Where <select name="kind">${Object.entries(KINDS).map(([name, text]) => html`<option value=${name}>${text}</option>`)}</select></label>
          ${field("person", "Person on screen", { list: "names" })}
          ${field("speaker", "Speaker", { list: "names" })}
          ${field("without", "Without")}
          ${field("since", "Dated from", { placeholder: "1987 or 1987-06-21" })}
          ${field("until", "Dated until", { placeholder: "1990" })}
        </div>
        <datalist id="names">${listing?.names.map((name) => html`<option value=${name} />`)}</datalist>
      </details>
    </form>
    ${fields.item && html`<p>Only one item is searched. <a href=${`#search?${new URLSearchParams({ ...fields, item: "" })}`}>Search all of them</a></p>`}
    <${Hits} fields=${isAsked ? fields : null} round=${round} player=${player} bin=${bin} />`;
}

// The address holds the query, so Back and Forward put it into the form. Typing is left alone.
function fillIn(form, fields) {
  if (!form || form.shown === fields) return;
  form.shown = fields;
  for (const control of form.elements) if (control.name) control.value = fields[control.name] ?? "";
}

function Hits({ fields, round, player, bin }) {
  const [more, setMore] = useState({});
  const limit = more.fields === fields ? more.limit : HITS_AT_A_TIME;
  const { answer, error, isWaiting } = useAnswer("search", fields && { ...fields, limit }, round);
  const list = useRef();
  useEffect(() => {
    if (limit > HITS_AT_A_TIME) list.current.querySelector(`li:nth-child(n + ${Math.min(answer?.hits.length ?? 1, limit - HITS_AT_A_TIME + 1)}) button`)?.focus();
  }, [answer]);
  const hits = (fields && answer?.hits) || [];
  return html`
    <${Outcome} error=${fields && !isWaiting ? error : undefined}>${fields && (isWaiting ? "Searching…" : answer && total(answer))}<//>
    <ol id="hits" class="cards" ref=${list} aria-label="Hits" aria-busy=${isWaiting}>
      ${hits.map((hit) => html`<${Hit} key=${hit.id} hit=${hit} player=${player} bin=${bin} />`)}
    </ol>
    ${fields && answer?.has_more && html`<${Button} isOff=${isWaiting} onClick=${() => setMore({ fields, limit: limit + HITS_AT_A_TIME })}>More hits<//>`}`;
}

function total({ hits, has_more, within }) {
  const where = within ? ` in ${within}` : "";
  if (!hits.length) return `Nothing found${where}.`;
  if (hits.every((hit) => hit.doubtful)) return `No sure hit${where}. ${counted(hits.length, "doubtful hit")}.`;
  return `${has_more ? "The best " : ""}${counted(hits.length, "hit")}${where}.`;
}

function Hit({ hit, player, bin }) {
  const isPicked = bin.picks.some((pick) => pick.id === hit.id);
  const times = [`${clock(hit.start)} to ${clock(hit.end)}`, hit.timecode && `timecode ${hit.timecode}`];
  return html`<li aria-current=${player.playing?.id === hit.id ? "true" : null}>
    <span onClick=${() => hit.online && player.toggle(hit)}><${Poster} itemKey=${hit.key} picture=${hit.thumbnail} isSound=${!hit.has_picture} /></span>
    <div>
      <h3>${hit.name} <span class="faint">${times.filter(Boolean).join(" · ")}</span></h3>
      ${(hit.doubtful || !hit.online) && html`<ul class="tags">
        ${hit.doubtful && html`<li class="warning">Doubtful</li>`}
        ${!hit.online && html`<li class="warning">Offline</li>`}
      </ul>`}
      ${hit.why.map((reason) => html`<p dir="auto"><span class="faint">${reason.source}:</span> ${reason.text}</p>`)}
      ${hit.copies.length > 0 && html`<p class="faint">Also at ${hit.copies.join(", ")}</p>`}
      <div class="row">
        <${Button} isOff=${!hit.online} onClick=${() => player.toggle(hit)}>${player.verb(hit)}<${Unseen}>${moment(hit)}<//><//>
        <${Button} class=${isPicked ? "picked" : ""} onClick=${() => (isPicked ? bin.remove([hit]) : bin.add(hit))}>
          ${isPicked ? "Take out of the bin" : "Add to the bin"}<${Unseen}>${moment(hit)}<//>
        <//>
        <a href=${`editor/${hit.key}/#t=${hit.start}`}>Open in the editor<${Unseen}>${moment(hit)}<//></a>
      </div>
    </div>
  </li>`;
}
