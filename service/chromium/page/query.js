// Finding elements by CSS selector.

const MAX_SUGGESTIONS = 1500;

// Each of `parts` is looked for inside what the one before it found. The service goes on in the frames.
function search(scope, parts, found) {
  const [selector, ...rest] = parts;
  for (const frame of selectAll(scope, "iframe, frame")) found.frames.push([frame, parts]);
  for (const element of selectAll(scope, selector)) {
    if (rest.length === 0) found.matches.add(element);
    else if (isFrame(element)) found.frames.push([element, rest]);
    else search(element, rest, found);
  }
}

const presenceOf = (element) => {
  const shown = standIn(element);
  if (!isVisible(shown)) return "hidden";
  return boxesInView(shown).length > 0 ? "inView" : "outOfView";
};

api.query = (parts, most) => {
  try {
    for (const selector of parts) new DocumentFragment().querySelector(selector);
  } catch {
    return null;
  }
  const found = { matches: new Set(), frames: [] };
  search(document, parts, found);
  const byPresence = Object.groupBy(found.matches, presenceOf);
  const matches = Object.entries(byPresence).flatMap(([presence, elements]) =>
    elements.slice(0, most).map((element) => ({ id: idOf(element), description: describe(element), presence })),
  );
  const frames = found.frames.map(([frame, rest]) => ({ id: idOf(frame), parts: rest, presence: presenceOf(frame) }));
  return { matches, frames };
};

// Selectors that would match something, to suggest in place of one that doesn't.
api.selectors = () => {
  const elements = selectAll(document, "[id], [name], [class], a, button, input, select, textarea");
  const selectors = new Set(elements.filter((element) => element.checkVisibility()).map(selectorFor));
  return [...selectors].slice(0, MAX_SUGGESTIONS).map((selector) => clip(selector, 200));
};

api.hasFocus = () => document.hasFocus();
