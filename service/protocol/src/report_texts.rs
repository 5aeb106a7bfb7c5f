//! The texts of a report that come from the request, a page, an application or a command, and so may hold a secret.

use model::{Download, Error, Exchange, TabInfo};
use serde_json::Value;

use crate::report::{After, Entries, NodeInfo, Report};

fn texts_of_json(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(texts_of_json).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(texts_of_json).collect(),
        _ => Vec::new(),
    }
}

pub fn texts_of_error(error: &mut Error) -> impl Iterator<Item = &mut String> {
    let Error { code: _, message, remedy, details } = error;
    [message, remedy].into_iter().chain(details.values_mut().flat_map(texts_of_json))
}

fn texts_of_node(node: &mut NodeInfo) -> impl Iterator<Item = &mut String> {
    [&mut node.name].into_iter().chain(&mut node.value).chain(&mut node.scene.shown).chain(node.details.texts_mut())
}

impl Report {
    /// Without `value`, which is any JSON.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        // Each field is named, so that a new one doesn't compile until it is put on one side.
        #[rustfmt::skip]
        let Self {
            notes, changes, nodes, after, window, windows, text, dom, condition, tab, tabs, url, title, href, new_tab,
            dialog, download, downloads, entries, exchange, blocked, steps, error, stdout, stderr,
            ok: _, timings: _, confirmed: _, via: _, pattern: _, verdict: _, frame: _, width: _, height: _, x: _, y: _,
            screen: _, screens: _, apps: _, released: _, typed: _, truncated: _, next_offset: _, value: _,
            front_window_changed: _, http_status: _, navigated: _, secrets: _, closed: _, completed: _, action: _,
            duration_ms: _, uri: _, id: _, running: _, exit_code: _, timed_out: _,
        } = self;
        let mut texts: Vec<_> =
            [text, dom, condition, url, title, href, stdout, stderr].into_iter().flatten().collect();
        texts.extend(notes.iter_mut().flatten());
        let changed = changes.iter_mut().flatten().map(|change| &mut change.node);
        texts.extend(changed.chain(nodes.iter_mut().flatten()).flat_map(texts_of_node));
        if let Some(After { window, dialog, focus, url, noticed, .. }) = after {
            texts.extend([window, dialog, focus, url].into_iter().flatten().chain(noticed.iter_mut().flatten()));
        }
        texts.extend(window.iter_mut().chain(windows.iter_mut().flatten()).map(|window| &mut window.title));
        for TabInfo { title, url, .. } in tab.iter_mut().chain(new_tab).chain(tabs.iter_mut().flatten()) {
            texts.extend([title, url]);
        }
        texts.extend(dialog.iter_mut().flat_map(|it| [&mut it.message].into_iter().chain(&mut it.buttons)));
        for Download { url, name, path, .. } in download.iter_mut().chain(downloads.iter_mut().flatten()) {
            texts.extend([url, name].into_iter().chain(path));
        }
        match entries {
            Some(Entries::Console(all)) => {
                texts.extend(all.iter_mut().flat_map(|entry| [&mut entry.text].into_iter().chain(&mut entry.url)));
            }
            Some(Entries::Network(all)) => texts.extend(all.iter_mut().map(|entry| &mut entry.url)),
            None => {}
        }
        texts.extend(exchange.iter_mut().flat_map(Exchange::texts_mut));
        texts.extend(blocked.iter_mut().flatten().map(|blocked| &mut blocked.host));
        texts.extend(steps.iter_mut().flatten().flat_map(Self::texts_mut));
        texts.extend(error.iter_mut().flat_map(texts_of_error));
        texts
    }
}
