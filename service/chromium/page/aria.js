// ARIA's attributes, with the defaults that a custom element gives them through `ElementInternals`.

const NO_DEFAULTS = {};

// internals-hook.js answers at once, from the page's own world.
const askForDefaults = perRun((element) => {
  let defaults = NO_DEFAULTS;
  const take = (event) => (defaults = JSON.parse(event.detail) ?? NO_DEFAULTS);
  element.addEventListener("deskhandanswer", take);
  element.dispatchEvent(new Event("deskhandask"));
  element.removeEventListener("deskhandanswer", take);
  return defaults;
});

function ariaDefault(element, name) {
  const value = isCustom(element) ? askForDefaults(element)[name] : null;
  return typeof value === "string" ? value : null;
}

// Such as `aria(element, "checked")`. Null if it is not given.
const aria = (element, name) => element.getAttribute(`aria-${name}`) ?? ariaDefault(element, name);

const givenRoles = (element) => element.getAttribute("role") ?? ariaDefault(element, "role");
