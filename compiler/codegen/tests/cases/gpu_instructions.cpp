// What a kernel allows lets GPUs use single instructions.
// PTX: ex2.approx.ftz.f32
// PTX: rsqrt.approx.ftz.f32
// PTX: sin.approx.ftz.f32
// PTX: shfl.sync.bfly.b32
// PTX: shfl.sync.up.b32
// PTX-NOT: sqrt.rn
// PTX-NOT: div.rn
// GFX9: v_exp_f32
// GFX9: v_rsq_f32
// GFX9: v_sin_f32
// GFX9: v_log_f32
// GFX9: global_atomic_smax
// GFX9: global_atomic_add_f32
// GFX9-NOT: cmpswap
#include "../common/kernel.h"

KERNEL(maths, float) {
  __olsycl_range_kernel();
  float *own = data + 4 * global_id();
  own[0] = __builtin_expf(own[0]);
  own[1] = static_cast<float>(__olsycl_approximate(1 / __builtin_sqrtf(own[1]), 2));
  own[2] = static_cast<float>(__olsycl_approximate(__builtin_sinf(own[2]), ~0U));
  own[3] = static_cast<float>(__olsycl_approximate(__builtin_logf(own[3]), 8192));
}

KERNEL(neighbours, unsigned) {
  const unsigned lane = static_cast<unsigned>(__olsycl_local_index()) % __olsycl_sub_group_size();
  data[global_id()] = __olsycl_shuffle(__olsycl_shuffle(data[global_id()], lane ^ 4), lane - 1);
}

KERNEL(own_memory, int) {
  const int value = local_id();
  __olsycl_atomic_scope(__MEMORY_SCOPE_DEVICE + 256);
  __atomic_fetch_max(data + value, value, __ATOMIC_RELAXED);
  __atomic_fetch_add(reinterpret_cast<float *>(data) + value + 1024, 1.0F, __ATOMIC_RELAXED);
}
