// Carrying points and boxes into and out of a frame, through any CSS transform.

const PROBE_EVENT = "deskhandprobe";
const PROBE_DISTANCE = 16;
const MAX_REFINEMENTS = 8;

// No script can ask for the transforms around an element, but a pointer event's offset has them all undone.
function intoFrame(frame, { x, y }) {
  const probe = new PointerEvent(PROBE_EVENT, { clientX: x, clientY: y });
  // The offset is worked out when it is first read, and a shadow tree hides the target once the event is over.
  frame.addEventListener(PROBE_EVENT, () => probe.offsetX, { once: true });
  frame.dispatchEvent(probe);
  const style = getComputedStyle(frame);
  const inside = (offset, padding) => offset / frame.currentCSSZoom - Number.parseFloat(padding);
  return { x: inside(probe.offsetX, style.paddingLeft), y: inside(probe.offsetY, style.paddingTop) };
}

// The matrix that carries points out of the frame. Under a perspective it is right only near `outer`.
function matrixOutOf(frame, outer = centreOf(frame.getBoundingClientRect())) {
  const inner = intoFrame(frame, outer);
  const slope = (dx, dy) => {
    const moved = intoFrame(frame, { x: outer.x + dx, y: outer.y + dy });
    return [(moved.x - inner.x) / PROBE_DISTANCE, (moved.y - inner.y) / PROBE_DISTANCE];
  };
  const inward = new DOMMatrix([...slope(PROBE_DISTANCE, 0), ...slope(0, PROBE_DISTANCE), inner.x, inner.y]);
  const outward = inward.translate(-outer.x, -outer.y).inverse();
  // A frame that is hidden, or scaled to nothing, has no inverse.
  return Number.isFinite(outward.a) ? outward : new DOMMatrix().translate(outer.x, outer.y);
}

// By Newton's method, which takes one step unless there is a perspective.
function outOfFrame(frame, inner) {
  let outer = centreOf(frame.getBoundingClientRect());
  for (let step = 0; step < MAX_REFINEMENTS; step += 1) {
    const previous = outer;
    outer = matrixOutOf(frame, previous).transformPoint(inner);
    if (Math.hypot(outer.x - previous.x, outer.y - previous.y) < 0.5) break;
  }
  return outer;
}

function transformedBox({ left, top, right, bottom }, matrix) {
  const corner = (x, y) => matrix.transformPoint({ x, y });
  const box = new DOMQuad(corner(left, top), corner(right, top), corner(right, bottom), corner(left, bottom)).getBounds();
  return new DOMRect(Math.round(box.x), Math.round(box.y), Math.round(box.width), Math.round(box.height));
}

// Carries a point out of the frame `id`, which must not be covered there.
api.inspectThrough = (id, inner, { pointer }) => {
  const frame = byId(id);
  if (!isVisible(frame)) return { obstacle: "hidden" };
  const point = rounded(outOfFrame(frame, inner));
  const holds = (box) => point.x >= box.left && point.x < box.right && point.y >= box.top && point.y < box.bottom;
  if (!boxesInView(frame).some(holds)) return { obstacle: "outOfView" };
  const hit = elementAt(point.x, point.y);
  return !pointer || hit === frame ? { point } : { obstacle: "covered", by: hit && describe(coverOf(hit, frame)) };
};

api.boundsThrough = (id, { area, isClipped }) => {
  const frame = byId(id);
  const box = transformedBox(DOMRect.fromRect(area), matrixOutOf(frame));
  const shown = withinScrollers(frame, overlap(box, frame.getBoundingClientRect()));
  const isCut = !shown || shown.bottom - shown.top < box.height - 2 || shown.right - shown.left < box.width - 2;
  return { area: plainRect(box), isClipped: isClipped || isCut };
};
