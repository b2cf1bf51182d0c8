//! The kernels of a compile job, and the steps that every target takes with them.

use crate::error::Error;
use crate::llvm::{Function, Module, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::references::References;
use crate::portable::{
    LOCAL_SPACE, address_spaces, captured_arrays, checks, divergence, hierarchical, launch_offset,
    library, local_memory, range_kernels, scopes, spec_constants,
};
use crate::sources::Source;
use device_image::Global;
use device_image::version::Version;
use kernel_desc::{Iteration, Signature, readable_name};
use std::collections::HashSet;
use std::rc::Rc;

/// The kernels to compile, in a module that defines all that they need.
#[derive(Clone)]
pub struct Program {
    pub module: Module,
    pub signatures: Vec<Signature>,
    /// The version that is asked for. Several kernels together get only the default.
    pub version: Option<Version>,
    /// The variables that the code must export.
    globals: Vec<Global>,
}

impl Program {
    /// Loads the kernels with these `names`, or with none, all that `own` holds. It reads only the
    /// functions that are needed, so a kernel costs the same in any image.
    pub fn load(own: &Source, others: &[Rc<Source>], names: &[String]) -> Result<Self, Error> {
        let image = &own.image;
        let find = |name: &String| {
            own.signature(name).cloned().ok_or_else(|| Error::kernel(name, "is not in the image"))
        };
        let mut signatures = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let mut globals = Vec::new();
        if names.is_empty() {
            signatures.extend(image.kernels.iter().map(|kernel| kernel.signature.clone()));
            signatures.extend(image.constructor.iter().map(|name| Signature::new(name, [])));
            globals.clone_from(&image.globals);
        }

        let module = Module::empty();
        for signature in &signatures {
            module.add_function(&signature.name, Type::void().function(&[]));
        }
        for global in &globals {
            module.add_variable(&global.name, Type::int(8), 0);
        }
        library::link(&module, &own.ir_for(names))?;
        let program = Self { module, signatures, version: None, globals };
        for signature in &program.signatures {
            if let Some(kernel) = program.module.function(&signature.name) {
                launch_offset::add_parameter(kernel, signature);
            }
            let kernel = program.module.function(&signature.name);
            if !kernel.is_some_and(|k| k.is_kernel() && k.params().len() == signature.args.len()) {
                let name = &signature.name;
                return Err(Error::BadInput(format!("the image's IR does not match `{name}`")));
            }
        }
        if program.missing().next().is_some() {
            program.link_imports(&image.ir, others)?;
        }
        library::link_portable(&program.module)?;
        launch_offset::clear_if_absent(&program.module, &program.signatures);
        Ok(program)
    }

    /// The functions and variables that are used, and that nothing defines.
    fn missing(&self) -> impl Iterator<Item = Value> + use<> {
        self.module.symbols().filter(|symbol| {
            !symbol.is_defined()
                && symbol.is_used()
                && symbol.ty().space() != Some(LOCAL_SPACE)
                && !symbol.as_function().is_some_and(library::is_supplied)
        })
    }

    fn link_imports(&self, own: &[u8], others: &[Rc<Source>]) -> Result<(), Error> {
        let others = || others.iter().map(|other| &other.image);
        let mut tried = HashSet::new();
        loop {
            let mut wanted: HashSet<String> = self.missing().map(Value::name).collect();
            wanted.retain(|name| tried.insert(name.clone()));
            if wanted.is_empty() {
                return Ok(());
            }
            // An imported function may call back into the kernel's own image.
            library::link(&self.module, own)?;
            for image in others().filter(|i| i.exports.iter().any(|e| wanted.contains(e))) {
                library::link(&self.module, &image.ir)?;
            }
        }
    }

    pub fn kernel(&self, signature: &Signature) -> Function {
        self.module.function(&signature.name).expect("passes keep exported functions")
    }

    pub fn kernels(&self) -> impl Iterator<Item = Function> {
        self.signatures.iter().map(|signature| self.kernel(signature))
    }

    /// Exports the kernels and the image's variables, and nothing else.
    fn hide_the_rest(&self) {
        let kernels = self.signatures.iter().map(|signature| signature.name.as_str());
        let kept: HashSet<&str> = kernels.chain(self.globals.iter().map(|g| &*g.name)).collect();
        for symbol in self.module.symbols().filter(|symbol| symbol.is_defined()) {
            if kept.contains(symbol.name().as_str()) {
                symbol.export();
                symbol.as_variable().inspect(|variable| variable.open_to_host());
            } else {
                symbol.make_internal();
            }
        }
    }

    /// Inlines into each kernel what it calls.
    pub fn flatten(&self, is_cpu: bool) {
        self.prepare_to_flatten(is_cpu);
        hierarchical::flatten(&self.module);
        self.module.definitions().for_each(|function| scopes::apply(function, is_cpu));
        address_spaces::fold(&self.module);
        self.isolate_range_items();
    }

    /// Follows inlining, and precedes any choice that depends on the use of sub-groups.
    pub fn isolate_range_items(&self) {
        for signature in self.signatures.iter().filter(|each| each.iteration == Iteration::Range) {
            range_kernels::isolate_work_items(self.kernel(signature));
        }
    }

    /// Settles what depends only on the kind of device, and frees functions to be inlined.
    pub fn prepare_to_flatten(&self, is_cpu: bool) {
        for call in Builtin::IsCpu.calls_in_module(&self.module) {
            call.replace(Value::i32(is_cpu.into()));
        }
        if is_cpu {
            for call in Builtin::ReducesLanes.calls_in_module(&self.module) {
                call.replace(Value::i32(0));
            }
            for call in Builtin::ReduceLanes.calls_in_module(&self.module) {
                call.replace(call.operand(0));
            }
        }
        self.hide_the_rest();
    }

    /// Lowers what depends on no target but for the size of its sub-groups, in a flattened kernel.
    pub fn specialize(&self, signature: &Signature, sub_group_size: u32) -> Result<(), Error> {
        let kernel = self.kernel(signature);
        if signature.iteration == Iteration::Range {
            checks::check_range_kernel(kernel)?;
        }
        hierarchical::check(kernel)?;
        // A target whose sub-groups do run in order has answered by now.
        builtins::lower(kernel, Builtin::SubGroupsInOrder, |_, _| Some(Value::i32(0)));
        builtins::lower(kernel, Builtin::ShowSubGroups, |_, _| None);
        builtins::lower(kernel, Builtin::SubGroupSize, |_, _| Some(Value::i32(sub_group_size)));
        if let Some(sizes) = signature.attributes.work_group_size {
            for (builtin, call) in builtins::calls(kernel) {
                if let (Builtin::LocalSize, Some(axis @ 0..3)) = (builtin, first_int(call)) {
                    call.replace(Value::i64(sizes[axis as usize].into()));
                }
            }
        }
        captured_arrays::read_in_place(kernel);
        divergence::clear_early(kernel);
        launch_offset::lower(kernel, signature);
        spec_constants::lower(kernel, &signature.spec_constants)?;
        local_memory::allocate(&self.module, kernel)
    }

    /// Fails if a kernel needs a symbol that no image defines, or one that is `bound` to kernels
    /// in a function that stayed apart.
    pub fn check_symbols(&self, bound: impl Fn(Value) -> bool) -> Result<(), Error> {
        let missing: HashSet<Value> = self.missing().collect();
        let references = References::of(&self.module);
        for kernel in self.kernels() {
            checks::check_apart(&references, kernel, &bound)?;
            if let Some(path) = references.path(*kernel, |symbol| missing.contains(&symbol)) {
                let problem = format!(
                    "needs `{}`, which no device code defines; define it in the kernel's file, or \
                     in SYCL mark the function's definition SYCL_EXTERNAL",
                    readable_name(&path[path.len() - 1].name())
                );
                return Err(Error::kernel(&kernel.name(), problem));
            }
        }
        Ok(())
    }
}

fn first_int(call: Value) -> Option<i64> {
    call.arguments().first()?.as_int()
}
