//! What a kind of device provides. The core has validated everything that arrives here.

use crate::comparison::Comparison;
use crate::{DeviceInfo, Result};
use device_image::cpu_abi::Grid;
use device_image::{Access, CompiledKernel, MAX_SMALL_EXTENT, Target};
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// Where memory lives, and who can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MemoryKind {
    /// On the host, within the reach of kernels.
    Host,
    /// On the device, for kernels and copies alone.
    Device,
    /// Wherever it is being used.
    Managed,
}

/// What a kernel's launches must keep within.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelLimits {
    /// The most work-items in a work-group.
    pub max_group_size: u32,
    /// The largest argument buffer.
    pub max_argument_bytes: usize,
    /// The most work-group memory that a launch can add.
    pub max_dynamic_local_bytes: u64,
}

/// What a kernel's finished code takes, whatever the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// The work-group memory of its own variables.
    pub static_local_bytes: u64,
    /// The memory that each work-item takes besides registers, as far as it is known.
    pub private_bytes: u64,
    /// The size of its sub-groups.
    pub sub_group_size: u32,
}

/// How often a copy or a fill is repeated, and how far each end moves on from one row to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// At least one.
    pub count: u32,
    /// The bytes from the start of a row of the destination to the start of the next.
    pub to_pitch: usize,
    /// The same for the source of a copy.
    pub from_pitch: usize,
}

impl Rows {
    /// Plain, contiguous bytes.
    pub const ONE: Self = Self { count: 1, to_pitch: 0, from_pitch: 0 };

    /// Where each row starts, in the destination and in the source.
    pub fn starts(self, to: usize, from: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..self.count as usize)
            .map(move |row| (to + row * self.to_pitch, from + row * self.from_pitch))
    }
}

/// What one device's kernels can do with another's device memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PeerAccess {
    /// They can read and write it.
    pub is_possible: bool,
    /// Their atomics on it are atomic for both devices.
    pub has_atomics: bool,
}

/// What is known of a launch on the CPU before it runs.
#[derive(Clone, Copy, Debug)]
pub struct Forecast<'a> {
    /// About how long it would take one thread. It is very long until the kernel has run.
    pub nanos: u64,
    /// All that it does to memory that other commands can reach, if that is known.
    pub accesses: Option<&'a [Access]>,
}

/// What a back end reports for each of its devices. The host device has no driver.
pub(crate) type FoundDevice = (DeviceInfo, Option<Box<dyn Driver>>);

/// One device that can run work.
pub(crate) trait Driver: Any + Send + Sync {
    /// Allocates `size` bytes, not zero, at a multiple of `align`, a power of two.
    fn alloc(&'static self, kind: MemoryKind, size: usize, align: usize) -> Result<Box<dyn Block>>;

    /// Readies the caller's memory for fast copies and for kernels, unless it is ready as it is.
    ///
    /// # Safety
    /// The range is mapped until the block is dropped.
    unsafe fn pin(&'static self, address: *mut u8, size: usize) -> Result<Option<Box<dyn Block>>>;

    /// Whether `address`, which the runtime did not allocate, is in the device's own memory.
    fn holds(&self, address: usize) -> bool;

    /// The bytes of the device's memory that no process has allocated.
    fn free_memory(&self) -> Result<u64>;

    /// What the device could do with the memory of another.
    fn peer_access(&self, _peer: &dyn Driver) -> Result<PeerAccess> {
        Ok(PeerAccess::default())
    }

    /// Lets the device reach the memory of another directly, from now on.
    fn reach(&self, _peer: &dyn Driver) -> Result<()> {
        Ok(())
    }

    /// A new stream.
    fn open_stream(&'static self) -> Result<Box<dyn Stream>>;

    /// The vendor's own objects, if the device has a vendor's driver.
    fn native(&self) -> Option<&dyn NativeDriver> {
        None
    }

    /// What to ask the code generator for.
    fn target(&self) -> Target;

    /// The limits of every kernel, if they do not depend on its code.
    fn common_limits(&self) -> Option<KernelLimits>;

    /// How well code for `target` suits the device, higher being better, if it runs there at all.
    fn rank(&self, target: &Target) -> Option<u32>;

    /// Checks that `bytes` are whole, and in a format of the device's vendor that it can load.
    fn check_native(&self, bytes: &[u8]) -> Result<()>;

    /// Loads the code generator's output, or what [`check_native`](Self::check_native) passed.
    fn load(&'static self, bytes: &[u8]) -> Result<Box<dyn Module>>;
}

/// The handles by which a vendor's libraries know a GPU. All are numbers here.
pub(crate) trait NativeDriver: Send + Sync {
    /// Its `CUdevice`, or HIP's number for it.
    fn device(&self) -> usize;

    /// Its context, if the driver has such things.
    fn context(&self) -> Result<Option<usize>>;

    /// Makes it the calling thread's device in the vendor's API.
    fn make_current(&self) -> Result<()>;

    /// Uses a stream of the program's, and never destroys it. Gives nothing if the stream is in
    /// another device or context.
    ///
    /// # Safety
    /// The stream is alive for as long as the result is used.
    unsafe fn borrow_stream(&'static self, handle: usize) -> Result<Option<Box<dyn Stream>>>;
}

/// Memory that is given back on drop.
pub(crate) trait Block: Send + Sync {
    /// Where the device finds it.
    fn address(&self) -> usize;
}

/// Loaded code, unloaded on drop.
pub(crate) trait Module: Send + Sync {
    /// The kernel whose symbol is `entry`. `compiled` describes it if we generated it.
    /// It must not be used once the module is dropped.
    fn function(
        &self,
        entry: &str,
        compiled: Option<&CompiledKernel>,
    ) -> Result<Option<Box<dyn Function>>>;

    /// A variable's address, and its size if the module knows it.
    fn global(&self, name: &str) -> Result<Option<(usize, Option<usize>)>>;
}

/// A kernel's loaded code.
pub(crate) trait Function: Any + Send + Sync {
    /// What its launches must keep within.
    fn limits(&self) -> KernelLimits;

    /// What it takes.
    fn footprint(&self) -> Footprint;

    /// Each parameter's bytes in the argument buffer, if the code itself says.
    fn params(&self) -> Option<Vec<Range<usize>>>;

    /// Whether it can run this many work-items, in groups that are within its limits.
    fn covers(&self, _shape: &LaunchShape) -> bool {
        true
    }

    /// The work-group size that keeps the device busiest.
    fn best_group_size(&self, local_bytes: u64) -> Result<u32>;

    /// Lets `rival`, a variant of the same version, run some of each launch until `comparison` has
    /// a winner. Says whether it will. The rival's module must stay loaded for as long as its own.
    fn share_with(&self, _rival: Arc<dyn Function>, _comparison: Arc<Comparison>) -> bool {
        false
    }

    /// What a launch of this many work-items will do, if the back end can tell.
    fn forecast(&self, _items: u64) -> Option<Forecast<'_>> {
        None
    }

    /// How long a launch may wait for later ones, if [`Stream::launch_chain`] might run them with it.
    fn patience(&self, _shape: &LaunchShape) -> Option<Duration> {
        None
    }
}

/// What [`Stream::launch`] takes.
pub(crate) struct Launch<'a> {
    pub function: &'a dyn Function,
    pub shape: &'a LaunchShape,
    pub args: &'a [u8],
}

/// Gives the bytes of the allocation that holds an address.
pub(crate) type FindObject = fn(usize) -> Option<Range<usize>>;

/// The shape of a launch that is not empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaunchShape {
    pub grid: Grid,
    /// Whether `grid` counts work-items, for the back end to divide.
    pub is_range: bool,
    pub local_bytes: u64,
}

impl LaunchShape {
    /// One work-item.
    pub const SINGLE: Self =
        Self { grid: Grid { count: [1; 3], group_size: [1; 3] }, is_range: false, local_bytes: 0 };

    /// The number of its work-items.
    #[inline(always)]
    pub fn items(&self) -> u64 {
        self.grid.count.iter().chain(&self.grid.group_size).product()
    }

    /// Whether it has [`Key::is_narrow`](device_image::version::Key::is_narrow). Nearly all launches
    /// do, and then [`Function::covers`] need not be asked.
    #[inline(always)]
    pub fn is_narrow(&self) -> bool {
        let Grid { count: [x, y, z], group_size } = self.grid;
        x * group_size[0] <= MAX_SMALL_EXTENT && y | z <= u16::MAX.into()
    }
}

/// Runs operations in order. One thread at a time adds them; any thread may ask and wait.
pub(crate) trait Stream: Send + Sync {
    /// Whether each operation has finished when its call returns.
    fn is_blocking(&self) -> bool;

    /// Runs a function of the same device. `args` is free again on return.
    ///
    /// # Safety
    /// The kernel is sound with these arguments, which are 8-aligned if the stream is blocking.
    unsafe fn launch(
        &self,
        function: &dyn Function,
        shape: &LaunchShape,
        args: &[u8],
    ) -> Result<()>;

    /// Runs some of the first `launches` together, if that is faster and has the same results. Gives
    /// the outcome of each that it ran.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), if they run in order.
    unsafe fn launch_chain(
        &self,
        _launches: &mut dyn Iterator<Item = Launch<'_>>,
    ) -> Vec<Result<()>> {
        Vec::new()
    }

    /// Tells it how to find what a kernel's pointer may reach.
    fn find_objects_with(&mut self, _find: FindObject) {}

    /// Copies between any two kinds of memory that the device can address.
    ///
    /// # Safety
    /// Both ranges are valid until the copy is done.
    unsafe fn copy(&self, to: usize, from: usize, size: usize) -> Result<()>;

    /// Repeats `pattern`, whose length divides `size`. `pattern` is free again on return.
    ///
    /// # Safety
    /// The range is valid until the fill is done.
    unsafe fn fill(&self, to: usize, pattern: &[u8], size: usize) -> Result<()>;

    /// Copies `rows` of `size` bytes each.
    ///
    /// # Safety
    /// Every row is valid until the copy is done.
    unsafe fn copy_rows(&self, to: usize, from: usize, size: usize, rows: Rows) -> Result<()> {
        // SAFETY: as the caller promises.
        rows.starts(to, from).try_for_each(|(to, from)| unsafe { self.copy(to, from, size) })
    }

    /// Fills `rows` of `size` bytes each.
    ///
    /// # Safety
    /// Every row is valid until the fill is done.
    unsafe fn fill_rows(&self, to: usize, pattern: &[u8], size: usize, rows: Rows) -> Result<()> {
        // SAFETY: as the caller promises.
        rows.starts(to, 0).try_for_each(|(to, _)| unsafe { self.fill(to, pattern, size) })
    }

    /// Moves managed memory to the device.
    fn prefetch(&self, address: usize, size: usize) -> Result<()>;

    /// Keeps what `issue` adds to this otherwise unused stream, instead of running it. A back end
    /// that cannot gives nothing, without calling `issue`.
    fn capture(&self, _issue: &mut dyn FnMut() -> Result<()>) -> Result<Option<Box<dyn Captured>>> {
        Ok(None)
    }

    /// During a capture, the driver's nodes that the next operation would follow.
    fn capture_ends(&self) -> Result<Vec<usize>> {
        Ok(Vec::new())
    }

    /// During a capture, makes the next operation follow just these nodes.
    ///
    /// # Safety
    /// [`capture_ends`](Self::capture_ends) gave each of them during this capture.
    unsafe fn set_capture_ends(&self, _nodes: &[usize]) -> Result<()> {
        Ok(())
    }

    /// Runs what a stream of the same device captured.
    ///
    /// # Safety
    /// Each of those operations is sound now.
    unsafe fn replay(&self, _captured: &dyn Captured) -> Result<()> {
        Err(crate::failure!(Unsupported, "the device has no graphs of its own"))
    }

    /// A marker that is reached when all operations so far are done.
    fn record(&self, timed: bool) -> Result<Arc<dyn Marker>>;

    /// Holds later operations until `marker`, which a stream of the same platform recorded.
    fn follow(&self, marker: &dyn Marker) -> Result<()>;

    /// The driver's handle for it, if it has one.
    fn native(&self) -> Option<usize> {
        None
    }

    /// Holds later operations until a driver's event of the program's own.
    ///
    /// # Safety
    /// The event is alive.
    unsafe fn follow_native(&self, _event: usize) -> Result<()> {
        Err(crate::failure!(Unsupported, "the device has no native events"))
    }

    /// Whether all operations so far are done.
    fn is_idle(&self) -> Result<bool>;

    /// Waits for all operations so far.
    fn synchronize(&self) -> Result<()>;
}

/// Operations that a stream has captured.
pub(crate) trait Captured: Any + Send + Sync {}

/// A point in a stream.
pub(crate) trait Marker: Any + Send + Sync {
    /// Whether the stream has got there.
    fn is_reached(&self) -> Result<bool>;

    /// Waits until it has.
    fn wait(&self) -> Result<()>;

    /// The driver's handle for it, if it has one.
    fn native(&self) -> Option<usize> {
        None
    }

    /// When a timed marker was reached, on the clock of [`now_ns`](crate::now_ns).
    fn nanos(&self) -> Result<u64>;
}

/// The back end's own type behind one of these traits.
pub(crate) fn own<T: Any>(object: &dyn Any) -> Result<&T> {
    object
        .downcast_ref()
        .ok_or_else(|| crate::failure!(InvalidDevice, "the object belongs to another platform"))
}
