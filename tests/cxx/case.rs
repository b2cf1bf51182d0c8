//! Finds the programs in `cxx-tests/` and reads their directives.

use std::fs;
use std::path::{Path, PathBuf};

/// Folders that hold what tests use, and no tests.
const SUPPORT_FOLDER: &str = "parts";

/// One build of one program.
#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub sources: Vec<PathBuf>,
    pub flags: Vec<String>,
    pub env: Vec<(String, String)>,
    pub output: Vec<String>,
    pub compile_errors: Vec<String>,
    pub fails: bool,
    /// Why DPC++ cannot compile its device side.
    pub not_dpcpp: Option<String>,
    /// The checker's kinds of mistake that it makes on purpose, or `all`.
    pub unchecked: Vec<String>,
}

pub fn find(root: &Path) -> Vec<Case> {
    let mut files = Vec::new();
    collect(root, &mut files);
    files.sort();
    files.iter().flat_map(|file| read(root, file)).collect()
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with(SUPPORT_FOLDER) {
            collect(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "cpp") {
            files.push(path);
        }
    }
}

fn read(root: &Path, file: &Path) -> Vec<Case> {
    let text = fs::read_to_string(file).unwrap();
    let directive = |name: &str| -> Vec<String> {
        let prefix = format!("// {name}:");
        let lines = text.lines().filter_map(|line| line.trim_start().strip_prefix(&prefix));
        lines.map(|value| value.trim().to_owned()).collect()
    };
    let words = |name: &str| -> Vec<String> {
        directive(name).join(" ").split_whitespace().map(String::from).collect()
    };
    let others = words("SOURCES").into_iter().map(|name| file.with_file_name(name));
    let assignment = |text: &String| {
        let (name, value) = text.split_once('=').expect("ENV takes NAME=value");
        (name.to_owned(), value.to_owned())
    };
    let case = Case {
        name: file.strip_prefix(root).unwrap().display().to_string(),
        sources: std::iter::once(file.to_owned()).chain(others).collect(),
        flags: vec!["-O2".to_owned()],
        env: words("ENV").iter().map(assignment).collect(),
        output: directive("OUTPUT"),
        compile_errors: directive("COMPILE-ERROR"),
        not_dpcpp: directive("NOT-DPCPP").pop(),
        unchecked: words("UNCHECKED"),
        fails: text.lines().any(|line| line.trim() == "// FAILS"),
    };
    let builds = directive("FLAGS");
    if builds.is_empty() {
        return vec![case];
    }
    let with_flags = |flags: &String| Case {
        name: format!("{} {flags}", case.name),
        flags: flags.split_whitespace().map(String::from).collect(),
        ..case.clone()
    };
    builds.iter().map(with_flags).collect()
}
