// A step's pictures, with what it hit outlined.

function outlines({ hits, origin }, { naturalWidth: width, naturalHeight: height }) {
  if (!origin) return [];
  const at = ({ x, y }) => ({ left: percent(x + origin.x, width), top: percent(y + origin.y, height) });
  return (hits ?? []).map(({ bounds, point }) => [
    bounds &&
      styled(el("span.outline"), {
        ...at(bounds),
        width: percent(bounds.width, width),
        height: percent(bounds.height, height),
      }),
    point && styled(el(bounds ? "span.spot" : "span.spot.alone"), at(point)),
  ]);
}

// Percentages keep the outline on its target at any size.
function framed({ caption, image, aimedBy, isPast }) {
  const copy = el("img", { src: image.src, alt: caption, width: image.naturalWidth, height: image.naturalHeight });
  const shape = { "--shape": image.naturalWidth / image.naturalHeight, "--natural": `${image.naturalWidth}px` };
  return styled(el(isPast ? "span.framed.past" : "span.framed", {}, copy, aimedBy && outlines(aimedBy, image)), shape);
}

// Pictures take turns in one place, so that flipping between them shows what changed.
function enlarge(pictures, first) {
  const place = el("div.enlarged");
  const tabs = pictures.map(({ caption }, index) => button("tab", () => show(index), caption));
  let shown = first;
  const show = (index) => {
    shown = (index + pictures.length) % pictures.length;
    for (const tab of tabs) tab.ariaPressed = String(tab === tabs[shown]);
    fill(place, framed(pictures[shown]));
    tabs[shown].focus();
  };
  const dialog = openDialog("lightbox", "Pictures", el("div.tabs", {}, tabs), place);
  dialog.addEventListener("keydown", ({ key }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (move) show(shown + move);
  });
  show(first);
}

class StepPictures {
  element = el("section.pictures", { "aria-label": "Pictures" });
  #step = null;
  #shown = [];

  constructor(journal) {
    this.journal = journal;
  }

  show(step) {
    this.#step = step;
    this.element.ariaBusy = "true";
    this.#load();
  }

  enlarge(picture = this.#shown[0]) {
    if (picture) enlarge(this.#shown, this.#shown.indexOf(picture));
  }

  // The old pictures stay until the new ones are decoded, so that stepping doesn't flicker.
  #load = coalesced(async () => {
    const step = this.#step;
    const pictures = await Promise.all(this.#listed(step).map((picture) => this.#decoded(picture)));
    if (step !== this.#step) return;
    this.#shown = pictures.filter((picture) => picture.image);
    fill(
      this.element,
      pictures.map((picture) => this.#figure(picture)),
    ).ariaBusy = null;
  });

  #listed(step) {
    const returned = (step.pictures ?? []).map((name, index, all) => ({
      caption: all.length > 1 ? `Returned ${index + 1}` : "Returned",
      name,
    }));
    const place = this.journal.placeOf(step);
    // A batch began where its first step did.
    const next = this.journal.steps[place + 1];
    const before = step.before ?? (next?.parent === step.id ? next.before : null);
    const own = [
      { caption: "Before", name: before, aimedBy: step },
      { caption: before ? "After" : "The screen", name: step.after, aimedBy: step, isPast: Boolean(before) },
    ].filter((picture) => picture.name);
    if (own.length || !this.journal.session.record) return [...own, ...returned];
    const earlier = this.journal.steps.findLast(
      (each, index) => index < place && each.after && each.id !== step.parent,
    );
    return earlier ? [{ caption: "The screen, earlier", name: earlier.after }, ...returned] : returned;
  }

  async #decoded(picture) {
    try {
      const image = el("img", { src: await this.journal.source.picture(picture.name) });
      await image.decode();
      return { ...picture, image };
    } catch (error) {
      const isGone = error.status === 404 || error.name === "EncodingError";
      return { ...picture, problem: isGone ? "This picture is no longer kept." : error.message };
    }
  }

  #figure(picture) {
    const body = picture.image
      ? button("picture", () => this.enlarge(picture), framed(picture))
      : el("p.missing", {}, picture.problem);
    return el("figure", {}, el("figcaption", {}, picture.caption), body);
  }
}
