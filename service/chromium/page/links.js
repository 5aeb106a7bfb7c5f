// Links, and following one that the pointer can't reach.

const DIALOGS = 'dialog, [role="dialog"], [role="alertdialog"]';

const openModals = () => selectAll(document, 'dialog:modal, [aria-modal="true"]').filter((each) => isVisible(each) && boxesInView(each).length > 0);

// Many modal dialogs are only a backdrop that is fixed over the whole view.
function backdrop() {
  const { right, bottom } = viewportBox();
  const hit = elementAt(right / 2, 1);
  const fillsView = (element) => {
    const box = element.getBoundingClientRect();
    return getComputedStyle(element).position === "fixed" && box.width >= right - 20 && box.height >= bottom - 20;
  };
  return hit && selfAndAncestors(hit).find(fillsView);
}

api.isBehindModal = (id) => {
  const element = byId(id);
  const modals = openModals();
  if (closest(element, "[inert]")) return true;
  if (modals.length > 0) return !isInside(element, modals.at(-1));
  const cover = backdrop();
  return Boolean(cover) && !isInside(element, cover) && !closest(element, DIALOGS);
};

api.link = (id) => {
  const link = closest(byId(id), "a[href], area[href]");
  if (typeof link?.href !== "string") return null;
  const leadsAway = /^https?:/.test(link.href) && !link.getAttribute("href").startsWith("#");
  return { href: link.href, canBeFollowed: leadsAway && !isDisabled(link) && !link.hasAttribute("download") };
};

// Its handlers run, and may ask first or keep it from being followed.
api.followLink = (id) => closest(byId(id), "a[href], area[href]").click();
