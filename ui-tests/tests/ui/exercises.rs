//! Each exercise fails for its own reason, and only a real repair solves it.

use std::{fs, path::PathBuf, process::Output};

use ui_tests::{files, read, stem};

use crate::cargo::{DEPENDENCIES, Scratch};

const HEADLINES: [(&str, &str); 8] = [
    ("1_whose_session", "a session needs a principal"),
    ("2_two_trees", "scope versions never share visibility"),
    ("3_standing_profile", "a recall is never on L0"),
    ("4_price_list", "tenant or profile sharing needs scope-aware content"),
    ("5_display_name", "authored text is a literal or an `Authored`"),
    ("7_claimed_scope", "only a checked `Scope` is acted on"),
    ("8_saved_search", "a scope from outside is only a claim"),
    ("9_delete_my_data", "a `Subtree` never acts on the whole store"),
];

fn exercises() -> Vec<PathBuf> {
    files("examples/exercises/src/bin", "rs")
}

fn run(package: &Scratch, name: &str) -> Output {
    package.cargo(&["run", "--quiet", "--bin", name])
}

#[test]
fn the_others_give_one_teaching_error_that_deleting_its_line_does_not_solve() {
    let programs = exercises();
    let package = Scratch::new("exercises", DEPENDENCIES, &programs);
    let errors = package.errors();
    assert!(errors.keys().eq(HEADLINES.map(|(name, _)| name)));

    for (name, headline) in HEADLINES {
        let program = programs.iter().find(|program| stem(program) == name).unwrap();
        let [error] = &errors[name][..] else { panic!("{name} gives several errors") };
        assert!(error.headline.starts_with(headline) && error.teaches(), "{}", error.rendered);

        let source = read(program);
        let mut lines: Vec<_> = source.lines().collect();
        lines.remove(error.line.expect("a line of the exercise") - 1);
        let cut = package.folder().join(format!("cut_{name}.rs"));
        fs::write(&cut, lines.join("\n")).unwrap();
        let output =
            run(&Scratch::new("cut", DEPENDENCIES, std::slice::from_ref(&cut)), stem(&cut));
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains("error[E") || stderr.contains("panicked"), "{name}: {stderr}");
    }
}

#[test]
fn the_sixth_fails_when_it_runs() {
    let output = run(&Scratch::new("sixth", DEPENDENCIES, &exercises()), "6_reused_recall");
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains("was read at `globex` but is bound to another scope"), "{stderr}");
    assert!(!output.status.success());
}

#[test]
fn each_solution_passes_the_main_of_its_exercise() {
    let solutions = files("examples/exercises/solutions", "rs");
    assert!(solutions.iter().map(|path| stem(path)).eq(exercises().iter().map(|path| stem(path))));
    let package = Scratch::new("solutions", DEPENDENCIES, &solutions);
    for (solution, exercise) in solutions.iter().zip(exercises()) {
        let main = |path| read(path).split_once("fn main()").expect("a main").1.to_owned();
        assert_eq!(main(solution), main(&exercise));
        let output = run(&package, stem(solution));
        assert!(
            output.stdout.starts_with(b"Solved"),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
