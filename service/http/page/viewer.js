// The live desktop: noVNC on the service's socket, which it opens again whenever it closes.

const ticketsFor = (api, mode) => async () => (await api.json("v1/live/tickets", { body: { mode } })).ticket;

async function loadNoVnc() {
  const address = new URL("novnc/core/rfb.js", document.baseURI);
  // A failed import tells nothing and is never tried again, whereas the service's answer names what is missing.
  const response = await fetch(address);
  if (!response.ok) throw await refusalOf(response);
  return (await import(address)).default;
}

class Viewer {
  #overlay = new Overlay();
  #canvasHolder = el("div.viewer-canvas");
  #status = el("div.viewer-status", {}, loadingNotice("Connecting to the desktop…"));
  #screen = el("div.viewer-screen", {}, this.#canvasHolder, this.#overlay.element);
  #typeBar = typeBar({
    sendText: (text) => this.#socket.send(JSON.stringify({ type: "text", text })),
    sendKey: (keysym, code) => this.#rfb.sendKey(keysym, code),
  });
  #socket = null;
  #rfb = null;
  #mode = "view";

  // `getTicket` is called for each connection. With `takesFocus`, a viewer that may control gets the keyboard at once.
  constructor(getTicket, signal, { takesFocus = false } = {}) {
    Object.assign(this, { getTicket, signal, takesFocus });
    this.element = el(
      "div.viewer",
      { "data-state": "connecting" },
      el("div.viewer-room", {}, this.#screen, this.#status),
      this.#typeBar,
    );
    // noVNC lets go of held keys only when the whole window loses the focus.
    this.#canvasHolder.addEventListener("focusout", () => dispatchEvent(new Event("blur")));
    signal.addEventListener("abort", () => this.#rfb?.disconnect());
    this.#run();
  }

  async #run() {
    for (let failures = 0; !this.signal.aborted; failures += 1) {
      let reason;
      try {
        const [Rfb, ticket] = await Promise.all([loadNoVnc(), this.getTicket()]);
        if (this.signal.aborted) return;
        reason = await this.#watch(Rfb, ticket);
        if (this.signal.aborted) return;
        if (this.element.dataset.state === "connected") failures = 0;
        else if (!reason) await this.#askWhyRefused(ticket);
      } catch (error) {
        if (error.status === 401 || error.status === 403)
          return this.#show("refused", notice("screen", "The desktop can't be shown", error.message, error.remedy));
        reason = error.status ? joined([error.message, error.remedy]) : "The service can't be reached.";
      }
      this.#show("connecting", loadingNotice(joined([reason, "Reconnecting…"])));
      await pause(retryDelay(failures));
    }
  }

  #address(ticket) {
    return new URL(path`v1/live?ticket=${ticket}&notes=true`, document.baseURI).href;
  }

  // A script can't see why an upgrade was refused, but a plain request gets the same answer.
  async #askWhyRefused(ticket) {
    const error = await refusalOf(await fetch(this.#address(ticket)));
    if (error.status !== 400 && error.status !== 426) throw error;
  }

  // Resolves to the service's reason, if any, once the socket has closed.
  #watch(Rfb, ticket) {
    const socket = new WebSocket(this.#address(ticket).replace(/^http/, "ws"));
    // Added before noVNC's own listener, which would take a note for a part of the picture.
    socket.addEventListener("message", (event) => {
      if (typeof event.data !== "string") return;
      event.stopImmediatePropagation();
      this.#takeNote(JSON.parse(event.data));
    });
    const rfb = new Rfb(this.#canvasHolder, socket);
    Object.assign(rfb, { viewOnly: true, focusOnClick: false, scaleViewport: true, background: "none" });
    rfb.addEventListener("connect", () => this.#connected());
    rfb.addEventListener("disconnect", () => {
      if (this.#rfb === rfb) this.#rfb = null;
    });
    [this.#socket, this.#rfb] = [socket, rfb];
    return new Promise((resolve) => socket.addEventListener("close", ({ reason }) => resolve(reason)));
  }

  #connected() {
    const canvas = this.#canvasHolder.querySelector("canvas");
    const controls = this.#mode === "control";
    const takeShape = () => styled(this.#screen, { "--shape": canvas.width / canvas.height });
    takeShape();
    new MutationObserver(takeShape).observe(canvas, { attributeFilter: ["width", "height"] });
    Object.assign(canvas, {
      tabIndex: controls ? 0 : -1,
      role: controls ? "application" : "img",
      ariaLabel: "The live desktop",
    });
    Object.assign(this.#rfb, { viewOnly: !controls, focusOnClick: controls });
    this.#show("connected");
    if (controls && this.takesFocus) canvas.focus();
    this.takesFocus = false;
  }

  #takeNote(note) {
    if (note.type === "hello") this.#mode = note.mode;
    else if (note.type === "holder") this.element.dataset.holder = note.holder;
    else this.#overlay.take(note, this.#canvasHolder.querySelector("canvas"));
  }

  #show(state, message) {
    Object.assign(this.element.dataset, { state, mode: this.#mode });
    fill(this.#status, message).hidden = !message;
    this.#typeBar.hidden = state !== "connected" || this.#mode !== "control";
    if (state !== "connected") this.#overlay.reset();
  }
}
