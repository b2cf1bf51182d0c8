//! `--help`, `--version` and completions.

use test_support::llvm::MAJOR;
use test_support::{Run, assert_mentions, command, olsycl, olsycl_cxx, stage};

#[test]
fn each_command_has_help_and_both_names_give_the_version() {
    let help = olsycl().arg("--help").succeeds();
    for name in ["c++", "devices", "inspect", "header", "check", "prefix", "completions"] {
        assert_mentions(&help, &[&format!("\n  {name} ")]);
        assert_mentions(
            &olsycl().args([name, "--help"]).succeeds().to_lowercase(),
            &["usage: olsycl"],
        );
    }
    assert_mentions(&olsycl().fails(), &["Usage: olsycl"]);
    assert_mentions(&olsycl().arg("devises").fails(), &["'devices'"]);
    assert_mentions(&olsycl().args(["--", "c++"]).fails(), &["Usage: olsycl"]);
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(olsycl().arg("--version").succeeds(), format!("olsycl {version}\n"));
    let clang = format!("clang version {MAJOR}");
    assert_mentions(&olsycl_cxx().arg("--version").succeeds(), &[version, &clang]);
}

#[test]
fn the_installed_scripts_complete_commands_and_flags() {
    let share = stage().join("share");
    let complete = |line: &str| {
        let script = r#". "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _olsycl olsycl "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}""#;
        let mut bash = command("bash");
        bash.args(["-c", script]).arg(share.join("bash-completion/completions/olsycl"));
        bash.args(line.split(' ')).succeeds()
    };
    assert_eq!(complete("olsycl dev"), "devices\n");
    assert_eq!(complete("olsycl inspect --l"), "--lanes\n");
    for (shell, file) in
        [("zsh", "zsh/site-functions/_olsycl"), ("fish", "fish/vendor_completions.d/olsycl.fish")]
    {
        let script = olsycl().args(["completions", shell]).succeeds();
        assert_mentions(&script, &["inspect", "lanes"]);
        assert_eq!(std::fs::read_to_string(share.join(file)).unwrap(), script);
    }
    // Unlike the others, zsh offers no files unless it is told to.
    assert_mentions(&olsycl().args(["completions", "zsh"]).succeeds(), &["and files:_files"]);
}
