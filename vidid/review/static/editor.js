// The review page: it is drawn from the store whenever that changes.
import { Deliver } from "./deliver.js";
import { Keys, toWords } from "./keys.js";
import * as lines from "./lines.js";
import { Button } from "./parts.js";
import { Cast, People } from "./people.js";
import { current, seek, video } from "./player.js";
import { Script, StillToTell } from "./script.js";
import { Search } from "./search.js";
import { connect } from "./server.js";
import { canKeep, restore, set, state, tell, watch } from "./store.js";
import { Timeline } from "./timeline.js";
import { Transcript } from "./transcript.js";
import { html, render } from "./vendor/preact.js";

const PANES = { script: Script, people: People, transcript: Transcript, search: Search, deliver: Deliver, keys: Keys };
const ZOOMS = { 15: "15 s", 60: "1 min", 300: "5 min", 0: "all" };
const RETRY_MILLISECONDS = 2000;
const titled = (name) => name[0].toUpperCase() + name.slice(1);
const hasUnsaved = () => Object.keys({ ...state.drafts, ...state.typed }).length > 0;

function turnTo(pane) {
  lines.save();
  set({ pane });
}

function Header() {
  const { title, home, undo, redo } = state.film;
  return html`
    <header>
      <${Button} id="skip" does=${toWords}>Skip to the line's words<//>
      ${home && html`<a href=${home}>All videos</a>`}
      <h1>${title}</h1>
      <p id="status" role="status">${state.status}</p>
      <span id="saving" class="hint" aria-hidden="true">${state.saving ? "Saving…" : hasUnsaved() ? "Not saved" : "Saved"}</span>
      <${Button} id="undo" keys="Control+Z" title=${undo} when=${undo || state.saving} does=${() => lines.undo()}>Undo<//>
      <${Button} id="redo" keys="Control+Shift+Z" title=${redo} when=${redo || state.saving} does=${() => lines.undo("redo")}>Redo<//>
      <p id="trouble" role="alert">${state.trouble}</p>
    </header>`;
}

const holdVideo = (place) => place?.append(video);

function Stage() {
  const proxy = state.progress?.film;
  return html`
    <section class="stage" aria-label="Film">
      <div class="screen" ref=${holdVideo} />
      <p hidden=${!proxy?.running}><label>Making a copy that this browser can play <progress value=${proxy?.share} /></label></p>
      <p id="spoken" aria-live="polite" dir="auto">${!state.aloud && current()?.text}</p>
      ${state.pane === "script" && html`<${StillToTell} />`}
      ${state.pane === "people" && html`<${Cast} />`}
      <div class="tools last">
        <label>Timeline <select id="zoom" value=${state.zoom} onChange=${({ target }) => set({ zoom: Number(target.value) })}>
          ${[15, 60, 300, 0].map((seconds) => html`<option value=${seconds}>${ZOOMS[seconds]}</option>`)}
        </select></label>
        <label><input id="aloud" type="checkbox" checked=${state.aloud} onChange=${({ target }) => set({ aloud: target.checked })} /> Speak lines as it plays</label>
      </div>
    </section>`;
}

function Page() {
  const Pane = PANES[state.pane];
  return html`
    <${Header} />
    <main>
      <${Stage} />
      <div class="desk">
        <nav aria-label="Panes">
          ${Object.keys(PANES).map((name) => html`
            <${Button} data-part=${name} aria-pressed=${name === state.pane} does=${() => turnTo(name)}>${titled(name)}<//>`)}
        </nav>
        <section key=${state.pane} id=${state.pane} aria-label=${titled(state.pane)} tabindex=${state.pane === "keys" ? 0 : null}><${Pane} /></section>
      </div>
      <${Timeline} />
    </main>`;
}

// An address that ends in #t=SECONDS opens the film there.
function goToAddress() {
  const time = Number(/^#t=([\d.]+)/.exec(location.hash)?.[1]);
  if (Number.isNaN(time)) return;
  history.replaceState(null, "", location.pathname);
  const row = lines.rows().find((line) => line.end > time);
  if (row) lines.choose(row, false);
  seek(time);
}

async function start() {
  try {
    await connect();
  } catch (error) {
    render(html`<main><p id="trouble" role="alert">${error.message}</p></main>`, document.body);
    return setTimeout(start, RETRY_MILLISECONDS);
  }
  document.title = `${state.film.title} · vidid`;
  watch(() => render(html`<${Page} />`, document.body));
  set({ chosen: (lines.chosen() ?? lines.rows()[0])?.key ?? null });
  if (hasUnsaved()) tell("What you had typed and not saved is still here.");
  goToAddress();
  addEventListener("hashchange", goToAddress);
  addEventListener("resize", () => set({}));
  addEventListener("beforeunload", (event) => (state.saving || (hasUnsaved() && !canKeep)) && event.preventDefault());
}

await restore();
start();
