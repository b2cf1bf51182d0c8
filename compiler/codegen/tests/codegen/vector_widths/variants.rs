//! Every variant that the runtime may try gives what scalar code gives.

use super::overlap::Layout;
use super::source::{self, INPUTS, ITEMS, Kind};
use super::{NAME, compile, launches, package, results};
use crate::common;
use device_image::job::{Compile, Job};
use device_image::version::{Variant, Version};
use device_image::{Code, Image};
use fastrand::Rng;
use std::collections::BTreeSet;

const CALLS: [&str; 16] = [
    "__builtin_expf(x)",
    "__builtin_logf(x)",
    "__builtin_powf(x, y)",
    "__builtin_powf(x, (float)(b % 33) / 2 - 8)",
    "__builtin_powf(x, (float)(u % 9))",
    "__builtin_fmodf(x, y)",
    "__builtin_erff(x)",
    "__builtin_sinf(x)",
    "__builtin_log2((double)x * y)",
    "__builtin_pow(x, y)",
    "__olsycl_approximate(1 / __builtin_sqrtf(x), 2)",
    "__olsycl_approximate(1 / __builtin_sqrt((double)x * y), 2)",
    "__olsycl_approximate(1 / __builtin_sqrtf(x), ~0U)",
    "__olsycl_approximate(__builtin_powf(x, y), ~0U)",
    "__olsycl_approximate(__builtin_cosf(x), ~0U)",
    "__olsycl_approximate(__builtin_logf(x), 8192)",
];

/// A kernel of maths calls on numbers of every kind, in a loop and in a branch.
fn maths_kernel(random: &mut Rng, layout: Layout) -> String {
    let mut calls = CALLS;
    random.shuffle(&mut calls);
    let steps = calls[..8].iter().map(|call| {
        let test = ["true", "true", "b & 4"][random.usize(..3)];
        format!("if ({test}) {{ const float x = real(a), y = real(b); b = bits({call}) + a; a = a * 77 + b; }}\n")
    });
    let steps: String = steps.collect();
    let [to, from] = [(); 2].map(|()| layout.place(random));
    format!(
        "static float real(unsigned n) {{
           const float unusual[] = {{0, -0.0F, 1, 1e-40F, -1e-40F, __builtin_inff()}};
           return n % 64 < 6 ? unusual[n % 64] : n % 4 ? (float)(n >> 8) * 0x1p-21F : __builtin_bit_cast(float, n);
         }}
         static unsigned bits(float x) {{ return x != x ? 1 : __builtin_bit_cast(unsigned, x); }}
         static void body(unsigned *data, unsigned *p, unsigned *q) {{
           __olsycl_range_kernel();
           const unsigned i = global_id(1) * __olsycl_global_size(0) + global_id(), u = data[0];
           unsigned a = data[i], b = data[i + {ITEMS}];
           for (unsigned round = 0; round < u % 3 + 1; ++round) {{ {steps} }}
           {to} = {from} + a;
           data[{INPUTS} + i] = b;
         }}
         struct K {{ unsigned *data, *p, *q; }};
         [[clang::sycl_kernel_entry_point(K)]] void entry(K k) {{ body(k.data, k.p, k.q); }}\n"
    )
}

fn compile_variant(image: &Image, variant: Variant) -> Code {
    let (kernels, version) = (vec![NAME.into()], Version { variant, ..Version::default() });
    let job = Job::Compile(Compile { kernels, version, ..Compile::whole(common::native()) });
    common::run(job, &[&image.to_bytes()]).unwrap().code.remove(0)
}

/// Follows every suggestion, as if each had won, and gives the remarks of all the variants.
fn check_variants(text: &str, kind: Kind, layout: Layout, seed: u64) -> BTreeSet<String> {
    let (image, launches) = (package(text, None), launches(kind, layout, seed));
    let scalar = results(compile(&image, 1).unwrap(), &launches);
    let (mut variants, mut remarks, mut next) = (vec![Variant::default()], BTreeSet::new(), 0);
    while let Some(&variant) = variants.get(next) {
        let code = compile_variant(&image, variant);
        for other in &code.kernels[0].tuning.alternatives {
            variants.extend(Some(other).filter(|it| !variants.contains(it)));
        }
        remarks.extend(code.kernels[0].remarks.iter().cloned());
        assert!(results(code, &launches) == scalar, "seed {seed}, {variant:?}:\n{text}");
        next += 1;
    }
    remarks
}

#[test]
fn maths_at_every_width() {
    for seed in common::seeds(0..1) {
        let random = &mut Rng::with_seed(seed);
        let layout = Layout::new(random);
        let remarks = check_variants(&maths_kernel(random, layout), Kind::Range, layout, seed);
        for lanes in [8, 16, 32, 64] {
            assert!(remarks.contains(&format!("{lanes} work-items at a time")), "{remarks:?}");
        }
    }
}

#[test]
fn any_kernel() {
    for seed in common::seeds(4..6) {
        let random = &mut Rng::with_seed(seed);
        let (layout, kind) = (Layout::new(random), [Kind::Range, Kind::Groups][seed as usize % 2]);
        check_variants(&source::kernel(random, "K", kind, layout), kind, layout, seed);
    }
}
