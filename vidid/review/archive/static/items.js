// The list of items, each with its record and its audit.
import { html, useEffect, useState } from "../../static/vendor/preact.js";
import { Button, clock, counted, fieldsOf, fileName, Outcome, Pages, Poster, Unseen, useAnswer } from "./parts.js";

const STATES = {
  extended: "Needs extended description",
  standard: "Needs standard description",
  "cannot tell": "Cannot tell if it needs description",
  none: "Needs no description",
  unfinished: "Partly indexed",
  "not indexed": "Not indexed",
  unreadable: "Unreadable",
  offline: "Offline",
};
const CAPTIONS = { subtitles: "Has captions", checked: "Captions checked", model: "Automatic captions", none: "No captions", "no speech": "No speech" };
const ORDERS = { "": "Name", date: "Date", work: "Most work first" };
const ASK_AGAIN_MILLISECONDS = 3000;

export function Items({ place, go, player, folder }) {
  const { words = "", state = "", order = "", page = 0 } = place.fields;
  const [round, setRound] = useState(0);
  const { answer, error } = useAnswer("items", { words, state, order, page: Number(page) || 0 }, [round, folder]);
  useEffect(() => {
    const timer = answer?.unread ? setTimeout(() => setRound(round + 1), ASK_AGAIN_MILLISECONDS) : null;
    return () => clearTimeout(timer);
  }, [answer]);
  const narrow = (event) => {
    event.preventDefault();
    go("items", fieldsOf(event.currentTarget));
  };
  const states = Object.entries(STATES).filter(([name]) => answer?.states[name] || name === state);
  return html`
    <form class="row" aria-label="Narrow the list" onSubmit=${narrow} onChange=${narrow}>
      <label class="wide">Name or record has <input name="words" defaultValue=${words} /></label>
      <label>State <select name="state" value=${state}>
        <option value="">Any</option>
        ${states.map(([name, text]) => html`<option key=${name} value=${name}>${text} (${answer?.states[name] ?? 0})</option>`)}
      </select></label>
      <label>Order <select name="order" value=${order}>
        ${Object.entries(ORDERS).map(([name, text]) => html`<option value=${name}>${text}</option>`)}
      </select></label>
    </form>
    <${Outcome} error=${error}>${answer ? total(answer) : "Reading the folder…"}<//>
    ${answer?.unread > 0 && html`<p class="faint">Still reading ${counted(answer.unread, "item")}, which are known by name alone until then.</p>`}
    <ul class="cards">${answer?.rows.map((card) => html`<${Item} key=${card.key} card=${card} player=${player} />`)}</ul>
    ${answer && html`<${Pages} ...${answer} turnTo=${(number) => go("items", { ...place.fields, page: number }, true)} />`}`;
}

function total({ count, all, seconds, unread }) {
  if (count < all) return `${count.toLocaleString("en")} of ${counted(all, "item")}`;
  return unread ? counted(all, "item") : `${counted(all, "item")}, ${clock(seconds)} in all`;
}

function Item({ card, player }) {
  const { item, key, name } = card;
  const title = item?.title ?? fileName(name);
  const facts = [title !== name && name, item?.date, card.duration !== null && clock(card.duration)];
  const whole = (start) => ({ id: `${key}-${start}`, key, name, start, end: null, has_picture: item.has_picture });
  return html`<li>
    <${Poster} itemKey=${key} picture=${card.poster} isSound=${item && !item.has_picture} />
    <div>
      <h3>${title}</h3>
      <p class="faint">${facts.filter(Boolean).join(" · ")}</p>
      <ul class="tags">
        <li class=${card.state.split(" ")[0]}>${STATES[card.state]}</li>
        ${card.captions && html`<li>${CAPTIONS[card.captions]}</li>`}
        ${/\d/.test(card.approval) && html`<li>${card.approval} lines approved</li>`}
        ${card.untold > 0 && html`<li>${counted(card.untold, "moment")} to describe</li>`}
        ${item && !item.online && html`<li class="warning">Offline</li>`}
      </ul>
      ${item ? html`
        <div class="row">
          <${Button} isOff=${!item.online} onClick=${() => player.toggle(whole(0))}>${player.verb(whole(0))}<${Unseen}>${title}<//><//>
          <a href=${`editor/${key}/`}>Open in the editor<${Unseen}>${title}<//></a>
          <a href=${`#search?item=${key}`}>Search in it<${Unseen}>${title}<//></a>
        </div>
        <details>
          <summary>Record<${Unseen}>of ${title}<//></summary>
          <${Record} item=${item} notes=${card.notes} play=${(start) => player.toggle(whole(start))} />
        </details>` : html`<p>${plain(card.notes)}</p>`}
    </div>
  </li>`;
}

const plain = (notes) => notes.join(" ").replaceAll("`", "");

function Record({ item, notes, play }) {
  const technical = [
    item.container,
    item.video_codec && `${item.video_codec} ${item.width}×${item.height}`,
    item.frame_rate && `${item.frame_rate} frames a second`,
    item.audio_codec && `${item.audio_codec}, ${counted(item.channels, "channel")}`,
    item.size && `${(item.size / 1e6).toFixed(1)} MB`,
  ];
  const chapters = item.chapters.map((chapter) => html`<li>
    <${Button} class="link" isOff=${!item.online} onClick=${() => play(chapter.start)}>${clock(chapter.start)} ${chapter.title}<//>
  </li>`);
  const fields = {
    Description: item.description,
    Summary: item.summary,
    Creator: item.creator,
    Rights: item.rights,
    Place: item.place,
    Language: item.language,
    People: item.people.join(", "),
    Speakers: item.speakers.join(", "),
    Subjects: item.subjects.join(", "),
    Names: item.names.join(", "),
    Chapters: chapters.length > 0 && html`<ul>${chapters}</ul>`,
    Format: technical.filter(Boolean).join(" · "),
    Timecode: item.start_timecode,
    File: item.video,
    Notes: plain(notes),
  };
  return html`<dl>${Object.entries(fields).map(([name, value]) => value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}
