//! The clippy list, the threat model's table and the real API name the same escape hatches.

use std::{collections::BTreeSet, fs, path::Path};

use ui_tests::{in_repository, read};

use crate::cargo::{DEPENDENCIES, Scratch};

const LIST: &str = "clippy/clippy.toml";

/// Each call of the list, with what its caller vouches for.
fn listed(list: &str) -> Vec<(String, String)> {
    let list: toml::Table = list.parse().unwrap();
    let entries =
        ["disallowed-methods", "disallowed-types"].map(|key| list[key].as_array().unwrap());
    let entries = entries.into_iter().flatten();
    let text = |entry: &toml::Value, key: &str| entry[key].as_str().unwrap().to_owned();
    entries.map(|entry| (text(entry, "path"), text(entry, "reason"))).collect()
}

/// The calls of `list` that clippy does not flag exactly once, in a program that makes each once.
fn unflagged(package: &str, list: &str) -> Vec<String> {
    let package = Scratch::new(package, DEPENDENCIES, &[in_repository("ui-tests/hatches.rs")]);
    fs::write(package.folder().join("clippy.toml"), list).unwrap();
    let output = package.cargo(&["clippy", "--message-format=short"]);
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{warnings}");
    // A set, because serde's derive makes one attribute into two calls.
    let places: BTreeSet<_> = warnings.lines().collect();
    let count =
        |path: &str| places.iter().filter(|line| line.contains(&format!(" `{path}`"))).count();
    listed(list).into_iter().map(|(path, _)| path).filter(|path| count(path) != 1).collect()
}

#[test]
fn clippy_flags_each_listed_call() {
    assert_eq!(unflagged("hatches", &read(&in_repository(LIST))), [""; 0]);
}

#[test]
fn a_path_that_names_nothing_is_noticed() {
    let misspelt = read(&in_repository(LIST)).replace("Memory::subtree", "Memory::sub_tree");
    assert_eq!(unflagged("misspelt_hatch", &misspelt), ["scoped_recall::Memory::sub_tree"]);
}

#[test]
fn the_threat_model_shows_the_list() {
    let page = read(&in_repository("docs/threat-model.md"));
    let section =
        page.split("\n## ").find(|section| section.starts_with("Calls that clippy denies"));
    let shown = section.unwrap().lines().filter(|line| line.starts_with("| `"));
    let rows = listed(&read(&in_repository(LIST))).into_iter().map(|(path, reason)| {
        let (call, vouched) =
            (path.replace("scoped_recall::", ""), reason.replace("you vouch that ", ""));
        format!("| `{call}` | {vouched} |")
    });
    assert_eq!(shown.collect::<Vec<_>>(), rows.collect::<Vec<_>>());
}

#[test]
fn the_api_docs_mark_exactly_the_listed_calls() {
    let list = listed(&read(&in_repository(LIST)));
    let ours = list.iter().filter_map(|(path, _)| path.strip_prefix("scoped_recall::"));
    let listed: BTreeSet<_> =
        ours.map(|path| path.trim_start_matches("backend::").to_owned()).collect();
    assert_eq!(marked(&in_repository("src")), listed);
}

/// The items under `path` whose docs have the heading: `Type`, `Type::method` or `module::function`.
fn marked(path: &Path) -> BTreeSet<String> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| marked(&entry.unwrap().path()))
            .collect();
    }
    let name = |code: &str| code.split(['<', '(', ' ']).next().unwrap().to_owned();
    let source = fs::read_to_string(path).unwrap_or_default();
    let functions = source.match_indices("/// # Escape hatch").map(|(at, _)| {
        let item = source[at..].split_once("pub ").unwrap().1;
        if let Some(item) = item.strip_prefix("enum ") {
            return name(item);
        }
        let header = source[..at].lines().rfind(|line| line.starts_with("impl"));
        let owner =
            header.map_or(ui_tests::stem(path), |header| header.rsplit(' ').nth(1).unwrap());
        format!("{}::{}", name(owner), name(item.trim_start_matches("fn ")))
    });
    functions.collect()
}
