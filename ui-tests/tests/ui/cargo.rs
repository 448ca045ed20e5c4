//! Runs `cargo` on a package outside the workspace, and reads its errors.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use ui_tests::{in_repository, read, stem};

/// What the cases and the exercises may use.
pub const DEPENDENCIES: &str = r#"
pollster = "*"
scoped-recall = { path = ROOT, features = ["memory"] }
serde = { version = "*", features = ["derive"] }
serde_json = "*"
"#;

/// A package whose binaries are the given programs.
pub struct Scratch(PathBuf);

pub struct Diagnostic {
    pub headline: String,
    pub rendered: String,
    /// The line of the program that it points at, also through a macro.
    pub line: Option<usize>,
}

impl Scratch {
    /// `dependencies` are lines of a manifest, in which `ROOT` is this repository.
    pub fn new(name: &str, dependencies: &str, programs: &[PathBuf]) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let dependencies = dependencies.replace("ROOT", &format!("{:?}", in_repository(".")));
        let mut manifest = format!(
            "[workspace]\n[package]\nname = {name:?}\nedition = \"2024\"\n\
             [profile.dev]\ndebug = false\n[dependencies]\n{dependencies}\n"
        );
        for program in programs {
            manifest += &format!("[[bin]]\nname = {:?}\npath = {program:?}\n", stem(program));
        }
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        // The same versions as the workspace, which are already downloaded.
        fs::write(folder.join("Cargo.lock"), read(&in_repository("Cargo.lock"))).unwrap();
        Self(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    pub fn cargo(&self, arguments: &[&str]) -> std::process::Output {
        let mut cargo = Command::new(env!("CARGO"));
        // All these packages share one build of their dependencies.
        cargo.current_dir(&self.0).args(arguments).args(["--offline", "--target-dir", "../target"]);
        cargo.output().expect("cargo runs")
    }

    /// The errors of `cargo check`, by program.
    pub fn errors(&self) -> BTreeMap<String, Vec<Diagnostic>> {
        let output = self.cargo(&["check", "--bins", "--keep-going", "--message-format=json"]);
        assert!(!output.stdout.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut errors = BTreeMap::<_, Vec<_>>::new();
        for event in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
            let event = event.unwrap();
            let (message, target) = (&event["message"], &event["target"]);
            if message["level"] != "error" {
                continue;
            }
            let text = |value: &Value| value.as_str().unwrap().to_owned();
            let primary =
                message["spans"].as_array().unwrap().iter().find(|span| span["is_primary"] == true);
            errors.entry(text(&target["name"])).or_default().push(Diagnostic {
                headline: text(&message["message"]).lines().next().unwrap().to_owned(),
                rendered: text(&message["rendered"]),
                line: primary.and_then(|span| line_in(&target["src_path"], span)),
            });
        }
        errors
    }
}

fn line_in(file: &Value, span: &Value) -> Option<usize> {
    match span {
        Value::Null => None,
        _ if span["file_name"] == *file => span["line_start"].as_u64().map(|line| line as usize),
        _ => line_in(file, &span["expansion"]["span"]),
    }
}

impl Diagnostic {
    /// Whether it gives a reason, a repair, and a chapter of the guide that exists.
    pub fn teaches(&self) -> bool {
        let guide = read(&in_repository("src/guide.rs"));
        let chapter = (self.rendered.split_once("see: scoped_recall::guide::"))
            .and_then(|(_, rest)| rest.split_whitespace().next());
        self.rendered.contains("why: ")
            && self.rendered.contains("fix: ")
            && chapter.is_some_and(|chapter| guide.contains(&format!("pub mod {chapter} ")))
    }
}
