//! The export that has all of a session, opens offline in a browser, and can be imported and replayed.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};

use http::pages::PAGE;
use protocol::history::{EXPORT_FORMAT, EXPORT_VERSION, ExportHeader};
use zip::ZipWriter;

use crate::har::Har;
use crate::{Source, add_file, each_step, start_text};

pub(crate) fn write(source: &impl Source, zip: &mut ZipWriter<impl Write + Seek>) -> io::Result<()> {
    for file in PAGE.files() {
        let name = match file.path().to_string_lossy() {
            name if name == "export.html" => "index.html".into(),
            name if name.ends_with(".html") => continue,
            name => format!("assets/{name}"),
        };
        start_text(zip, &name)?;
        zip.write_all(file.contents())?;
    }

    let (count, missing) = write_media(source, zip)?;

    start_text(zip, "steps.jsonl")?;
    let session = source.session().clone();
    let header = ExportHeader { format: EXPORT_FORMAT.into(), version: EXPORT_VERSION, session, missing };
    writeln!(zip, "{}", serde_json::to_string(&header)?)?;
    each_step(source, count, |step| writeln!(zip, "{}", serde_json::to_string(&step)?))?;

    // A page that is opened from a folder can't fetch, so it gets the steps as a script.
    start_text(zip, "data.js")?;
    let session = serde_json::to_string(&header.session)?;
    let missing = serde_json::to_string(&header.missing)?;
    writeln!(zip, "window.DESKHAND_EXPORT = {{session: {session}, missing: {missing}, steps: [")?;
    each_step(source, count, |step| writeln!(zip, "{},", serde_json::to_string(&step)?))?;
    writeln!(zip, "]}};")?;

    start_text(zip, "network.har")?;
    let mut har = Har::begin(zip)?;
    each_step(source, count, |step| har.add(&step))?;
    har.finish()
}

/// Returns how many steps there are, and the names of the files that have been swept.
fn write_media(source: &impl Source, zip: &mut ZipWriter<impl Write + Seek>) -> io::Result<(u64, Vec<String>)> {
    // Each one's folder, by its name.
    let mut files = BTreeMap::from_iter(source.videos().into_iter().map(|name| (name, "videos")));
    let count = each_step(source, source.session().step_count, |mut step| {
        files.extend(step.files_mut().map(|(folder, name)| (name.clone(), folder)));
        files.extend(step.clip().map(|name| (name.to_owned(), "videos")));
        Ok(())
    })?;
    let mut missing = Vec::new();
    for (name, folder) in files {
        if !add_file(source, zip, folder, &name)? {
            missing.push(name);
        }
    }
    Ok((count, missing))
}
