// What the viewer draws over the desktop to show the agent at work. None of it reaches the desktop itself.

// Most acts are over in milliseconds, which is too quick to see.
const FRAME_LINGERS_MS = 1200;
const LINE_LINGERS_MS = 4000;

class Overlay {
  #line = el("p.action-line", { role: "status" });
  #rings = el("div.rings");
  #running = [];
  #timers = [];
  element = el("div.overlay", {}, this.#rings, this.#line);

  take(note, screen) {
    if (note.type === "act") this.#begin(note);
    else if (note.type === "point") this.#point(note, screen);
    else if (note.type === "done") this.#end(note);
  }

  reset() {
    this.#running = [];
    this.element.classList.remove("acting", "telling");
  }

  #begin(act) {
    this.#running.push(act);
    for (const timer of this.#timers) clearTimeout(timer);
    this.element.classList.add("telling");
    if (!act.reads) this.element.classList.add("acting");
    this.#tell(act);
  }

  #point({ x, y, click, name }, { width, height }) {
    const act = this.#running.findLast((each) => !each.reads);
    if (act && name) this.#tell(Object.assign(act, { name }));
    if (!click || !width) return;
    const ring = el("span.ring", { onanimationend: () => ring.remove() });
    // A tab in the background runs no animations, so its rings would pile up.
    if (!document.hidden) this.#rings.append(styled(ring, { left: percent(x, width), top: percent(y, height) }));
  }

  #end({ action, ok, code }) {
    const index = this.#running.findLastIndex((act) => act.action === action);
    const [act] = index < 0 ? [{ action }] : this.#running.splice(index, 1);
    if (!ok) this.#tell(act, code ?? "failed");
    for (const timer of this.#timers) clearTimeout(timer);
    const fade = (name, ms) => setTimeout(() => this.element.classList.remove(name), ms);
    this.#timers = [
      this.#running.every((each) => each.reads) && fade("acting", FRAME_LINGERS_MS),
      this.#running.length === 0 && fade("telling", LINE_LINGERS_MS),
    ];
  }

  #tell({ action, name, label }, fault) {
    fill(
      this.#line,
      el("b", {}, action),
      name && ` ${name}`,
      label && el("span", {}, ` · ${label}`),
      fault && el("em", {}, ` · ${fault}`),
    );
  }
}
