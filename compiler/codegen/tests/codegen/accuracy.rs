//! Runs our maths library on the CPU, and holds it to SYCL's bounds against the C library.

use crate::common::{self, Loaded};
use device_image::cpu_abi::Grid;
use device_image::job::Job;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/maths.bc"));
const SAMPLES: usize = 40_000;
/// What the reference may itself be off by, in units in the last place of a `double`.
const REFERENCE_ULPS: f64 = 2.0;

/// Each function's name, its bound in units in the last place, and the C library's `double` form.
macro_rules! functions {
    ($($name:ident($($argument:ident),*) $ulps:literal),* $(,)?) => {{
        #[link(name = "m")]
        unsafe extern "C" { $(safe fn $name($($argument: f64),*) -> f64;)* }
        [$((stringify!($name), $ulps as f64, (|inputs: [f64; 2]| {
            let [$($argument,)* ..] = inputs;
            $name($($argument),*)
        }) as fn([f64; 2]) -> f64)),*]
    }};
}

fn inputs(random: &mut fastrand::Rng, is_float: bool) -> Vec<f64> {
    let special = [0.0, 1.0, 2.0, 0.5, 3.0, 5e-324, 1e-45, f64::MAX, f64::INFINITY, f64::NAN];
    let one = |_| {
        let size = match random.u8(..8) {
            0 => special[random.usize(..special.len())],
            1 if is_float => f32::from_bits(random.u32(..)).into(),
            1 => f64::from_bits(random.u64(..)),
            2 => f64::from(random.u8(..)),
            3 => random.f64() * 800.0,
            _ => random.f64() * f64::from(random.i32(-6..7)).exp2(),
        };
        let value = if random.bool() { size } else { -size };
        // The C library treats signalling NaNs apart.
        let value = if value.is_nan() { f64::NAN } else { value };
        if is_float { (value as f32).into() } else { value }
    };
    (0..SAMPLES).map(one).collect()
}

fn error_in_ulps(result: f64, exact: f64, is_float: bool) -> f64 {
    let rounded = if is_float { (exact as f32).into() } else { exact };
    if !rounded.is_finite() || !result.is_finite() || (exact == 0.0 && result == 0.0) {
        let agree = result.to_bits() == rounded.to_bits() || (result.is_nan() && exact.is_nan());
        return if agree { 0.0 } else { f64::INFINITY };
    }
    let size = rounded.abs();
    let ulp =
        if is_float { f64::from((size as f32).next_up()) - size } else { size.next_up() - size };
    (result - exact).abs() / ulp
}

#[test]
fn maths_is_within_sycls_bounds() {
    let library = common::run(Job::Import, &[LIBRARY]).unwrap();
    #[cfg(target_arch = "x86_64")]
    let has_estimates = is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    let has_estimates = false;
    let flags = ["-O1", if has_estimates { "-DESTIMATES" } else { "-UESTIMATES" }];
    let kernels = common::run(Job::Import, &[&common::source("accuracy.c", &flags)]).unwrap();
    let loaded =
        Loaded::new(common::compile(&[&kernels, &library], common::native(), None).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut faults = Vec::new();
    let mut measure =
        |name: &str, is_float: bool, bound: f64, reference: &dyn Fn([f64; 2]) -> f64| {
            let [xs, ys] = [(); 2].map(|()| inputs(&mut random, is_float));
            let mut results = vec![0.0; SAMPLES];
            let addresses = [xs.as_ptr(), ys.as_ptr(), results.as_mut_ptr()];
            let arguments = addresses.map(|address| (address as usize).to_le_bytes()).concat();
            let grid = Grid { count: [SAMPLES as u64, 1, 1], group_size: [1; 3] };
            let kernel = format!("{}_{name}", if is_float { "float" } else { "double" });
            // SAFETY: each array has an element for each work-group.
            assert!(unsafe { loaded.launch(&kernel, grid, &arguments) });
            let errors = (0..SAMPLES).map(|at| {
                let exact = reference([xs[at], ys[at]]);
                // The logarithm of gamma has no bound in SYCL, and passes through zero.
                let shift = if name == "lgamma" { 16f64.copysign(exact) } else { -0.0 };
                (
                    error_in_ulps(results[at] + shift, exact + shift, is_float),
                    xs[at],
                    ys[at],
                    results[at],
                    exact,
                )
            });
            let worst = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            let slack = if is_float || bound < 1.0 { 1e-6 } else { REFERENCE_ULPS };
            if worst.0 > bound + slack {
                faults.push(format!("{kernel}: (ulps, x, y, result, exact) = {worst:?}"));
            }
        };

    let functions = functions![
        acos(x) 4, acosh(x) 4, asin(x) 4, asinh(x) 4, atan(x) 5, atanh(x) 5, cbrt(x) 2, cos(x) 4,
        cosh(x) 4, erf(x) 16, erfc(x) 16, exp(x) 3, exp10(x) 3, exp2(x) 3, expm1(x) 3, lgamma(x) 16,
        log(x) 3, log10(x) 3, log1p(x) 2, log2(x) 3, logb(x) 0, sin(x) 4, sinh(x) 4, tan(x) 5,
        tanh(x) 5, tgamma(x) 16, atan2(x, y) 6, fdim(x, y) 0.5, fmod(x, y) 0, hypot(x, y) 4,
        pow(x, y) 16,
    ];
    let [(_, _, unsigned)] = functions![remainder(x, y) 0];
    // The C library sometimes gives a zero remainder the wrong sign.
    let remainder = |[x, y]: [f64; 2]| match unsigned([x, y]) {
        0.0 => 0f64.copysign(x),
        rest => rest,
    };
    for is_float in [true, false] {
        functions.iter().for_each(|(name, bound, exact)| measure(name, is_float, *bound, exact));
        measure("remainder", is_float, 0.0, &remainder);
        measure("remquo", is_float, 0.0, &remainder);
        measure("modf", is_float, 0.0, &|[x, _]| {
            if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x)
        });
        measure("nextafter", is_float, 0.0, &|[x, y]| match (x.partial_cmp(&y), is_float) {
            (None, _) => f64::NAN,
            (Some(std::cmp::Ordering::Equal), _) => y,
            (_, true) => if x < y { (x as f32).next_up() } else { (x as f32).next_down() }.into(),
            (_, false) => {
                if x < y {
                    x.next_up()
                } else {
                    x.next_down()
                }
            }
        });
    }
    if has_estimates {
        let usual = |x: f64| match x.abs().log2().abs() > 125.0 && x.is_finite() {
            true => 0.0 * x,
            false => x,
        };
        for is_float in [true, false] {
            measure("cpu_rsqrt", is_float, 2.0, &|[x, _]| x.sqrt().recip());
        }
        measure("quick_recip", true, 8.0, &|[x, _]| usual(x).recip());
        measure("quick_rsqrt", true, 8.0, &|[x, _]| usual(x).sqrt().recip());
        measure("quick_sqrt", true, 8.0, &|[x, _]| usual(x).sqrt());
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
