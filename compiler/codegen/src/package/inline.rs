//! Inlines small functions once for the whole image, so that no kernel's first launch waits for that.

use crate::llvm::Module;
use crate::portable::builtins::Builtin;

/// Nothing here depends on a target, or changes how a result is rounded.
const PASSES: &str = "cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce";

/// Leaves code with debug information as it is, since a debugger may step through it.
pub fn small_functions(module: &Module) {
    if module.definitions().any(|function| function.has_debug_info()) {
        return;
    }
    // The parts of a hierarchical kernel are told apart by the functions that hold them.
    let scopes = || {
        let marks = Builtin::WorkItemScope.calls_in_module(module);
        marks.into_iter().map(|mark| mark.block().function())
    };
    for function in scopes() {
        function.remove("alwaysinline");
        function.add("noinline");
    }
    module.run_passes(PASSES, None);
    scopes().for_each(|function| function.remove("noinline"));
}
