//! Each file in `cases/` is a test; `docs/internals/testing.md` lists its directives.

mod common;

use common::{Loaded, Memory};
use device_image::cpu_abi::Grid;
use device_image::job::{Job, SourceKernel};
use device_image::{Image, Target};
use kernel_desc::{ArgKind, Attributes, KernelInfo, ParamDesc, ParamKind};
use libtest_mimic::{Arguments, Trial};
use std::path::{Path, PathBuf};
use test_support::{Failure, assert_mentions};

fn main() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut trials = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let case = Case { text: std::fs::read_to_string(&path).unwrap(), path };
        let mut builds: Vec<String> = case.directives("FLAGS").map(str::to_owned).collect();
        builds.extend(builds.is_empty().then(|| "-O2".to_owned()));
        for flags in builds {
            let (name, case) =
                (format!("{} {flags}", case.path.file_name().unwrap().display()), case.clone());
            trials.push(Trial::test(name, move || {
                case.check(&flags);
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

#[derive(Clone)]
struct Case {
    path: PathBuf,
    text: String,
}

impl Case {
    fn directives<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let start = format!("{name}: ");
        let comments = self.text.lines().filter_map(|line| {
            ["// ", "; "].iter().find_map(|opener| line.trim().strip_prefix(opener))
        });
        comments.filter_map(move |comment| comment.strip_prefix(&start))
    }

    fn checks(&self, directive: &str) -> bool {
        self.directives(directive).chain(self.directives(&format!("{directive}-NOT"))).count() > 0
    }

    /// The result of a step, unless the case expects it to fail and it fails as expected.
    fn outcome<T>(&self, directive: &str, result: Result<T, Failure>) -> Option<T> {
        let expected: Vec<&str> = self.directives(directive).collect();
        match result {
            Ok(_) if !expected.is_empty() => panic!("expected the error {expected:?}"),
            Ok(value) => return Some(value),
            Err((_, message)) if expected.is_empty() => panic!("{message}"),
            Err((_, message)) => assert_mentions(&message, &expected),
        }
        None
    }

    fn check_text(&self, directive: &str, text: &str) {
        assert_mentions(text, &self.directives(directive).collect::<Vec<_>>());
        for unwanted in self.directives(&format!("{directive}-NOT")) {
            assert!(!text.contains(unwanted), "did not expect {unwanted:?} in:\n{text}");
        }
    }

    fn check(&self, flags: &str) {
        let bitcode = common::bitcode(&self.path, &flags.split(' ').collect::<Vec<_>>());
        let job = if self.path.extension().is_some_and(|extension| extension == "cpp") {
            Job::Package { kernels: self.kernels(), exports: Vec::new() }
        } else {
            Job::Import
        };
        let Some(image) = self.outcome("ERROR", common::run(job, &[&bitcode])) else { return };

        if let Some(code) =
            self.outcome("CPU-ERROR", common::compile(&[&image], common::native(), None))
        {
            self.launch_all(&image, &Loaded::new(code));
        }
        let processors = [("X86", "x86-64-v3"), ("AVX512", "znver4"), ("FP16", "sapphirerapids")];
        for (directive, processor) in processors {
            if cfg!(target_arch = "x86_64") && self.checks(directive) {
                let target = Target::Cpu { processor: processor.into() };
                let code = common::compile(&[&image], target, None).unwrap();
                self.check_text(directive, &common::disassembly(&code));
            }
        }

        let cuda = common::compile(&[&image], Target::Cuda { sm: 75 }, None);
        if let Some(code) = self.outcome("GPU-ERROR", cuda) {
            let ptx = test_support::check_ptx(&image, &code);
            self.check_text("PTX", &ptx);
            self.check_text("PTX-LOOP", ptx.split_once(":\n").unwrap_or_default().1);
            let large = ptx.split(".entry").filter(|entry| entry.contains("$large("));
            self.check_text("PTX-LARGE", &large.collect::<String>());
        }

        for (directive, processor) in [("GFX9", "gfx90a"), ("GFX11", "gfx1100")] {
            let target = Target::Hip { processor: processor.into() };
            if let Some(code) = self.outcome("GPU-ERROR", common::compile(&[&image], target, None))
            {
                test_support::check_code_object(&image, &code);
                let reasons = code.kernels.iter().filter_map(|kernel| kernel.unsupported.clone());
                self.check_text("HIP-LACKS", &reasons.collect::<String>());
                if self.checks(directive) {
                    self.check_text(directive, &common::disassembly(&code));
                }
            }
        }
    }

    /// The uses of `kernel.h`'s macro.
    fn kernels(&self) -> Vec<SourceKernel> {
        let names =
            self.text.lines().filter_map(|line| line.strip_prefix("KERNEL(")?.split(',').next());
        let pointer = ParamDesc { kind: ParamKind::Pointer, info: 8, offset: 0 };
        let kernel = |name| SourceKernel {
            info: KernelInfo::new(mangled(name), [pointer]),
            attributes: Attributes::default(),
        };
        names.map(kernel).collect()
    }

    fn launch_all(&self, image: &Image, loaded: &Loaded) {
        let mut data = Memory::new(1 << 20, 0);
        let address = (data.start() as usize).to_le_bytes();
        if let Some(constructor) = &image.constructor {
            // SAFETY: a constructor has no parameters.
            assert!(unsafe { loaded.launch(constructor, grid(&[]), &[]) });
        }
        for line in self.directives("LAUNCH") {
            let mut words: Vec<&str> = line.split(' ').collect();
            let traps = words.pop_if(|last| *last == "traps").is_some();
            let kernel = image.kernel(words[0]).or_else(|| image.kernel(&mangled(words[0])));
            let signature = &kernel.expect(line).signature;
            assert!(signature.args.iter().all(|arg| arg.kind == ArgKind::GlobalPointer));
            let arguments = address.repeat(signature.args.len());
            // SAFETY: every parameter is a pointer, and the cases stay within `data`.
            let passed = unsafe { loaded.launch(&signature.name, grid(&words[1..]), &arguments) };
            assert_eq!(passed, !traps, "{line}");
        }
    }
}

fn mangled(name: &str) -> String {
    format!("_ZTS{}{name}", name.len())
}

/// Reads a count and a group size such as `4x2 8x8`, with whatever is left out being 1.
fn grid(words: &[&str]) -> Grid {
    let [count, group_size] = [0, 1].map(|index| {
        let mut sizes = words.get(index).into_iter().flat_map(|word| word.split('x'));
        [(); 3].map(|()| sizes.next().map_or(1, |size| size.parse().unwrap()))
    });
    Grid { count, group_size }
}
