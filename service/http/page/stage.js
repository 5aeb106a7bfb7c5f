// The one large place for a step's pictures, the video and the live desktop. Emits "video" and "pictures" when the
// reader turns to them.

const TARGET_VIEW = { width: 800, height: 450 };
// For a step that hit nothing, around where the last act did.
const SURROUNDINGS_VIEW = { width: 1120, height: 630 };

// `film` is the video's element. Without one, only pictures are shown.
class Stage extends Emitter {
  #step = null;
  #pictures = [];
  #hasNoPicture = true;
  // The reader's last choice, which holds from step to step: a picture's caption, or the video.
  #preferred = null;
  #prefersVideo = false;
  #isRolling = false;
  #isZoomed = true;
  #drawn = null;
  #tabs = el("div.tabs");
  #still = el("div.still");
  #live = el("div.stage-live", { hidden: true });
  #zoomButton = tabButton(true, () => this.toggleZoom(), icon("zoom"), "Zoom");

  constructor(journal, film) {
    super();
    Object.assign(this, { journal, film });
    const bar = el("div.stage-bar", {}, this.#tabs, this.#zoomButton);
    const screen = el("div.stage-screen", {}, film, this.#still, this.#live);
    this.element = el("section.stage", { "aria-label": "Pictures" }, bar, screen);
    this.#draw();
  }

  get showsVideo() {
    const isWanted = this.#prefersVideo || this.#isRolling || this.#hasNoPicture;
    return this.#hasVideo && this.#live.hidden && isWanted;
  }

  get #hasVideo() {
    return Boolean(this.film) && this.journal.videos.length > 0;
  }

  // An act's target is only sure to be in the picture before it.
  get #picture() {
    const usual = targetOf(this.#step) ? "before" : "after";
    const find = (test) => this.#pictures.find(test);
    return (
      find(({ caption }) => caption === this.#preferred) ?? find(({ kind }) => kind === usual) ?? this.#pictures[0]
    );
  }

  show(step) {
    // The first step's pictures are awaited, so that the video does not flash up before them.
    if (!this.#step) this.#hasNoPicture = false;
    this.#step = step;
    this.#load();
  }

  // Shows the desktop itself, or with null what was there before.
  showLive(element) {
    fill(this.#live, element).hidden = !element;
    this.#draw();
  }

  // The video takes the pictures' place while it is played or scrubbed.
  roll() {
    this.#isRolling = true;
    this.#draw();
  }

  rest() {
    this.#isRolling = false;
    this.#draw();
  }

  toggleZoom() {
    this.#isZoomed = !this.#isZoomed;
    this.#draw();
  }

  toggleVideo() {
    this.#turnTo(this.showsVideo ? this.#picture : null);
  }

  flip() {
    const next = this.#pictures[(this.#pictures.indexOf(this.#picture) + 1) % this.#pictures.length];
    if (next) this.#turnTo(next);
  }

  enlarge() {
    const loaded = this.#pictures.filter((picture) => picture.image);
    if (loaded.length) enlarge(loaded, Math.max(0, loaded.indexOf(this.#picture)));
  }

  #turnTo(picture) {
    [this.#prefersVideo, this.#isRolling] = [!picture, false];
    if (picture) this.#preferred = picture.caption;
    this.#draw();
    this.emit(picture ? "pictures" : "video");
  }

  // The old picture stays until the new ones are decoded, so that stepping doesn't flicker.
  #load = coalesced(async () => {
    const step = this.#step;
    const listed = picturesOf(this.journal, step);
    this.#still.ariaBusy = "true";
    const pictures = await Promise.all(listed.map((picture) => loadPicture(this.journal.source, picture)));
    if (step !== this.#step) return;
    const showedVideo = this.showsVideo;
    this.#pictures = pictures;
    this.#hasNoPicture = pictures.length === 0;
    this.#still.ariaBusy = null;
    this.#draw();
    if (this.showsVideo && !showedVideo) this.emit("video");
  });

  // On another page, the place that the last act hit means nothing. A click on the desktop doesn't say that it
  // navigated, but a link is known to.
  get #aim() {
    if (this.#picture?.kind === "returned") return null;
    if (targetOf(this.#step)) return { step: this.#step, view: TARGET_VIEW };
    const act = isAct(this.#step) ? null : this.journal.before(this.#step, isAct);
    const hasLeft = act?.result?.navigated || act?.result?.newTab || act?.hits?.[0]?.role === "link";
    return targetOf(act) && !hasLeft ? { step: act, view: SURROUNDINGS_VIEW } : null;
  }

  #draw() {
    const isLive = !this.#live.hidden;
    const picture = !isLive && !this.showsVideo && this.#picture;
    const aim = picture?.image && this.#aim;
    this.element.hidden = !isLive && !this.#hasVideo && !this.#pictures.length;
    if (this.film) this.film.hidden = !this.showsVideo;
    this.#zoomButton.hidden = !aim;
    this.#zoomButton.ariaPressed = String(this.#isZoomed);
    this.#drawTabs(picture, isLive);
    this.#still.hidden = !picture;
    if (!picture || (picture === this.#drawn?.picture && this.#isZoomed === this.#drawn.isZoomed)) return;
    this.#drawn = { picture, isZoomed: this.#isZoomed };
    if (!picture.image) return fill(this.#still, notice("eye", "No picture", picture.problem));
    const shown = zoomed(picture, this.#isZoomed ? aim?.step : null, aim?.view ?? TARGET_VIEW, true);
    fill(this.#still, el("button.picture", { type: "button", title: "Enlarge", onclick: () => this.enlarge() }, shown));
  }

  // Tabs are kept by their words, so that the one with the focus keeps it.
  #drawTabs(shown, isLive) {
    const captions = [...this.#pictures.map(({ caption }) => caption), ...(this.#hasVideo ? ["Video"] : [])];
    const tabs = (isLive ? ["Live"] : captions).map((caption) => {
      const onclick = () => isLive || this.#turnTo(this.#pictures.find((picture) => picture.caption === caption));
      const tab =
        [...this.#tabs.children].find((each) => each.textContent === caption) ?? tabButton(false, onclick, caption);
      tab.ariaPressed = String(isLive || caption === (shown ? shown.caption : "Video"));
      return tab;
    });
    arrange(this.#tabs, tabs);
  }
}
