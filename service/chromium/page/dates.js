// Date pickers: their calendars, and dates that are entered in parts.

const CALENDARS = '[class*="datepicker" i], [class*="date-picker" i], [class*="calendar" i], [aria-label*="calendar" i]';
const NEXT_KEY_MS = 5000;

// Whether a date picker's calendar floats next to the field, or the field is marked as a picker's and it may yet come.
api.hasCalendar = (id) => {
  const field = byId(id);
  const { x, y, width, height } = field.getBoundingClientRect();
  const near = new DOMRect(x - 40, y - 40, width + 80, height + 80);
  const floats = (each) => selfAndAncestors(each).some((at) => !isInside(field, at) && /^(absolute|fixed)$/.test(getComputedStyle(at).position));
  // It may still be unfolding from its corner.
  const wholeBox = (each) => Object.assign(each.getBoundingClientRect(), { width: each.scrollWidth, height: each.scrollHeight });
  const isOpen = (each) => each.scrollHeight > 100 && each.checkVisibility({ visibilityProperty: true }) && touches(wholeBox(each), near) && floats(each);
  return matches(field, CALENDARS) || selectAll(document, `${CALENDARS}, [role="application"]:has([role="grid"])`).some(isOpen);
};

// A picker closes on Tab. The key's usual work would select the next field's text, or open that field's own calendar.
api.keepFocusOnTab = (id) => {
  const signal = AbortSignal.timeout(NEXT_KEY_MS);
  byId(id).addEventListener("keydown", (event) => event.key === "Tab" && event.preventDefault(), { once: true, signal });
};

const SEGMENT_NAMES = /\b(year|month|day|hour|minute|second)s?\b/i;

api.segments = (id) => {
  const partOf = (segment) => (segment.dataset.type === "dayPeriod" ? "period" : SEGMENT_NAMES.exec(segment.dataset.type ?? segment.ariaLabel)?.[1]);
  const segments = selectAll(byId(id), '[role="spinbutton"]').filter((segment) => isVisible(segment) && partOf(segment));
  return segments.map((segment) => [partOf(segment).toLowerCase(), idOf(segment)]);
};
