// The API reference, drawn from openapi.json. The address after # names the entry that shows.

const lastPartOf = (pointer) => pointer.split("/").pop();
const withCode = (text) => (text ?? "").split("`").map((part, at) => (at % 2 ? el("code", {}, part) : part));
const separated = (parts, gap) => parts.flatMap((part, at) => (at ? [gap, part] : [part]));

class Reference {
  constructor(api) {
    this.api = api;
    this.schemas = api.components.schemas;
    const actions = Object.entries(this.schemas.Action.discriminator.mapping);
    this.actionOf = new Map(actions.map(([name, pointer]) => [lastPartOf(pointer), name]));
    const entry = (group, id, title, source, draw) => {
      return { group, id, title, draw, words: `${title} ${JSON.stringify(source)}`.toLowerCase() };
    };
    this.entries = [
      entry("Start", "", "Overview", "", () => this.overview()),
      ...actions.map(([name, pointer]) => {
        const schema = this.schemas[lastPartOf(pointer)];
        return entry("Actions", `action/${name}`, name, schema, () => this.action(schema));
      }),
      ...Object.entries(api.paths).flatMap(([path, methods]) =>
        Object.entries(methods).map(([method, route]) => {
          const title = `${method.toUpperCase()} ${path}`;
          return entry("Routes", `route/${route.operationId}`, title, route, () => this.route(route));
        }),
      ),
      ...Object.entries(this.schemas)
        .filter(([name]) => !this.actionOf.has(name))
        .map(([name, schema]) => entry("Types", `type/${name}`, name, schema, () => this.type(schema))),
    ];
  }

  link(name) {
    const action = this.actionOf.get(name);
    return el("a", { href: action ? `#action/${action}` : `#type/${name}` }, action ?? name);
  }

  // Null means absent everywhere, so no type mentions it.
  typeName(schema) {
    if (schema.$ref) return this.link(lastPartOf(schema.$ref));
    const alternatives = (schema.anyOf ?? schema.oneOf)?.filter((form) => form.type !== "null");
    const values = schema.const !== undefined ? [schema.const] : schema.enum?.filter((value) => value !== null);
    const named = (kind) => {
      if (kind === "array") return ["list of ", this.typeName(schema.items ?? {})];
      const isMap = kind === "object" && typeof schema.additionalProperties === "object";
      return isMap ? ["map of ", this.typeName(schema.additionalProperties)] : kind;
    };
    const kinds = [schema.type ?? "any"].flat().filter((kind) => kind !== "null");
    const parts = alternatives?.map((form) => this.typeName(form)) ?? values?.map((value) => JSON.stringify(value));
    return separated(parts ?? kinds.map(named), " | ");
  }

  // A named type's description, and its values if they are few, save following the link.
  about(schema) {
    const pointer = [schema, ...(schema.anyOf ?? [])].find((form) => form.$ref)?.$ref;
    const named = pointer ? this.schemas[lastPartOf(pointer)] : {};
    const range = (least, most, unit) => {
      if (least && most) return `${least} to ${most}${unit}`;
      return (most && `at most ${most}${unit}`) || (least && `at least ${least}${unit}`);
    };
    const facts = [
      named.enum?.length <= 10 && named.enum.join(", "),
      range(schema.minimum, schema.maximum, ""),
      range(0, schema.maxLength, " characters"),
      range(0, schema.maxItems, " items"),
    ].filter(Boolean);
    return el("div", {}, withCode(schema.description ?? named.description), el("p.entry-fact", {}, facts.join(" · ")));
  }

  rows(fields) {
    const row = ({ name, schema, required }) => {
      const title = el("code", {}, el("b", {}, name), required && el("span.entry-required", {}, " required"));
      return el("div.entry-field", {}, title, el("code", {}, this.typeName(schema)), this.about(schema));
    };
    return fields.length > 0 && el("div.card", {}, fields.map(row));
  }

  fields({ properties = {}, required = [] }) {
    const each = Object.entries(properties);
    return this.rows(each.map(([name, schema]) => ({ name, schema, required: required.includes(name) })));
  }

  type(schema) {
    const forms = (schema.anyOf ?? schema.oneOf ?? [schema]).filter((form) => form.type !== "null");
    const simple = forms.filter((form) => !form.properties);
    const row = (form) => el("p", {}, el("code", {}, this.typeName(form)), " ", form !== schema && this.about(form));
    return [el("p", {}, withCode(schema.description)), simple.map(row), forms.map((form) => this.fields(form))];
  }

  action(schema) {
    const route = el("a", { href: "#route/Act" }, "POST /v1/actions");
    const gives = ["an ", this.link("Envelope"), ", with a ", this.link("Report"), " as its structuredContent."];
    return [
      el("p", {}, withCode(schema.description)),
      el("p.entry-fact", {}, `Feature: ${schema["x-feature"]}`),
      el("p", {}, "It goes to ", route, ", and gives ", gives),
      this.fields(schema),
    ];
  }

  bodies(content = {}) {
    return Object.entries(content).map(([media, { schema = {} }]) => [
      el("p", {}, el("code", {}, media, schema.$ref && [": ", this.typeName(schema)])),
      this.fields(schema.$ref ? (this.schemas[lastPartOf(schema.$ref)] ?? {}) : schema),
    ]);
  }

  route({ summary, parameters = [], requestBody, responses, "x-feature": feature }) {
    const all = parameters.map((it) => (it.$ref ? this.api.components.parameters[lastPartOf(it.$ref)] : it));
    const section = (title, place) => {
      const here = all.filter((it) => it.in === place);
      const fields = here.map((it) => ({ ...it, schema: { description: it.description, ...it.schema } }));
      return here.length > 0 && [el("h2", {}, title), this.rows(fields)];
    };
    const { default: failure, ...successes } = responses;
    const failureSchema = failure?.content["application/json"].schema;
    return [
      el("p", {}, withCode(summary)),
      el("p.entry-fact", {}, feature ? `Feature: ${feature}` : "It needs no token."),
      section("Path", "path"),
      section("Query", "query"),
      requestBody && [el("h2", {}, "Body"), this.bodies(requestBody.content)],
      Object.entries(successes).map(([status, it]) => [el("h2", {}, `Answer: ${status}`), this.bodies(it.content)]),
      failureSchema && el("p", {}, "Otherwise: ", this.typeName(failureSchema), ", with an ", this.link("Error"), "."),
      section("Headers", "header"),
    ];
  }

  overview() {
    const address = new URL("v1/actions", location.href);
    const body = `'{"action": "launch_app", "app": "mousepad"}'`;
    const files = ["openapi.yaml", "openapi.json"].map((name) => el("a", { href: name }, name));
    return [
      el("p", {}, this.api.info.description),
      el("h2", {}, "A first call"),
      el("pre", {}, `curl -H "Authorization: Bearer $DESKHAND_TOKEN" ${address} \\\n  -d ${body}`),
      el("p", {}, withCode("`deskhand token` prints the token. It may also go in the header `X-Deskhand-Token`.")),
      el("h2", {}, "The answer"),
      el("p", {}, "Each action and command answers with an ", this.link("Envelope"), "."),
      this.fields(this.schemas.Envelope),
      el("h2", {}, "Errors"),
      this.fields(this.schemas.Error),
      el("p.entry-fact", {}, `Version ${this.api.info.version}. For programs: `, separated(files, ", ")),
    ];
  }
}

function drawReference({ entries }) {
  const search = el("input", { type: "search", placeholder: "Search names and fields", "aria-label": "Search" });
  const [index, main] = [el("nav.index", { "aria-label": "Index" }), document.querySelector("main")];
  const current = () => entries.find(({ id }) => id === location.hash.slice(1)) ?? entries[0];
  const links = new Map(entries.map((entry) => [entry, el("a", { href: `#${entry.id}` }, entry.title)]));
  const drawIndex = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const isNamed = (entry) => words.every((word) => entry.title.toLowerCase().includes(word));
    const found = entries.filter((entry) => words.every((word) => entry.words.includes(word)));
    const groups = Map.groupBy([...found.filter(isNamed), ...found.filter((it) => !isNamed(it))], (it) => {
      return isNamed(it) ? it.group : "Mentioned in";
    });
    const parts = [...groups].map(([name, group]) => [el("p.eyebrow", {}, name), group.map((it) => links.get(it))]);
    fill(index, found.length ? parts : el("p.eyebrow", {}, "Nothing matches."));
  };
  const drawEntry = () => {
    const shown = current();
    for (const [entry, link] of links) link.ariaCurrent = entry === shown ? "page" : null;
    links.get(shown).scrollIntoView({ block: "nearest" });
    document.title = `${shown.title} · deskhand API`;
    fill(main, el("article.entry", {}, el("h1", {}, shown.title), shown.draw())).scrollTo(0, 0);
  };
  fill(document.querySelector("aside"), search, index);
  search.addEventListener("input", drawIndex);
  addEventListener("hashchange", drawEntry);
  drawIndex();
  drawEntry();
}

function drawReferenceBar() {
  fill(
    document.querySelector(".top-bar"),
    el("span.brand", {}, el("img", { src: "assets/icon.svg", alt: "" }), "deskhand"),
    el("nav", {}, el("a", { href: "./" }, "Sessions"), el("a", { href: "#", "aria-current": "page" }, "API")),
    el("span.spacer"),
    el("button.quiet.square", { type: "button", onclick: toggleTheme, "aria-label": "Light or dark" }, icon("theme")),
  );
}

drawReferenceBar();
fetch("openapi.json", { signal: AbortSignal.timeout(30_000) })
  .then((response) => (response.ok ? response.json() : Promise.reject(new Error(`status ${response.status}`))))
  .then((api) => drawReference(new Reference(api)))
  .catch((error) => fill(document.querySelector("main"), el("p.notice", {}, `openapi.json: ${error.message}`)));
