//! What a machine has kept: a session's record, its export, the data folder and the log.

use std::fs;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::sync::Once;

use axum::body::Bytes;
use parking_lot::Mutex;
use serde_json::Value;
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{Connection, Row};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;
use zip::ZipArchive;

use crate::client::{Client, text};
use crate::rig::Rig;
use crate::waiting::PATIENCE;

/// Of all machines in this process, since `capture_log`.
static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn capture_log() {
    static START: Once = Once::new();
    START.call_once(|| {
        let log = tracing_subscriber::fmt::layer().json().with_writer(|| LogWriter);
        tracing_subscriber::registry().with(log).with(Targets::new().with_target("deskhand", Level::INFO)).init();
    });
}

pub fn log() -> Vec<u8> {
    LOG.lock().clone()
}

/// A word that occurs nowhere else.
pub fn unique() -> String {
    format!("w{:011x}", fastrand::u64(..1 << 44))
}

pub fn session_path(client: &Client, rest: &str) -> String {
    format!("/v1/sessions/{}{rest}", client.session())
}

#[track_caller]
pub fn session_info(client: &Client) -> Value {
    client.get(&session_path(client, ""))
}

#[track_caller]
pub fn last_step(client: &Client) -> Value {
    client.steps().pop().expect("a step")
}

/// Each step's action and status, such as `type ok`.
#[track_caller]
pub fn outcomes(client: &Client) -> Vec<String> {
    client.steps().iter().map(|step| format!("{} {}", text(&step["action"]), text(&step["status"]))).collect()
}

#[track_caller]
pub fn export(client: &Client) -> Bytes {
    client.request("GET", &session_path(client, "/export"), Value::Null).succeeded().bytes
}

/// The contents of each file in a zip.
pub fn unzipped(zip: &[u8]) -> Vec<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(zip)).expect("a zip");
    let count = archive.len();
    let read = |index| {
        let mut contents = Vec::new();
        archive.by_index(index).expect("an entry").read_to_end(&mut contents).expect("a whole entry");
        contents
    };
    (0..count).map(read).collect()
}

/// An export's header, and then its steps.
pub fn lines_of(export: &[u8]) -> Vec<Value> {
    let mut archive = ZipArchive::new(Cursor::new(export)).expect("a zip");
    let lines = io::read_to_string(archive.by_name("steps.jsonl").expect("the steps")).expect("text");
    lines.lines().map(|line| line.parse().expect("JSON")).collect()
}

/// The contents of each file in a folder and below it.
pub fn files_in(folder: &Path) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("an entry").path());
    // A temporary file may be gone by now.
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { Vec::from_iter(fs::read(path)) }).collect()
}

/// Those of `words` that are in any of `files`. What precedes each is printed, for a test that then fails.
pub fn found_in<'a>(files: &[Vec<u8>], words: &[&'a str]) -> Vec<&'a str> {
    let files: Vec<_> = files.iter().map(|file| String::from_utf8_lossy(file)).collect();
    let is_found = |word: &&str| {
        let before = files.iter().find_map(|file| Some(file.split_once(*word)?.0));
        let end = before.map(|text| &text[text.floor_char_boundary(text.len().saturating_sub(200))..]);
        end.inspect(|end| println!("{word} follows {end:?}")).is_some()
    };
    words.iter().copied().filter(is_found).collect()
}

/// Runs a statement on the journal's file, and returns the first column of its rows.
pub fn run_sql(rig: &Rig, statement: &'static str, parameter: &str) -> Vec<i64> {
    let options = SqliteConnectOptions::new().filename(rig.data.path().join("journal.sqlite")).busy_timeout(PATIENCE);
    rig.block_on(async {
        let mut connection = SqliteConnection::connect_with(&options).await.expect("the journal opens");
        let rows = sqlx::query(statement).bind(parameter).fetch_all(&mut connection).await.expect("a statement");
        connection.close().await.expect("the connection closes");
        rows.iter().map(|row| row.get(0)).collect()
    })
}
