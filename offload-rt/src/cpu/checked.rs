//! A kernel in its checked form. The checker runs it, on the threads that any other would get.

use super::divider::Divider;
use super::{float_mode, function};
use crate::backend::{Function, LaunchShape, Module};
use crate::{Footprint, KernelLimits, Result, check, failure};
use device_image::CompiledKernel;
use device_image::checked::{Entry, LIST_VARIABLES};
use kernel_check::{Failure, Kernel, Loaded};
use kernel_desc::{KernelInfo, Signature};
use std::ops::Range;

pub(crate) struct CheckedFunction {
    kernel: Kernel,
    footprint: Footprint,
    divider: Divider,
}

impl CheckedFunction {
    /// It must not be used once the module is dropped.
    pub fn new(
        module: &dyn Module,
        compiled: &CompiledKernel,
        (signature, info): (&Signature, Option<&KernelInfo>),
    ) -> Result<Self> {
        let damaged = || failure!(InvalidBinary, "the code generator did not make checked code");
        let address = |name| module.global(name)?.map(|(address, _)| address).ok_or_else(damaged);
        // SAFETY: the code generator gives these symbols these types, and `Kernel::new` calls
        // neither unless the code is checked.
        let kernel = unsafe {
            Kernel::new(&Loaded {
                entry: std::mem::transmute::<usize, Entry>(address(&compiled.entry)?),
                list_variables: std::mem::transmute::<usize, unsafe extern "C" fn(*mut usize)>(
                    address(LIST_VARIABLES)?,
                ),
                compiled,
                signature,
                info,
            })
        };
        let footprint = Footprint {
            static_local_bytes: compiled.static_local_bytes,
            private_bytes: 0,
            sub_group_size: compiled.sub_group_size,
        };
        Ok(Self { kernel: kernel.ok_or_else(damaged)?, footprint, divider: Divider::new(compiled) })
    }

    /// # Safety
    /// `args` are the kernel's, and the memory of its accessors is valid.
    #[cold]
    pub unsafe fn run(&self, shape: &LaunchShape, args: &[u8]) -> Result<()> {
        let current = check::current();
        let command = (
            current.as_ref().map(|it| &it.order),
            current.as_ref().map_or(&[][..], |it| &it.buffers),
        );
        let mut divided = Ok(());
        let divide = |part: &(dyn Fn(u64, u64) + Sync)| {
            divided = self.divider.run(shape, |begin, end| {
                part(begin, end);
                Ok(())
            });
        };
        let given = (args, shape.local_bytes as usize);
        // SAFETY: as the caller promises.
        let run = || unsafe { self.kernel.run(shape.grid, given, command, divide) };
        match float_mode::with_default(run) {
            Err(Failure::Status(status)) => Err(function::fault(status)),
            result => divided.and(Ok(result?)),
        }
    }
}

impl Function for CheckedFunction {
    fn limits(&self) -> KernelLimits {
        function::LIMITS
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn params(&self) -> Option<Vec<Range<usize>>> {
        None
    }

    fn best_group_size(&self, _: u64) -> Result<u32> {
        Ok(256)
    }
}
