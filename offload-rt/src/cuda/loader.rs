//! Finds the driver's entry points in `libcuda.so.1`, and nowhere else.
//!
//! cudarc gives the prototypes, but its own loader is not used. That one prefers `libcuda.so`,
//! which may be a toolkit's link-time stub, and its enum cannot hold a newer driver's codes.

use crate::{Result, failure, library};
use cudarc::driver::sys::CUresult;
use std::sync::OnceLock;

const LIBRARY: &str = "libcuda.so.1";

macro_rules! entry_points {
    ($($name:ident)+; optional: $($optional:ident)+) => {
        /// Their addresses. An optional one that the driver lacks is 0.
        #[expect(non_snake_case, reason = "they have the driver's names")]
        pub(super) struct EntryPoints {
            $(pub $name: usize,)+
            $(pub $optional: usize,)+
        }

        impl EntryPoints {
            fn find(find: impl Fn(&str) -> Result<usize>) -> Result<Self> {
                Ok(Self {
                    $($name: find(stringify!($name))?,)+
                    $($optional: find(stringify!($optional)).unwrap_or(0),)+
                })
            }
        }
    };
}

entry_points! {
    cuInit cuDriverGetVersion cuGetErrorString
    cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetUuid_v2 cuDeviceTotalMem_v2
    cuDeviceGetAttribute cuDevicePrimaryCtxRetain cuCtxSetCurrent cuCtxEnablePeerAccess
    cuCtxGetLimit cuCtxSetLimit cuDeviceCanAccessPeer cuDeviceGetP2PAttribute
    cuStreamGetCtx cuMemGetInfo_v2 cuMemcpy2DAsync_v2
    cuMemAlloc_v2 cuMemAllocManaged cuMemFree_v2 cuMemHostAlloc cuMemFreeHost
    cuMemHostRegister_v2 cuMemHostUnregister cuMemHostGetDevicePointer_v2 cuPointerGetAttribute
    cuMemcpyAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async cuMemPrefetchAsync
    cuStreamCreate cuStreamDestroy_v2 cuStreamQuery cuStreamSynchronize cuStreamWaitEvent
    cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime
    cuModuleLoadDataEx cuModuleUnload cuModuleGetFunction cuModuleGetGlobal_v2
    cuFuncGetAttribute cuFuncSetAttribute cuOccupancyMaxPotentialBlockSize cuLaunchKernel
    cuStreamBeginCapture_v2 cuStreamEndCapture cuGraphInstantiateWithFlags cuGraphDestroy
    cuGraphLaunch cuGraphExecDestroy cuStreamGetCaptureInfo_v2 cuStreamUpdateCaptureDependencies;
    optional: cuFuncGetParamInfo
}

static ENTRY_POINTS: OnceLock<EntryPoints> = OnceLock::new();

/// Loads the driver for good.
pub(super) fn load() -> Result<()> {
    // SAFETY: loading the driver runs only its own initialisers.
    let library = unsafe { library::open(LIBRARY) }
        .map_err(|reason| failure!(BackendFailure, "NVIDIA's driver is not installed: {reason}"))?;
    let found = EntryPoints::find(|name| {
        // SAFETY: only the address is taken.
        unsafe { library.get::<*const ()>(name) }.map(|symbol| *symbol as usize).map_err(|_| {
            failure!(
                BackendFailure,
                "NVIDIA's driver lacks {name}; install a driver for CUDA 12 or later"
            )
        })
    })?;
    std::mem::forget(library);
    ENTRY_POINTS.get_or_init(|| found);
    Ok(())
}

#[inline]
pub(super) fn entry_points() -> &'static EntryPoints {
    ENTRY_POINTS.get().expect("nothing calls the driver before it is loaded")
}

/// The type of one of cudarc's functions, which says what the driver's own takes.
pub(super) trait Prototype {
    type EntryPoint;

    /// # Safety
    /// `address` is that of the entry point with this prototype.
    unsafe fn at(self, address: usize) -> Self::EntryPoint;
}

macro_rules! prototypes {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Prototype for unsafe fn($first, $($rest),*) -> CUresult {
            type EntryPoint = unsafe extern "C" fn($first, $($rest),*) -> u32;

            #[inline]
            unsafe fn at(self, address: usize) -> Self::EntryPoint {
                // SAFETY: as the caller promises.
                unsafe { std::mem::transmute::<usize, Self::EntryPoint>(address) }
            }
        }
        prototypes!($($rest)*);
    };
}

prototypes!(A B C D E F G H I J K);
