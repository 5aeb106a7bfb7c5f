// Starts an export, whose data.js has set DESKHAND_EXPORT.

function exportSource({ session, steps, missing }) {
  const places = new Map(steps.map((step, index) => [step.id, index]));
  return {
    missing: new Set(missing),
    session: async () => session,
    picture: async (name) => `pictures/${encodeURIComponent(name)}`,
    video: async ({ name }) => `videos/${encodeURIComponent(name)}`,
    attachment: async (file) => `attachments/${encodeURIComponent(file)}`,
    async steps({ after, limit, failed }) {
      if (failed) return { steps: steps.filter(isFailure) };
      const first = after ? places.get(after) + 1 : 0;
      // They are all in memory, so loading them in pages would only add redrawing.
      return { steps: steps.slice(first, after ? first + limit : undefined) };
    },
  };
}

function startExport(data) {
  const main = document.querySelector("main");
  showTopBar(el("span.machine", {}, "exported session"));
  if (!data)
    return fill(
      main,
      notice(
        "failure",
        "The session's data is missing",
        "Unpack the whole zip, then open index.html from that folder.",
      ),
    );
  document.title = `${sessionName(data.session)} · deskhand`;
  const addressOf = (step) => (step ? `#/steps/${encodeURIComponent(step.id)}` : "#/");
  const view = new SessionView(
    new Journal(exportSource(data), data.session),
    { addressOf },
    new AbortController().signal,
  );
  fill(main, view.element);
  view.open(location.hash.match(/^#\/steps\/([^/]+)$/)?.[1]).catch(showError);
}

startExport(window.DESKHAND_EXPORT);
