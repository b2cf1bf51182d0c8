//! Refuses C++ kernels that no device can run.

use crate::error::Error;
use crate::llvm::{Function, Module, Value};
use crate::portable::builtins::Builtin;
use crate::portable::describe::flattened_copy;
use crate::portable::flatten::{self, is_indirect_call, needs_work_item};
use crate::portable::references::References;
use crate::portable::{checks, nvvm};
use kernel_desc::readable_name;
use std::collections::HashMap;

/// How the names of functions and tables in the C++ runtime's library start.
const RUNTIME_PREFIXES: [&str; 16] = [
    "__cxa_",
    "_Unwind_",
    "__gxx_",
    "__dynamic_cast",
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "_ZSt",
    "_ZNSt",
    "_ZNKSt",
    "_ZNSo",
    "_ZNSi",
    "_ZNSs",
    "_ZNSa",
    "_ZTVN10__cxxabi",
];

pub fn is_cxx_runtime(name: &str) -> bool {
    RUNTIME_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// What a function does that a device cannot.
#[derive(Clone, PartialEq)]
enum Offence {
    IndirectCall,
    Assembly,
    Runtime(String),
}

impl Offence {
    fn all_in(references: &References, function: Function) -> Vec<Self> {
        let in_code = function.instructions().filter_map(|instruction| {
            let indirect = is_indirect_call(instruction).then_some(Self::IndirectCall);
            indirect.or(nvvm::is_assembly(instruction).then_some(Self::Assembly))
        });
        let undefined = references.targets(*function).iter().filter(|target| !target.is_defined());
        let runtime = undefined.map(|target| target.name()).filter(|name| is_cxx_runtime(name));
        in_code.chain(runtime.map(Self::Runtime)).collect()
    }

    fn explain(&self, place: &str) -> String {
        match self {
            Self::IndirectCall => format!(
                "calls a virtual function or a function pointer{place}; device code can only call \
                 functions that are known when it is compiled"
            ),
            Self::Assembly => format!("has inline assembly{place}, which device code cannot hold"),
            Self::Runtime(name) => format!(
                "needs `{}`{place}; device code cannot use the C++ runtime, so it can neither \
                 throw, allocate nor use compiled parts of the standard library",
                readable_name(name)
            ),
        }
    }
}

struct Survey {
    references: References,
    offences: HashMap<Value, Vec<Offence>>,
}

impl Survey {
    fn of(module: &Module) -> Self {
        let references = References::of(module);
        let all = module.definitions().map(|f| (*f, Offence::all_in(&references, f)));
        let offences = all.filter(|(_, found)| !found.is_empty()).collect();
        Self { references, offences }
    }

    /// The nearest function to `kernel` with an offence that is `wanted`, and that offence.
    fn find(
        &self,
        kernel: Function,
        wanted: impl Fn(&Offence) -> bool,
    ) -> Option<(Value, &Offence)> {
        let offence = |symbol| self.offences.get(&symbol)?.iter().find(|each| wanted(each));
        let culprit = self.references.path(*kernel, |symbol| offence(symbol).is_some())?.pop()?;
        Some((culprit, offence(culprit)?))
    }
}

/// Only what survives optimisation counts, since templates hold much that is never run and call
/// constant function pointers. Kernels that are clean as they stand are not optimised.
pub fn check(module: &Module) -> Result<(), Error> {
    let written = Survey::of(module);
    let bound = written.references.reaching(needs_work_item);
    let (_, recursive) = written.references.bottom_up();
    let suspects = written.references.reaching(|symbol| {
        written.offences.contains_key(&symbol)
            || (recursive.contains(&symbol) && bound.contains(&symbol))
    });
    if suspects.is_empty() {
        return Ok(());
    }

    let copy = flattened_copy(module, &suspects);
    copy.definitions().for_each(|function| flatten::simplify(function, None));
    let optimized = Survey::of(&copy);
    for kernel in copy.definitions().filter(|function| function.is_kernel()) {
        if let Some((_, offence)) = optimized.find(kernel, |_| true) {
            let original = module.function(&kernel.name());
            let culprit = original.and_then(|k| written.find(k, |each| each == offence));
            let place = culprit.map(|(f, _)| format!(" in `{}`", readable_name(&f.name())));
            return Err(Error::kernel(&kernel.name(), offence.explain(&place.unwrap_or_default())));
        }
        checks::check_apart(&optimized.references, kernel, |symbol| {
            Builtin::of(symbol)
                .is_some_and(|builtin| !matches!(builtin, Builtin::IsCpu | Builtin::Architecture))
        })?;
    }
    Ok(())
}
