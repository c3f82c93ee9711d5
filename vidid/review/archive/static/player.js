// The one player. It tries the file itself, and otherwise a preview that the server converts.
import { html, useRef, useState } from "../../static/vendor/preact.js";
import { moment } from "./parts.js";

const LEAD_SECONDS = 0.5;
const PREVIEW_SECONDS = 30;

export function usePlayer() {
  const [playing, setPlaying] = useState(null);
  const [isRunning, setRunning] = useState(false);
  const element = useRef();
  const opener = useRef();
  function toggle(hit) {
    const film = element.current;
    opener.current = document.activeElement;
    if (hit.id !== playing?.id || film.error) {
      setRunning(false);
      setPlaying({ ...hit, isPreview: false, began: performance.now() });
    } else if (!film.paused) {
      film.pause();
    } else {
      if (film.ended || film.currentTime >= film.stopsAt) film.currentTime = film.startsAt;
      film.play();
    }
  }
  const verb = (hit) => (isRunning && hit.id === playing?.id ? "Pause" : "Play");
  return { playing, setPlaying, setRunning, element, opener, toggle, verb };
}

export function Player({ player, say }) {
  const { playing, setPlaying, setRunning, element } = player;
  if (!playing) return html`<div class="screen faint">Choose Play on a hit or an item.</div>`;
  const from = Math.max(0, playing.start - LEAD_SECONDS);
  const length = Math.min(PREVIEW_SECONDS, (playing.end ?? Infinity) + LEAD_SECONDS - from);
  const zero = playing.isPreview ? from.toFixed(3) : 0;
  const source = playing.isPreview ? `preview?start=${zero}&length=${length.toFixed(3)}` : `film#t=${from}`;
  const stopsAt = playing.end === null ? Infinity : playing.end + LEAD_SECONDS - zero;

  function begin({ target }) {
    if (playing.has_picture && !target.videoWidth) return fail(); // a browser may play the sound alone
    Object.assign(target, { startsAt: from - zero, stopsAt, before: 0 });
    target.play().catch(() => {}); // if the browser refuses, the controls are there
  }
  function stopAtEnd({ target }) {
    if (target.before < stopsAt && target.currentTime >= stopsAt && !target.seeking) target.pause();
    target.before = target.currentTime;
  }
  function fail() {
    if (playing.isPreview) say(new Error(`${moment(playing)} cannot be played. Is it offline?`));
    else setPlaying({ ...playing, isPreview: true });
  }

  function close() {
    player.opener.current?.focus();
    setPlaying(null);
    setRunning(false);
  }

  return html`<div id="player">
    <video key=${`${playing.began} ${source}`} ref=${element} class="screen" controls src=${`item/${playing.key}/${source}`} aria-label=${moment(playing)}
      onloadedmetadata=${begin} ontimeupdate=${stopAtEnd} onerror=${fail} onplay=${() => setRunning(true)} onpause=${() => setRunning(false)}>
      <track kind="captions" label="Captions" default src=${`item/${playing.key}/captions?start=${zero}`} />
    </video>
    <p class="faint">
      <span>${moment(playing)}${playing.isPreview && `. Up to ${PREVIEW_SECONDS} s are converted for the browser.`}</span>
      <button type="button" class="link" onClick=${close}>Close the player</button>
    </p>
  </div>`;
}
