// The page's main scroller: the one that shows most, and that a wheel can reach.

const MIN_OVERFLOW = 2;

function scrollsAlong(element, isVertical) {
  const spare = isVertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (spare < MIN_OVERFLOW) return false;
  const overflowOf = (each) => getComputedStyle(each)[isVertical ? "overflowY" : "overflowX"];
  const root = document.documentElement;
  if (element !== document.scrollingElement) {
    const passesItOn = element === root || (element === document.body && overflowOf(root) === "visible");
    return !passesItOn && /^(auto|scroll)$/.test(overflowOf(element));
  }
  return !/^(hidden|clip)$/.test(overflowOf(overflowOf(root) === "visible" && document.body ? document.body : root));
}

// What a wheel over `hit` moves. A frame may scroll too, which the service finds out.
function scrollerUnder(hit, isVertical) {
  const inner = selfAndAncestors(hit).find((at) => isFrame(at) || scrollsAlong(at, isVertical));
  return inner ?? (document.scrollingElement && scrollsAlong(document.scrollingElement, isVertical) ? document.scrollingElement : null);
}

// Each scroller with a point over it, the main one first. Under a modal dialog, only its own count.
api.scrollers = (isVertical) => {
  const modal = openModals().at(-1);
  const view = viewportBox();
  const points = Array.from({ length: 19 * 11 }, (_, at) => ({
    x: Math.floor((view.right * ((at % 19) + 0.5)) / 19),
    y: Math.floor((view.bottom * (Math.floor(at / 19) + 0.5)) / 11),
  }));
  const scrollerAt = ({ x, y }) => {
    const hit = elementAt(x, y);
    // Over these, a wheel changes a value or zooms a map.
    const isSafe = hit && !closest(hit, 'input, select, [role="slider"], [role="spinbutton"]') && (!modal || isInside(hit, modal));
    return isSafe ? scrollerUnder(hit, isVertical) : null;
  };
  const groups = [...Map.groupBy(points, scrollerAt)].filter(([scroller]) => scroller);
  // A page that scrolls by a few pixels is not the main scroller beside a pane that fills much of it.
  const weight = ([scroller, over]) => {
    const isPage = scroller === document.scrollingElement;
    const isLong = isVertical ? scroller.scrollHeight > view.bottom * 1.1 : scroller.scrollWidth > view.right * 1.1;
    return isPage ? (isLong ? points.length : 0) : over.length;
  };
  groups.sort((one, other) => weight(other) - weight(one));
  return groups.map(([scroller, over]) => {
    const isPage = scroller === document.scrollingElement;
    const point = over[Math.floor(over.length / 2)];
    return { id: idOf(scroller), description: isPage ? "the page" : describe(scroller), isFrame: isFrame(scroller), point };
  });
};

api.scrollOffset = (id) => rounded({ x: byId(id).scrollLeft, y: byId(id).scrollTop });
