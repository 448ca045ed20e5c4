//! The code in each `fix:` line compiles when it is pasted into the case that prints it.
//!
//! The case keeps its mistake, so it must still give that error and no other. A name in the code
//! means the case's own variable if it has one, and otherwise the one in [`PLACEHOLDERS`].

use std::{collections::BTreeSet, fs, path::PathBuf};

use ui_tests::{files, read, stem};

use crate::cargo::{DEPENDENCIES, Diagnostic, Scratch};
use crate::refused::ERRORS;

/// Each name with its value. `scope` and `authenticated` are references, as in most real code.
const PLACEHOLDERS: &[(&str, &str)] = &[
    ("scope", "&scope!(\"acme\")"),
    ("authenticated", "&scope!(\"acme\")"),
    ("stated", "StatedScope::from(\"acme\")"),
    ("id", "contribution_id!(\"id\")"),
    ("declaration", "Declaration::new(contribution_id!(\"id\"))"),
    ("source", "StaticSource::new(\"text\")"),
    ("memory", "Memory::<V0>::new(InMemory::new())"),
    ("handle", "Memory::<V0>::new(InMemory::new()).at(&scope!(\"acme\"))"),
    ("subtree", "Memory::<V0>::new(InMemory::new()).subtree(&scope!(\"acme\"))"),
    ("history", "Vec::<Message>::new()"),
    ("reader", "std::io::empty()"),
    ("standing", "true"),
    ("text", "\"text\""),
    ("question", "\"text\""),
    ("path", "\"acme\""),
    ("org", "\"acme\""),
    ("tenant", "\"acme\""),
    ("user", "\"alice\""),
    ("chat", "\"s1\""),
];

#[test]
fn each_compiles_in_the_case_that_prints_it() {
    let cases = files("ui-tests/refused", "rs");
    let pastes = cases.iter().filter_map(|case| {
        let error = &ERRORS[stem(case)][0];
        let code = code_in_fix(error);
        (!code.is_empty()).then_some((case, error, code))
    });
    let pastes: Vec<_> = pastes.collect();
    assert!(pastes.len() > 60, "only {} cases print code", pastes.len());
    let faults = new_errors("fixes", &pastes);
    assert!(faults.is_empty(), "{}", faults.concat());
}

#[test]
fn wrong_code_is_noticed() {
    let cases = files("ui-tests/refused", "rs");
    let case = cases.iter().find(|case| stem(case) == "string_is_not_authored").unwrap();
    let paste = (case, &ERRORS[stem(case)][0], vec!["HydratedSource::new(&scope, text)"]);
    assert_eq!(new_errors("wrong_fix", &[paste]).len(), 1);
}

/// The spans of the `fix:` line that are code. The others only name a type or a method.
fn code_in_fix(error: &Diagnostic) -> Vec<&str> {
    let fix = error.rendered.lines().find_map(|line| line.split_once("fix: "));
    let spans = fix.map_or("", |(_, fix)| fix).split('`').skip(1).step_by(2);
    spans.filter(|span| span.contains(['(', ';']) || span.contains("::")).collect()
}

/// The errors that the cases give with the code pasted in, and did not give without it.
fn new_errors(package: &str, pastes: &[(&PathBuf, &Diagnostic, Vec<&str>)]) -> Vec<String> {
    let folder = Scratch::new(package, DEPENDENCIES, &[]).folder().to_owned();
    let programs = pastes.iter().map(|(case, error, code)| {
        let program = folder.join(case.file_name().unwrap());
        fs::write(&program, paste(&read(case), error.line.unwrap(), code)).unwrap();
        program
    });
    let mut errors = Scratch::new(package, DEPENDENCIES, &programs.collect::<Vec<_>>()).errors();
    let new = pastes.iter().flat_map(|(case, known, _)| {
        let errors = errors.remove(stem(case)).expect("the mistake is still there");
        let rule = |error: &Diagnostic| error.headline.replace("scoped_recall::", "");
        errors.into_iter().filter(move |error| rule(error) != rule(known))
    });
    new.map(|error| error.rendered).collect()
}

/// `source`, with `code` just before the statement at `line`, or else at the start of `main`.
fn paste(source: &str, line: usize, code: &[&str]) -> String {
    let mut lines: Vec<_> = source.lines().map(str::to_owned).collect();
    let opens_function = |line: &String| line.contains("fn ") && line.ends_with('{');
    let ends_statement =
        |line: &String| line.is_empty() || line.ends_with([';', '{']) || line.contains("; //");
    let above = &lines[..line - 1];
    let function = above.iter().rposition(|line| opens_function(line) || line == "}");
    let (function, at) = match function.filter(|&function| opens_function(&lines[function])) {
        Some(function) => (function, above.iter().rposition(ends_statement).unwrap() + 1),
        None => {
            let main = lines.iter().position(|line| line.starts_with("fn main")).unwrap();
            (main, main + 1)
        }
    };

    let words = |text: &str| -> BTreeSet<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
    };
    let declares = |name: &str| {
        let declaration = format!("let {name} ");
        lines[function..at].iter().any(|line| line.contains(&declaration))
    };
    let used = words(&code.join(" "));
    let missing = PLACEHOLDERS.iter().filter(|(name, _)| used.contains(*name) && !declares(name));
    let placeholders: String =
        missing.map(|(name, value)| format!("let {name} = {value};")).collect();
    let statements: String = code.iter().map(|code| statement(code)).collect();
    let block = format!(
        "let _ = async {{ use scoped_recall::*; {placeholders} {statements} \
         Ok::<(), Box<dyn std::error::Error>>(()) }};"
    );
    lines.insert(at, block);
    lines.join("\n")
}

fn statement(code: &str) -> String {
    if code.ends_with(';') {
        format!("{{ {code} }}")
    } else if code.starts_with(".principal") {
        format!("let _ = Scope::positional(\"acme\"){code};")
    } else if code.starts_with('.') {
        format!(
            "let _ = Contribution::recalled(contribution_id!(\"id\"), StaticSource::new(\"\")){code};"
        )
    } else {
        format!("let _ = {code};")
    }
}
