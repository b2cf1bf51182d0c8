//! How the runtime calls the checked form of a CPU kernel, and how that code calls it back.
//!
//! Such code is only ever compiled at run time, so this may change from release to release.
//!
//! The code tells the runtime two more things about its values than ordinary code knows:
//!
//! - With each address it passes the *object* that the address was derived from. To the code that
//!   is an opaque pointer.
//! - With each value it passes a *taint*, which is 0 unless some of the value comes from memory
//!   that was never written. Its bits are [`TAINT_BYTES`], [`TAINT_COMPUTED`], and from bit 32 on
//!   the runtime's own note of where the value was read.

use crate::cpu_abi::Grid;
use serde::{Deserialize, Serialize};
use std::ffi::c_void;

/// A bit for each byte of the value that is tainted.
pub const TAINT_BYTES: u64 = 0xffff;
/// Set if the value was computed from unwritten memory, and is no mere copy of it.
pub const TAINT_COMPUTED: u64 = 1 << 16;

/// The room that [`Hooks::declare`] needs for an object.
pub const OBJECT_BYTES: u64 = 96;

/// The symbol of a function that stores the address of each of [`Code::variables`] in the array
/// that it is given.
pub const LIST_VARIABLES: &str = "olsycl_checked_variables";

/// Runs the work-item that `context` describes. `args` is the argument buffer, in which local
/// pointers are addresses.
pub type Entry = unsafe extern "C" fn(args: *const u8, context: *mut Context);

/// What the code reads of the runtime's state. It is the same for all calls on one thread.
#[repr(C)]
pub struct Context {
    /// What it calls.
    pub hooks: Hooks,
    /// One for each of [`Code::sources`].
    pub bindings: *const Binding,
    /// The latest object that the work-item has declared. A function restores it when it returns.
    pub private: *const c_void,
    /// The lowest address that recursion and `alloca` may reach.
    pub stack_limit: usize,
    /// The launch's shape.
    pub grid: Grid,
    /// The work-group; for a range kernel, the work-item. Like `local`, it is valid only at entry.
    pub group: [u64; 3],
    /// The work-item's place in its group.
    pub local: [u64; 3],
}

/// What a [`Source`] is in one launch.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Binding {
    /// Its object.
    pub object: *const c_void,
    /// Where it starts.
    pub address: usize,
}

/// A result, and its taint.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Tainted {
    /// The value, extended with zeros.
    pub bits: u64,
    /// Its taint.
    pub taint: u64,
}

/// Takes an object, an address and an [`Access`].
pub type Load = unsafe extern "C" fn(*mut Context, *const c_void, usize, Access) -> Tainted;
/// Takes the same, and then a value and its taint.
pub type Store = unsafe extern "C" fn(*mut Context, *const c_void, usize, Access, u64, u64);

/// The runtime's functions. Each takes the context first.
#[repr(C)]
pub struct Hooks {
    /// Read 1, 2, 4 and 8 bytes.
    pub load: [Load; 4],
    /// Write them.
    pub store: [Store; 4],
    /// Takes an object, an address, an access and a size. Gives the address at which the caller
    /// makes the access itself, and the taint of what it will read.
    pub admit: unsafe extern "C" fn(*mut Context, *const c_void, usize, Access, usize) -> Tainted,
    /// As `memmove`. Takes the destination, the source, and the size.
    pub copy: unsafe extern "C" fn(
        *mut Context,
        *const c_void,
        usize,
        Access,
        *const c_void,
        usize,
        Access,
        usize,
    ),
    /// As `memset`. Takes the destination, the byte and the size.
    pub fill: unsafe extern "C" fn(*mut Context, *const c_void, usize, Access, u64, usize),
    /// Takes a fence's access.
    pub fence: unsafe extern "C" fn(*mut Context, Access),
    /// Takes the nonzero taint of a value that decides what the work-item does, and the place.
    pub decide: unsafe extern "C" fn(*mut Context, u64, u64),
    /// Gives the object of a pointer whose origin the code does not know. The second argument is
    /// nonzero if the pointer is a variable's own address.
    pub resolve: unsafe extern "C" fn(*mut Context, usize, u64) -> *const c_void,
    /// Takes [`OBJECT_BYTES`] of room for an object, the address of twice the bytes of a private
    /// variable, and its index in [`Code::private`].
    pub declare: unsafe extern "C" fn(*mut Context, *mut c_void, usize, usize),
    /// Takes an index of [`Code::waits`], and then the kind, mask, value and source lane of
    /// `library/lockstep.c` in the code generator, and the value's taint.
    pub wait: unsafe extern "C" fn(*mut Context, usize, u64, u64, u64, u64, u64) -> Tainted,
    /// A kernel's `malloc`.
    pub allocate: unsafe extern "C" fn(*mut Context, usize) -> usize,
    /// A kernel's `free`.
    pub free: unsafe extern "C" fn(*mut Context, usize),
    /// Ends the launch with a status of [`cpu_abi`](crate::cpu_abi), and never returns.
    pub fail: unsafe extern "C" fn(*mut Context, u64),
}

/// What an instruction does to memory, and where it is in the source.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Access(pub u64);

impl Access {
    /// The bits that must be clear in the address. No GPU needs more than these.
    pub const MISALIGNMENT: u64 = 0xf;
    /// It races with no other access that has this bit.
    pub const ATOMIC: u64 = 1 << 4;
    /// The source says `volatile`.
    pub const VOLATILE: u64 = 1 << 5;
    /// It publishes the work-item's earlier accesses.
    pub const RELEASES: u64 = 1 << 6;
    /// For [`Hooks::admit`]: it reads.
    pub const READS: u64 = 1 << 7;
    /// For [`Hooks::admit`]: it writes.
    pub const WRITES: u64 = 1 << 8;
    /// For [`Hooks::admit`]: what it writes is computed from what it reads.
    pub const UPDATES: u64 = 1 << 9;
    const PLACE_SHIFT: u32 = 10;

    /// `place` is an index of [`Code::places`].
    pub fn new(place: u32, align: u32, flags: u64) -> Self {
        let misalignment = u64::from(align.saturating_sub(1)) & Self::MISALIGNMENT;
        Self(u64::from(place) << Self::PLACE_SHIFT | flags | misalignment)
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    /// Its index in [`Code::places`].
    #[inline]
    pub fn place(self) -> u32 {
        (self.0 >> Self::PLACE_SHIFT) as u32
    }
}

/// What the runtime must know of a checked kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    /// The memory that the code knows where to find.
    pub sources: Vec<Source>,
    /// Those among them that it may write, by their indices.
    pub written: Vec<usize>,
    /// Whether it also writes through pointers whose origin it does not know.
    pub writes_elsewhere: bool,
    /// The variables that it declares.
    pub private: Vec<Variable>,
    /// The variables of its whole module.
    pub variables: Vec<Variable>,
    /// Positions in the source. The first is empty, and stands for any that is unknown.
    pub places: Vec<String>,
    /// Its barriers and collectives.
    pub waits: Vec<Wait>,
    /// Whether it recurses or calls `alloca`, so that only [`Context::stack_limit`] bounds its
    /// stack.
    pub is_unbounded: bool,
}

/// Where an object comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// The pointer at this offset in the argument buffer.
    Pointer(u32),
    /// Bytes of the argument buffer itself, from this offset.
    Captured(u32, Variable),
    /// The launch's dynamic work-group memory, which comes before all other.
    DynamicLocal,
    /// The end of all work-group memory.
    LocalEnd,
    /// Work-group memory of a fixed size.
    Local(Variable),
}

/// Memory whose type the code generator knows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name in the source, if that is known.
    pub name: Option<String>,
    /// Its size in bytes.
    pub size: u64,
    /// For an array, its length in each dimension.
    pub extents: Vec<u64>,
    /// Whether it is a constant.
    pub is_read_only: bool,
}

/// One call of a barrier or a collective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    /// An index of [`Code::places`].
    pub place: u32,
    /// Whether it names the lanes that take part, which may then be at different calls.
    pub is_masked: bool,
}
