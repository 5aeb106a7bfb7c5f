// A picture that fills its place, whole or closed in on what a step hit.

const TARGET_MARGIN = 40;

// The box around all that a step hit, in the screen's pixels.
function targetOf(step) {
  const boxes = (step?.hits ?? []).map(({ bounds, point }) => bounds ?? point).filter(Boolean);
  if (!boxes.length || !step.origin) return null;
  const [left, top] = ["x", "y"].map((axis) => Math.min(...boxes.map((box) => box[axis])));
  const width = Math.max(...boxes.map((box) => box.x + (box.width ?? 0))) - left;
  const height = Math.max(...boxes.map((box) => box.y + (box.height ?? 0))) - top;
  return { x: left + step.origin.x + width / 2, y: top + step.origin.y + height / 2, width, height };
}

// Where a picture begins along one axis. It stays as near to centred as keeps the target well inside, since a screen's
// middle has more to read than its edges.
function offsetWithin(room, length, centre, size) {
  const centred = (room - length) / 2;
  if (length <= room) return centred;
  const slack = Math.max(0, room - size) / 5;
  const onTarget = room / 2 - centre;
  return clamp(clamp(centred, onTarget - slack, onTarget + slack), room - length, 0);
}

// Shows at least `view` of the screen around what `step` hit, or with no such step all of it. `hasMap` adds a small
// copy of the whole screen, with the part in sight marked.
function zoomed(picture, step, view, hasMap) {
  const { naturalWidth: width, naturalHeight: height } = picture.image;
  const target = targetOf(step) ?? { x: width / 2, y: height / 2, width, height };
  const frame = framed(picture);
  const inSight = el("span");
  const map = hasMap && el("span.zoom-map", {}, el("img", { src: picture.image.src, alt: "" }), inSight);
  const place = el("span.zoom", {}, frame, map);
  const wanted = (side, whole) => Math.min(whole, Math.max(view[side], target[side] + 2 * TARGET_MARGIN));
  new ResizeObserver(([{ contentRect: room }], observer) => {
    if (!place.isConnected) return observer.disconnect();
    const scale = Math.min(room.width / wanted("width", width), room.height / wanted("height", height), 1);
    const [across, down] = [width * scale, height * scale];
    const left = offsetWithin(room.width, across, target.x * scale, target.width * scale);
    const top = offsetWithin(room.height, down, target.y * scale, target.height * scale);
    styled(frame, { width: `${across}px`, left: `${left}px`, top: `${top}px` });
    if (!map) return;
    map.hidden = across <= room.width + 1 && down <= room.height + 1;
    map.classList.toggle("at-left", left + target.x * scale > room.width * 0.6);
    styled(inSight, {
      left: percent(Math.max(0, -left), across),
      top: percent(Math.max(0, -top), down),
      width: percent(Math.min(room.width, across), across),
      height: percent(Math.min(room.height, down), down),
    });
  }).observe(place);
  return place;
}
