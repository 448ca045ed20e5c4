//! Each refused program says in its source what its one error must be, and on which line:
//! `//~^ RULE headline` for an error that we word, and `//~^ RUSTC words` for one that we cannot.
//! Regenerating the snapshots changes none of that.

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use ui_tests::{MARK, files, read, stem};

use crate::cargo::{DEPENDENCIES, Diagnostic, Scratch};

/// The errors of each case, by its name.
pub static ERRORS: LazyLock<BTreeMap<String, Vec<Diagnostic>>> = LazyLock::new(|| {
    Scratch::new("refused", DEPENDENCIES, &files("ui-tests/refused", "rs")).errors()
});

#[test]
fn each_gives_exactly_the_error_that_it_marks() {
    let programs = files("ui-tests/refused", "rs");
    let mut faults = String::new();
    for program in &programs {
        let errors = ERRORS.get(stem(program)).map_or(&[][..], Vec::as_slice);
        if let Err(fault) = check(program, errors) {
            faults += &format!("\n{}: {fault}\n", stem(program));
            faults.extend(errors.iter().map(|error| &*error.rendered));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

fn check(program: &Path, errors: &[Diagnostic]) -> Result<(), String> {
    let source = read(program);
    // Counting from 0 gives the number of the line above the mark.
    let (line, mark) = (source.lines().enumerate())
        .find_map(|(above, text)| Some((above, text.split_once(MARK)?.1)))
        .ok_or("it marks no error")?;
    // serde's derive uses a field's type in three places, and rustc reports each.
    let repeats = if source.contains("derive(serde::Deserialize)") { 3 } else { 1 };
    if errors.len() != repeats || errors.iter().any(|other| other.headline != errors[0].headline) {
        return Err(format!("it gives {} errors", errors.len()));
    }
    let error = &errors[0];
    if error.line != Some(line) {
        return Err(format!("the error is not on line {line}"));
    }
    let (ours, words) = match mark.split_once(' ') {
        Some(("RULE", words)) => (true, words),
        Some(("RUSTC", words)) => (false, words),
        _ => return Err("its mark is neither RULE nor RUSTC".into()),
    };
    if !error.headline.replace("scoped_recall::", "").contains(words) {
        return Err(format!("the headline lacks {words:?}"));
    }
    if !ours {
        return Ok(());
    }
    if !error.teaches() {
        return Err("the error lacks a why, a fix or a chapter".into());
    }
    let clutter = [
        "other types implement",
        "is implemented for",
        "::scope::",
        "contribution::",
        "prompt::",
        "memory::",
        "seal::",
    ];
    // A rule on another crate's trait is an impl that never applies, and rustc always quotes it.
    let never_applies = error.rendered.contains("// Never holds.");
    let clutter =
        clutter.iter().filter(|words| !(never_applies && **words == "is implemented for"));
    match clutter.into_iter().find(|clutter| error.rendered.contains(**clutter)) {
        Some(clutter) => Err(format!("the error shows {clutter:?}")),
        None => Ok(()),
    }
}

#[test]
fn each_has_an_accepted_twin() {
    let names =
        |folder| files(folder, "rs").iter().map(|path| stem(path).to_owned()).collect::<Vec<_>>();
    assert_eq!(names("ui-tests/refused"), names("ui-tests/accepted"));
}

#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots are those of Rust 1.95")]
#[test]
fn each_matches_its_snapshot() {
    trybuild::TestCases::new().compile_fail("refused/*.rs");
}
