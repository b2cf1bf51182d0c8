//! The reader against real headers, their everyday variants and broken ones.

use integration_header::{Problem, read, write, write_registry};
use kernel_desc::{KernelInfo, ParamDesc, ParamKind, Registry, SourcePosition};
use std::fs;
use std::path::{Path, PathBuf};
use test_support::{Run, assert_mentions, checkout, llvm_tool, tempdir};

fn corpus_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(corpus_file(name)).unwrap()
}

fn corpus() -> Vec<String> {
    let names = fs::read_dir(corpus_file("")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> =
        names.map(|name| name.into_string().unwrap()).filter(|name| name.ends_with(".h")).collect();
    names.sort();
    assert_eq!(names.len(), 11);
    names
}

fn rows(registry: &Registry, kernel: &str) -> String {
    registry.get(kernel).unwrap().params.iter().map(|param| param.desc.to_string()).collect()
}

fn compiles(header: &Path, program: &str) {
    let folder = tempdir().unwrap();
    let source = folder.path().join("use.cpp");
    fs::write(&source, program).unwrap();
    llvm_tool("clang++")
        .args(["-std=c++17", "-fsyntax-only", "-Xclang", "-fsycl-is-host", "-I"])
        .arg(checkout().join("include"))
        .arg("-include")
        .args([header, &source])
        .succeeds();
}

#[test]
fn reads_todays_format() {
    let registry = read(&text("local_accessor.int.h")).unwrap();
    assert_eq!(
        rows(&registry, "_ZTS7Reverse"),
        "{accessor, 4064, 0}{pointer, 8, 32}{accessor, 6112, 40}"
    );
    assert_eq!(rows(&registry, "_ZTS9Broadcast"), "{pointer, 8, 0}{work_group_memory, 16, 8}");
    let reverse = &registry.kernels()[0];
    assert_eq!(reverse.size, Some(96));
    assert_eq!(reverse.position.as_ref().unwrap().to_string(), "local_accessor.cpp:14:36");
}

#[test]
fn reads_the_old_format() {
    let registry = read(&text("legacy_cl.int.h")).unwrap();
    assert_eq!(registry.kernels().len(), 3);
    assert_eq!(rows(&registry, "_ZTSZ4mainEUlvE_"), "{stream, 144, 0}");
    assert_eq!(registry.spec_constants().collect::<Vec<_>>(), [("::Radius", "_ZTS6Radius")]);
}

#[test]
fn reads_a_footer() {
    let registry = read(&text("spec_constants.footer.h")).unwrap();
    let constants: Vec<_> = registry.spec_constants().collect();
    assert_eq!(constants.len(), 3);
    assert!(constants.contains(&("::tune::window", "_ZN4tune6windowE")));
}

#[test]
fn reads_kernels_that_are_only_listed() {
    let header = r#"const char *kernel_names[] = {"a", "b", ""};
        unsigned kernel_args_sizes[] = {1, 1};
        kernel_param_desc_t kernel_signatures[] = {{kind_pointer, 8, 0}, {kind_std_layout, 4, 0}};"#;
    assert_eq!(rows(&read(header).unwrap(), "b"), "{std_layout, 4, 0}");
}

#[test]
fn line_ends_a_bom_and_formatting_change_nothing() {
    for name in corpus() {
        let clean = text(&name);
        let formatted =
            |style: &str| llvm_tool("clang-format").arg(style).arg(corpus_file(&name)).succeeds();
        for variant in [
            format!("\u{feff}{}", clean.replace('\n', "\r\n")),
            formatted("--style={BasedOnStyle: LLVM, ColumnLimit: 50}"),
            clean.replace('\n', "\r"),
            formatted("--style=Mozilla"),
        ] {
            assert_eq!(read(&variant).unwrap(), read(&clean).unwrap(), "{name}");
        }
    }
}

#[test]
fn header_to_registry_to_header_loses_nothing() {
    for name in corpus() {
        let registry = read(&text(&name)).unwrap();
        let stored = Registry::from_json(&registry.to_json()).unwrap();
        assert_eq!(read(&write_registry(&stored)).unwrap(), registry, "{name}");
    }
}

#[test]
fn headers_of_both_eras_compile_unchanged() {
    for name in corpus().iter().filter(|name| name.ends_with(".int.h")) {
        compiles(&corpus_file(name), "");
    }
    compiles(
        &corpus_file("legacy_cl.int.h"),
        "using Info = cl::sycl::detail::KernelInfo<filters::Fir<float, 8>>;
         static_assert(Info::getNumParams() == 3 && Info::getParamDesc(1).info == 32);
         static_assert(sycl::detail::SpecConstantInfo<Radius>::getName()[5] == 'R');
         int main() {
           auto kernel = [] {};
           static_assert(sycl::detail::KernelInfo<decltype(kernel)>::getParamDesc(0).info == 144);
         }",
    );
}

fn random_kernels(random: &mut fastrand::Rng, count: usize) -> Vec<KernelInfo> {
    const PARTS: [&str; 12] =
        ["_Z", "7", "\"", "'", "\\", "\n", "\r", "??/", "*/", "é", "};", "#include <x>"];
    let text = |random: &mut fastrand::Rng| -> String {
        (0..random.usize(1..6)).map(|_| PARTS[random.usize(..PARTS.len())]).collect()
    };
    let kernel = |index| {
        let name = format!("{index}.{}", text(random));
        let params = (0..random.usize(..5)).map(|_| {
            let kind = ParamKind::from_raw(random.i32(0..=8)).unwrap();
            ParamDesc { kind, info: random.i32(-9..9999), offset: random.i32(0..999) }
        });
        let mut kernel = KernelInfo::new(name, params);
        (kernel.size, kernel.esimd) = (random.bool().then(|| random.u32(..9999)), random.bool());
        kernel.position =
            Some(SourcePosition { file: text(random), line: 1, column: random.u32(..) });
        kernel
    };
    (0..count).map(kernel).collect()
}

#[test]
fn any_name_and_any_count_come_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in [0, 1, 2, 10_000] {
        let kernels = random_kernels(&mut random, count);
        assert!(read(&write(&kernels)).unwrap().kernels() == kernels);
    }
}

#[test]
fn odd_names_stay_text_for_the_compiler() {
    let mut kernels = random_kernels(&mut fastrand::Rng::with_seed(2), 200);
    for kernel in &mut kernels {
        let name = Some(kernel.name.clone());
        kernel.params.iter_mut().for_each(|p| p.name = name.clone());
    }
    let folder = tempdir().unwrap();
    let header = folder.path().join("odd.h");
    fs::write(&header, write(&kernels)).unwrap();
    let rows = kernels.iter().map(|kernel| kernel.params.len()).sum::<usize>() + 1;
    compiles(
        &header,
        &format!("static_assert(sizeof sycl::detail::kernel_signatures == 12 * {rows});"),
    );
}

#[test]
fn faults_have_a_position_and_a_cause() {
    let clean = text("local_accessor.int.h");
    for (from, to, message) in [
        ("kind_pointer, 8, 32", "kind_ptr, 8, 32", ["line 35, column 26", "`kind_ptr`"]),
        ("8, 32", "8, 99999999999", ["line 35", "`99999999999`"]),
        ("8, 32", "8 32", ["line 35", "expected `,`, found `32`"]),
        ("return 2;", "return 3;", ["_ZTS9Broadcast", "the table has 5"]),
        ("[i+3]", "[i+2]", ["_ZTS9Broadcast", "another kernel"]),
        ("getNumParams", "count", ["line 46", "no `getNumParams`"]),
    ] {
        assert_mentions(&read(&clean.replace(from, to)).unwrap_err().to_string(), &message);
    }
    assert!(matches!(read("int main() {}").unwrap_err().problem, Problem::NotAHeader));
}

#[test]
fn a_header_cut_short_is_refused() {
    let clean = text("legacy_cl.int.h");
    for end in clean.find("(cl) {").unwrap() + 6..=clean.rfind('}').unwrap() {
        assert!(read(&clean[..end]).is_err(), "cut at byte {end}");
    }
}

#[test]
fn what_survives_random_edits_can_be_written_back() {
    let mut random = fastrand::Rng::with_seed(3);
    let originals = ["legacy_cl.int.h", "spec_constants.footer.h", "stream.int.h"].map(text);
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut edited = originals[random.usize(..originals.len())].clone();
        let at = random.usize(..edited.len() - 4);
        let insert =
            ["", "\"", "'", "\\", "{", "}", "<", "/*", "#", "é", "-", "9"][random.usize(..12)];
        edited.replace_range(at..at + random.usize(..4), insert);
        if let Ok(registry) = read(&edited) {
            assert_eq!(read(&write_registry(&registry)).unwrap(), registry);
            accepted += 1;
        }
    }
    assert!((300..2700).contains(&accepted), "{accepted} edits were accepted");
}

#[test]
fn names_and_types_survive_a_header_unless_its_table_is_edited() {
    use kernel_desc::{Field, KernelInfo, Layout, Shape, Type};
    let fields = vec![Field::new("größe", 0, 0)];
    let types = vec![
        Type::new("Tag<'\"', '\\\\'>\n#endif", 4, 4, Shape::Scalar),
        Type::new("(lambda)", 4, 4, Shape::Record { fields }),
    ];
    let layout = Layout { types };
    let mut kernel = KernelInfo::new("_ZTS4Blur", layout.params().unwrap());
    (kernel.layout, kernel.reducers) = (Some(layout), vec!["sum".into()]);
    let header = write(std::slice::from_ref(&kernel));
    assert_eq!(read(&header).unwrap().kernels(), [kernel]);

    let edited = read(&header.replace("kind_std_layout, 4", "kind_std_layout, 2")).unwrap();
    assert_eq!((edited.kernels()[0].params[0].desc.info, &edited.kernels()[0].layout), (2, &None));
    let damaged = read(&header.replace(r#"\"params\":"#, "")).unwrap_err();
    assert!(matches!(damaged.problem, Problem::Registry(_)), "{damaged}");
}
