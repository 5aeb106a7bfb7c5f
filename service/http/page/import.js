// Importing exports, from a button or by dropping them on the page.

// One export opens. Several stay in the list, where they can be compared.
async function importExports(api, files) {
  const imported = [];
  for (const file of files) {
    toast(`Importing ${file.name}…`);
    try {
      imported.push(await api.json("v1/sessions/import", { body: file }));
    } catch (error) {
      toast(joined([`${file.name} was not imported.`, error.message, error.remedy]), "bad");
    }
  }
  if (imported.length) location.hash = files.length === 1 ? sessionAddress(imported[0].id) : "#/";
}

function importButton(api) {
  const input = el("input", { type: "file", accept: ".zip", multiple: true, hidden: true });
  input.addEventListener("change", () => {
    importExports(api, [...input.files]);
    input.value = "";
  });
  return [button("plain", () => input.click(), icon("upload"), "Import"), input];
}

function importDroppedFiles(api) {
  const hint = el("div.drop-hint", { hidden: true }, notice("upload", "Drop an export to import it"));
  document.body.append(hint);
  const onFiles = (target, type, listener) =>
    target.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      hint.hidden = type !== "dragover";
      listener?.(event);
    });
  onFiles(window, "dragover");
  onFiles(hint, "dragleave");
  onFiles(window, "drop", ({ dataTransfer }) => importExports(api, [...dataTransfer.files]));
}
