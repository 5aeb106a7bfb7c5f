// Date pickers: their calendars, and dates that are entered in parts.

const CALENDARS = '[class*="datepicker" i], [class*="date-picker" i], [class*="calendar" i], [aria-label*="calendar" i]';

// Whether a date picker's calendar floats next to the field, or the field is marked as a picker's and it may yet come.
api.hasCalendar = (id) => {
  const field = byId(id);
  const { x, y, width, height } = field.getBoundingClientRect();
  const near = new DOMRect(x - 40, y - 40, width + 80, height + 80);
  const floats = (each) => selfAndAncestors(each).some((at) => !isInside(field, at) && /^(absolute|fixed)$/.test(getComputedStyle(at).position));
  // It may still be unfolding from its corner.
  const wholeBox = (each) => Object.assign(each.getBoundingClientRect(), { width: each.scrollWidth, height: each.scrollHeight });
  const isOpen = (each) => each.scrollHeight > 100 && each.checkVisibility({ visibilityProperty: true }) && touches(wholeBox(each), near) && floats(each);
  return matches(field, CALENDARS) || selectAll(document, CALENDARS).some(isOpen);
};

const SEGMENT_NAMES = /\b(year|month|day|hour|minute|second)s?\b/i;

api.segments = (id) => {
  const partOf = (segment) => (segment.dataset.type === "dayPeriod" ? "period" : SEGMENT_NAMES.exec(segment.dataset.type ?? segment.ariaLabel)?.[1]);
  const segments = selectAll(byId(id), '[role="spinbutton"]').filter((segment) => isVisible(segment) && partOf(segment));
  return segments.map((segment) => [partOf(segment).toLowerCase(), idOf(segment)]);
};
