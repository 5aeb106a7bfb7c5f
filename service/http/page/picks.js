// Picking two runs or two sessions to compare. A pick outlasts a search, so the two need not be listed together.

class Picks {
  static #kind = null;
  // Each is {key, name, time}.
  static #picked = [];
  element = el("div.picks", { role: "status" });

  constructor(list) {
    this.list = list;
    this.#draw();
  }

  // `kind` is "runs" or "sessions", and `key` a run's name or a session's id.
  box(kind, pick) {
    const attributes = { "aria-label": `Compare ${pick.name}`, "data-kind": kind, value: pick.key };
    const onchange = () => this.#toggle(kind, pick);
    const checked = this.#has(kind, pick.key);
    return el("label.pick", { title: "Compare" }, el("input", { type: "checkbox", checked, onchange, ...attributes }));
  }

  #has(kind, key) {
    return kind === Picks.#kind && Picks.#picked.some((pick) => pick.key === key);
  }

  #toggle(kind, pick) {
    const others = kind === Picks.#kind ? Picks.#picked.filter(({ key }) => key !== pick.key) : [];
    this.#set(kind, this.#has(kind, pick.key) ? others : [...others.slice(-1), pick]);
  }

  #set(kind, picked) {
    [Picks.#kind, Picks.#picked] = [kind, picked];
    for (const box of this.list.querySelectorAll(".pick input")) box.checked = this.#has(box.dataset.kind, box.value);
    this.#draw();
  }

  #draw() {
    const [kind, picked] = [Picks.#kind, Picks.#picked.toSorted((a, b) => a.time - b.time)];
    const clear = () => this.#set(null, []);
    const href = picked.length === 2 && comparisonAddress(kind, picked[0].key, picked[1].key);
    fill(
      this.element,
      picked.map(({ name }) => el("span.chip", {}, name)),
      href
        ? el("a.button.primary", { href, onclick: () => setTimeout(clear) }, icon("compare"), `Compare ${kind}`)
        : el("span.aside", {}, `Pick another ${kind === "runs" ? "run" : "session"} to compare it with.`),
      iconButton("close", "Clear", clear),
    ).hidden = !picked.length;
  }
}
