//! Random kernels that only write through `q`, whose stores may bypass the caches. In some launches
//! that is the memory which they read through `p`.

use super::overlap::Layout;
use super::source::Kind;
use super::{compile, launches, package, results};
use crate::common;
use fastrand::Rng;

fn kernel(random: &mut Rng, kind: Kind, layout: Layout) -> String {
    let index = ["int", "unsigned", "size_t"][random.usize(..3)];
    let guard = ["1", "i < 300", "data[i] % 50"][random.usize(..3)];
    let store = |word: usize| {
        let [to, from] =
            [word, random.usize(..layout.owned())].map(|word| layout.index("i", &word.to_string()));
        format!("q[{to}] = 3 * p[{from}] + data[i];\n")
    };
    let stores: String = (0..layout.owned()).map(store).collect();
    let start = if kind == Kind::Range { "__olsycl_range_kernel();" } else { "" };
    format!(
        "static void body(unsigned *data, unsigned *p, unsigned *q) {{ {start}
           const {index} i = global_id(1) * __olsycl_global_size(0) + global_id();
           if ({guard}) {{ {stores} }} }}
         struct K {{ unsigned *data, *p, *q; }};
         [[clang::sycl_kernel_entry_point(K)]] void entry(K k) {{ body(k.data, k.p, k.q); }}\n"
    )
}

#[test]
fn streamed_outputs_are_the_same() {
    let (seeds, mut streaming) = (common::seeds(0..6), 0);
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        let kind = if random.bool() { Kind::Range } else { Kind::Groups };
        let layout = if seed % 2 == 0 { Layout::Planes } else { Layout::new(random) };
        let text = kernel(random, kind, layout);
        let (image, launches) = (package(&text, None), launches(kind, layout, seed));
        let mut scalar = compile(&image, 1).unwrap();
        scalar.kernels[0].memory.streams = 0;
        let scalar = results(scalar, &launches);
        for lanes in [4, 8, 16, 32] {
            let code = compile(&image, lanes).unwrap();
            streaming += usize::from(code.kernels[0].memory.streams == 1 << 2);
            assert!(results(code, &launches) == scalar, "seed {seed}, {lanes} lanes:\n{text}");
        }
    }
    println!("{streaming} of the vector versions stream");
    assert!(streaming >= seeds.count(), "only {streaming} vector versions stream");
}
