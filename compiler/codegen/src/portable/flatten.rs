//! Inlines into each kernel all that it calls, and tidies the result.

use super::builtins::Builtin;
use super::references::References;
use super::{LOCAL_SPACE, maths, nvvm};
use crate::llvm::{Function, Machine, Module, Value};
use std::collections::HashMap;

/// A function with several callers stays apart once it would hold this many unoptimised
/// instructions, so that code cannot grow exponentially.
const LARGEST_SHARED_INLINE: usize = 20_000;

/// What the front end said about a target that the code will not run on, or about code that it
/// could not see.
const STALE_ATTRIBUTES: [&str; 10] = [
    "target-cpu",
    "target-features",
    "tune-cpu",
    "frame-pointer",
    "no-builtins",
    "norecurse",
    "optsize",
    "minsize",
    "ssp",
    "sspstrong",
];

/// The attribute of a function that a later step will inline.
pub const KEEP_APART: &str = "olsycl-apart";

/// Inlines what [`choose_inlining`] chose, tidying each function before its callers take it.
///
/// Short loops, such as the one in each operator of `vec`, are unrolled there too. Left for the
/// kernel, each copy of one would take time in proportion to the whole kernel's size.
pub const INLINE: &str = "cgscc(devirt<4>(inline,\
    function(sroa,loop(loop-unroll-full),early-cse,simplifycfg))),globaldce";

/// Every function but the kernels must be internal.
///
/// What stays apart is recursive, very large, marked `noinline` or called through a pointer.
pub fn flatten(module: &Module) {
    maths::expose_to_optimizer(module);
    choose_inlining(module);
    module.run_passes(INLINE, None);
    if module.definitions().any(|function| function.instructions().any(is_indirect_call)) {
        // Constant pointers to members and to virtual functions take more to see through.
        module.run_passes(&format!("function({SIMPLIFY}),{INLINE}"), None);
    }
}

pub fn is_indirect_call(instruction: Value) -> bool {
    instruction.called().is_some_and(|c| c.as_function().is_none() && c.as_assembly().is_none())
}

/// Whether only a kernel's own body can use `symbol`.
pub fn needs_work_item(symbol: Value) -> bool {
    Builtin::of(symbol).is_some_and(|builtin| {
        !matches!(
            builtin,
            Builtin::IsCpu | Builtin::Architecture | Builtin::AtomicScope | Builtin::Approximate
        )
    }) || symbol.ty().space() == Some(LOCAL_SPACE)
        || nvvm::is_exit(symbol)
}

pub fn forget_target(function: Function) {
    STALE_ATTRIBUTES.iter().for_each(|name| function.remove(name));
}

/// Marks each function `alwaysinline` or `noinline`.
pub fn choose_inlining(module: &Module) {
    let references = References::of(module);
    let bound = references.reaching(needs_work_item);
    let convergent = references.reaching(|symbol| {
        Builtin::of(symbol).is_some_and(Builtin::is_collective)
            || symbol.as_function().is_some_and(is_convergent_itself)
    });
    let (order, recursive) = references.bottom_up();
    let mut inlined_sizes = HashMap::new();
    for function in order.into_iter().filter_map(Value::as_function) {
        forget_target(function);
        if convergent.contains(&function) {
            function.add("convergent");
        } else {
            function.remove("convergent");
            function.call_sites().iter().for_each(|call| call.remove_from_call("convergent"));
        }
        Builtin::of(*function).inspect(|builtin| builtin.describe_to_optimizer(function));
        if !function.is_defined() {
            continue;
        }

        let callees = references.targets(*function).iter().filter_map(|t| inlined_sizes.get(t));
        let size = callees.fold(function.instructions().count(), |a, b| a.saturating_add(*b));
        // At -O0 every function is `noinline`, whatever its author wants.
        let asked_apart = function.has("noinline") && !function.has("optnone");
        let too_large = size > LARGEST_SHARED_INLINE && references.holders(*function).len() > 1;
        let apart = recursive.contains(&function)
            || function.is_kernel()
            || function.has(KEEP_APART)
            || ((asked_apart || too_large) && !bound.contains(&function));
        ["optnone", "noinline", "alwaysinline"].iter().for_each(|name| function.remove(name));
        function.add(if apart { "noinline" } else { "alwaysinline" });
        if !apart {
            inlined_sizes.insert(*function, size);
        }
    }
}

/// Clang calls everything convergent. Intrinsics, assembly and unknown callees truly may be.
fn is_convergent_itself(function: Function) -> bool {
    let is_opaque = |call: Value| call.called().is_some_and(|c| c.as_function().is_none());
    function.has("convergent")
        && (function.is_intrinsic() || function.instructions().any(is_opaque))
}

/// Scalar optimisations that keep the code's shape: none of them vectorises, and none makes a phi
/// of values that are cheaper to compute again.
const SIMPLIFY: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),instcombine<no-verify-fixpoint>,\
    loop(indvars,loop-deletion,loop-unroll-full),sroa,memcpyopt,gvn<no-pre;no-load-pre>,sccp,\
    instcombine<no-verify-fixpoint>,dse,adce,simplifycfg,sroa";

/// Optimises the code of one work-item.
pub fn simplify(function: Function, machine: Option<&Machine>) {
    function.run_passes(SIMPLIFY, machine);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_short_loops_are_unrolled_on_the_way_to_a_kernel() {
        for (count, is_unrolled) in [(4, true), (4000, false)] {
            let module = Module::from_text(&format!(
                "define internal void @fill(ptr %values) {{
                 entry:
                   br label %test
                 test:
                   %i = phi i64 [0, %entry], [%next, %body]
                   %more = icmp ult i64 %i, {count}
                   br i1 %more, label %body, label %end
                 body:
                   %at = getelementptr i64, ptr %values, i64 %i
                   store i64 %i, ptr %at
                   %next = add i64 %i, 1
                   br label %test
                 end:
                   ret void
                 }}
                 define ptx_kernel void @kernel(ptr %a, ptr %b) {{
                   call void @fill(ptr %a)
                   call void @fill(ptr %b)
                   ret void
                 }}"
            ))
            .unwrap();
            flatten(&module);
            assert!(module.function("fill").is_none());
            assert_eq!(module.function("kernel").unwrap().blocks().len() == 1, is_unrolled);
        }
    }
}
