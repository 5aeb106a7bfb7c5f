// Each library's widgets. A maker gets its box, its description, its first value and the application's handler for a
// new one. It returns a function that shows another value.

const create = (tag, properties = {}) => Object.assign(document.createElement(tag), properties);

const LIBRARIES = {
  html: [],
  quasar: ["/nicegui/quasar.unimportant.prod.css", "/nicegui/quasar.important.prod.css", "/nicegui/fonts.css", "/nicegui/quasar.umd.prod.js"],
  jquery: [
    "/debian/jquery/jquery.min.js",
    "/debian/jquery-ui/jquery-ui.min.js",
    "/debian/jquery-ui-themes/base/jquery-ui.min.css",
    "/debian/select2.js/select2.min.js",
    "/debian/select2.js/select2.min.css",
    "/debian/nouislider/nouislider.min.js",
    "/debian/nouislider/nouislider.min.css",
    "/debian/codemirror/lib/codemirror.js",
    "/debian/codemirror/lib/codemirror.css",
  ],
};

async function loadLibraries(toolkit) {
  if (toolkit === "quasar") window.Vue = await import("/nicegui/vue.esm-browser.prod.js");
  for (const url of LIBRARIES[toolkit]) {
    const element = url.endsWith(".js") ? create("script", { src: url }) : create("link", { rel: "stylesheet", href: url });
    await new Promise((onload, onerror) => document.head.append(Object.assign(element, { onload, onerror })));
  }
}

function labelled(box, { name }, control) {
  box.append(create("label", { htmlFor: name, textContent: name }), " ", Object.assign(control, { id: name }));
  return control;
}

// `eventName` is the one on which the application takes the value.
const htmlInput = (tag, properties, eventName = "input", read = (input) => input.value) => (box, widget, value, store) => {
  const input = labelled(box, widget, Object.assign(create(tag, properties), { value }));
  input.addEventListener(eventName, () => store(read(input)));
  return (shown) => (input.value = shown);
};

const numberIn = (input) => (input.value === "" ? null : Number(input.value));

function htmlSelect(box, widget, multiple) {
  const select = labelled(box, widget, create("select", { multiple, style: "width: 200px" }));
  select.append(...widget.options.map((label) => new Option(label)));
  return select;
}

function counter(store) {
  let clicks = 0;
  return () => store(++clicks);
}

const quasar = (component, properties = () => ({}), convert = (value) => value) => (box, widget, value, store) => {
  const [model, options] = [Vue.ref(value), Vue.ref(widget.options)];
  const update = (given) => {
    model.value = given;
    store(convert(given));
  };
  const own = properties(widget, options, store);
  const render = () => Vue.h(Quasar[component], { label: widget.name, ...own, modelValue: model.value, "onUpdate:modelValue": update, ...(widget.options.length && { options: options.value }) });
  Vue.createApp({ render }).use(Quasar).mount(box.appendChild(create("div")));
  // Within one tick Vue would see no change, and the field would go on showing what the application has dropped.
  return (shown) => Vue.nextTick(() => (model.value = shown));
};

const filtering = (widget, options) => ({
  useInput: true,
  inputDebounce: widget.delay,
  onFilter: (text, update) => update(() => (options.value = widget.options.filter((label) => label.includes(text)))),
});

const WIDGETS = {
  html: {
    button: (box, { name }, _, store) => box.append(create("button", { textContent: name, onclick: counter(store), style: "padding: 12px 40px" })),
    text: htmlInput("input", {}),
    password: htmlInput("input", { type: "password", autocomplete: "off" }),
    number: htmlInput("input", { type: "number" }, "change", numberIn),
    lines: htmlInput("textarea", {}, "keyup"),
    date: htmlInput("input", { type: "date" }, "change"),
    slider: htmlInput("input", { type: "range" }, "keyup", numberIn),
    checkbox: (box, widget, _, store) => {
      const input = labelled(box, widget, create("input", { type: "checkbox", onchange: () => store(input.checked) }));
      return (shown) => (input.checked = shown);
    },
    select: (box, widget, _, store) => {
      const select = Object.assign(htmlSelect(box, widget, false), { onchange: () => store(select.value) });
      return (shown) => (select.value = shown);
    },
    multiple: (box, widget, _, store) => {
      const select = htmlSelect(box, widget, true);
      select.onchange = () => store([...select.selectedOptions].map((option) => option.label).sort());
    },
  },
  quasar: {
    button: quasar("QBtn", (_widget, _options, store) => ({ noCaps: true, onClick: counter(store) })),
    text: quasar("QInput"),
    password: quasar("QInput", () => ({ type: "password", autocomplete: "off" })),
    number: quasar("QInput", () => ({ type: "number" }), (value) => (value === "" ? null : Number(value))),
    checkbox: quasar("QCheckbox"),
    slider: quasar("QSlider", ({ name }) => ({ label: false, "aria-label": name })),
    select: quasar("QSelect"),
    filter: quasar("QSelect", filtering),
    multiple: quasar("QSelect", () => ({ multiple: true }), (labels) => labels.toSorted()),
  },
  jquery: {
    button: (box, widget, value, store) => {
      WIDGETS.html.button(box, widget, value, store);
      $(box).find("button").button();
    },
    checkbox: (box, widget, value, store) => {
      const show = WIDGETS.html.checkbox(box, widget, value, store);
      const input = $(box).find("input").checkboxradio();
      return (shown) => [show(shown), input.checkboxradio("refresh")];
    },
    picker: (box, widget, _, store) => {
      $(labelled(box, widget, create("input"))).datepicker({ dateFormat: "yy-mm-dd", onClose: store });
    },
    select: (box, widget, _, store) => {
      const select = $(htmlSelect(box, widget, false)).selectmenu({ change: (_event, { item }) => store(item.label) });
      select.selectmenu("menuWidget").css({ maxHeight: 240, overflowY: "auto" });
      return (shown) => select.val(shown).selectmenu("refresh");
    },
    filter: (box, widget, _, store) => {
      const select = $(htmlSelect(box, widget, false)).select2().on("select2:select", () => store(select.val()));
      return (shown) => select.val(shown).trigger("change");
    },
    slider: (box, _widget, start, store) => {
      const slider = noUiSlider.create(box.appendChild(create("div")), { start, step: 1, range: { min: 0, max: 100 } });
      slider.on("set", ([value]) => store(Number(value)));
      return (shown) => slider.set(shown, false);
    },
    code: (box, _widget, value, store) => {
      const editor = CodeMirror(box, { value, indentUnit: 4 });
      editor.setSize(420, 90);
      editor.on("change", () => store(editor.getValue()));
    },
  },
};
