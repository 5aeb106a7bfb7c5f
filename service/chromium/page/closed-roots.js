// No script can see a closed shadow root. The service looks at these candidates through DevTools, and hands back
// the roots that it finds. A custom element may be upgraded at any time, so it stays a candidate.

const HOST_TAGS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const checkedHosts = new WeakSet();

// An ordinary element is looked at again only within the reach `again`. `extent` is that of a `Scope`, if any.
api.possibleHosts = (again, extent) => {
  const view = viewportBox();
  const isDue = (element) => again && (again !== "inView" || touches(element.getBoundingClientRect(), view));
  const hosts = [];
  for (const element of extent ? new Scope(extent).select("*") : selectAll(document, "*")) {
    const tag = tagOf(element);
    const isOrdinary = HOST_TAGS.test(tag) && hosts.length < LARGE_PAGE_ELEMENTS && (!checkedHosts.has(element) || isDue(element));
    if ((isOrdinary || tag.includes("-")) && !shadowOf(element)) hosts.push(element);
  }
  for (const host of hosts) checkedHosts.add(host);
  return hosts;
};

api.adoptRoot = (root) => {
  closedRoots.set(root.host, root);
};
