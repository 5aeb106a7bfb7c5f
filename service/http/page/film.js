// A session's videos as one film, addressed by the time of day. Emits "time" while it plays, and "state".

class Film extends Emitter {
  #video = el("video", { playsinline: true, preload: "auto", "aria-label": "Recording of the screen" });
  // Covers the paused video. Chromium drops a frame that comes while its compositor is behind, and sends none again.
  #still = el("canvas", { "aria-hidden": "true" });
  #message = el("div.film-message", { hidden: true });
  #time = 0;
  // The video in the element, and up to when it can be trusted: one still being filmed comes as a copy.
  #loaded = null;
  #hasRetried = false;

  constructor(journal, signal) {
    super();
    this.journal = journal;
    this.element = el("div.film", {}, this.#video, this.#still, this.#message);
    const video = this.#video;
    video.muted = true;
    video.addEventListener("click", () => this.toggle());
    video.addEventListener("play", () => this.#tick());
    video.addEventListener("ended", () => this.#playOn());
    video.addEventListener("error", () => this.#recover());
    video.addEventListener("seeked", () => {
      this.#hasRetried = false;
      this.#showStill();
    });
    for (const type of ["play", "pause", "emptied"])
      video.addEventListener(type, () => {
        this.#showStill();
        this.emit("state");
      });
    this.#followFrames();
    signal.addEventListener("abort", () => {
      video.removeAttribute("src");
      video.load();
    });
  }

  get isPlaying() {
    return !this.#video.paused;
  }

  set speed(rate) {
    this.#video.defaultPlaybackRate = rate;
    this.#video.playbackRate = rate;
  }

  get #videos() {
    return this.journal.videos;
  }

  seek(time) {
    this.#time = time;
    return this.#catchUp();
  }

  pause() {
    this.#video.pause();
  }

  async toggle() {
    if (this.isPlaying) return this.pause();
    const isAtEnd = this.#video.ended && this.#loaded?.name === this.#videos.at(-1).name;
    await this.seek(isAtEnd ? this.journal.start : this.#time);
    this.#play();
  }

  // A pause or a failure rejects the promise, and each has its own event.
  #play() {
    this.#video.play().catch(() => {});
  }

  #followFrames() {
    // First, so that no frame can come between the drawing and the request.
    this.#video.requestVideoFrameCallback(() => this.#followFrames());
    this.#showStill();
  }

  #showStill() {
    const [video, still] = [this.#video, this.#still];
    still.hidden = this.isPlaying;
    if (still.hidden || !video.videoWidth) return;
    // Setting the size clears it, and a video that is seeking may draw nothing.
    if (still.width !== video.videoWidth || still.height !== video.videoHeight)
      Object.assign(still, { width: video.videoWidth, height: video.videoHeight });
    still.getContext("2d").drawImage(video, 0, 0);
  }

  #catchUp = coalesced(async () => {
    const wanted = this.#videos.findLast((video) => Date.parse(video.startedAt) <= this.#time) ?? this.#videos[0];
    if (!wanted) return;
    try {
      if (wanted.name !== this.#loaded?.name || this.#time > this.#loaded.until) await this.#load(wanted);
      this.#video.currentTime = Math.max(0, this.#time - this.#loaded.start) / 1000;
    } catch (error) {
      this.#fail(error.message);
    }
  });

  async #load(video) {
    const until = video.durationMs == null ? this.journal.end : Infinity;
    this.#video.src = await this.journal.source.video(video);
    this.#loaded = { name: video.name, start: timeOf(video.startedAt), until };
    this.#message.hidden = true;
  }

  #tick() {
    if (!this.isPlaying || !this.#loaded) return;
    this.#tellTime();
    requestAnimationFrame(() => this.#tick());
  }

  #tellTime() {
    if (this.#video.readyState === 0) return;
    this.#time = this.#loaded.start + this.#video.currentTime * 1000;
    this.emit("time", this.#time);
  }

  async #playOn() {
    // A busy or hidden tab draws no frame near the end.
    this.#tellTime();
    const { start, until } = this.#loaded;
    const next = this.#videos.find((video) => Date.parse(video.startedAt) > start);
    if (!next && until >= this.journal.end) return;
    if (!next) this.#loaded = null;
    await this.seek(next ? Date.parse(next.startedAt) : this.#time);
    this.#play();
  }

  // The usual cause is a ticket that has expired, which a new one cures.
  #recover() {
    this.#loaded = null;
    if (this.#hasRetried) return this.#fail("The file is gone, or this browser can't decode it.");
    this.#hasRetried = true;
    this.#catchUp();
  }

  #fail(reason) {
    this.pause();
    fill(this.#message, notice("film", "The video can't be played", reason)).hidden = false;
  }
}
