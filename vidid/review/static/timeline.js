// The timeline: a scale, the waveform, speech and gaps, the lines, and a row for each of the main people.
const PEAK_RATE = 20, PEOPLE_ROWS = 5, LABEL_WIDTH = 110, HEIGHT = 190;
const STEPS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800];

export const clock = (time) => `${Math.floor(time / 60)}:${(Math.floor((time % 60) * 10) / 10).toFixed(1).padStart(4, "0")}`;

// Returns the time at an x of the canvas.
export function draw(canvas, state, peaks, now, seconds) {
  const width = canvas.clientWidth, shown = Math.min(seconds, state.duration), pen = canvas.getContext("2d");
  const first = Math.max(0, Math.min(now - shown / 3, state.duration - shown));
  const x = (time) => LABEL_WIDTH + ((time - first) / shown) * (width - LABEL_WIDTH);
  const timeAt = (at) => first + (Math.max(0, at - LABEL_WIDTH) / (width - LABEL_WIDTH)) * shown;
  [canvas.width, canvas.height] = [width * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  pen.scale(devicePixelRatio, (devicePixelRatio * canvas.clientHeight) / HEIGHT);
  pen.font = "12px system-ui";
  const ink = getComputedStyle(canvas).color;

  function row(label, top, colour, spans) {
    pen.fillStyle = ink;
    pen.fillText(label, 0, top + 11, LABEL_WIDTH - 6);
    pen.fillStyle = colour;
    for (const [start, end] of spans) {
      const left = Math.max(LABEL_WIDTH, x(start));
      if (end > first && left < width) pen.fillRect(left, top, Math.max(1, x(end) - left - 1), 13);
    }
  }

  const step = STEPS.find((each) => (each / shown) * width > 70) ?? 3600;
  pen.fillStyle = ink;
  for (let time = Math.ceil(first / step) * step; time < first + shown; time += step) {
    pen.fillRect(x(time), 0, 1, 14);
    pen.fillText(clock(time).slice(0, -2), x(time) + 3, 11);
  }
  pen.fillStyle = "#888";
  for (let at = LABEL_WIDTH; at < width; at++) {
    const level = Math.max(0, ...peaks.subarray(timeAt(at) * PEAK_RATE, timeAt(at + 1) * PEAK_RATE + 1)) / 14;
    pen.fillRect(at, 36 - level, 1, 2 * level + 1);
  }
  const spans = (items) => items.map((each) => [each.start, each.end]);
  row("Speech", 58, "#888", state.speech);
  row("Gaps", 74, "#3a9d6e", state.gaps);
  row("Lines", 90, "#3b7de0", spans(state.lines));
  row("", 90, "#d9971e", spans(state.lines.filter((line) => line.doubtful && !line.checked)));
  state.people.toSorted((a, b) => b.screen_time - a.screen_time).slice(0, PEOPLE_ROWS).forEach((person, k) => {
    row(person.name ?? person.label, 108 + 16 * k, "#9a6fd0", spans(state.tracks.filter((x) => x.person === person.id)));
  });
  pen.fillStyle = ink;
  pen.fillRect(x(now) - 1, 0, 2, HEIGHT);
  return timeAt;
}
