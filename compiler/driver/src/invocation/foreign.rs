//! Flags that projects pass to other SYCL compilers.

use super::flags::matches;

pub enum FlagMapping {
    /// Clang's flags of the same meaning; none if it holds here anyway.
    Mapped(&'static [&'static str]),
    /// It tunes something that olsycl does not have.
    Ignored,
    /// Ignoring it would give another program, or the wrong kind of output, for this reason.
    Refused(&'static str),
}

const MAPPED: [(&str, &[&str]); 14] = [
    ("-fsycl -fsycl-unnamed-lambda -sycl-std=2020 -lsycl", &[]),
    ("-qopenmp -fiopenmp", &["-fopenmp"]),
    (
        "-W?sycl-* -W?incorrect-sub-group-size -R?debug-disables-optimization -diag-* --intel \
         -static-intel -shared-intel -no-intel-lib* -fma",
        &[],
    ),
    ("-qtbb -tbb", &["-ltbb"]),
    ("-qno-openmp -fno-iopenmp", &["-fno-openmp"]),
    ("-qno-openmp-simd", &["-fno-openmp-simd"]),
    ("-qopenmp-simd", &["-fopenmp-simd"]),
    ("-xHost -xhost", &["-march=native"]),
    ("-fp-model=fast*", &["-ffast-math", "-fno-finite-math-only"]),
    ("-fp-model=precise -fp-model=source", &["-fno-fast-math"]),
    ("-fp-model=consistent -no-fma", &["-fno-fast-math", "-ffp-contract=off"]),
    ("-fp-model=strict", &["-ffp-model=strict"]),
    ("-fp-speculation=safe", &["-ffp-exception-behavior=maytrap"]),
    ("-fp-speculation=strict", &["-ffp-exception-behavior=strict"]),
];

const REFUSED: [(&str, &str); 11] = [
    (
        "-fsycl-device-only -fsycl-host-only -fsycl-link -fsycl-link=* -fsycl-link-targets=* \
         -fsycl-add-targets=* --offload-device-only --offload-host-only --offload-link \
         --cuda-device-only --cuda-host-only",
        "olsycl++ keeps host and device code in one object",
    ),
    ("-fintelfpga -fsycl-targets=spir64_fpga*", "olsycl has no FPGA devices"),
    ("-qmkl* -mkl -mkl=*", "olsycl does not provide oneMKL"),
    (
        "-fsycl-pstl-offload* --acpp-stdpar*",
        "olsycl does not offload std::execution's algorithms; without the flag, the host runs them",
    ),
    ("--acpp-pcuda* -fsycl-cuda-compat*", "olsycl++ does not compile CUDA"),
    (
        "-fsycl-default-sub-group-size*",
        "give the kernels that need a size [[sycl::reqd_sub_group_size(N)]]",
    ),
    ("-fsycl-host-compiler*", "clang compiles the host side; give it flags with -Xarch_host"),
    ("-Xsycl-target-frontend*", "give flags to the device pass with -Xarch_device"),
    ("--acpp-export-all", "declare the functions that other files' kernels call SYCL_EXTERNAL"),
    ("-fno-sycl", "SYCL is always on, and a source that has none is compiled as by clang"),
    ("-sycl-std=*", "olsycl implements SYCL 2020"),
];

/// These choose targets or tools, tune code or its packaging, or allow what is an error here.
const IGNORED: &str = "-fsycl-targets=* -fsycl-force-target=* -fsycl-device-code-split* \
    -fno-sycl-device-code-split* -f?sycl-dead-args-optimization -f?sycl-early-optimizations \
    -f?sycl-id-queries-* -f?sycl-rdc -fsycl-max-parallel-link-jobs=* -f?sycl-device-lib* \
    -fsycl-device-obj=* -f?sycl-use-bitcode -f?sycl-instrument-device-code -f?sycl-libspirv* \
    -fsycl-embed-ir -f?sycl-link-huge-device-code -fsycl-optimize-non-user-code \
    -f?sycl-force-inline-kernel-lambda -f?sycl-remove-unused-external-funcs -f?sycl-allow-* \
    -fsycl-enable-function-pointers -f?sycl-esimd* -f?sycl-explicit-simd \
    -f?sycl-decompose-functor -fsycl-fp32-prec-sqrt -fsycl-fp64-conv-emu -f?sycl-use-footer \
    -fsycl-footer-path=* -fsycl-use-main-file-name -fsycl-range-rounding=* \
    -fsycl-disable-range-rounding -fsycl-exp-range-rounding -fno-sycl-unnamed-lambda \
    -f?sycl-add-default-spec-consts-image -fno-sycl-pstl-offload -Xs* -Xcuda-ptxas \
    --acpp-targets=* --acpp-platform=* --acpp-gpu-arch=* --acpp-clang=* --acpp-clang-include-path=* \
    --acpp-nvcxx=* --acpp-cpu-cxx=* --acpp-cuda-path=* --acpp-rocm-path=* --acpp-config-file* \
    --acpp-use-accelerated-cpu --acpp-explicit-multipass --acpp-no-warn-* \
    --offload-* --cuda-* --rocm-* -f?gpu-rdc -ftarget-* -foffload-fp32-prec-* \
    -flink-huge-device-code -f?preview-breaking-changes -nolibsycl -xCORE-* -xAVX* -xSSE* -ax* \
    -xCOMMON-AVX512 -xskylake* -xcascadelake -xicelake* -xtigerlake -xalderlake -xsapphirerapids \
    -xemeraldrapids -xgraniterapids -?ipo -qopt-* -qno-opt-* -qoverride-limits -fimf-* -?vec \
    -vec-threshold* -?ftz -?prec-div -?prec-sqrt -unroll* -traceback -f?system-debug \
    -fp-speculation=fast";

/// The other compilers' families of flags, in which one that is not listed above may do anything.
const FAMILIES: &str = "-f?sycl* --acpp-* -fp-model=* -fp-speculation=*";

/// Whether the word after `name` is its value.
pub fn takes_value(name: &str) -> bool {
    matches("-Xsycl-target-* -Xs -Xspirv-translator* -Xcuda-ptxas -fp-model -diag-disable", name)
}

/// What to do with a flag and its value, unless it is clang's own business.
pub fn translate(name: &str, value: Option<&str>) -> Option<FlagMapping> {
    let renamed = ["--hipsycl-", "--opensycl-"].iter().find_map(|start| name.strip_prefix(start));
    let spelling = match (renamed, value) {
        (Some(rest), _) => format!("--acpp-{rest}"),
        (_, Some(value)) if name == "-fp-model" => format!("{name}={value}"),
        (_, Some(value)) if name == "-Xclang" && matches("-f?sycl-allow-*", value) => value.into(),
        _ => name.to_owned(),
    };
    let fits = |patterns| matches(patterns, &spelling);
    let tunes = |flags: &str| flags.split(' ').all(|flag| matches("-O* -g* -W*", flag));
    if let Some((_, flags)) = MAPPED.iter().find(|(patterns, _)| fits(patterns)) {
        Some(FlagMapping::Mapped(flags))
    } else if fits("-Xsycl-target-frontend*") && value.is_some_and(tunes) {
        Some(FlagMapping::Ignored)
    } else if let Some((_, why)) = REFUSED.iter().find(|(patterns, _)| fits(patterns)) {
        Some(FlagMapping::Refused(why))
    } else if fits(IGNORED) {
        Some(FlagMapping::Ignored)
    } else {
        fits(FAMILIES).then_some(FlagMapping::Refused(
            "it may change what is built, and olsycl has nothing like it; leave it out",
        ))
    }
}
