// Signing in. The token stays in this tab's sessionStorage: never in an address, and never in a cookie.

const TOKEN_KEY = "deskhand.token";

function signOut() {
  stored("sessionStorage", TOKEN_KEY, null);
  location.reload();
}

// Sessions can be read without a desktop: by the maker of leases, and from a gateway that has only its archive.
async function healthFor(api) {
  try {
    return await api.json("v1/health");
  } catch (error) {
    if (![403, 503].includes(error.status)) throw error;
    const { name, features, machine } = await api.json("v1/token");
    if (!features.some((feature) => ["machine.read", "machine.lease"].includes(feature))) throw error;
    const token = { name, features: features.filter((feature) => feature !== "machine.supervise") };
    return { token, name: machine, version: "", holder: "agent", hasNoDesktop: true };
  }
}

async function signInWith(token) {
  // fetch() throws on anything else in a header, which would look like a network failure.
  if (!/^[ -~]+$/.test(token)) throw new ApiError(401, {});
  const api = new Api(token, stored("sessionStorage", MACHINE_KEY));
  const health = await healthFor(api).catch((error) => {
    if (!api.machine) throw error;
    // The chosen machine may be gone.
    api.machine = stored("sessionStorage", MACHINE_KEY, null);
    return healthFor(api);
  });
  stored("sessionStorage", TOKEN_KEY, token);
  api.on("unauthorized", signOut);
  return { api, health };
}

// Resolves to {api, health} once the stored token or a typed one is accepted.
async function signIn(main) {
  const input = el("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
    "aria-describedby": "problem",
  });
  const problem = el("p.problem", { id: "problem", role: "alert" });
  const attempt = (token) =>
    signInWith(token).catch((error) => {
      fill(
        problem,
        error.status === 401 ? "This machine doesn't know that token." : joined([error.message, error.remedy]),
      );
      input.select();
    });

  input.value = stored("sessionStorage", TOKEN_KEY) ?? "";
  let signedIn = input.value && (await attempt(input.value));
  if (signedIn) return signedIn;

  const form = el(
    "form.sign-in.card",
    { onsubmit: (event) => event.preventDefault() },
    el("img", { src: "assets/icon.svg", alt: "" }),
    el("h1", {}, "Sign in to deskhand"),
    el("p", {}, "Watch the desktop, and review past runs."),
    el("label", { for: "token" }, "Token"),
    input,
    problem,
    el("button.primary", { type: "submit" }, "Sign in"),
    el("p.hint", {}, el("code", {}, "deskhand token"), " prints it. Only this tab keeps it."),
  );
  showTopBar();
  fill(main, form);
  input.focus();
  while (!signedIn) {
    await new Promise((resolve) => form.addEventListener("submit", resolve, { once: true }));
    signedIn = await attempt(input.value.trim());
  }
  return signedIn;
}
