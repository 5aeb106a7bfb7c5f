// The service's events, read with fetch because EventSource can't send a token.
//
// Besides the service's own, it emits "connected", when listeners should fetch what they may have missed, and "lost".

class EventStream extends Emitter {
  #lastId = null;

  async run(api) {
    for (let failures = 0; ; failures += 1) {
      try {
        const headers = this.#lastId ? { "Last-Event-ID": this.#lastId } : {};
        const response = await api.fetch("v1/events", { headers, cache: "no-store" });
        failures = 0;
        this.emit("connected");
        await this.#read(response.body.pipeThrough(new TextDecoderStream()).getReader());
      } catch (error) {
        // The service may have a new journal, in which the id means nothing.
        if (error.status === 400) this.#lastId = null;
        if (failures > 0) this.emit("lost");
      }
      await pause(retryDelay(failures));
    }
  }

  async #read(reader) {
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const blocks = (rest + chunk.value).split("\n\n");
      rest = blocks.pop();
      for (const block of blocks) this.#deliver(block.split("\n"));
    }
  }

  #deliver(lines) {
    const field = (name) =>
      lines
        .filter((line) => line.startsWith(`${name}:`))
        .map((line) => line.slice(name.length + 1).trimStart())
        .join("\n");
    this.#lastId = field("id") || this.#lastId;
    if (field("data")) this.emit(field("event"), JSON.parse(field("data")));
  }
}
