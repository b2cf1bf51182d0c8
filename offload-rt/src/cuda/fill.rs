//! Fills memory with a pattern of 8 or 16 bytes, for which the driver has no call.

use super::Gpu;
use super::module::CudaModule;
use super::stream::CudaStream;
use crate::Result;
use crate::backend::{Function, LaunchShape, Module, Stream};
use device_image::cpu_abi::Grid;

const BLOCK: u64 = 256;
/// Enough blocks for each multiprocessor to keep memory busy. Their threads stride over the rest.
const BLOCKS_EACH: u64 = 32;

/// A thread's words are all even or all odd, since the stride is even.
const PTX: &str = "
.version 7.0
.target sm_50
.address_size 64
.visible .entry olsycl_fill(.param .u64 to, .param .u64 words, .param .u64 even, .param .u64 odd)
{
  .reg .pred %is_odd, %is_done;
  .reg .b32 %thread, %index, %size, %count;
  .reg .b64 %at, %end, %step, %word, %other;
  mov.u32 %thread, %tid.x;
  mov.u32 %index, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %count, %nctaid.x;
  mad.lo.u32 %index, %index, %size, %thread;
  mul.lo.u32 %count, %count, %size;
  mul.wide.u32 %step, %count, 8;
  and.b32 %thread, %thread, 1;
  setp.ne.u32 %is_odd, %thread, 0;
  ld.param.u64 %word, [even];
  ld.param.u64 %other, [odd];
  selp.b64 %word, %other, %word, %is_odd;
  ld.param.u64 %at, [to];
  ld.param.u64 %end, [words];
  cvta.to.global.u64 %at, %at;
  mad.lo.u64 %end, %end, 8, %at;
  mad.wide.u32 %at, %index, 8, %at;
next:
  setp.ge.u64 %is_done, %at, %end;
  @%is_done ret;
  st.global.u64 [%at], %word;
  add.u64 %at, %at, %step;
  bra next;
}
";

/// It stays loaded for as long as its GPU's context, since graphs may hold launches of it.
pub(super) struct FillKernel {
    function: Box<dyn Function>,
    _module: CudaModule,
}

/// The even and the odd 64-bit words of a fill with `pattern`, if the kernel can do it.
pub(super) fn words(pattern: &[u8], to: usize) -> Option<[u64; 2]> {
    let words = [pattern.first_chunk()?, pattern.last_chunk()?].map(|it| u64::from_ne_bytes(*it));
    (matches!(pattern.len(), 8 | 16) && to.is_multiple_of(8)).then_some(words)
}

impl FillKernel {
    /// Loads it on first use.
    pub fn of(gpu: &'static Gpu) -> Option<&'static Self> {
        let load = || {
            let module = CudaModule::load(gpu, PTX.as_bytes()).ok()?;
            Some(Self { function: module.function("olsycl_fill", None).ok()??, _module: module })
        };
        gpu.fill_kernel.get_or_init(load).as_ref()
    }

    /// # Safety
    /// As for [`Stream::fill`].
    pub unsafe fn launch(
        &self,
        stream: &CudaStream,
        to: usize,
        [even, odd]: [u64; 2],
        size: usize,
    ) -> Result<()> {
        let words = size as u64 / 8;
        let most = u64::from(stream.gpu.multiprocessors) * BLOCKS_EACH;
        let blocks = words.div_ceil(BLOCK).min(most).max(1);
        let grid = Grid { count: [blocks, 1, 1], group_size: [BLOCK, 1, 1] };
        let (shape, args) =
            (LaunchShape { grid, ..LaunchShape::SINGLE }, [to as u64, words, even, odd]);
        // SAFETY: the kernel writes only the range that the caller vouches for.
        unsafe { stream.launch(&*self.function, &shape, bytemuck::bytes_of(&args)) }
    }
}
