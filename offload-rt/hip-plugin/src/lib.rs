//! The part of the HIP back end that links `libamdhip64`, so that the runtime need not.
//!
//! It exports one `Table` of C functions, whose layout `offload-rt/src/hip/table.rs` defines. The
//! runtime loads this library when it looks for AMD GPUs, and makes every HIP call through the
//! table.
//!
//! hip-sys has the types of ROCm 5. Later releases keep the symbols used here with those layouts.

mod queries;
// Only the runtime calls the table and makes its arguments.
#[allow(dead_code)]
#[path = "../../src/hip/table.rs"]
mod table;

use hip_sys::hiprt::*;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use table::{Code, FunctionAttribute, Launch, RowCopy, Table, table_symbol};

/// A function of the table that is one expression of type `hipError_t`.
macro_rules! entry {
    (|| $call:expr) => { entry!(| | $call) };
    (|$($name:ident: $ty:ty),*| $call:expr) => {{
        unsafe extern "C" fn entry($($name: $ty),*) -> Code {
            // SAFETY: the runtime passes what HIP asks for: live handles and valid ranges.
            let code = unsafe { $call };
            code as Code
        }
        entry
    }};
}

/// Where HIP writes a handle or an address.
fn out<T>(place: &mut usize) -> *mut *mut T {
    std::ptr::from_mut(place).cast()
}

#[unsafe(export_name = table_symbol!())]
static TABLE: Table = Table {
    describe_error: queries::describe_error,
    init: entry!(|| hipInit(0)),
    runtime_version: entry!(|version: &mut i32| hipRuntimeGetVersion(version)),
    device_count: entry!(|count: &mut i32| hipGetDeviceCount(count)),
    device_properties: queries::device_properties,
    set_device: entry!(|device: i32| hipSetDevice(device)),
    free_memory: entry!(|free: &mut usize| hipMemGetInfo(free, &mut 0)),
    can_reach_peer: entry!(|can: &mut i32, device: i32, peer: i32| {
        hipDeviceCanAccessPeer(can, device, peer)
    }),
    has_peer_atomics: entry!(|has: &mut i32, device: i32, peer: i32| {
        let question = hipDeviceP2PAttr::hipDevP2PAttrNativeAtomicSupported;
        hipDeviceGetP2PAttribute(has, question, device, peer)
    }),
    reach_peer: entry!(|peer: i32| hipDeviceEnablePeerAccess(peer, 0)),

    alloc_device: entry!(|base: &mut usize, size: usize| hipMalloc(out(base), size)),
    alloc_managed: entry!(|base: &mut usize, size: usize| {
        hipMallocManaged(out(base), size, hipMemAttachGlobal)
    }),
    alloc_host: entry!(|base: &mut usize, size: usize| {
        let flags = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
        hipHostMalloc(out(base), size, flags)
    }),
    free: entry!(|base: usize| hipFree(base as _)),
    free_host: entry!(|base: usize| hipHostFree(base as _)),
    register: entry!(|host: usize, size: usize| {
        hipHostRegister(host as _, size, hipHostRegisterPortable | hipHostRegisterMapped)
    }),
    unregister: entry!(|host: usize| hipHostUnregister(host as _)),
    mapped_address: entry!(|mapped: &mut usize, host: usize| {
        hipHostGetDevicePointer(out(mapped), host as _, 0)
    }),
    is_on_device: queries::is_on_device,

    // A blocking stream would take turns with whatever the program puts on the null stream.
    create_stream: entry!(|stream: &mut usize| {
        hipStreamCreateWithFlags(out(stream), hipStreamNonBlocking)
    }),
    destroy_stream: entry!(|stream: usize| hipStreamDestroy(stream as _)),
    device_of_stream: queries::device_of_stream,
    query_stream: entry!(|stream: usize| hipStreamQuery(stream as _)),
    synchronize_stream: entry!(|stream: usize| hipStreamSynchronize(stream as _)),
    follow_event: entry!(|stream: usize, event: usize| {
        hipStreamWaitEvent(stream as _, event as _, 0)
    }),
    copy: entry!(|stream: usize, to: usize, from: usize, size: usize| {
        hipMemcpyAsync(to as _, from as _, size, hipMemcpyKind::hipMemcpyDefault, stream as _)
    }),
    copy_rows: entry!(|stream: usize, copy: &RowCopy| {
        let &RowCopy { to, to_pitch, from, from_pitch, row_bytes, rows } = copy;
        let (kind, stream) = (hipMemcpyKind::hipMemcpyDefault, stream as _);
        hipMemcpy2DAsync(to as _, to_pitch, from as _, from_pitch, row_bytes, rows, kind, stream)
    }),
    fill: entry!(|stream: usize, to: usize, bits: u32, width: usize, count: usize| match width {
        1 => hipMemsetD8Async(to as _, bits as u8, count, stream as _),
        2 => hipMemsetD16Async(to as _, bits as u16, count, stream as _),
        _ => hipMemsetD32Async(to as _, bits as i32, count, stream as _),
    }),
    prefetch: entry!(|stream: usize, address: usize, size: usize, device: i32| {
        hipMemPrefetchAsync(address as _, size, device, stream as _)
    }),
    launch,

    // The stricter modes would make calls such as `hipMalloc` fail meanwhile.
    begin_capture: entry!(|stream: usize| {
        hipStreamBeginCapture(stream as _, hipStreamCaptureMode::hipStreamCaptureModeRelaxed)
    }),
    capture_ends: entry!(|stream: usize, nodes: &mut *const usize, count: &mut usize| {
        let mut state = hipStreamCaptureStatus::hipStreamCaptureStatusNone;
        let nodes = std::ptr::from_mut(nodes).cast();
        hipStreamGetCaptureInfo_v2(stream as _, &mut state, &mut 0, &mut null_mut(), nodes, count)
    }),
    set_capture_ends: entry!(|stream: usize, nodes: *const usize, count: usize| {
        let replace = hipStreamUpdateCaptureDependenciesFlags::hipStreamSetCaptureDependencies;
        hipStreamUpdateCaptureDependencies(stream as _, nodes as _, count, replace as u32)
    }),
    end_capture: entry!(|stream: usize, graph: &mut usize| {
        hipStreamEndCapture(stream as _, out(graph))
    }),
    instantiate_graph: entry!(|executable: &mut usize, graph: usize| {
        hipGraphInstantiate(out(executable), graph as _, null_mut(), null_mut(), 0)
    }),
    launch_graph: entry!(|executable: usize, stream: usize| {
        hipGraphLaunch(executable as _, stream as _)
    }),
    destroy_graph: entry!(|graph: usize| hipGraphDestroy(graph as _)),
    destroy_executable: entry!(|executable: usize| hipGraphExecDestroy(executable as _)),

    create_event: entry!(|event: &mut usize, timed: bool| {
        let flags = if timed { hipEventDefault } else { hipEventDisableTiming };
        hipEventCreateWithFlags(out(event), flags)
    }),
    destroy_event: entry!(|event: usize| hipEventDestroy(event as _)),
    record_event: entry!(|event: usize, stream: usize| hipEventRecord(event as _, stream as _)),
    query_event: entry!(|event: usize| hipEventQuery(event as _)),
    synchronize_event: entry!(|event: usize| hipEventSynchronize(event as _)),
    millis_between: entry!(|millis: &mut f32, start: usize, end: usize| {
        hipEventElapsedTime(millis, start as _, end as _)
    }),

    load_module: entry!(|module: &mut usize, image: *const u8| {
        hipModuleLoadData(out(module), image.cast())
    }),
    unload_module: entry!(|module: usize| hipModuleUnload(module as _)),
    find_function: entry!(|function: &mut usize, module: usize, name: *const c_char| {
        hipModuleGetFunction(out(function), module as _, name)
    }),
    find_global: entry!(|global: &mut [usize; 2], module: usize, name: *const c_char| {
        let [address, size] = global;
        hipModuleGetGlobal(out(address), size, module as _, name)
    }),
    function_attribute: entry!(|value: &mut i32, function: usize, which: FunctionAttribute| {
        use hipFunction_attribute::*;
        let name = match which {
            FunctionAttribute::MaxThreads => HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            FunctionAttribute::PrivateBytes => HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
        };
        hipFuncGetAttribute(value, name, function as _)
    }),
    best_block_size: entry!(|size: &mut i32, function: usize, local_bytes: usize| {
        hipModuleOccupancyMaxPotentialBlockSize(&mut 0, size, function as _, local_bytes, 0)
    }),
};

unsafe extern "C" fn launch(stream: usize, launch: &Launch) -> Code {
    // `HIP_LAUNCH_PARAM_*` are macros, which hip-sys lacks. HIP takes them in this order only.
    const BUFFER_POINTER: usize = 1;
    const BUFFER_SIZE: usize = 2;
    const END: usize = 3;
    let &Launch { function, grid: [gx, gy, gz], block: [bx, by, bz], local_bytes, .. } = launch;
    let mut size = launch.args_bytes;
    let mut extra: [*mut c_void; 5] =
        [BUFFER_POINTER as _, launch.args as _, BUFFER_SIZE as _, (&raw mut size).cast(), END as _];
    let extra = if launch.args_bytes == 0 { null_mut() } else { extra.as_mut_ptr() };
    let (function, stream, params) = (function as _, stream as _, null_mut());
    // SAFETY: HIP copies the arguments before it returns, and the runtime vouches for them.
    unsafe {
        hipModuleLaunchKernel(function, gx, gy, gz, bx, by, bz, local_bytes, stream, params, extra)
            as Code
    }
}
