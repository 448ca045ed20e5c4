//! Finds the cases, and copies them into the pages that quote them.
//!
//! A case is `refused/NAME.rs`, its snapshot `refused/NAME.stderr`, and its twin
//! `accepted/NAME.rs`. A page quotes one between `<!-- refused: NAME -->` or
//! `<!-- accepted: NAME -->` and `<!-- end -->`.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Starts the comment that says which error the line above it must give.
pub const MARK: &str = "//~^ ";

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The text of a file, with Unix line ends.
pub fn read(path: &Path) -> String {
    let text = fs::read_to_string(path);
    text.unwrap_or_else(|error| panic!("{}: {error}", path.display())).replace("\r\n", "\n")
}

/// The files with this extension in a folder of the repository, by name.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(in_repository(folder)).expect(folder);
    let mut paths: Vec<_> = entries.map(|entry| entry.expect(folder).path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    paths
}

/// A file's name without its extension.
pub fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).expect("a file name")
}

/// The pages that quote cases.
pub fn pages() -> Vec<PathBuf> {
    [files("docs/guide", "md"), vec![in_repository("README.md")]].concat()
}

/// `page`, with every quotation as the cases have it now.
pub fn with_fresh_quotes(page: &str) -> String {
    let mut fresh = String::new();
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        fresh += &format!("{line}\n");
        let request = line.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
        if let Some((folder, name)) = request.and_then(|request| request.split_once(": ")) {
            let end = lines.find(|line| *line == "<!-- end -->").expect("a quotation's end");
            fresh += &format!("{}{end}\n", quote(folder, name));
        }
    }
    fresh
}

fn quote(folder: &str, name: &str) -> String {
    let file = |extension| read(&in_repository(&format!("ui-tests/{folder}/{name}.{extension}")));
    let program: String =
        file("rs").split_inclusive('\n').filter(|line| !line.contains(MARK)).collect();
    if folder == "accepted" {
        return format!("```rust\n{program}```\n");
    }
    // What follows quotes the bound or the impl in this crate's source, and teaches nothing more.
    let output = file("stderr");
    let lesson: String = output
        .split_inclusive('\n')
        .take_while(|line| !line.starts_with("note: ") && !line.starts_with("help: the trait"))
        .collect();
    format!("```rust,compile_fail\n{program}```\n\n```text\n{lesson}```\n")
}
