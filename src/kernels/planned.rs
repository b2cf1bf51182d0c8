//! A kernel whose descriptors have been checked against its image, and the one way to launch it.

use super::reductions::{self, Division};
use crate::arguments::{ArgumentError, Packed, Packer, STREAM_ACCESSOR_BYTES};
use crate::error::failure;
use crate::{Error, IndexSpace, Queue, Result};
use kernel_desc::{
    ArgKind, Binding, Iteration, KernelInfo, LaunchForm, Param, ParamKind, Plan, Registry,
    Signature,
};
use offload_rt::{Geometry, traced};
use smallvec::SmallVec;
use std::fmt;
use std::sync::Arc;
use sycl_rt::rust_api::usual_group_size;

/// What writes a kernel's object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Launcher {
    /// A derive or a list of arguments, which has a value for each descriptor and no more.
    Described,
    /// Code from `olsycl-build`, which also knows the wrappers of SYCL's headers.
    Generated,
}

pub(super) struct PlannedKernel {
    kernel: Arc<offload_rt::Kernel>,
    signature: Signature,
    plan: Plan,
    is_in_place: bool,
    /// Whether its launches may go straight to the Offload queue.
    is_direct: bool,
    /// The host's descriptors and names, with the image's types and whatever else only it knows.
    pub info: KernelInfo,
}

impl PlannedKernel {
    pub fn new(
        program: &offload_rt::Program,
        host: &KernelInfo,
        signature: &Signature,
        built_for: Option<&KernelInfo>,
        launcher: Launcher,
    ) -> Result<Self> {
        let refuse = |problem: &str| {
            let name = kernel_desc::readable_name(&host.name);
            Err(failure!(Unsupported, "kernel `{name}` {problem}"))
        };
        let mut needs =
            built_for.into_iter().chain([host]).filter_map(KernelInfo::needs_sycl_runtime);
        if let Some(problem) = needs.next().filter(|_| launcher == Launcher::Described) {
            return refuse(&format!("{problem}, so it needs a launcher from olsycl-build"));
        }
        let takes_local = signature.args.iter().any(|arg| arg.kind == ArgKind::LocalPointer);
        if takes_local && signature.iteration == Iteration::Range {
            return refuse("captures local memory, but has no work-groups; give it an nd_range");
        }
        let plan =
            Plan::new(host, signature, built_for).map_err(|error| failure!(Argument, "{error}"))?;

        let both = Registry::of([host].into_iter().chain(built_for).cloned());
        let mut info = both.map_err(Error::program)?.kernels()[0].clone();
        if let Some(built_for) = built_for {
            info.layout = built_for.layout.clone().or(info.layout);
            info.launch = built_for.launch.or(info.launch);
        }
        let kernel = traced::kernel(program, &host.name).map_err(Error::runtime)?;
        let is_constants = |it: &Param| it.desc.kind == ParamKind::SpecializationConstantsBuffer;
        let is_direct = !info.params.iter().any(is_constants)
            && !matches!(info.launch, Some(LaunchForm::Hierarchical { .. }));
        Ok(Self {
            kernel,
            is_direct,
            signature: signature.clone(),
            is_in_place: plan.is_in_place(),
            plan,
            info,
        })
    }

    /// Gives each descriptor bytes of its own, and returns their number. In a C++ object, an empty
    /// member may lie on top of another, which separate arguments must not.
    pub fn spread_out(&mut self) -> Result<usize> {
        let mut end = 0_i32;
        for Param { desc, .. } in &mut self.info.params {
            desc.offset = end;
            let sizes = desc.pieces().into_iter().flatten().map(|piece| piece.size);
            end = sizes.fold(end, i32::saturating_add_unsigned);
        }
        (self.info.size, self.info.layout) = (Some(end as u32), None);
        self.plan = Plan::new(&self.info, &self.signature, None).map_err(Error::program)?;
        self.is_in_place = self.plan.is_in_place();
        Ok(end as usize)
    }

    /// Launches it with the kernel object, of `size` bytes, that `pack` writes.
    ///
    /// # Safety
    /// As the crate's documentation says of a launch.
    // Inlined whole, so that the caller's sizes and offsets become constants.
    #[inline(always)]
    pub unsafe fn launch<'a>(
        &self,
        queue: &Queue,
        space: IndexSpace,
        size: usize,
        pack: impl FnOnce(&mut Packer<'a, '_>) -> Packed,
    ) -> Result<()> {
        let Some(geometry) = space.geometry().filter(|_| self.takes(space)) else {
            return Err(self.bad_space(space));
        };
        let buffer_size = self.plan.buffer_size();
        let mut object = ArgumentBytes::new();
        let mut packer = Packer::new(object.zeroes(size.max(buffer_size)), queue.device());
        pack(&mut packer).map_err(|refusal| self.refused(&refusal))?;
        if self.is_direct
            && !matches!(space.items, [0, _, _] | [_, 0, _] | [_, _, 0])
            && packer.extras.is_none()
            && let Some(turn) = queue.runtime.turn(&packer.uses)
        {
            Packer::place_buffers(packer.object, &packer.buffers, |index| turn.address(index));
            let mut packed;
            let args = if self.is_in_place {
                &packer.object[..buffer_size]
            } else {
                packed = ArgumentBytes::new();
                self.rearranged(packer.object, &mut packed).0
            };
            // SAFETY: as the caller promises.
            let launched = unsafe { turn.launch(&self.kernel, args, geometry, packer.local_bytes) };
            return launched.map_err(Error::runtime);
        }
        // SAFETY: as the caller promises.
        unsafe { self.submit(queue, space, packer) }
    }

    /// Launches it as a command group, which may have dependencies and extras.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), which has checked `space`.
    #[cold]
    #[inline(never)]
    unsafe fn submit(&self, queue: &Queue, space: IndexSpace, mut packer: Packer) -> Result<()> {
        let extras = packer.extras.take().unwrap_or_default();
        let (mut geometry, mut groups) = (space.geometry().expect("it was checked"), 0);
        if let Some([_, at]) = extras.division {
            let detail;
            Division { geometry, groups, detail } =
                reductions::divide(&self.kernel, space, geometry)
                    .map_err(|error| self.about("", &error))?;
            // Both kinds of detail fit in their first byte, and every device is little-endian.
            packer.write(at, &[detail as u8]);
        } else if let Some(LaunchForm::Hierarchical { dimensions }) = self.info.launch {
            let size = usual_group_size(self.kernel.device(), &self.signature, dimensions);
            geometry = Geometry::Groups { count: space.items, size };
        }
        // Any new version is compiled here, where no lock is held.
        self.kernel.check_launch(geometry, packer.local_bytes).map_err(Error::runtime)?;

        let Packer { object, uses, buffers, local_bytes, .. } = &mut packer;
        let submitted = queue.runtime.submit(uses, |request| {
            Packer::place_buffers(object, buffers, |index| request.addresses[index]);
            let mut write = |at: usize, address: u64| {
                object[at..][..size_of::<u64>()].copy_from_slice(&address.to_ne_bytes());
            };
            for &(at, bytes) in &extras.streams {
                let [records, length] = request.open_stream(bytes)?;
                write(at, records);
                write(at + STREAM_ACCESSOR_BYTES, length);
            }
            for &(at, bytes) in &extras.group_results {
                write(at, request.scratch(bytes.saturating_mul(groups))? as u64);
            }
            if let Some([at, _]) = extras.division {
                write(at, request.counter()? as u64);
            }
            extras.constants.iter().try_for_each(|(id, value)| request.set_constant(id, value))?;
            let mut packed = ArgumentBytes::new();
            let (args, constants_at) = self.rearranged(object, &mut packed);
            let constants = (constants_at, &self.signature.spec_constants[..]);
            // SAFETY: as the caller promises.
            unsafe { request.launch(&self.kernel, args, (geometry, *local_bytes), constants) }
        });
        submitted.map_err(Error::sycl)
    }

    /// The argument buffer, and where in it the address of the specialization constants goes.
    fn rearranged<'a>(
        &self,
        object: &[u8],
        room: &'a mut ArgumentBytes,
    ) -> (&'a [u8], Option<usize>) {
        let (args, mut constants_at) = (room.zeroes(self.plan.buffer_size()), None);
        self.plan.pack(object, args, |binding, at| match binding {
            Binding::Accessor { handle: address } => address,
            Binding::SpecConstants => {
                constants_at = Some(at);
                0
            }
        });
        (args, constants_at)
    }

    /// Whether its source launches it over such a space.
    #[inline(always)]
    fn takes(&self, space: IndexSpace) -> bool {
        match self.info.launch {
            Some(LaunchForm::Task) => matches!(space.items, [1, 1, 1]),
            Some(LaunchForm::Range { dimensions }) => dimensions == space.dimensions,
            Some(LaunchForm::NdRange { dimensions }) => {
                dimensions == space.dimensions && space.group.is_some()
            }
            _ => true,
        }
    }

    #[cold]
    fn bad_space(&self, space: IndexSpace) -> Error {
        let wanted = match self.info.launch {
            _ if self.takes(space) => return self.about("", &space.indivisible()),
            Some(LaunchForm::Range { dimensions }) => format!("a {dimensions}-D range"),
            Some(LaunchForm::NdRange { dimensions }) => {
                format!("a {dimensions}-D IndexSpace::nd_range")
            }
            _ => "one work-item".to_owned(),
        };
        failure!(IndexSpace, "{self}: it runs over {wanted}; give it that")
    }

    #[cold]
    fn refused(&self, ArgumentError { at, error }: &ArgumentError) -> Error {
        let holder = self.info.params.iter().rposition(|param| {
            let start = param.desc.offset as usize;
            (start..start + param.desc.object_bytes().unwrap_or(0) as usize).contains(at)
        });
        self.about(
            &holder.map_or(String::new(), |index| format!("{}: ", self.argument(index))),
            error,
        )
    }

    #[cold]
    fn about(&self, subject: &str, error: &Error) -> Error {
        Error::new(error.kind(), format!("{self}: {subject}{error}"))
    }

    /// How messages name the descriptor at `index`.
    pub fn argument(&self, index: usize) -> String {
        match &self.info.params[index].name {
            Some(name) => format!("argument `{name}`"),
            None => format!("argument {index}"),
        }
    }

    /// An error about an argument. `problem` is the rest of a sentence that its name starts.
    #[cold]
    pub fn bad_argument(&self, index: usize, problem: impl fmt::Display) -> Error {
        failure!(Argument, "{self}: {} {problem}", self.argument(index))
    }
}

impl fmt::Display for PlannedKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}`", kernel_desc::readable_name(&self.info.name))
    }
}

/// So many bytes are cleared by a few stores, with no call.
const SMALL_BYTES: usize = 128;
const STACK_BYTES: usize = 512;

/// Room for the bytes of one launch, on the stack unless there are many.
struct ArgumentBytes {
    small: [u8; SMALL_BYTES],
    large: Option<SmallVec<[u8; STACK_BYTES]>>,
}

impl ArgumentBytes {
    #[inline(always)]
    pub fn new() -> Self {
        Self { small: [0; SMALL_BYTES], large: None }
    }

    /// To be called once.
    #[inline(always)]
    pub fn zeroes(&mut self, size: usize) -> &mut [u8] {
        match self.small.get_mut(..size) {
            Some(small) => small,
            None => self.large.insert(SmallVec::from_elem(0, size)),
        }
    }
}
