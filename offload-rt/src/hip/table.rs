//! What the HIP plug-in gives the runtime. `hip-plugin` compiles this file too.
//!
//! Each function makes one call of HIP's, on the calling thread's current device, and gives its
//! `hipError_t`. A handle or an address is a `usize`.

use std::ffi::c_char;

/// The symbol of the plug-in's [`Table`]. Its number changes whenever this file's types do.
macro_rules! table_symbol {
    () => {
        "olsycl_hip_table_2"
    };
}
pub(crate) use table_symbol;

pub type Code = u32;

/// What the runtime needs of `hipDeviceProp_t`.
#[repr(C)]
pub struct Properties {
    pub name: [u8; 256],
    /// Such as `gfx90a:sramecc+:xnack-`.
    pub target_id: [u8; 256],
    /// Domain, bus and device.
    pub pci_address: [u32; 3],
    pub memory_bytes: usize,
    pub local_memory_bytes: usize,
    pub cache_bytes: u32,
    pub compute_units: u32,
    pub clock_khz: u32,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub wavefront_size: u32,
    pub max_threads: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub has_error_correction: bool,
    pub reaches_host_memory: bool,
    pub has_concurrent_managed_access: bool,
}

#[repr(C)]
pub enum FunctionAttribute {
    MaxThreads,
    PrivateBytes,
}

#[repr(C)]
pub struct Launch {
    pub function: usize,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub local_bytes: u32,
    /// It holds all the arguments that the function's metadata lists.
    pub args: *const u8,
    pub args_bytes: usize,
}

#[repr(C)]
pub struct RowCopy {
    pub to: usize,
    pub to_pitch: usize,
    pub from: usize,
    pub from_pitch: usize,
    pub row_bytes: usize,
    pub rows: usize,
}

#[repr(C)]
pub struct Table {
    /// The text lives for ever.
    pub describe_error: unsafe extern "C" fn(Code) -> *const c_char,
    pub init: unsafe extern "C" fn() -> Code,
    pub runtime_version: unsafe extern "C" fn(&mut i32) -> Code,
    pub device_count: unsafe extern "C" fn(&mut i32) -> Code,
    /// Writes every field if it succeeds.
    pub device_properties: unsafe extern "C" fn(*mut Properties, device: i32) -> Code,
    pub set_device: unsafe extern "C" fn(i32) -> Code,
    pub free_memory: unsafe extern "C" fn(&mut usize) -> Code,
    pub can_reach_peer: unsafe extern "C" fn(&mut i32, device: i32, peer: i32) -> Code,
    pub has_peer_atomics: unsafe extern "C" fn(&mut i32, device: i32, peer: i32) -> Code,
    pub reach_peer: unsafe extern "C" fn(peer: i32) -> Code,

    pub alloc_device: unsafe extern "C" fn(&mut usize, size: usize) -> Code,
    pub alloc_managed: unsafe extern "C" fn(&mut usize, size: usize) -> Code,
    pub alloc_host: unsafe extern "C" fn(&mut usize, size: usize) -> Code,
    pub free: unsafe extern "C" fn(usize) -> Code,
    pub free_host: unsafe extern "C" fn(usize) -> Code,
    pub register: unsafe extern "C" fn(host: usize, size: usize) -> Code,
    pub unregister: unsafe extern "C" fn(host: usize) -> Code,
    pub mapped_address: unsafe extern "C" fn(&mut usize, host: usize) -> Code,
    pub is_on_device: unsafe extern "C" fn(usize) -> bool,

    pub create_stream: unsafe extern "C" fn(&mut usize) -> Code,
    pub destroy_stream: unsafe extern "C" fn(usize) -> Code,
    /// Gives the device itself, or a negative number.
    pub device_of_stream: unsafe extern "C" fn(usize) -> i32,
    pub query_stream: unsafe extern "C" fn(usize) -> Code,
    pub synchronize_stream: unsafe extern "C" fn(usize) -> Code,
    pub follow_event: unsafe extern "C" fn(stream: usize, event: usize) -> Code,
    pub copy: unsafe extern "C" fn(stream: usize, to: usize, from: usize, size: usize) -> Code,
    pub copy_rows: unsafe extern "C" fn(stream: usize, &RowCopy) -> Code,
    /// Repeats the low 1, 2 or 4 bytes of `bits`.
    pub fill: unsafe extern "C" fn(usize, to: usize, bits: u32, width: usize, count: usize) -> Code,
    pub prefetch: unsafe extern "C" fn(usize, address: usize, size: usize, device: i32) -> Code,
    pub launch: unsafe extern "C" fn(stream: usize, &Launch) -> Code,

    pub begin_capture: unsafe extern "C" fn(stream: usize) -> Code,
    /// The list lasts until the stream's next call.
    pub capture_ends: unsafe extern "C" fn(usize, &mut *const usize, count: &mut usize) -> Code,
    pub set_capture_ends: unsafe extern "C" fn(usize, nodes: *const usize, count: usize) -> Code,
    pub end_capture: unsafe extern "C" fn(stream: usize, graph: &mut usize) -> Code,
    pub instantiate_graph: unsafe extern "C" fn(executable: &mut usize, graph: usize) -> Code,
    pub launch_graph: unsafe extern "C" fn(executable: usize, stream: usize) -> Code,
    pub destroy_graph: unsafe extern "C" fn(usize) -> Code,
    pub destroy_executable: unsafe extern "C" fn(usize) -> Code,

    pub create_event: unsafe extern "C" fn(&mut usize, timed: bool) -> Code,
    pub destroy_event: unsafe extern "C" fn(usize) -> Code,
    pub record_event: unsafe extern "C" fn(event: usize, stream: usize) -> Code,
    pub query_event: unsafe extern "C" fn(usize) -> Code,
    pub synchronize_event: unsafe extern "C" fn(usize) -> Code,
    pub millis_between: unsafe extern "C" fn(&mut f32, start: usize, end: usize) -> Code,

    pub load_module: unsafe extern "C" fn(&mut usize, image: *const u8) -> Code,
    pub unload_module: unsafe extern "C" fn(usize) -> Code,
    pub find_function: unsafe extern "C" fn(&mut usize, module: usize, *const c_char) -> Code,
    /// Gives its address and its size.
    pub find_global: unsafe extern "C" fn(&mut [usize; 2], module: usize, *const c_char) -> Code,
    pub function_attribute: unsafe extern "C" fn(&mut i32, usize, FunctionAttribute) -> Code,
    pub best_block_size: unsafe extern "C" fn(&mut i32, usize, local_bytes: usize) -> Code,
}
