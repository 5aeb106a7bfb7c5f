// What a control without a name seems to be, going by its tooltip, icon, picture, id or colour.

const TOOLTIP_ATTRIBUTES = /^(title|mattooltip|(data-)?(bs-)?(original-title|title|tooltip(-content|-text)?|tip|tippy-content))$/;
const ICON_CLASS = /^(?:fa|bi|bx|la|mdi|ph|pi|ri|ti|lucide|feather|[a-z-]*icons?)[-_]+(.+)$|^(.+?)(?:[-_]+icon|Icon)$/;
// Words of icon sets and style sheets, which say nothing of what a control does.
const FILLER = new Set(
  `icon icons ico btn button buttons link control action actions item img image svg png symbol sprite use js ui el jp mui root
  fa fas far fab bi mdi solid regular light thin brands duotone sharp outline outlined filled fill line round rounded alt
  fw xs sm md lg xl small large medium spin only primary secondary default flat dense active disabled base wrapper container
  inline block flex relative absolute cursor pointer clickable material index html`.split(/\s+/),
);
const MAX_HINT_CHARS = 40;
const MAX_HINT_PARTS = 12;
// More classes than this are a utility framework's.
const MAX_TELLING_CLASSES = 3;
const HUES = [[15, "red"], [45, "orange"], [70, "yellow"], [165, "green"], [195, "cyan"], [255, "blue"], [295, "purple"], [345, "pink"], [360, "red"]];

// The words of an identifier such as `btnDeleteRow`. One that a tool has generated has none.
function wordsOfIdentifier(identifier) {
  const words = (identifier ?? "").replace(/(?<=[a-z]{2})(?=[A-Z][a-z])/g, " ").split(/[-_:/.\s]+/).filter(Boolean);
  const telling = words.filter((word) => /^(\p{Lu}?\p{Ll}+|\p{Lu}+|\d{1,4})$/u.test(word) && !FILLER.has(word.toLowerCase()));
  const isGenerated = words.some((word) => word.length > 4 && /\d/.test(word) && /\p{L}/u.test(word.replace(/^\p{L}+/u, "")));
  return !isGenerated && telling.some((word) => /^(\p{L}{2,}|x)$/u.test(word)) ? telling.join(" ").toLowerCase() : "";
}

const wordsOfFile = (address) => (/^(data|blob|javascript):/.test(address ?? "data:") ? "" : wordsOfIdentifier(/([^/#]+?)(\.\w+)?\/?(\?[^#]*)?$/.exec(address)?.[1]));

function* iconNamesOf(part) {
  yield wordsOfIdentifier((part.getAttribute("data-icon") ?? part.getAttribute("data-lucide") ?? part.getAttribute("icon"))?.split(":").at(-1));
  if (tagOf(part).endsWith("icon")) yield wordsOfIdentifier(part.getAttribute("name"));
  for (const name of [...part.classList, part.getAttribute("data-testid") ?? ""]) yield wordsOfIdentifier(ICON_CLASS.exec(name)?.slice(1).join(""));
  if (matches(part, "use, image, img")) yield wordsOfFile(part.getAttribute("src") ?? part.getAttribute("href") ?? part.getAttribute("xlink:href"));
  const style = getComputedStyle(part);
  yield wordsOfFile(/url\("(.*?)"\)/.exec(style.backgroundImage + style.maskImage)?.[1]);
}

// The everyday name of the colour that fills a shape or an empty box.
function colourOf(element) {
  const style = getComputedStyle(element);
  const paint = element instanceof SVGGeometryElement ? (style.fill === "none" ? style.stroke : style.fill) : style.backgroundColor;
  const [red, green, blue, alpha = 1] = /^rgba?\((.*)\)$/.exec(paint)?.[1].split(",").map(Number) ?? [0, 0, 0, 0];
  if (alpha < 0.5 || isUnpainted(element)) return "";
  const most = Math.max(red, green, blue);
  if (most - Math.min(red, green, blue) < 32) return most < 56 ? "black" : most > 232 ? "white" : "grey";
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  const name = HUES.find(([end]) => hue <= end)[1];
  return name === "orange" && most < 170 ? "brown" : name;
}

function* hintsOf(element, role) {
  const isPressed = !FIELD_ROLES.test(role) && !matches(element, "input, select, textarea");
  const parts = isPressed && role !== "img" ? [element, ...selectAll(element, "*").slice(0, MAX_HINT_PARTS)] : [element];
  for (const part of parts) yield part.getAttribute(part.getAttributeNames().find((name) => TOOLTIP_ATTRIBUTES.test(name)) ?? "title");
  // A chart's legend lays such a shape over each of its entries.
  if (isUnpainted(element)) yield element.parentElement.querySelector(":scope > text")?.textContent;
  if (isPressed) yield element.ariaDescribedByElements?.map(wordsIn).join(" ");
  if (isPressed) for (const part of parts) yield* iconNamesOf(part);
  const classes = isPressed && element.classList.length <= MAX_TELLING_CLASSES ? [...element.classList].reverse() : [];
  const identifiers = ["data-action", "name", "id", "data-testid"].map((name) => element.getAttribute(name));
  const called = [...identifiers, ...classes].map(wordsOfIdentifier).find(Boolean) ?? wordsOfFile(element.getAttribute("href"));
  const isSwatch = isPressed && parts.length === 1 && role !== "img" && !matches(element, "svg, img, canvas");
  const colour = isSwatch ? colourOf(element) : "";
  // Most buttons are white or grey.
  const isTelling = !called || !/^(white|grey)$/.test(colour);
  yield [isTelling && colour, called || (element instanceof SVGGeometryElement && element.localName)].filter(Boolean).join(" ");
}

function hintOf(element, role) {
  const hint = hintsOf(element, role).find((each) => each?.trim());
  return hint && clip(squeeze(hint), MAX_HINT_CHARS);
}

// For a cell that shows only an icon, such as a tick.
function hintOfCell(cell) {
  if (cell.textContent.trim() || cell.querySelector(NATIVE_CONTROLS)) return undefined;
  const parts = selectAll(cell, "*").slice(0, MAX_HINT_PARTS).filter((part) => part.checkVisibility({ visibilityProperty: true }));
  const hint = parts.values().flatMap((part) => [part.getAttribute("title"), ...iconNamesOf(part)]).find(Boolean);
  return hint && clip(squeeze(hint), MAX_HINT_CHARS);
}
