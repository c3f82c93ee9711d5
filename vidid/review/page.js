const video = document.querySelector("video");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

document.addEventListener("click", ({ target, clientX, detail }) => {
  const bar = detail ? target.closest(".bar") : null; // a key's click has no place
  const time = target.dataset.time ?? target.closest("ol li")?.querySelector(".time")?.dataset.time;
  const box = bar?.getBoundingClientRect();
  if (bar) video.currentTime = (bar.dataset.duration * (clientX - box.left)) / box.width;
  else if (time) video.currentTime = Number(time) + 0.001;
});

// A row of the timeline is one stop for Tab, however many appearances it has.
for (const bar of all(".bar")) {
  bar.addEventListener("keydown", (event) => {
    const buttons = all("button", bar);
    const at = buttons.indexOf(event.target);
    const next = buttons[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

// Browsers do not speak a description track, so its text goes where a screen reader will.
const { track } = document.getElementById("described");
track.mode = "hidden";
track.addEventListener("cuechange", () => {
  const lines = [...track.activeCues].map((cue) => cue.getCueAsHTML().textContent);
  document.getElementById("spoken").textContent = lines.join(" ");
});

const timed = all("[data-start]");
video.addEventListener("timeupdate", () => {
  const now = video.currentTime;
  document.querySelector(".rows").style.setProperty("--played", `${(100 * now) / video.duration}%`);
  for (const row of timed) row.ariaCurrent = row.dataset.start <= now && now < row.dataset.end ? "true" : null;
});

const showError = () => (document.getElementById("unplayable").hidden = !video.error);
video.addEventListener("error", showError);
showError();

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const searched = all("[data-searched]").map((row) => [row, plain(row.textContent)]);
const begins = (text, word) => text.split(word).slice(0, -1).some((before) => !/[a-z]$/.test(before));
document.getElementById("search").addEventListener("input", ({ target }) => {
  const words = plain(target.value).split(/\s+/).filter(Boolean);
  for (const [row, text] of searched) row.hidden = !words.every((word) => begins(text, word));
  const count = searched.filter(([row]) => !row.hidden).length;
  document.getElementById("found").textContent = words.length ? `${count} found` : "";
});
