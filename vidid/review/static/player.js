// The film, and the voice over it.
import { ask } from "./server.js";
import { derived, set, state, tell, warn, watch } from "./store.js";

export const video = Object.assign(document.createElement("video"), { controls: true, preload: "metadata" });
const voice = new Audio();
let stopAt = Infinity;
let heard = null; // the id of the line that was last spoken

// A millisecond on, so that the frame and the line are those that start there.
export function seek(time) {
  const within = Math.max(0, Math.min(time + 0.001, state.film.duration));
  video.currentTime = within;
  set({ time: within });
}

export const now = () => (video.readyState ? video.currentTime : state.time);

export function play(from, until = Infinity) {
  seek(from);
  stopAt = until;
  video.play().catch(() => {});
}

export const toggle = () => (video.paused ? video.play().catch(() => {}) : video.pause());

export const current = derived(
  () => [state.film.lines, state.time],
  (lines, time) => lines.find((line) => line.start <= time && time < line.end),
);

export function voicing() {
  const { duck, voice, extended, r128, pronounce } = state.voicing;
  const pairs = pronounce.split("\n").map((line) => line.split("=").map((part) => part.trim()));
  const spellings = Object.fromEntries(pairs.filter(([word, sounds]) => word && sounds));
  return { pronounce: spellings, extended, duck: Number(duck), voice: Number(voice), r128 };
}

// In the narrator's voice if it is installed, and otherwise in the browser's. `begin` is called when the sound is ready.
export async function speak(wanted, id, begin = () => {}) {
  heard = id;
  const sound = await ask("say", { wanted, voicing: voicing() }).then((response) => response.blob(), () => null);
  const restore = () => (video.volume = 1);
  begin();
  heard = id;
  video.volume = Math.min(1, 10 ** (-voicing().duck / 20));
  if (wanted.pause) {
    video.pause();
    setTimeout(() => video.play(), 1000 * wanted.pause);
  }
  if (!sound) return speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(wanted.text), { onend: restore, onerror: restore }));
  URL.revokeObjectURL(voice.src);
  Object.assign(voice, { src: URL.createObjectURL(sound), onended: restore });
  voice.play().then(() => state.aloud || tell("Speaking"), restore);
}

video.addEventListener("loadedmetadata", () => (video.currentTime = state.time));
video.addEventListener("pause", () => video.paused && (stopAt = Infinity));
video.addEventListener("timeupdate", () => {
  if (!video.readyState) return;
  set({ time: video.currentTime });
  if (state.time >= stopAt) video.pause();
  const line = current();
  if (!line) heard = null;
  else if (state.aloud && !video.paused && line.id !== heard) speak(line, line.id);
});

// The browser cannot play what the server took it to, so a proxy is asked for.
let shown = null;
video.addEventListener("error", () => ask("proxy", {}).then(() => {
  video.removeAttribute("src");
  set({ progress: null });
}), { once: true });

watch(() => {
  const film = state.progress?.film;
  if (film?.is_done && !video.getAttribute("src")) video.src = `film?${Date.now()}`;
  if (film?.message && film.message !== shown) warn((shown = film.message));
});
