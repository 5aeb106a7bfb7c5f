// Outlines on a grid of 16. They are not a sprite file, since a page opened from file:// may not use one.

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z";
const SCREEN =
  "M2.5 2.75h11a.75.75 0 0 1 .75.75v7a.75.75 0 0 1-.75.75h-11a.75.75 0 0 1-.75-.75v-7a.75.75 0 0 1 .75-.75z";
const ICONS = {
  back: "M10 3.5 5.5 8l4.5 4.5",
  batch: "M8 2 14 5 8 8 2 5zM2 8.2l6 3 6-3M2 11.2l6 3 6-3",
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  close: "M4 4l8 8M12 4l-8 8",
  command: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  compare: "M2 3h4.5v10H2zM9.5 3H14v10H9.5z",
  down: "M3.5 6 8 10.5 12.5 6",
  download: "M8 2.5v8M4.5 7.2 8 10.7l3.5-3.5M3 13.5h10",
  expand: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  eye: "M1.5 8C3 5 5.3 3.5 8 3.5S13 5 14.5 8C13 11 10.7 12.5 8 12.5S3 11 1.5 8zM8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6z",
  failure: `${RING}M8 4.8v3.7M8 11v.1`,
  file: "M4 1.75h5l3.25 3.25v9.25H4zM9 1.75V5h3.25",
  film: "M1.75 4h8.5v8h-8.5zM10.25 7l4-2.2v6.4l-4-2.2",
  globe: `${RING}M1.75 8h12.5M8 1.75c-3.3 3.4-3.3 9.1 0 12.5 3.3-3.4 3.3-9.1 0-12.5z`,
  keyboard: "M1.75 4h12.5v8H1.75zM4.5 6.7h.1M8 6.7h.1M11.4 6.7h.1M5.5 9.5h5",
  leave: "M6.5 2.5H3v11h3.5M6.5 8H14M11 5l3 3-3 3",
  list: "M6 4h8M6 8h8M6 12h8M2.5 4h.1M2.5 8h.1M2.5 12h.1",
  note: "M3 2.25h10v11.5H3zM5.5 5.5h5M5.5 8h5M5.5 10.5h3",
  ok: `${RING}M5.3 8.2l1.9 1.9 3.5-4`,
  pause: "M5.5 3.5v9M10.5 3.5v9",
  person: "M8 2.2a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4zM2.8 13.8c.5-2.5 2.5-3.8 5.2-3.8s4.7 1.3 5.2 3.8",
  play: "M5 3.2v9.6L12.8 8z",
  pointer: "M3.5 2.5 13 7.3 8.8 8.8 7.2 13z",
  screen: `${SCREEN}M5.5 13.75h5M8 11.25v2.5`,
  stop: "M4 4h8v8H4z",
  theme: `${RING}M8 1.75v12.5M8 5l4.5-1M8 8.5l6-1.5M8 12l5.5-1.5`,
  thought: "M2.25 3h11.5v8H7.5l-3 2.75V11H2.25z",
  trash: "M2.5 4.25h11M6 4V2.25h4V4M4 4.5l.6 9.25h6.8L12 4.5",
  up: "M3.5 10 8 5.5l4.5 4.5",
  upload: "M8 10.7v-8M4.5 6 8 2.5 11.5 6M3 13.5h10",
  zoom: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14M5 7h4M7 5v4",
};

const icon = (name) =>
  el(`svg.icon.icon-${name}`, { viewBox: "0 0 16 16", "aria-hidden": "true" }, el("path", { d: ICONS[name] }));
