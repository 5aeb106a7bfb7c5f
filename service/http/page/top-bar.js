// The bar at the top of the page and of an export.

function showTopBar(start, end) {
  fill(
    document.querySelector(".top-bar"),
    el("span.brand", {}, el("img", { src: "assets/icon.svg", alt: "" }), el("span", {}, "deskhand")),
    start,
    el("span.spacer"),
    end,
    el("span.wide-only", {}, iconButton("keyboard", "Keyboard shortcuts", showShortcuts)),
    iconButton("theme", "Light or dark", toggleTheme),
  );
}
