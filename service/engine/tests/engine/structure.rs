//! The shape of the engine's source, which is read as rustfmt lays it out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const MAX_FILES_OF_A_TYPE: usize = 3;

/// What each name leads to.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// Each file's path inside `src`, and its code without the lines of comments.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut unread = vec![root.clone()];
    let mut sources = Vec::new();
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            sources.push((path.strip_prefix(&root).unwrap().into(), code.join("\n")));
        }
    }
    sources
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
}

/// `a` for the path `a::b`, and `a` and `c` for `{a::{b, x}, c}`.
fn heads_of(path: &str) -> Vec<&str> {
    if !path.starts_with('{') {
        return vec![first_word(path)];
    }
    let mut heads = Vec::new();
    let mut depth = 0;
    for (at, character) in path.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => heads.push(first_word(&path[at + 1..])),
            _ => {}
        }
    }
    heads
}

/// The top-level modules that each top-level module names, also through what `lib.rs` exports.
fn imports(sources: &[(PathBuf, String)]) -> Graph {
    let (library, modules): (Vec<_>, Vec<_>) = sources.iter().partition(|(path, _)| path == Path::new("lib.rs"));
    let exports = library[0].1.split("pub use ").skip(1).filter_map(|export| export.split_once("::"));
    let exported: BTreeMap<_, _> =
        exports.flat_map(|(module, names)| heads_of(names).into_iter().map(move |name| (name, module))).collect();
    let mut graph = Graph::new();
    for (path, code) in modules {
        let own = first_word(path.to_str().unwrap());
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let roots = ["crate::".into(), "super::".repeat(depth)];
        let heads = roots.iter().flat_map(|root| code.split(root.as_str()).skip(1)).flat_map(heads_of);
        let others = heads.map(|head| exported.get(head).copied().unwrap_or(head)).filter(|other| *other != own);
        graph.entry(own.into()).or_default().extend(others.map(String::from));
    }
    graph
}

/// The modules that are on a cycle, or lead to one. The others are taken away, leaves first.
fn cyclic_part(mut graph: Graph) -> Graph {
    while let Some(leaf) = graph.keys().find(|module| graph[*module].iter().all(|other| !graph.contains_key(other))) {
        graph.remove(&leaf.clone());
    }
    graph
}

/// The type that a line begins an `impl` block for.
fn implemented_type(line: &str) -> Option<&str> {
    let header = line.trim_start().strip_prefix("impl").filter(|rest| rest.starts_with([' ', '<']))?;
    let mut depth = 0;
    let after_generics = header.trim_start_matches(|character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        depth > 0 || character == '>'
    });
    let path = after_generics.rsplit(" for ").next()?.trim_start().split(['<', ' ']).next()?;
    path.rsplit("::").next()
}

#[test]
fn the_top_level_modules_have_no_import_cycle() {
    let graph = imports(&sources());
    assert!(graph["pipeline"].contains("actions"), "the imports were not found: {graph:?}");
    assert_eq!(cyclic_part(graph), Graph::new());
}

#[test]
fn no_type_has_methods_in_more_than_three_files() {
    let mut files = Graph::new();
    for (path, code) in sources() {
        for name in code.lines().filter_map(implemented_type) {
            files.entry(name.into()).or_default().insert(path.display().to_string());
        }
    }
    assert!(files.contains_key("Engine"), "the impl blocks were not found: {files:?}");
    files.retain(|_, files| files.len() > MAX_FILES_OF_A_TYPE);
    assert_eq!(files, Graph::new());
}

#[test]
fn a_cycle_is_found_in_each_spelling() {
    for back in ["use crate::a::A;", "use crate::{c::{x, y}, a};", "crate::A::new()", "use super::super::a;"] {
        let sources = [("lib.rs", "pub use a::{A, B};"), ("a.rs", "use crate::b;"), ("b/inner.rs", back), ("c.rs", "")];
        let cycle = cyclic_part(imports(&sources.map(|(path, code)| (path.into(), code.into()))));
        assert_eq!(Vec::from_iter(cycle.keys()), ["a", "b"], "{back}");
    }
}

#[test]
fn an_impl_block_is_found_in_each_spelling() {
    for line in ["impl Step {", "impl<'a> Step<'a> {", "impl<T: Into<u8>> From<T> for crate::Step<T> {"] {
        assert_eq!(implemented_type(line), Some("Step"), "{line}");
    }
}
