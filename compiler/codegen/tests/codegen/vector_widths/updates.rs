//! Random kernels whose atomic updates may be combined or deferred. Their results do not depend on
//! the order of the updates.
//!
//! `data` is only read. `p` is the target of the updates, which all do one operation. `q` takes more
//! of them, or a count, or an output, or is read back. In some launches it is `p`.

use super::{Launch, NAME, compile, encode, package, results_on_simulator};
use crate::common::{self, Loaded};
use device_image::cpu_abi::Grid;
use fastrand::Rng;

const INPUTS: usize = 1024;
const ITEMS: usize = 512;
/// Elements of `p` from here on belong to single work-items. Before it, enough are shared for some
/// to compete for a place in a thread's table.
const OWN: usize = 66_000;
const ELEMENTS: usize = OWN + 2 * ITEMS;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

struct Writer<'a> {
    random: &'a mut Rng,
    operation: &'static str,
}

impl Writer<'_> {
    fn update(&mut self, place: &str) -> String {
        let operation = self.operation;
        // Sums of these are exact.
        let value = pick(self.random, &["1", "(int)(a % 19) - 9", "(a >> k) % 64", "i % 7", "0"]);
        match (operation, self.random.u32(..5)) {
            ("add", 0) => format!("DEVICE(__atomic_fetch_sub(&{place}, (T)({value}), 0));"),
            ("add", 1) => format!(
                "{{ T *at = &{place}, old, by = {value}; __atomic_load(at, &old, 0);
                    for (;;) {{ T sum = old + by; bool done;
                      DEVICE(done = __atomic_compare_exchange(at, &old, &sum, false, 0, 0));
                      if (done) break; }} }}"
            ),
            ("add", 2) => format!(
                "{{ const T by = {value};
                    Bits *at = (Bits *)&{place}, old = *at, assumed;
                    do {{ assumed = old;
                      const Bits sum = __builtin_bit_cast(Bits, by + __builtin_bit_cast(T, old));
                      DEVICE(__atomic_compare_exchange_n(at, &old, sum, false, 0, 0));
                    }} while (assumed != old); }}"
            ),
            _ => format!("DEVICE(__atomic_fetch_{operation}(&{place}, (T)({value}), 0));"),
        }
    }

    fn statement(&mut self, places: &[String]) -> String {
        let place = &places[self.random.usize(..places.len())];
        let update = self.update(place);
        let guard = pick(self.random, &["1", "1", "a % 3", "x < 50", "x % 32 == 0", "u & 1"]);
        let trips = pick(self.random, &["1", "1", "u % 3 + 2", "a % 4"]);
        format!("for (unsigned k = 0; k < {trips}; ++k) if ({guard}) {{ {update} }}\n")
    }

    fn statements(&mut self, array: &str, indices: &[&str]) -> String {
        let places: Vec<_> = indices.iter().map(|index| format!("{array}[{index}]")).collect();
        (0..self.random.u32(2..6)).map(|_| self.statement(&places)).collect()
    }
}

/// The source, and the size of its elements in words.
fn kernel(random: &mut Rng, is_range: bool) -> (String, usize) {
    let ty = pick(random, &["unsigned", "int", "unsigned long", "long", "float", "double"]);
    let is_real = matches!(ty, "float" | "double");
    let operations = ["add", "add", "min", "max", "and", "or", "xor"];
    let operation = pick(random, &operations[..if is_real { 4 } else { 7 }]);
    let writer = &mut Writer { random, operation };
    let shared =
        ["3", "u % 9", "x + 5 * k", "i + 65500", "i / 40", "a % 50", "a % 2 * 65536 + a % 40"];
    let mut body = String::new();
    if !is_range {
        let local = writer.statements("tile", &["own", "2", "a % size", "(own + k) % size"]);
        body += &format!(
            "tile[own] = 3; barrier(); {local} barrier();
             DEVICE(__atomic_fetch_{operation}(&p[own], tile[own], 0));\n"
        );
    }
    body += &writer.statements("p", &shared);
    let own = format!("{OWN} + i");
    body += &match writer.random.u32(..5) {
        0 => writer.statements("q", &shared),
        1 | 2 => format!(
            "q[{OWN} + {ITEMS} + global_id(1) * __olsycl_global_size(0) + global_id()] = a % 99;"
        ),
        3 => format!(
            "{{ const unsigned k = 1; {} }} q[{own} + {ITEMS}] = q[{own}];",
            writer.update(&format!("p[{own}]"))
        ),
        // Whichever order they take, the differences of the squares add up to the same.
        _ => format!(
            "if (a % 4) {{ unsigned *words = (unsigned *)(q + {OWN}), by = a % 5, old;
               DEVICE(old = __atomic_fetch_add(words, by, 0));
               DEVICE(__atomic_fetch_add(words + 1, (old + by) * (old + by) - old * old, 0)); }}"
        ),
    };
    let start = match is_range {
        true => "__olsycl_range_kernel();",
        false => {
            "T *tile = local_array<T, 128>();
             const unsigned own = local_id(1) * local_size() + local_id();
             const unsigned size = local_size() * local_size(1);"
        }
    };
    let is_long = ty.ends_with("long") || ty == "double";
    let bits = if is_long { "unsigned long" } else { "unsigned" };
    let text = format!(
        "using T = {ty};
         using Bits = {bits};
         #define DEVICE(call) (__olsycl_atomic_scope(1), call, __olsycl_atomic_scope(0))
         static void body(unsigned *data, T *p, T *q) {{ {start}
           const int x = global_id();
           const unsigned i = global_id(1) * __olsycl_global_size(0) + x, u = data[0], a = data[i];
           {body} }}
         struct K {{ unsigned *data; T *p, *q; }};
         [[clang::sycl_kernel_entry_point(K)]] void entry(K k) {{ body(k.data, k.p, k.q); }}\n"
    );
    (text, if is_long { 2 } else { 1 })
}

fn launches(random: &mut Rng, is_range: bool, words: usize) -> Vec<Launch> {
    let shapes = match is_range {
        true => [[499, 1, 1, 1], [71, 7, 1, 1], [512, 1, 1, 1]],
        false => [[4, 1, 128, 1], [2, 2, 32, 3], [3, 1, 77, 1]],
    };
    let size = words * ELEMENTS;
    let launch = |([x, y, width, height], shift): ([u32; 4], usize)| {
        let mut data: Vec<u32> = (0..INPUTS).map(|_| random.u32(..)).collect();
        // As a `float`, this is 2000.
        data.resize(INPUTS + 2 * size, if words == 1 { 0x44fa_0000 } else { 0 });
        ([x, y, width, height, INPUTS as u32, (INPUTS + shift) as u32], data)
    };
    shapes.into_iter().zip([size, 0, size]).map(launch).collect()
}

/// In `launch.c`, the memory follows an odd number of words, so one more aligns the elements.
fn padded(launches: &[Launch]) -> Vec<Launch> {
    let pad = |([x, y, width, height, p, q], data): &Launch| {
        let data = [&data[..INPUTS], &[0], &data[INPUTS..]].concat();
        ([*x, *y, *width, *height, p + 1, q + 1], data)
    };
    launches.iter().map(pad).collect()
}

fn results(loaded: &Loaded, launches: &[Launch]) -> Vec<u8> {
    let mut launches = launches.to_vec();
    for (shape, data) in &mut launches {
        let [x, y, width, height, p, q] = shape.map(u64::from);
        let grid = Grid { count: [x, y, 1], group_size: [width, height, 1] };
        let (start, size) = (data.as_mut_ptr() as usize, (data.len() - INPUTS) / 2);
        let pointers = [0, p, q].map(|word| (start as u64 + 4 * word).to_le_bytes());
        let ends = [0, INPUTS, INPUTS + size, data.len()].map(|word| start + 4 * word);
        let objects = [0, 1, 2].map(|index| ends[index]..ends[index + 1]);
        // SAFETY: the kernel takes three pointers, and stays within their objects.
        assert!(unsafe { loaded.launch_among(NAME, grid, pointers.as_flattened(), &objects) });
    }
    encode(&padded(&launches))
}

#[test]
fn updates_agree_with_a_gpus() {
    let (seeds, mut deferring) = (common::seeds(0..8), 0);
    for seed in seeds.clone() {
        let (random, is_range) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let (text, words) = kernel(random, is_range);
        let (image, launches) = (package(&text, None), launches(random, is_range, words));
        let wanted = results_on_simulator(&image, &padded(&launches), seed);
        for lanes in [1, 4, 8, 16, 32] {
            let code = compile(&image, lanes);
            let code = code.unwrap_or_else(|why| panic!("seed {seed}: {}\n{text}", why.1));
            let is_wide =
                code.kernels[0].remarks.contains(&format!("{lanes} work-items at a time"));
            deferring += usize::from(is_wide && code.kernels[0].memory.update_table_bytes > 0);
            let found = results(&Loaded::new(code), &launches);
            assert!(found == wanted, "seed {seed}, {lanes} lanes:\n{text}");
        }
    }
    println!("{deferring} of the vector versions defer their updates");
    assert!(deferring >= seeds.count(), "only {deferring} vector versions defer their updates");
}
