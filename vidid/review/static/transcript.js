// The Transcript pane.
import { clock } from "./clock.js";
import { Button, focus, List, Notes } from "./parts.js";
import { play, seek } from "./player.js";
import { box, edit, saveTyped, settled } from "./server.js";
import { derived, put, set, state, tell, watch } from "./store.js";
import { html } from "./vendor/preact.js";

const LEAD_SECONDS = 1.5; // a doubtful word is heard with what leads up to it

const names = derived(() => [state.film.speakers], (speakers) => Object.fromEntries(speakers.map(({ id, name }) => [id, name ?? id])));

const utterances = derived(() => [state.film.transcript, names()], (all, called) => (
  all.map((said) => ({ ...said, key: `${said.start}_${said.end}`, who: called[said.speaker] }))
));

const doubts = derived(() => [utterances()], (all) => all.flatMap((said) => said.doubts.map((word) => ({ ...word, said }))));
const chosen = () => utterances().find((said) => said.key === state.said) ?? utterances()[0];
const middle = (said) => (said.start + said.end) / 2;
const boxOf = (said) => `said ${said.key}`;

// What was typed for words or a speaker that are there no more can never be saved.
watch(() => {
  for (const [key, { verb, who }] of Object.entries(state.film && !state.saving ? state.typed : {})) {
    const isGone = verb === "reword" ? !utterances().some((said) => boxOf(said) === key) : verb === "name_speaker" && !names()[who];
    if (isGone) put("typed", key);
  }
});

function choose(said) {
  saveTyped(boxOf(chosen()));
  set({ said: said.key });
  seek(said.start);
}

let doubt = null;

export function nextWord() {
  const here = chosen();
  const isLater = (word) => word.said.start > here.start || (word.said === here && !(doubt?.said.key === here.key && word.from <= doubt.from));
  const next = doubts().find(isLater) ?? doubts()[0];
  if (!next) return tell("No word is doubtful.");
  doubt = next;
  choose(next.said);
  set({ pane: "transcript" });
  focus("said");
  queueMicrotask(() => document.getElementById("said").setSelectionRange(next.from, next.to));
  tell(`${clock(next.start)} Doubtful: ${next.said.text.slice(next.from, next.to)}`);
  play(Math.max(0, next.start - LEAD_SECONDS), next.said.end);
}

export async function confirmWords() {
  const said = chosen();
  if (!said) return;
  if (!state.typed[boxOf(said)]) put("typed", boxOf(said), { verb: "reword", time: middle(said), text: said.text });
  saveTyped(boxOf(said));
  await settled();
  if (chosen()?.key === said.key && !chosen().doubts.length && doubts().length) nextWord();
}

function Utterance({ item: { who, text, doubts: words }, extra }) {
  const pieces = words.map((word, k) => html`${text.slice(words[k - 1]?.to ?? 0, word.from)}<mark>${text.slice(word.from, word.to)}</mark>`);
  return html`<span><b>${who}:</b> ${pieces}${text.slice(words.at(-1)?.to ?? 0)}<${Notes} notes=${[extra]} /></span>`;
}

const unsaved = derived(() => [Object.keys(state.typed).join("\n")], (keys) => (
  Object.fromEntries(keys.split("\n").map((key) => [key.replace("said ", ""), "not saved"]))
));
const toWords = () => focus("said");

export function Transcript() {
  const said = chosen();
  if (!said) return html`<p>No speech has been put into words.</p>`;
  const who = said.speaker;
  const name = state.film.speakers.find((speaker) => speaker.id === who)?.name ?? "";
  return html`
    <div class="tools"><${Button} id="next-word" keys="W" does=${nextWord}>Next of ${doubts().length} doubtful words<//></div>
    <div role="group" aria-label="The chosen words" onKeyDown=${(event) => event.key === "Escape" && focus("utterances")}>
      <textarea id="said" rows="2" aria-label="Words said" dir="auto" ...${box(boxOf(said), said.text, { verb: "reword", time: middle(said) })} />
      <div class="tools">
        <${Button} id="confirm" keys="R" does=${confirmWords}>These words are right<//>
        <label>Speaker <select id="speaker" value=${who} onChange=${({ target }) => edit({ verb: "assign", time: middle(said), who: target.value })}>
          ${Object.entries({ ...names(), new: "A new speaker" }).map(([id, called]) => html`<option value=${id}>${called}</option>`)}
        </select></label>
        <label>Their name <input id="speaker-name" class="name" ...${box(`speaker ${who}`, name, { verb: "name_speaker", who })} /></label>
      </div>
    </div>
    <${List} id="utterances" label="What is said" items=${utterances()} View=${Utterance} chosen=${said.key} extras=${unsaved()}
      choose=${choose} enter=${toWords} />`;
}
