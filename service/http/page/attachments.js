// The files that callers attached to their notes.

async function attachmentPreview(source, { name, file }) {
  if (/\.(png|jpg)$/.test(file)) return el("img", { src: await source.attachment(file), alt: name });
  if (source.attachmentText) return el("pre", {}, await source.attachmentText(file));
  // A page that is opened from a folder can't read its files, but may frame them.
  return el("iframe", { src: await source.attachment(file), title: name, sandbox: true });
}

function attachmentView(source, attachment, isOpen) {
  const { name, file, bytes } = attachment;
  const title = [el("b", {}, name), el("span.aside", {}, bytesText(bytes))];
  // Only these endings are safe for a browser to open, and the service gives no others.
  if (source.missing?.has(file) || !/^[\w-]+\.(png|jpg|txt|bin)$/.test(file))
    return el("p.attachment", {}, title, el("span.aside", {}, "It is no longer kept."));
  const save = async () => el("a", { href: await source.attachment(file), download: name, target: "_blank" }).click();
  const preview = () => {
    const place = el("div.attachment-preview");
    attachmentPreview(source, attachment).then(
      (content) => fill(place, content),
      (error) => fill(place, el("p.aside", {}, error.status === 404 ? "It is no longer kept." : error.message)),
    );
    return place;
  };
  return el(
    "div.attachment",
    {},
    file.endsWith(".bin") ? el("p", {}, title) : fold(title, preview, { isOpen }),
    button("link", guarded(save), "Save"),
  );
}
