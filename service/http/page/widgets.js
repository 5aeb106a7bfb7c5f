// Buttons, dialogs and messages.

const button = (kind, onclick, ...content) => el(`button.${kind}`, { type: "button", onclick }, content);

function iconButton(name, label, onclick) {
  return el("button.quiet.square", { type: "button", onclick, title: label, "aria-label": label }, icon(name));
}

// A button that shows whether it is the chosen one of several, or is switched on.
function tabButton(isPressed, onclick, ...content) {
  return el("button.tab", { type: "button", "aria-pressed": String(isPressed), onclick }, content);
}

// A part that opens. Its content is made only then, since it may be large.
function fold(title, makeContent, { isOpen = false, onToggle } = {}) {
  const part = el("details.fold", { open: isOpen }, el("summary", {}, icon("down"), title));
  const complete = () => part.open && part.children.length === 1 && part.append(el("div", {}, makeContent()));
  part.addEventListener("toggle", () => {
    complete();
    onToggle?.(part.open);
  });
  complete();
  return part;
}

// Values that are missing are left out.
function factList(pairs) {
  const given = pairs.filter(([, value]) => value);
  return el(
    "dl.facts",
    {},
    given.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))),
  );
}

// What fills a place that is empty, or whose content could not be had.
function notice(iconName, title, ...rest) {
  const parts = rest.map((part) => (typeof part === "string" && part ? el("p", {}, part) : part));
  return el("div.notice", { role: "status" }, icon(iconName), el("h2", {}, title), parts);
}

const loadingNotice = (text) => el("div.notice.loading", { role: "status" }, el("span.spinner"), el("p", {}, text));

function toast(text, kind = "plain") {
  const node = el(`p.toast.${kind}`, { role: kind === "bad" ? "alert" : "status" }, text);
  document.querySelector(".toasts").append(node);
  setTimeout(() => node.remove(), 8000);
}

function showError(error) {
  if (error.name !== "AbortError") toast(joined([error.message, error.remedy]), "bad");
}

// A listener that can't be set off again while its work runs, and that tells of a failure.
function guarded(work) {
  return async ({ currentTarget }) => {
    if (currentTarget.ariaBusy) return;
    currentTarget.ariaBusy = "true";
    await work().catch(showError);
    currentTarget.ariaBusy = null;
  };
}

function openDialog(kind, title, ...content) {
  const head = el(
    "header",
    {},
    el("h2", {}, title),
    iconButton("close", "Close", () => dialog.close()),
  );
  const dialog = el(
    `dialog.${kind}`,
    { "aria-label": title, onclose: () => dialog.remove() },
    el("div.sheet", {}, head, content),
  );
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function confirmed(title, text, verb) {
  const cancel = button("plain", () => dialog.close(), "Cancel");
  const agree = button("danger", () => dialog.close("yes"), verb);
  const dialog = openDialog("question", title, el("p", {}, text), el("footer", {}, cancel, agree));
  cancel.focus();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes")));
}
