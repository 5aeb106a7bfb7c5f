// Small tools for work that overlaps.

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Never runs `work` twice at once: calls that come meanwhile become one more run.
function coalesced(work) {
  let running = null;
  let isWanted = false;
  const drain = async () => {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isWanted = true;
    running ??= drain();
    return running;
  };
}

class Emitter extends EventTarget {
  on(type, listener, signal) {
    this.addEventListener(type, (event) => listener(event.detail), { signal });
  }

  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
