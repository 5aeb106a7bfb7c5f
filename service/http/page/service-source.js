// Where a session's steps and files come from on the running service. journal.js says what a source gives.

const KEPT_FILES = 64;
const VIDEO_TICKET_SECONDS = 3600;

function serviceSource(api, id, signal) {
  const base = path`v1/sessions/${id}`;
  const files = new Map();
  const forget = (route) => {
    URL.revokeObjectURL(files.get(route));
    files.delete(route);
  };
  const addressOf = async (route) => {
    const address = files.get(route) ?? (await api.blobAddress(base + route, { signal }));
    // A map keeps its order of insertion, so the first is the one used longest ago.
    files.delete(route);
    files.set(route, address);
    if (files.size > KEPT_FILES) forget(files.keys().next().value);
    return address;
  };
  signal.addEventListener("abort", () => [...files.keys()].forEach(forget));
  return {
    session: () => api.json(base, { signal }),
    steps: (query) => api.json(`${base}/steps`, { query, signal }),
    picture: (name) => addressOf(path`/pictures/${name}`),
    attachment: (file) => addressOf(path`/attachments/${file}`),
    attachmentText: async (file) => (await api.fetch(base + path`/attachments/${file}`, { signal })).text(),
    async video({ name }) {
      const body = { ttlSeconds: VIDEO_TICKET_SECONDS };
      return (await api.json(path`v1/recordings/${name}/tickets`, { body, signal })).path;
    },
  };
}
