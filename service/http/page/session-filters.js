// The list's search and filters, which are kept in the address. Emits "change".

const TYPING_MS = 200;
const FILTER_FIELDS = { text: "Search", run: "Run", task: "Task", outcome: "Outcome" };

class SessionFilters extends Emitter {
  #fields = new Map();
  #suggestions = new Map();
  #showsEmpty;
  #timer;

  constructor(query, signal) {
    super();
    const oninput = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#changed(), TYPING_MS);
    };
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    for (const [name, title] of Object.entries(FILTER_FIELDS)) {
      const list = name !== "text" && `known-${name}`;
      const placeholder = list ? title : "Search labels, metadata and failures";
      const value = query.get(name);
      this.#fields.set(name, el("input", { type: "search", "aria-label": title, placeholder, list, value, oninput }));
      if (list) this.#suggestions.set(name, el("datalist", { id: list }));
    }
    this.#showsEmpty = el("input", { type: "checkbox", checked: query.has("empty"), onchange: () => this.#changed() });
    this.element = el(
      "search.filters",
      {},
      [...this.#fields.values(), ...this.#suggestions.values()],
      el("label", { title: "Default sessions with no action or command" }, this.#showsEmpty, "Empty sessions"),
    );
    this.#read();
  }

  get isNarrowed() {
    return [...this.#fields.keys()].some((name) => this.values[name]);
  }

  focus() {
    this.#fields.get("text").select();
  }

  clear() {
    for (const field of this.#fields.values()) field.value = "";
    this.#changed();
  }

  // Run, task and outcome must match exactly, so their fields offer those that have been seen.
  suggest(session) {
    for (const [name, list] of this.#suggestions) {
      const value = session[name];
      const isNew = value && list.options.length < 200 && ![...list.options].some((each) => each.value === value);
      if (isNew) list.append(el("option", { value }));
    }
  }

  #read() {
    const typed = [...this.#fields].map(([name, field]) => [name, field.value || null]);
    this.values = { ...Object.fromEntries(typed), empty: this.#showsEmpty.checked };
    keepListAddress(this.values);
  }

  #changed() {
    this.#read();
    this.emit("change");
  }
}
