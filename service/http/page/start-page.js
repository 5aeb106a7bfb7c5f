// Starts the review page: signs in, then shows the page that the address's hash names.

function pageFor(machine, signal) {
  const [route, ...query] = location.hash.split("?");
  const [, section, ...parts] = route.split("/").map(unescaped);
  if (section === "live") return new LivePage(machine, signal);
  if (section === "sessions" && parts[0]) return new SessionPage(machine, signal, parts[0], parts[2]);
  const Comparison = section === "compare" && parts[2] && (parts[0] === "runs" ? RunComparison : SessionComparison);
  if (Comparison) return new Comparison(machine, signal, parts.slice(1, 3));
  return new SessionsPage(machine, signal, new URLSearchParams(query.join("?")));
}

function unescaped(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function failureNotice(error, retry) {
  if (error.status !== 404)
    return notice(
      "failure",
      "This could not be loaded",
      joined([error.message, error.remedy]),
      button("plain", retry, "Try again"),
    );
  const text = "It was deleted or swept, or it belongs to another token.";
  return notice("list", "There is no such session", text, el("a.button.plain", { href: "#/" }, "All sessions"));
}

function showFrame({ api, names, health, events, control, approvals }) {
  const link = (href, name, text) => el("a", { href }, icon(name), text);
  const links = [link("#/", "list", "Sessions"), link("#/live", "screen", "Live")];
  const offline = el("span.badge.bad", { role: "status", hidden: true }, "reconnecting");
  events.on("lost", () => offline.toggleAttribute("hidden", false));
  events.on("connected", () => offline.toggleAttribute("hidden", true));
  const machineName = el(
    "span.machine.wide-only",
    { title: `deskhand ${health.version}` },
    `${health.token.name} on ${health.name}`,
  );
  const reference = el("a.button.quiet.wide-only", { href: "docs", target: "_blank" }, "API");
  const place = names.length ? machinePicker(names, api.machine) : machineName;
  showTopBar(el("nav", {}, links), [offline, place, reference, control.stopButton]);
  document.querySelector(".top-bar").append(iconButton("leave", "Sign out", signOut));
  links[1].hidden = Boolean(health.hasNoDesktop);
  fill(document.querySelector(".people"), control.banner, approvals.element);
  bindKeys(null, [["s"], "Sessions", () => links[0].click()], [["l"], "Live desktop", () => links[1].click()]);
  return links;
}

async function startPage(main) {
  const { api, health } = await signIn(main);
  let [page, visit] = [null, null];
  const machine = { api, health, events: new EventStream(), can: (feature) => health.token.features.includes(feature) };
  machine.names = await machineNames(machine).catch(() => []);
  machine.isMany = machine.names.length > 0 && !api.machine;
  machine.control = new Control(machine);
  machine.approvals = new Approvals(machine);
  // The count shows on the tab while the reader is elsewhere.
  machine.showTitle = () => {
    document.title = joined([machine.approvals.count && `(${machine.approvals.count})`, `${page.title} · deskhand`]);
  };
  machine.approvals.on("change", machine.showTitle);
  const links = showFrame(machine);
  if (machine.can("machine.admin")) importDroppedFiles(api);

  const route = () => {
    visit?.abort();
    visit = new AbortController();
    const { signal } = visit;
    page = pageFor(machine, signal);
    const isLive = page instanceof LivePage;
    links[0].ariaCurrent = isLive ? null : "page";
    links[1].ariaCurrent = isLive ? "page" : null;
    document.body.classList.toggle("shows-live", isLive);
    machine.showTitle();
    fill(main, page.element).scrollTop = 0;
    page.open().catch((error) => {
      if (signal.aborted) return;
      visit.abort();
      fill(main, failureNotice(error, route));
    });
  };
  addEventListener("hashchange", route);
  route();
  if (machine.can("machine.read")) machine.events.run(api);
}

startPage(document.querySelector("main"));
