// The Script pane.
import { clock } from "./clock.js";
import * as lines from "./lines.js";
import { Button, focus, List, Notes } from "./parts.js";
import { current } from "./player.js";
import { edit, sentence } from "./server.js";
import { derived, state } from "./store.js";
import { html } from "./vendor/preact.js";
import * as work from "./work.js";

const counts = derived(() => [work.everything(), state.findings], (items) => ({
  work: items.filter((item) => !item.isDeleted && work.needsWork(item)).length,
  unapproved: items.filter(work.isUnapproved).length,
  renamed: items.filter((item) => item.renamed).length,
}));

function Line({ item, extra }) {
  const kind = item.isDeleted ? "deleted" : item.omitted ? "omitted" : "";
  const approval = !item.isDeleted && (item.own ? "yours" : item.approved && "approved");
  return html`<span><span class=${`words ${kind}`}>${item.text || "A new line"}</span>
    ${approval && html` <em class="good">${approval}</em>`}<${Notes} notes=${work.notesOn(item, extra)} /></span>`;
}

const Untold = ({ item }) => html`<span>${sentence(item.message)}</span>`;
const toWords = () => focus("text");

function onKeyDown(event) {
  if (event.key === "Escape") {
    lines.discard();
    focus("lines");
  } else if (event.key === "Enter" && !event.isComposing && event.target.matches("textarea, input")) {
    event.preventDefault();
    lines.submit();
  }
}

function Advice({ advice }) {
  const { words, room, refusal, findings = [], isSpoken } = advice ?? {};
  const problems = [refusal, ...findings.map((finding) => `${sentence(finding)}.`), isSpoken === false && "Narration would leave it out."];
  return html`
    <p id="fit" class="hint">
      ${room !== undefined && `${words} ${words === 1 ? "word" : "words"}, and room for ${room}.`}
      ${isSpoken && " Narration will speak it."}
    </p>
    <p id="findings" aria-live="polite">${problems.filter(Boolean).join(" ")}</p>`;
}

function Form() {
  const row = lines.editable();
  const draft = state.drafts[row?.key] ?? {};
  const advice = state.advice?.key === row?.key ? state.advice : null;
  const wanted = row ? lines.wanted(row) : { text: "", start: NaN, end: null, pause: 0 };
  const time = (name) => (typeof draft[name] === "string" ? draft[name] : Number.isFinite(wanted[name]) ? clock(wanted[name]) : "");
  const field = (name, value) => ({ id: name, value, readOnly: !row, onInput: ({ target }) => lines.type({ [name]: target.value }) });
  const others = [row?.renamed, ...(advice?.others ?? [])].filter(Boolean);
  const hasRoomElsewhere = Number.isFinite(advice?.nearest);
  return html`
    <div id="line" role="group" aria-label="The chosen line" onKeyDown=${onKeyDown}>
      <textarea rows="2" aria-label="Words" aria-describedby="fit findings" dir="auto" ...${field("text", wanted.text)}
        placeholder=${lines.chosen()?.isDeleted ? "This line is deleted. Undo brings it back." : row ? "" : "Choose a line, or add one."} />
      <div class="tools">
        <label>Start <input ...${field("start", time("start"))} /></label>
        <label>End <input ...${field("end", time("end"))} placeholder=${advice?.end ? clock(advice.end) : ""} /></label>
        <label>Pause <input ...${field("pause", draft.pause ?? String(wanted.pause))} /></label>
        <select id="others" aria-label="Other wordings" hidden=${!others.length} value=""
          onChange=${({ target }) => target.value && lines.type({ text: target.value })}>
          <option value="">Other wordings</option>${others.map((text) => html`<option>${text}</option>`)}
        </select>
      </div>
      <div class="tools">
        <${Button} id="save" when=${row} does=${lines.submit}>${row?.omitted ? "Restore" : "Save"}<//>
        <${Button} id="approve" keys="C" when=${row && !row.omitted} aria-pressed=${Boolean(row?.approved)} does=${lines.approve}>Approve<//>
        <${Button} id="hear" keys="H" when=${row} does=${lines.hear}>Hear<//>
        <${Button} id="move" keys="M" when=${row} does=${lines.moveHere}>Move here<//>
        <${Button} id="nearest" keys="F" when=${hasRoomElsewhere} does=${lines.toNearestRoom}>Find room<//>
        ${state.film.can_suggest && html`<${Button} id="shorten" keys="S" when=${row} does=${() => lines.suggest("shorten")}>Shorten to fit<//>`}
        <${Button} id="delete" keys="X" when=${row} does=${lines.remove}>Delete<//>
      </div>
      <div class="advice"><${Advice} advice=${advice} /></div>
    </div>`;
}

export function Script() {
  const { work: left, unapproved, renamed } = counts();
  return html`
    <div class="tools">
      <${Button} id="add" keys="A" does=${() => lines.add()}>Add a line here<//>
      ${state.film.can_suggest && html`<${Button} id="describe" keys="V" does=${() => lines.suggest("describe")}>Describe this moment<//>`}
      <${Button} id="next-work" keys="G" does=${() => work.step(work.needsWork)}>Next of ${left} to look at<//>
      <${Button} id="next-unapproved" keys="U" does=${() => work.step(work.isUnapproved)}>Next of ${unapproved} unapproved<//>
      ${renamed > 0 && html`<${Button} id="follow" does=${() => edit({ verb: "follow_names" })}>Put new names into ${renamed} approved<//>`}
    </div>
    <${Form} />
    <${List} id="lines" label="Lines" items=${lines.rows()} View=${Line} chosen=${state.chosen} current=${current()?.key}
      extras=${state.findings.lines} choose=${lines.choose} enter=${toWords} />`;
}

const addThere = () => (work.visitedEvent() ? work.take() : lines.add());

// It stands under the film.
export const StillToTell = () => html`
  <div class="tools" hidden=${!work.untold().length}>
    <h2>Still to tell (${work.untold().length})</h2>
    <${Button} id="take" keys="F" when=${work.visitedEvent()} does=${work.take}>Take it as a line<//>
  </div>
  <${List} id="untold" label="Still to tell" items=${work.untold()} View=${Untold} chosen=${state.visited} choose=${work.visit} enter=${addThere} />`;
