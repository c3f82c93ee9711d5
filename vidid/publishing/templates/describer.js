// Plays the film, and tells each line at its time. The film waits for as long as a line needs.
class Describer {
  static TICK_MILLISECONDS = 25;
  static EARLY_SECONDS = 0.04; // a line is due a tick early, or a hold would cut into the next word of the film
  static DUCKED = 0.25; // of the film's volume: 12 dB lower, as in described.mp4

  isOn = false;
  isPlaying = false; // what the viewer wants, which stays true while the film waits
  isHeld = false;
  recordings = null; // null while they load
  telling = null;
  next = 0;
  voice = new Audio();

  constructor(video, lines, onChange, announce) {
    Object.assign(this, { video, lines, onChange, announce });
    video.addEventListener("play", () => this.filmStarted());
    video.addEventListener("pause", () => video.paused && !video.ended && !this.isHeld && this.pause());
    video.addEventListener("seeking", () => this.startFromHere());
  }

  turn(isOn) {
    this.isOn = isOn;
    this.startFromHere();
  }

  play() {
    this.run();
    if (!this.isHeld && !(this.video.ended && this.telling)) this.video.play().catch(() => {});
  }

  pause() {
    this.isPlaying = false;
    clearInterval(this.ticker);
    this.voice.pause();
    this.video.pause();
    this.onChange();
  }

  filmStarted() {
    if (this.video.paused) return;
    if (this.isHeld) {
      // The viewer has used the video's own button to go on.
      this.isHeld = false;
      this.finish();
    }
    if (!this.isPlaying) this.run();
  }

  run() {
    this.isPlaying = true;
    this.lastTick = performance.now();
    clearInterval(this.ticker);
    this.ticker = setInterval(() => this.tick(), Describer.TICK_MILLISECONDS);
    if (this.telling?.isVoiced && !this.voice.ended) this.speak(this.telling);
    this.onChange();
  }

  startFromHere() {
    this.finish();
    const now = this.video.currentTime - Describer.EARLY_SECONDS;
    const next = this.lines.findIndex((line) => Math.max(line.start, line.written_at) >= now);
    this.next = next < 0 ? this.lines.length : next;
    this.hold(false);
  }

  get isDue() {
    const line = this.isOn && this.lines[this.next];
    return Boolean(line) && (this.video.ended || line.start <= this.video.currentTime + Describer.EARLY_SECONDS);
  }

  tick() {
    const now = performance.now();
    if (this.telling) this.advance(((now - this.lastTick) / 1000) * this.video.playbackRate);
    this.lastTick = now;
    if (this.isDue && !this.telling && this.recordings && !this.video.seeking) this.begin(this.lines[this.next++]);
    const needsTime = Boolean(this.telling) && this.telling.elapsed < this.telling.line.hold;
    this.hold(needsTime || this.isDue);
    if (this.video.ended && !this.telling && !this.isDue) this.pause();
  }

  advance(seconds) {
    const { telling, voice, video } = this;
    const isSpeaking = telling.isVoiced && !voice.ended;
    telling.elapsed = isSpeaking ? voice.currentTime : telling.elapsed + seconds;
    if (isSpeaking) {
      voice.muted = video.muted;
      voice.playbackRate = video.playbackRate;
    } else if (telling.elapsed >= telling.line.hold && (telling.isVoiced || this.isDue || telling.elapsed >= telling.line.seconds)) {
      this.finish();
    }
  }

  begin(line) {
    const recording = this.recordings[line.clip];
    this.telling = { line, elapsed: 0, isVoiced: Boolean(recording) };
    if (recording) {
      this.voice.src = recording;
      this.voice.volume = this.video.volume;
      this.voice.muted = this.video.muted;
      this.speak(this.telling);
    } else {
      this.announce(line.text);
    }
    this.video.volume *= Describer.DUCKED;
    this.onChange();
  }

  speak(telling) {
    this.voice.play().catch((error) => {
      if (error.name === "AbortError") return; // it was paused
      telling.isVoiced = false;
      this.announce(telling.line.text);
    });
  }

  finish() {
    if (!this.telling) return;
    this.telling = null;
    this.voice.pause();
    this.video.volume = Math.min(1, this.video.volume / Describer.DUCKED);
    this.onChange();
  }

  hold(isHeld) {
    if (isHeld === this.isHeld) return;
    this.isHeld = isHeld;
    if (isHeld) this.video.pause();
    else if (this.isPlaying && !this.video.ended) this.video.play().catch((error) => error.name === "AbortError" || this.pause());
    this.onChange();
  }
}
