//! Imports between the crate's modules run one way, also those that go through the re-exports of `lib.rs`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The modules, in the order in which the comment at the top of `lib.rs` lists them.
fn layers(lib: &str) -> Vec<&str> {
    let (_, list) = lib.split_once("those before it:").unwrap();
    let (list, _) = list.split_once('.').unwrap();
    list.split('`').skip(1).step_by(2).collect()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

/// The module that each name at the crate's root comes from.
fn homes(lib: &str) -> HashMap<&str, &str> {
    let mut homes: HashMap<_, _> = layers(lib).into_iter().map(|layer| (layer, layer)).collect();
    for export in lib.split("pub use ").skip(1) {
        let (export, _) = export.split_once(';').unwrap();
        let (module, names) = export.split_once("::").unwrap();
        homes.extend(words(names).map(|name| (name, module)));
    }
    homes
}

/// The first word of each path that `tree` stands for: `a` and `d` for `{a::{b, c}, d}`.
fn first_words(tree: &str) -> Vec<&str> {
    let Some(list) = tree.strip_prefix('{') else { return words(tree).take(1).collect() };
    let (mut found, mut depth, mut start) = (Vec::new(), 0, 0);
    for (place, letter) in list.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            ',' | '}' if depth == 0 => {
                found.extend(words(&list[start..place]).next());
                start = place + 1;
                if letter == '}' {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

/// The names that a file takes from the crate's root, which lies `depth` modules above it. What a macro expands to
/// in other crates, through `$crate`, is no import of this one.
fn names_from_root(source: &str, depth: usize) -> Vec<String> {
    let lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code = lines.collect::<Vec<_>>().join("\n").replace("$crate::", "");
    let code = code.replace(&"super::".repeat(depth), "crate::");
    code.split("crate::").skip(1).flat_map(first_words).map(String::from).collect()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_import_runs_up() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let (layers, homes) = (layers(&lib), homes(&lib));
    let rank = |module: &str| {
        let place = layers.iter().position(|&layer| layer == module);
        place.unwrap_or_else(|| panic!("the comment in lib.rs does not list `{module}`"))
    };
    let mut upward = Vec::new();
    for file in files_under(&root).into_iter().filter(|file| !file.ends_with("lib.rs")) {
        let module_path = file.strip_prefix(&root).unwrap().with_extension("");
        let modules: Vec<_> = module_path.iter().filter(|&name| name != "mod").collect();
        let own_rank = rank(modules[0].to_str().unwrap());
        for name in names_from_root(&fs::read_to_string(&file).unwrap(), modules.len()) {
            // Exported macros lie at the root, and belong to no layer.
            if homes.get(&*name).is_some_and(|home| rank(home) > own_rank) {
                upward.push(format!("{} imports {name}", module_path.display()));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn every_spelling_of_an_import_is_seen() {
    let source =
        "use crate::{text::{A, B}, Body};\n// crate::Left\nfn f(_: crate::Op, _: super::super::Use) {}";
    assert_eq!(names_from_root(source, 2), ["text", "Body", "Op", "Use"]);
}
