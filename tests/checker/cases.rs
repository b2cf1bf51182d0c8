//! Runs each case in `programs/`, and compares its reports with the comments that `case.hpp`
//! describes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use test_support::{Run, assert_mentions, checkout, olsycl_cxx, on_cpu};

const KEYWORDS: [&str; 4] = ["error: ", "warning: ", "with -g: ", "no exception"];

struct Case {
    name: String,
    /// Its comments, each starting with one of the keywords.
    notes: Vec<String>,
    /// The file and the line that is marked HERE.
    marked: Option<String>,
}

fn folder() -> PathBuf {
    checkout().join("tests/checker/programs")
}

fn cases_in(file: &str) -> Vec<Case> {
    let text = std::fs::read_to_string(folder().join(file)).unwrap();
    let (mut cases, mut is_heading) = (Vec::<Case>::new(), false);
    for (line, number) in text.lines().zip(1..) {
        if let Some((name, _)) = line.strip_prefix("CASE(").and_then(|it| it.split_once(')')) {
            cases.push(Case { name: name.into(), notes: Vec::new(), marked: None });
            is_heading = true;
            continue;
        }
        let Some(case) = cases.last_mut() else { continue };
        let comment = line.trim().strip_prefix("// ").filter(|_| is_heading);
        is_heading = comment.is_some();
        match (comment, case.notes.last_mut()) {
            (Some(text), _) if KEYWORDS.iter().any(|it| text.starts_with(it)) => {
                case.notes.push(text.into());
            }
            (Some(text), Some(note)) => *note += &format!(" {text}"),
            _ if line.ends_with("// HERE") => case.marked = Some(format!("{file}:{number}:")),
            _ => {}
        }
    }
    cases
}

fn build(name: &str, flags: &[&str]) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    olsycl_cxx()
        .current_dir(folder())
        .args(flags)
        .arg("main.cpp")
        .arg("-o")
        .arg(&program)
        .succeeds();
    program
}

static OPTIMISED: LazyLock<PathBuf> = LazyLock::new(|| build("checker-O2", &["-O2"]));
static WITH_LINES: LazyLock<PathBuf> = LazyLock::new(|| build("checker-O0", &["-O0", "-g"]));

/// With one thread, a race is always found between the same two work-items.
fn checked(program: &Path, case: &str, setting: &str) -> Command {
    let mut run = on_cpu("timeout");
    run.arg("120")
        .arg(program)
        .arg(case)
        .env("OLSYCL_CHECK", setting)
        .env("OLSYCL_NUM_THREADS", "1");
    run
}

fn without_positions(report: &str) -> String {
    let mut words: Vec<String> = Vec::new();
    for word in report.split(' ') {
        if !word.contains(".hpp:") {
            words.push(word.into());
            continue;
        }
        words.pop_if(|last| last == "at");
        *words.last_mut().unwrap() += if word.ends_with(',') { "," } else { "" };
    }
    words.join(" ")
}

fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return text == pattern };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).any(|at| text.get(at..).is_some_and(|end| fits(end, rest)))
}

fn judge(case: &Case, has_lines: bool) -> Result<(), String> {
    let program = if has_lines { &WITH_LINES } else { &OPTIMISED };
    let (output, succeeded) = checked(program, &case.name, "all").outcome();
    let reports: Vec<&str> = output.lines().filter_map(|it| it.strip_prefix("olsycl: ")).collect();
    let noted = |keyword: &'static str| case.notes.iter().filter(move |it| it.starts_with(keyword));
    let wanted: Vec<_> = noted("error: ").chain(noted("warning: ")).collect();
    let fails = noted("error: ").count() > 0;
    let first = reports.first().copied().unwrap_or_default();
    let position = first.split(' ').find(|word| word.contains(".hpp:")).unwrap_or_default();
    let shows_source = case.marked.as_ref().is_none_or(|marked| position.contains(marked))
        && noted("with -g: ").all(|note| first.contains(&note["with -g: ".len()..]));
    let is_right = reports.len() == wanted.len()
        && reports.iter().zip(wanted).all(|(own, pattern)| fits(&without_positions(own), pattern))
        && succeeded != fails
        && output.contains("errc::kernel") == (fails && noted("no exception").count() == 0)
        && (shows_source || !has_lines);
    is_right.then_some(()).ok_or_else(|| format!("{}, with -g {has_lines}:\n{output}", case.name))
}

fn judge_all(file: &str, least: usize) {
    let cases = cases_in(file);
    assert!(cases.len() >= least);
    let outcomes = cases.iter().flat_map(|case| [false, true].map(|lines| judge(case, lines)));
    let failures: Vec<String> = outcomes.filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn bad_accesses() {
    judge_all("accesses.hpp", 27);
}

#[test]
fn races() {
    judge_all("races.hpp", 15);
}

#[test]
fn unwritten_memory() {
    judge_all("unwritten.hpp", 13);
}

#[test]
fn partial_barriers() {
    judge_all("barriers.hpp", 5);
}

#[test]
fn host_mistakes() {
    judge_all("host.hpp", 10);
}

#[test]
fn correct_programs_get_no_report_on_any_number_of_threads() {
    judge_all("correct.hpp", 10);
    for case in cases_in("correct.hpp") {
        assert_eq!(
            checked(&OPTIMISED, &case.name, "all").env("OLSYCL_NUM_THREADS", "4").succeeds(),
            ""
        );
    }
}

#[test]
fn each_kind_can_be_left_out() {
    for (case, kind) in [
        ("missing_barrier", "races"),
        ("half_a_tile", "unwritten"),
        ("early_return", "barriers"),
        ("two_queues", "dependencies"),
        ("never_freed", "leaks"),
        ("host_reads_device", "host,-leaks"),
    ] {
        assert_eq!(checked(&OPTIMISED, case, &format!("all,-{kind}")).succeeds(), "", "{case}");
    }
    assert_mentions(&checked(&OPTIMISED, "past_end", "all,racs").fails(), &["\"racs\""]);
}

#[test]
fn keep_going_fails_the_run_and_not_the_launch() {
    let output = checked(&OPTIMISED, "past_end", "all,keep-going").fails();
    assert!(output.contains("`in[64]`") && !output.contains("errc::kernel"), "{output}");
}

#[test]
fn a_missing_install_is_not_blamed_on_targets() {
    let empty = test_support::tempdir().unwrap();
    let mut run = checked(&OPTIMISED, "past_end", "all");
    run.env("OLSYCL_PREFIX", empty.path()).env("OLSYCL_CACHE_DIR", empty.path());
    let (output, _) = run.outcome();
    assert!(output.contains("install LLVM") && !output.contains("--targets"), "{output}");
}
