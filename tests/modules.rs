//! Each module imports only what the table in `docs/architecture.md` allows.

use std::{collections::BTreeSet, fs, path::Path};

#[test]
fn each_module_imports_what_the_architecture_says() {
    let table = include_str!("../docs/architecture.md");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for folder in fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()) {
        if folder.is_dir() {
            let module = folder.file_name().unwrap().to_str().unwrap();
            let row = table.lines().find(|row| row.starts_with(&format!("| `{module}` |")));
            let cell = row.expect(module).rsplit(" | ").next().unwrap();
            let allowed = cell.split('`').skip(1).step_by(2).map(String::from).collect();

            let mut imported = imports_under(&folder, 1);
            imported.remove(module);
            assert_eq!(imported, allowed, "the imports of `{module}`");
        }
    }
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{a::{X, Y}, b};\nfn f() { super::super::c::g(); super::near(); }\n\
                // crate::comment\nmod m {\n    use super::super::near;\n}\nmacro_rules! m { () => { $crate::Public } }";
    assert!(imports(code, 2).iter().eq(["a", "b", "c"]));
}

/// `depth` is that of the folder's `mod.rs` below the crate's root.
fn imports_under(folder: &Path, depth: usize) -> BTreeSet<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| match path.extension() {
            None => imports_under(&path, depth + 1),
            Some(extension) if extension == "rs" && !path.ends_with("tests.rs") => {
                let depth = depth + usize::from(!path.ends_with("mod.rs"));
                imports(&fs::read_to_string(path).unwrap(), depth)
            }
            Some(_) => BTreeSet::new(),
        })
        .collect()
}

/// The names that `code` takes from the crate's root, which is `depth` times `super` away.
fn imports(code: &str, depth: usize) -> BTreeSet<String> {
    let mut in_inline_module = false;
    let from_root = |line: &str| {
        in_inline_module |= !line.starts_with(' ') && line.contains("mod ") && line.ends_with('{');
        in_inline_module &= line != "}";
        let to_root = "super::".repeat(depth + usize::from(in_inline_module));
        line.replace("$crate::", "").replace(&to_root, "crate::")
    };
    let is_code = |line: &&str| !line.trim_start().starts_with("//");
    let code: String = code.lines().filter(is_code).map(from_root).collect();
    let name = |path: &str| {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().map(String::from)
    };
    let mut names = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        names.extend(name(path));
        let mut nesting = 0;
        for (at, character) in path.char_indices() {
            nesting += i32::from(character == '{') - i32::from(character == '}');
            match (nesting, character) {
                (0, _) => break,
                (1, '{' | ',') => names.extend(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}
