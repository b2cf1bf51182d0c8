//! Buffers: where their data is, and which commands must wait for which.
//!
//! This file has the objects that the program holds: a [`Buffer`], the [`View`] that its accessors
//! refer to, and a [`HostAccessor`]. Below it:
//!
//! - `requirement` locks a command's buffers, and gives the command its addresses and dependencies.
//! - `storage` is the state that a buffer shares with its sub-buffers, and moves data.
//! - `copies` allocates each copy of the data, and knows which bytes of each are current.
//! - `history` lists the unfinished reads and writes.
//! - `owned` makes the Rust API's buffers.
//! - `shutdown` saves the data on GPUs before their drivers exit.
//!
//! The *origin* is the host memory that the program gave the buffer, if any.

mod checked;
mod copies;
mod footprint;
mod history;
mod owned;
mod requirement;
mod shutdown;
mod storage;

pub use footprint::Footprint;
pub use requirement::{FixedCopies, LockedBuffers, Mutexes, Requirement};
pub use storage::Access;

use crate::device::MemorySpace;
use crate::error::{Error, Result, abort, failure, warn};
use crate::property::Property;
use crate::shared::{Borrowed, Callback, Shared};
use copies::{Alignment, Copies, Residency, Slot};
use offload_rt::sync::lock;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use storage::{HostUse, Storage, StorageState};

/// `info::device::mem_base_addr_align` in bytes: the size of SYCL's largest built-in type.
const BASE_ALIGNMENT: usize = 128;

/// `olsycl_buffer_source_kind`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[expect(dead_code, reason = "the headers make these")]
enum SourceKind {
    Empty,
    Allocated,
    Copied,
    Shared,
    Constant,
}

/// `olsycl_buffer_source`.
#[repr(C)]
pub struct BufferSource<'a> {
    data: usize,
    bytes: usize,
    align: usize,
    kind: SourceKind,
    properties: u32,
    owner: Option<Borrowed<'a, ()>>,
    /// Every device reaches every buffer, so `context_bound` has nothing to restrict.
    context: usize,
    mutex: usize,
}

/// What copies of a `sycl::buffer` share, and its reinterpretations too.
pub struct Buffer {
    view: Arc<View>,
    parent: Option<Shared<Buffer>>,
    /// Whether commands may write to a copy instead of the origin, when the data is not to be
    /// written back.
    can_bypass_origin: bool,
    settings: Mutex<WriteBack>,
    _owner: Option<Shared<()>>,
}

#[derive(Default)]
struct WriteBack {
    destination: Destination,
    /// The argument of `set_write_back`. By default the data is written back if anything may have
    /// changed it.
    write_back: Option<bool>,
}

#[derive(Default)]
enum Destination {
    #[default]
    Nowhere,
    Origin,
    Final(Callback),
}

impl Buffer {
    pub fn new(source: &BufferSource) -> Self {
        crate::schedule::note_possible_static();
        let BufferSource { data, bytes, align, kind, mutex, .. } = *source;
        let has_values = !matches!(kind, SourceKind::Empty | SourceKind::Allocated);
        let state = Mutex::new(StorageState {
            copies: Copies::new(bytes, align, data, kind == SourceKind::Constant),
            residency: Residency::new(bytes, has_values.then_some(Slot::FIRST)),
            history: Default::default(),
            was_written: false,
            host_tasks: 0,
            recording: Weak::new(),
            was_on_gpu: false,
            saved: Vec::new(),
            checked: checked::Checked::new(has_values),
        });
        let is_shared = kind == SourceKind::Shared;
        let destination = if is_shared { Destination::Origin } else { Destination::Nowhere };
        Self {
            view: View::new(Arc::new(Storage { state, mutex }), 0..bytes, align),
            parent: None,
            can_bypass_origin: is_shared && !Property::UseHostPtr.is_in(source.properties),
            settings: Mutex::new(WriteBack { destination, write_back: None }),
            _owner: source.owner.as_ref().map(Borrowed::retain),
        }
    }

    /// A sub-buffer. The headers have checked that it lies within its parent.
    pub fn part_of(parent: &Shared<Self>, offset: usize, bytes: usize) -> Result<Self> {
        if parent.is_part() {
            return Err(failure!(Invalid, "a sub-buffer cannot be made from another sub-buffer"));
        }
        // It starts at an element, so its type's alignment divides both the offset and the parent's
        // alignment.
        let align = 1 << (offset | parent.view.alignment().align).trailing_zeros();
        Ok(Self {
            view: View::new(Arc::clone(&parent.view.storage), offset..offset + bytes, align),
            parent: Some(parent.clone()),
            can_bypass_origin: false,
            settings: Mutex::default(),
            _owner: None,
        })
    }

    /// Fails for a device's accessor of a sub-buffer that does not start where SYCL requires.
    #[inline]
    pub fn check_start(&self, access: Access) -> Result<()> {
        let start = self.view.span.start;
        if start.is_multiple_of(BASE_ALIGNMENT) || !access.is_for_device() {
            return Ok(());
        }
        Err(failure!(
            Invalid,
            "a sub-buffer that a device uses must start at a multiple of {BASE_ALIGNMENT} bytes \
             (mem_base_addr_align), and this one starts at byte {start}; use an accessor with a \
             range and an offset instead"
        ))
    }

    /// Lets it be used as a type with this alignment.
    pub fn align_to(&self, align: usize) {
        self.view.align_to(align);
    }

    pub fn is_part(&self) -> bool {
        self.parent.is_some()
    }

    /// Notes that a graph records a use. Write-back must be off, since replays may run after the
    /// buffer's destructor.
    pub fn note_recording(&self, is_recording: &Arc<AtomicBool>) -> Result<()> {
        let mut state = lock(&self.view.storage.state);
        let settings = lock(&self.parent.as_deref().unwrap_or(self).settings);
        if !matches!(settings.destination, Destination::Nowhere)
            && settings.write_back != Some(false)
        {
            return Err(failure!(
                Invalid,
                "a recorded command uses a buffer that writes its data back; call \
                 set_write_back(false) on it first"
            ));
        }
        state.recording = Arc::downgrade(is_recording);
        Ok(())
    }

    pub fn set_final_data(&self, writer: Option<Callback>) {
        let destination = writer.map_or(Destination::Nowhere, Destination::Final);
        let _replaced = self.change_write_back(|settings| {
            std::mem::replace(&mut settings.destination, destination)
        });
    }

    pub fn set_write_back(&self, enabled: bool) {
        self.change_write_back(|settings| settings.write_back = Some(enabled));
    }

    fn change_write_back<T>(&self, change: impl FnOnce(&mut WriteBack) -> T) -> T {
        let mut state = lock(&self.view.storage.state);
        let mut settings = lock(&self.settings);
        let result = change(&mut settings);
        if self.can_bypass_origin {
            let goes_back = matches!(settings.destination, Destination::Origin);
            state.copies.protects_origin = !goes_back || settings.write_back == Some(false);
        }
        result
    }

    /// The host task with which `update_host` copies the data to the origin, if commands write to
    /// another copy.
    pub fn origin_refresh(&self) -> Option<impl FnMut() + Send + use<>> {
        let copies = &lock(&self.view.storage.state).copies;
        let is_needed = self.parent.as_deref().unwrap_or(self).can_bypass_origin;
        let (view, origin) = (Arc::clone(&self.view), copies.origin() + self.view.span.start);
        (is_needed && copies.bypasses_origin()).then_some(move || {
            let first = lock(&view.storage.state).copies.address(Slot::FIRST);
            // SAFETY: both hold the span, and the buffer's destructor waits for its readers.
            unsafe { copy_unless_same(origin, first + view.span.start, view.span.len()) }
        })
    }

    fn write_back(&self, settings: &WriteBack) -> Result<()> {
        let state = lock(&self.view.storage.state);
        let (origin, is_wanted) =
            (state.copies.origin(), settings.write_back.unwrap_or(state.was_written));
        drop(state);
        if !is_wanted || matches!(settings.destination, Destination::Nowhere) {
            return Ok(());
        }
        let is_typed = matches!(settings.destination, Destination::Final(_));
        let need = is_typed.then(|| self.view.alignment());
        let using = self.view.storage.use_on_host(&self.view.span, Access::READ, need)?;
        match &settings.destination {
            Destination::Final(writer) => {
                // SAFETY: a final writer takes the buffer's contents.
                if let Some(thrown) = unsafe { writer.call(using.address as *const u8) } {
                    return Err(failure!(Runtime, "{}", thrown.what()));
                }
            }
            // SAFETY: both hold the whole buffer, and nothing else uses either now.
            _ => unsafe { copy_unless_same(origin, using.address, self.view.span.len()) },
        }
        Ok(())
    }
}

/// # Safety
/// Both addresses have `bytes` of host memory.
unsafe fn copy_unless_same(to: usize, from: usize, bytes: usize) {
    if to != from {
        // SAFETY: as the caller promises.
        unsafe { (to as *mut u8).copy_from(from as *const u8, bytes) };
    }
}

/// A destructor cannot throw, nor return while commands may still use the program's memory.
fn abort_in_destructor(error: &Error) -> ! {
    warn(format_args!("in a buffer's destructor: {error}"));
    abort()
}

impl Drop for Buffer {
    /// Waits for commands only if they use the program's memory or mutex. The runtime's own memory
    /// is kept alive for them.
    fn drop(&mut self) {
        self.view.forget_buffer();
        let has_origin = lock(&self.view.storage.state).copies.origin() != 0;
        let View { storage, span, .. } = &*self.view;
        if self.is_part() {
            // The parent is destroyed later, and deals with all users.
        } else if has_origin || storage.mutex != 0 {
            storage.wait_for_users(span).unwrap_or_else(|error| abort_in_destructor(&error));
        } else {
            storage.keep_for_held_users(span);
        }
        let settings = std::mem::take(&mut *lock(&self.settings));
        if let Err(error) = self.write_back(&settings) {
            warn(format_args!("a buffer's data could not be written back: {error}"));
        }
    }
}

/// A host accessor. Its fields are in this order so that the use ends before the buffer is
/// released.
pub struct HostAccessor {
    using: HostUse,
    _buffer: Shared<Buffer>,
}

impl HostAccessor {
    pub fn new(buffer: Shared<Buffer>, access: Access) -> Result<Self> {
        let recording = lock(&buffer.view.storage.state).recording.upgrade();
        if recording.is_some_and(|is_recording| is_recording.load(Ordering::Acquire)) {
            return Err(failure!(
                Invalid,
                "a buffer that a graph is recording a use of can have no host accessor; call \
                 end_recording first"
            ));
        }
        let need = Some(buffer.view.alignment());
        let using = buffer.view.storage.use_on_host(&buffer.view.span, access, need)?;
        if !access.discards() {
            buffer.view.storage.check_writers(&buffer.view.span)?;
        }
        Ok(Self { using, _buffer: buffer })
    }

    pub fn address(&self) -> usize {
        self.using.address
    }
}

// An accessor's first word on the host is a handle: the address of a `View`, with the flags below
// in its low bits, and in its high bits a serial number that tells the view's accessors apart.

/// The other bits are a device address instead.
const DIRECT: u64 = 1;
const PLACEHOLDER: u64 = 2;
const NO_INIT: u64 = 4;
/// Linux gives a process higher addresses only if it asks for them.
const SERIAL_SHIFT: u32 = 48;
const ADDRESS_BITS: u64 = (1 << SERIAL_SHIFT) - 8;

/// One buffer's or sub-buffer's bytes. A held command keeps it after the [`Buffer`] has gone.
pub struct View {
    storage: Arc<Storage>,
    span: Range<usize>,
    /// The [`Shared::address`] of its buffer, once there is an accessor and until that ends.
    buffer: AtomicUsize,
    accessors: AtomicU64,
    /// The largest alignment that any of its element types needs.
    align: AtomicUsize,
    /// The highest sequence number among the host tasks that have started, and that task's address
    /// for the data.
    binding: Mutex<(u64, usize)>,
}

impl View {
    fn new(storage: Arc<Storage>, span: Range<usize>, align: usize) -> Arc<Self> {
        let (buffer, accessors, binding) = Default::default();
        Arc::new(Self { storage, span, buffer, accessors, align: align.into(), binding })
    }

    #[inline]
    fn alignment(&self) -> Alignment {
        Alignment { offset: self.span.start, align: self.align.load(Relaxed) }
    }

    /// Aligns the data of the commands and host accessors that are yet to come.
    fn align_to(&self, align: usize) {
        if align > self.align.load(Relaxed) {
            let copies = &mut lock(&self.storage.state).copies;
            self.align.fetch_max(align, Relaxed);
            copies.expect(self.alignment());
        }
    }

    /// # Safety
    /// `handle` is an accessor's, and its buffer or a held command that uses it is alive.
    pub unsafe fn of<'a>(handle: u64) -> Option<&'a Self> {
        // SAFETY: as the caller promises.
        unsafe { view_in(handle).as_ref() }
    }

    /// # Safety
    /// No other thread is destroying the buffer.
    pub unsafe fn buffer(&self) -> Option<Borrowed<'_, Buffer>> {
        // SAFETY: the buffer clears the address when it ends.
        unsafe { Borrowed::at(self.buffer.load(Relaxed)) }
    }

    fn forget_buffer(&self) {
        self.buffer.store(0, Relaxed);
    }

    /// Sets the address for host task number `task`. An accessor cannot tell which task is using
    /// it, but tasks that run together only read, so the latest one's copy serves them all.
    fn bind(&self, task: u64, address: usize) {
        let mut binding = lock(&self.binding);
        *binding = (task, address).max(*binding);
    }

    /// Where a host task finds the data, or 0 if there is no memory for it.
    pub fn host_address(&self) -> usize {
        if let (1.., address) = *lock(&self.binding) {
            return address;
        }
        // A command group may ask, before it has any task.
        let copies = &mut lock(&self.storage.state).copies;
        let chosen = copies.choose(MemorySpace::HOST, self.alignment(), false);
        chosen.map_or(0, |slot| copies.address(slot) + self.span.start)
    }
}

pub fn new_handle(buffer: &Shared<Buffer>, access: Access, is_placeholder: bool) -> u64 {
    let view = &buffer.view;
    view.buffer.store(buffer.address(), Relaxed);
    // Racing threads may get the same number, which only makes their accessors compare equal.
    let serial = view.accessors.load(Relaxed) + 1;
    view.accessors.store(serial, Relaxed);
    let placeholder = if is_placeholder { PLACEHOLDER } else { 0 };
    let no_init = if access.is_no_init() { NO_INIT } else { 0 };
    serial << SERIAL_SHIFT | Arc::as_ptr(view) as u64 | placeholder | no_init
}

/// The handle that reaches a kernel as `address`.
pub fn direct_handle(address: usize) -> u64 {
    address as u64 | DIRECT
}

/// The device address of a handle that has no view.
pub fn address_in(handle: u64) -> Option<u64> {
    (handle == 0 || handle & DIRECT != 0).then_some(handle & !DIRECT)
}

pub fn view_in(handle: u64) -> *const View {
    (if handle & DIRECT == 0 { handle & ADDRESS_BITS } else { 0 }) as *const View
}
