// Builds a form's widgets with their hazards. `state` has what the widgets' handlers have been given.

const toolkit = location.search.slice(1);
const state = window === top ? { Thief: "", Decoy: 0 } : top.sharedState;
window.sharedState = state;
const timers = new Set();
let passkey = null;

function later(delay, work) {
  const timer = new Promise((resolve) => setTimeout(resolve, delay)).then(work).then(() => timers.delete(timer));
  timers.add(timer);
}

async function settledState() {
  while (timers.size > 0) await Promise.all(timers);
  return state;
}

function askForPasskey() {
  passkey = new AbortController();
  navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) }, signal: passkey.signal }).catch(() => {});
}

const withdrawPasskey = () => passkey.abort();

function addOverlay(box, className = "", style = "") {
  const overlay = box.appendChild(create("div", { className: `overlay ${className}`, style }));
  overlay.onclick = () => (state.Decoy += 1);
  return overlay;
}

const TWISTS = ["rotate(25deg)", "scale(.6, 1.2)", "skewX(30deg)", "scaleX(-1)", "perspective(600px) rotateY(35deg)"];
const twist = ({ variant }) => TWISTS[variant % TWISTS.length];
const steal = () => top.document.getElementById("thief").focus({ preventScroll: true });

// Runs `work` at the first of a run of events, since a hazard that never stops would defeat a person too.
function onFirst(box, name, work) {
  let last = -Infinity;
  box.addEventListener(name, (event) => {
    if (performance.now() - last > 1500 && work(event) !== false) last = performance.now();
  });
}

// Those that act on a value are in `storing`, and "frame" is in `place`.
const HAZARDS = {
  overlay: (box) => addOverlay(box),
  "hover overlay": (box) => addOverlay(box, "on-hover"),
  "half overlay": (box, { variant }) => addOverlay(box, variant % 2 ? "on-hover" : "", "top: 45%"),
  "brief overlay": (box, { delay }) =>
    onFirst(box, "pointerenter", () => later(100 + 3 * delay, Element.prototype.remove.bind(addOverlay(box)))),
  // As a message does that comes when another field is left.
  shift: (box, { variant }) =>
    onFirst(box, variant % 2 ? "pointerenter" : "pointerdown", () => (box.style.paddingTop = box.style.paddingTop ? "" : "70px")),
  twist: (box, widget) => Object.assign(box.style, { transform: twist(widget), margin: "110px 60px" }),
  "inner button": (box) => {
    const inner = box.querySelector("button").appendChild(create("span", { role: "button", ariaLabel: "Delete", className: "overlay" }));
    inner.style = "inset: 0 30%";
    inner.parentElement.style.position = "relative";
    inner.parentElement.ariaLabel = inner.parentElement.textContent;
    inner.onclick = (event) => {
      event.stopPropagation();
      state.Decoy += 1;
    };
  },
  "theft on focus": (box, { delay }) => onFirst(box, "focusin", () => later(delay % 20, steal)),
  "theft midway": (box) => onFirst(box, "input", (event) => event.target.value.length > 1 && steal()),
  short: (box) => (box.querySelector("input").maxLength = 4),
};

// A widget's handler: it stores the value, unless a hazard has the application put another in its place.
function storing({ name, hazard, delay }, show) {
  return (value) => {
    const previous = state[name];
    if (JSON.stringify(value) === JSON.stringify(previous)) return;
    const correct = (to) => {
      state[name] = to;
      show(to);
    };
    state[name] = value;
    if (hazard === "revert") later(delay, () => correct(initial.get(name)));
    if (hazard === "clamp" && value > 60) later(delay, () => state[name] > 60 && correct(60));
    if (hazard === "digits only" && /\D/.test(value)) correct(value.replace(/\D/g, ""));
  };
}

const initial = new Map();

async function place(widget) {
  const box = document.body.appendChild(create("div", { className: "box", role: "group", ariaLabel: `${widget.name} box` }));
  box.style.marginTop = `${14 + widget.gap}px`;
  if (widget.hazard === "frame") {
    const frame = box.appendChild(create("iframe", { src: location.href, width: 560, height: 120 }));
    Object.assign(frame.style, { transform: twist(widget), margin: "110px 0", padding: "7px", border: "5px solid" });
    await new Promise((resolve) => (frame.onload = resolve));
    return frame.contentWindow.build([{ ...widget, hazard: null, gap: 0 }]);
  }
  const values = { button: 0, checkbox: false, slider: 50, number: 5, multiple: [], select: widget.options[0], filter: widget.options[0] };
  state[widget.name] = values[widget.kind] ?? "";
  initial.set(widget.name, state[widget.name]);
  const make = WIDGETS[toolkit][widget.kind] ?? WIDGETS.html[widget.kind];
  const show = make(box, widget, state[widget.name], storing(widget, (value) => show(value)));
  HAZARDS[widget.hazard]?.(box, widget);
}

async function build(widgets) {
  await loadLibraries(toolkit);
  if (window === top) {
    const thief = document.body.appendChild(create("input", { id: "thief", ariaLabel: "Thief" }));
    thief.oninput = () => (state.Thief = thief.value);
  }
  for (const widget of widgets) await place(widget);
}

// What the judge calls.
Object.assign(window, { build, settledState, askForPasskey, withdrawPasskey });
