//! A user with a cache of their own, and a code generator that counts its compiles.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use test_support::{HELPER, Run, TempDir, checkout, llvm_tool, olsycl_cxx, on_cpu, stage, tempdir};

/// How many kernels the program has.
pub const KERNELS: usize = 2;

/// A file that all tests share: `program1`, `program2`, `neighbour3`, `neighbour4`, `faults.so` or
/// `workers.so`.
pub fn built(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME"));
        fs::create_dir_all(&folder).unwrap();
        let source = |name| checkout().join("tests/cache").join(name);
        let build = |mut compiler: Command, args: &str, source: &Path| {
            compiler.current_dir(&folder).args(args.split(' ')).arg(source).succeeds()
        };
        build(llvm_tool("clang"), "-shared -fPIC -o faults.so", &source("faults.c"));
        build(llvm_tool("clang"), "-shared -fPIC -o workers.so", &source("workers.c"));
        for edit in [3, 4] {
            let args = format!("-O2 -DEDITED={edit} -o neighbour{edit}");
            build(olsycl_cxx(), &args, &source("neighbour.cpp"));
        }
        build(olsycl_cxx(), "-O2 -c", &source("program.cpp"));
        for amount in 1..=2 {
            let callee = folder.join("callee.cpp");
            fs::write(&callee, format!("SYCL_EXTERNAL int amount() {{ return {amount}; }}"))
                .unwrap();
            build(olsycl_cxx(), &format!("-O2 program.o -o program{amount}"), &callee);
        }
        folder
    });
    FOLDER.join(name)
}

pub struct User(TempDir);

impl User {
    pub fn new() -> Self {
        let user = Self(tempdir().unwrap());
        fs::create_dir_all(user.helper().parent().unwrap()).unwrap();
        // The loader splits its list at spaces, which the checkout's path may have.
        std::os::unix::fs::symlink(built("workers.so"), user.path("workers.so")).unwrap();
        user.before_each_start("");
        user
    }

    /// Has the code generator run this shell code first.
    pub fn before_each_start(&self, code: &str) {
        let text = "unset LD_PRELOAD LD_LIBRARY_PATH; sh -c 'echo >>starts'";
        fs::write(
            self.path("helper.sh"),
            format!("{text}\n{code}\nLD_PRELOAD=./workers.so exec \"$REAL_HELPER\" \"$@\"\n"),
        )
        .unwrap();
        // A link, since a file that another thread's child holds open for writing cannot be run.
        let _ = std::os::unix::fs::symlink(checkout().join("tests/cache/helper.sh"), self.helper());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The code generator of the user's install.
    pub fn helper(&self) -> PathBuf {
        self.path("prefix").join(HELPER)
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = on_cpu(program);
        command.current_dir(&self.0).env("OLSYCL_CACHE_DIR", self.path("cache"));
        command.env("OLSYCL_PREFIX", self.path("prefix"));
        command.env("REAL_HELPER", stage().join(HELPER)).env("USER_FOLDER", self.0.path());
        command.env("OLSYCL_COMPILE_THREADS", "1");
        command
    }

    pub fn program(&self) -> Command {
        self.command(&built("program1"))
    }

    pub fn program_with(&self, fault: &str) -> Command {
        let mut program = self.program();
        // The loader splits this list at spaces, which the checkout's path may have.
        let _ = std::os::unix::fs::symlink(built("faults.so"), self.path("faults.so"));
        program.env("LD_PRELOAD", "./faults.so").env("FAULT", fault);
        program
    }

    /// How often the helper has been started.
    pub fn starts(&self) -> usize {
        fs::read(self.path("starts")).map_or(0, |log| log.len())
    }

    /// How many processes of the user's helpers are alive.
    pub fn helpers(&self) -> usize {
        let variable = format!("USER_FOLDER={}\0", self.0.path().display());
        let is_ours = |process: &PathBuf| {
            let read = |name| fs::read(process.join(name)).unwrap_or_default();
            let has = |name, text: &str| String::from_utf8_lossy(&read(name)).contains(text);
            has("cmdline", "olsycl-codegen") && has("environ", &variable)
        };
        fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path()).filter(is_ours).count()
    }

    /// How many compiles there have been since the last call.
    pub fn compiles(&self) -> usize {
        let count = fs::read(self.path("compiles")).map_or(0, |log| log.len());
        fs::write(self.path("compiles"), "").unwrap();
        count
    }

    /// Runs `program`, which must give the right answer, and counts the compiles.
    #[track_caller]
    pub fn compiles_of(&self, program: &mut Command) -> usize {
        assert_eq!(program.succeeds(), "1 7\n");
        self.compiles()
    }

    #[track_caller]
    pub fn run(&self) -> usize {
        self.compiles_of(&mut self.program())
    }

    /// The files of compiled code, and any litter among them.
    pub fn entries(&self) -> Vec<PathBuf> {
        let listing = self.path("cache/code").read_dir().unwrap().map(|file| file.unwrap().path());
        let mut files: Vec<_> = listing.filter(|file| !file.ends_with("tally")).collect();
        files.sort();
        files
    }
}

pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "{what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

pub fn set_age(path: &Path, days: u32) {
    let age = Duration::from_secs(86_400) * days;
    fs::File::open(path).unwrap().set_modified(std::time::SystemTime::now() - age).unwrap();
}
