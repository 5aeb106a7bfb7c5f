//! Which crate may depend on what. Dependencies that only tests have are not checked.

use std::collections::BTreeSet;
use std::process::Command;

struct Rule {
    /// Without `deskhand-`.
    name: &'static str,
    /// The workspace's crates that its `Cargo.toml` may list.
    may_use: &'static [&'static str],
    /// Outside crates that must not be under it, at any depth.
    without: &'static [&'static [&'static str]],
}

const X11: &[&str] = &["x11rb", "zbus", "atspi-common"];
const SQL: &[&str] = &["sqlx"];
const FFMPEG: &[&str] = &["ffmpeg-sys-next"];
const SERVER: &[&str] = &["axum", "rmcp"];
const ALL: &[&[&str]] = &[X11, SQL, FFMPEG, SERVER];
/// Only the worker's binary links C code.
const MEDIA: &[&[&str]] = &[FFMPEG];

const RULES: &[Rule] = &[
    Rule {
        name: "deskhand",
        may_use: &[
            "api", "archive", "chromium", "cli", "desktop", "engine", "gateway", "host", "http", "machine", "media",
            "model", "protocol",
        ],
        without: &[],
    },
    Rule { name: "cli", may_use: &["model", "protocol"], without: ALL },
    Rule {
        name: "gateway",
        may_use: &["archive", "export", "http", "model", "policy", "protocol"],
        without: &[X11, SQL, FFMPEG],
    },
    Rule {
        name: "api",
        may_use: &["engine", "export", "http", "machine", "model", "protocol", "providers"],
        without: MEDIA,
    },
    Rule {
        name: "machine",
        may_use: &[
            "archive", "chromium", "desktop", "engine", "host", "http", "journal", "model", "policy", "protocol",
            "recorder", "tree",
        ],
        without: MEDIA,
    },
    Rule { name: "export", may_use: &["http", "model", "protocol"], without: &[X11, SQL, FFMPEG] },
    Rule { name: "archive", may_use: &["model", "protocol"], without: ALL },
    Rule { name: "http", may_use: &["model", "protocol"], without: &[X11, SQL, FFMPEG] },
    Rule { name: "providers", may_use: &["model", "protocol"], without: ALL },
    Rule { name: "engine", may_use: &["model", "picture", "policy", "protocol", "scene", "tree"], without: ALL },
    Rule { name: "tree", may_use: &["model", "protocol"], without: ALL },
    Rule { name: "policy", may_use: &["model", "protocol"], without: ALL },
    Rule { name: "journal", may_use: &["model", "protocol"], without: &[X11, FFMPEG, SERVER] },
    Rule { name: "media", may_use: &["model", "worker"], without: &[X11, SQL, SERVER] },
    Rule { name: "scene", may_use: &["model", "picture", "worker"], without: ALL },
    Rule { name: "recorder", may_use: &["model", "worker"], without: ALL },
    Rule { name: "worker", may_use: &["model"], without: ALL },
    Rule { name: "protocol", may_use: &["model"], without: ALL },
    Rule { name: "chromium", may_use: &["desktop", "host", "model", "picture"], without: &[SQL, FFMPEG, SERVER] },
    Rule { name: "desktop", may_use: &["host", "model", "picture"], without: &[SQL, FFMPEG, SERVER] },
    Rule { name: "fake", may_use: &["model"], without: ALL },
    Rule { name: "host", may_use: &["model"], without: ALL },
    Rule { name: "picture", may_use: &["model"], without: ALL },
    Rule { name: "model", may_use: &[], without: ALL },
];

/// The names of the packages that `cargo tree` lists with these arguments.
fn cargo_tree(arguments: &[&str]) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--frozen", "--edges=normal,build", "--prefix=none"])
        .args(arguments)
        .output()
        .expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).expect("text");
    lines.lines().filter_map(|line| line.split_whitespace().next()).map(String::from).collect()
}

fn short_name(package: &str) -> &str {
    package.strip_prefix("deskhand-").unwrap_or(package)
}

#[test]
fn each_crate_has_only_the_dependencies_that_it_may() {
    let members = cargo_tree(&["--workspace", "--depth=0"]);
    let mut faults = Vec::new();
    for member in &members {
        let Some(rule) = RULES.iter().find(|rule| rule.name == short_name(member)) else {
            faults.push(format!("{member} has no row in RULES"));
            continue;
        };
        for used in cargo_tree(&["--package", member, "--depth=1"]).intersection(&members) {
            if used != member && !rule.may_use.contains(&short_name(used)) {
                faults.push(format!("{member} may not depend on {used}"));
            }
        }
        let below = cargo_tree(&["--package", member]);
        for banned in rule.without.concat().into_iter().filter(|banned| below.contains(*banned)) {
            faults.push(format!("{banned} is under {member}; see cargo tree --package {member} --invert {banned}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// A crate that was renamed or removed would leave a rule that checks nothing.
#[test]
fn the_rules_name_only_crates_that_exist() {
    let packages = cargo_tree(&["--workspace"]);
    let names: BTreeSet<_> = packages.iter().map(|package| short_name(package)).collect();
    for rule in RULES {
        for name in [&[rule.name], rule.may_use, &rule.without.concat()].concat() {
            assert!(names.contains(name), "the row of {} names {name}, which the workspace doesn't have", rule.name);
        }
    }
}
