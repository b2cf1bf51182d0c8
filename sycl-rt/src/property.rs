//! The properties that the runtime reads from a `sycl::property_list`.

/// Bits of `sycl::detail::property_flag`.
#[derive(Clone, Copy)]
pub enum Property {
    InOrder = 0x1,
    EnableProfiling = 0x2,
    UseHostPtr = 0x8,
    BuffersOutliveGraph = 0x80,
    NoCycleCheck = 0x100,
    UpdatableGraph = 0x200,
    ProfiledGraph = 0x400,
    DiscardEvents = 0x800,
    PriorityLow = 0x1000,
    PriorityNormal = 0x2000,
    PriorityHigh = 0x4000,
    Immediate = 0x8000,
    NoImmediate = 0x1_0000,
    BadComputeIndex = 0x4_0000,
}

impl Property {
    #[inline]
    pub fn is_in(self, properties: u32) -> bool {
        properties & self as u32 != 0
    }
}
