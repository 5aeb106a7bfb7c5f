// A step's pictures, with what it hit outlined.

function outlines({ hits, origin }, { naturalWidth: width, naturalHeight: height }) {
  if (!origin) return [];
  const at = ({ x, y }) => ({ left: percent(x + origin.x, width), top: percent(y + origin.y, height) });
  return (hits ?? []).map(({ bounds, point }) => [
    bounds &&
      styled(el("span.outline"), {
        ...at(bounds),
        width: percent(bounds.width, width),
        height: percent(bounds.height, height),
      }),
    point && styled(el(bounds ? "span.spot" : "span.spot.alone"), at(point)),
  ]);
}

// Percentages keep the outline on its target at any size.
function framed({ caption, image, aimedBy, isPast }) {
  const copy = el("img", { src: image.src, alt: caption, width: image.naturalWidth, height: image.naturalHeight });
  const shape = { "--shape": image.naturalWidth / image.naturalHeight, "--natural": `${image.naturalWidth}px` };
  return styled(el(isPast ? "span.framed.past" : "span.framed", {}, copy, aimedBy && outlines(aimedBy, image)), shape);
}

// Pictures take turns in one place, so that flipping between them shows what changed.
function enlarge(pictures, first) {
  const place = el("div.enlarged");
  const tabs = pictures.map(({ caption }, index) => button("tab", () => show(index), caption));
  let shown = first;
  const show = (index) => {
    shown = (index + pictures.length) % pictures.length;
    for (const tab of tabs) tab.ariaPressed = String(tab === tabs[shown]);
    fill(place, framed(pictures[shown]));
    tabs[shown].focus();
  };
  const dialog = openDialog("lightbox", "Pictures", el("div.tabs", {}, tabs), place);
  dialog.addEventListener("keydown", ({ key }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (move) show(shown + move);
  });
  show(first);
}

// Those to show for a step, each as {kind, caption, name}. `aimedBy` is the step whose hits are outlined.
function picturesOf(journal, step) {
  const returned = (step.pictures ?? []).map((name, index, all) => ({
    kind: "returned",
    caption: all.length > 1 ? `Returned ${index + 1}` : "Returned",
    name,
  }));
  // A batch began where its first step did.
  const next = journal.steps[journal.placeOf(step) + 1];
  const before = step.before ?? (next?.parent === step.id ? next.before : null);
  const own = [
    { kind: "before", caption: "Before", name: before, aimedBy: step },
    {
      kind: "after",
      caption: before ? "After" : "The screen",
      name: step.after,
      aimedBy: step,
      isPast: Boolean(before),
    },
  ].filter((picture) => picture.name);
  if (own.length || !journal.session.record) return [...own, ...returned];
  const earlier = journal.before(step, (each) => each.after && each.id !== step.parent);
  return earlier ? [{ kind: "after", caption: "The screen, earlier", name: earlier.after }, ...returned] : returned;
}

// Adds its decoded `image`, or else the `problem`.
async function loadPicture(source, picture) {
  if (source.missing?.has(picture.name))
    return { ...picture, problem: "This picture had been swept when the session was exported." };
  try {
    const image = el("img", { src: await source.picture(picture.name) });
    await image.decode();
    return { ...picture, image };
  } catch (error) {
    const isGone = error.status === 404 || error.name === "EncodingError";
    return { ...picture, problem: isGone ? "This picture is no longer kept." : error.message };
  }
}
