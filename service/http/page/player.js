// The stage, the timeline and their buttons. Emits "time" when it moves by itself or is scrubbed.

const SPEEDS = [1, 2, 4, 8, 0.5];

class Player extends Emitter {
  #time = 0;
  #step = null;
  #speed = 0;
  #clock = el("span.clock");

  constructor(journal, { onChoose, buttons }, signal) {
    super();
    this.journal = journal;
    this.film = new Film(journal, signal);
    this.stage = new Stage(journal, this.film.element);
    this.stage.on("video", () => this.film.seek(this.#time));
    this.stage.on("pictures", () => this.film.pause());
    this.timeline = new Timeline(journal, { onChoose, onScrub: (time) => this.scrub(time) });
    const play = button("primary.square.play.needs-film", () => this.toggle());
    const showState = () => {
      play.ariaLabel = this.film.isPlaying ? "Pause" : "Play";
      fill(play, icon(this.film.isPlaying ? "pause" : "play"));
    };
    showState();
    this.film.on("state", showState);
    this.film.on("time", (time) => this.#moved(time));
    this.speedButton = el(
      "button.quiet.needs-film",
      { type: "button", title: "Speed", onclick: () => this.changeSpeed() },
      "1×",
    );
    const enlarge = el(
      "span.needs-film",
      {},
      iconButton("expand", "Full screen", () => this.#toggleFullScreen()),
    );
    const controls = el("div.controls", {}, play, this.#clock, this.speedButton, el("span.spacer"), buttons, enlarge);
    this.element = el(
      "section.player.card",
      { "aria-label": "Player" },
      this.stage.element,
      this.timeline.element,
      controls,
    );
  }

  draw() {
    this.timeline.draw();
    this.#showPlace();
  }

  mark(step) {
    this.#step = step;
    this.stage.show(step);
    this.#showPlace();
  }

  goTo(time) {
    this.#time = time;
    this.film.pause();
    this.stage.rest();
    if (this.stage.showsVideo) this.film.seek(time);
    this.#showPlace();
  }

  toggle() {
    if (!this.journal.videos.length) return;
    if (!this.stage.showsVideo) this.scrub(this.#time);
    this.film.toggle();
  }

  scrub(time) {
    this.stage.roll();
    this.#moved(clamp(time, this.journal.start, this.journal.end));
    this.film.seek(this.#time);
  }

  skip(ms) {
    this.scrub(this.#time + ms);
  }

  changeSpeed() {
    this.#speed = (this.#speed + 1) % SPEEDS.length;
    this.film.speed = SPEEDS[this.#speed];
    fill(this.speedButton, `${SPEEDS[this.#speed]}×`);
  }

  #moved(time) {
    this.#time = time;
    this.emit("time", time);
    this.#showPlace();
  }

  #showPlace() {
    const { start, end } = this.journal;
    const time = clamp(this.#time, start, end);
    this.timeline.showPlace(time, this.#step);
    fill(this.#clock, el("b", {}, clockText(time - start)), ` / ${clockText(end - start)}`);
  }

  #toggleFullScreen() {
    (document.fullscreenElement ? document.exitFullscreen() : this.element.requestFullscreen()).catch(showError);
  }
}
