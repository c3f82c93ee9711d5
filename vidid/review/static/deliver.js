// The Deliver pane. All that was typed is saved before anything is made from the script.
import { saveAll } from "./lines.js";
import { voicing } from "./player.js";
import { ask } from "./server.js";
import { set, state, tell, warn, watch } from "./store.js";
import { html } from "./vendor/preact.js";

const FILES = {
  Script: { srt: "SRT", vtt: "WebVTT", txt: "Text", jsonl: "JSONL", dapt: "DAPT", csv: "CSV", xlsx: "XLSX", docx: "DOCX" },
  Captions: { srt: "SRT", vtt: "WebVTT", txt: "Text" },
  Transcript: { html: "Web page", txt: "Text" },
};

async function isAllSaved() {
  if (await saveAll()) return true;
  warn(`Nothing was made, since it would lack what you typed. ${state.trouble}`);
  return false;
}

async function download(event) {
  const { href } = event.currentTarget;
  event.preventDefault();
  if (await isAllSaved()) Object.assign(document.createElement("a"), { href, download: "" }).click();
}

async function narrate(event) {
  event.preventDefault();
  if (!(await isAllSaved())) return;
  try {
    await ask("narrate", voicing());
    set({ progress: { ...state.progress, narrated: { running: true, share: 0 } } });
    tell("Narrating");
  } catch (error) {
    warn(error.message);
  }
}

let wasRunning = false;

watch(() => {
  const { running, is_done, message } = state.progress?.narrated ?? {};
  if (wasRunning && running === false) {
    if (is_done) tell("The narrated film is ready.");
    if (message) warn(message.replaceAll("--extended", '"Pause the film where needed"'));
  }
  wasRunning = running ?? wasRunning;
});

function Narrated() {
  const { running, share, is_done, is_stale, voicing: used } = state.progress?.narrated ?? {};
  if (running) return html`<progress aria-label="Narrating" value=${share} />`;
  if (!is_done) return null;
  const isBeingChanged = state.saving || Object.keys({ ...state.drafts, ...state.typed }).length;
  if (is_stale || isBeingChanged || JSON.stringify(used) !== JSON.stringify(voicing())) {
    return html`<span id="stale">The script or these settings have changed. Narrate it again.</span>`;
  }
  return html`<a id="narrated" href="export/described" onClick=${download}>Save the narrated film</a>`;
}

function setting(name) {
  const property = typeof state.voicing[name] === "boolean" ? "checked" : "value";
  const onInput = ({ target }) => set({ voicing: { ...state.voicing, [name]: target[property] } });
  return { id: name, [property]: state.voicing[name], onInput };
}

export const Deliver = () => html`
  ${Object.entries(FILES).map(([title, kinds]) => html`
    <h2>${title === "Transcript" ? "Descriptive transcript" : title}</h2>
    <p class="tools">
      ${Object.entries(kinds).map(([kind, name]) => html`
        <a href=${`export/${title.toLowerCase()}.${kind}`} aria-label=${`${title} as ${name}`} onClick=${download}>${name}</a>`)}
    </p>`)}
  <h2>Narrated film</h2>
  <form id="narrate" onSubmit=${narrate}>
    <div class="tools">
      <label>Lower the film by, dB <input type="number" min="0" max="60" required ...${setting("duck")} /></label>
      <label>Raise the voice by, dB <input type="number" min="-30" max="30" required ...${setting("voice")} /></label>
      <label><input type="checkbox" ...${setting("extended")} /> Pause the film where needed</label>
      <label><input type="checkbox" ...${setting("r128")} /> Meet EBU R 128</label>
    </div>
    <label for="pronounce">Pronunciations, one a line, such as Siobhan=shiv-awn</label>
    <textarea rows="2" ...${setting("pronounce")} />
    <div class="tools"><button>Narrate</button> <${Narrated} /></div>
  </form>`;
