const SKIP_SECONDS = 10;
const video = $("video");
const describer = new Describer(video, JSON.parse($("#lines").textContent), show, announce);

function show() {
  $("#play").textContent = describer.isPlaying ? "Pause" : "Play";
  $("#line").textContent = describer.telling?.line.text ?? "";
  $("#waiting").hidden = !describer.isHeld;
}

function announce(text) {
  $("#announced").replaceChildren(Object.assign(document.createElement("p"), { textContent: text }));
}

// A switch whose state is remembered from film to film, where the browser allows that.
function toggle(id, isOnAtFirst, apply) {
  const button = $(`#${id}`);
  if (!button) return;
  const set = (isOn) => {
    button.setAttribute("aria-pressed", isOn);
    apply(isOn);
  };
  let remembered = null;
  try {
    remembered = localStorage.getItem(`vidid-${id}`);
  } catch {}
  set(remembered === null ? isOnAtFirst : remembered === "true");
  button.addEventListener("click", () => {
    const isOn = button.getAttribute("aria-pressed") !== "true";
    set(isOn);
    try {
      localStorage.setItem(`vidid-${id}`, isOn);
    } catch {}
  });
}

let voiceLoading;
toggle("description", false, (isOn) => {
  describer.turn(isOn);
  $("#told").hidden = !isOn;
  if (!isOn) return;
  voiceLoading ??= video.dataset.voice ? loaded(video.dataset.voice) : Promise.resolve();
  voiceLoading.then(() => (describer.recordings = window.recordings ?? []));
});

const captions = $("track")?.track;
toggle("captions", true, (isOn) => (captions.mode = isOn ? "showing" : "hidden"));
video.textTracks.addEventListener("change", () => $("#captions").setAttribute("aria-pressed", captions.mode === "showing"));

const hasMetadata = () => video.readyState || new Promise((settle) => video.addEventListener("loadedmetadata", settle, { once: true }));

// A simple server cannot send part of a file, and a browser then cannot seek in it until it has all of it.
let wholeFilm;
async function fetchWholeFilm() {
  const response = await fetch(video.currentSrc);
  if (!response.ok) return;
  const film = await response.blob();
  video.defaultPlaybackRate = video.playbackRate;
  video.src = URL.createObjectURL(film);
  await new Promise((settle) => video.addEventListener("loadedmetadata", settle, { once: true }));
}

async function seek(time, thenPlay = describer.isPlaying) {
  await hasMetadata();
  const canSeek = video.seekable.length && video.seekable.end(video.seekable.length - 1) > 0;
  if (!canSeek && location.protocol !== "file:") await (wholeFilm ??= fetchWholeFilm().catch(() => {}));
  video.currentTime = Math.max(0, time);
  if (thenPlay) describer.play();
}

function seekToAddress() {
  const time = location.hash.match(/^#t=(\d+(?:\.\d+)?)$/);
  if (time) seek(Number(time[1]));
}

$("#play").addEventListener("click", () => (describer.isPlaying ? describer.pause() : describer.play()));
$("#back").addEventListener("click", () => seek(video.currentTime - SKIP_SECONDS));
$("#forward").addEventListener("click", () => seek(video.currentTime + SKIP_SECONDS));
$("#speed").addEventListener("change", (event) => (video.playbackRate = Number(event.target.value)));
video.addEventListener("ratechange", () => ($("#speed").value = video.playbackRate));
document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-start]");
  if (!target || (target.matches("span") && String(getSelection()))) return;
  event.preventDefault();
  seek(Number(target.dataset.start), true);
});
addEventListener("hashchange", seekToAddress);
seekToAddress();

// The transcript and the chapters follow the film.
const transcript = $("#transcript");
const passages = $$("#transcript span[data-start]");
const chapters = $$("#chapters a");

function markCurrent(elements) {
  const current = elements.findLast((element) => Number(element.dataset.start) <= video.currentTime + Describer.EARLY_SECONDS);
  const before = elements.find((element) => element.hasAttribute("aria-current"));
  if (current === before) return null;
  before?.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "true");
  return current;
}

function follow() {
  markCurrent(chapters);
  const passage = markCurrent(passages);
  const isInUse = $("#query")?.value || $("#transcript a:focus-visible");
  if (passage && $("#follow").checked && !isInUse) transcript.scrollTop = passage.offsetTop - transcript.clientHeight / 3;
}
video.addEventListener("timeupdate", follow);

if (transcript) {
  onQuery((words) => {
    let matches = 0;
    for (const paragraph of $$("p", transcript)) {
      paragraph.hidden = !hasAll(`${$("b", paragraph).textContent} ${$(".words", paragraph).textContent}`, words);
      matches += !paragraph.hidden;
      for (const passage of $$("span[data-start]", paragraph)) mark(passage, passage.textContent, paragraph.hidden ? [] : words);
    }
    for (const heading of $$("h3", transcript)) heading.hidden = words.length > 0;
    $("#found").textContent = words.length ? `${counted(matches, "passage")} found` : "";
  });
}
