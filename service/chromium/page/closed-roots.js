// No script can see a closed shadow root. The service looks at these candidates through DevTools, and hands back
// the roots that it finds. A custom element may be upgraded at any time, so it stays a candidate.

const HOST_TAGS = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const checkedHosts = new WeakSet();

// An ordinary element is looked at again only within the reach `again`. `extent` is that of a `Scope`, if any.
api.possibleHosts = (again, extent) => {
  const view = viewportBox();
  const isDue = (element) => again && (again !== "inView" || touches(element.getBoundingClientRect(), view));
  const elements = (extent ? new Scope(extent).select("*") : selectAll(document, "*")).filter((element) => !shadowOf(element));
  const ordinary = elements.values().filter((element) => HOST_TAGS.test(tagOf(element)) && (!checkedHosts.has(element) || isDue(element)));
  const hosts = [...elements.filter(isCustom), ...ordinary.take(LARGE_PAGE_ELEMENTS)];
  for (const host of hosts) checkedHosts.add(host);
  return hosts;
};

api.adoptRoot = (root) => {
  closedRoots.set(root.host, root);
};
