// What device code asks of the code generator; docs/reference/portable-ir.md has the rules. None of
// these exists on the host. Axis 0 is x, which is SYCL's last dimension.
#pragma once

#include <sycl/detail/defines_elementary.hpp>

#define __OLSYCL_QUERY __OLSYCL_DEVICE_FUNCTION __attribute__((const))
#define __OLSYCL_COLLECTIVE __OLSYCL_DEVICE_FUNCTION __attribute__((convergent))

extern "C" {

// Makes the calling kernel a range kernel, which may use no work-group query or collective.
__OLSYCL_DEVICE_FUNCTION void __olsycl_range_kernel() noexcept;
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_global_id(unsigned axis) noexcept;
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_global_size(unsigned axis) noexcept;
// The offset of a SYCL nd_range, which the global ids do not include. `axis` is below 3.
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_launch_offset(unsigned axis) noexcept;
// Sets that offset for the calling work-item, in a kernel whose own arguments hold it.
__OLSYCL_DEVICE_FUNCTION void __olsycl_set_launch_offset(unsigned axis,
                                                         __SIZE_TYPE__ offset) noexcept;

__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_local_id(unsigned axis) noexcept;
// The local ids as one number, with x moving fastest.
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_local_index() noexcept;
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_local_size(unsigned axis) noexcept;
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_group_id(unsigned axis) noexcept;
__OLSYCL_QUERY __SIZE_TYPE__ __olsycl_group_count(unsigned axis) noexcept;

// Makes the calling kernel hierarchical: it runs once for each group, and its variables are the
// group's. `object` is its kernel object, of which a work-item that changes it gets a copy.
__OLSYCL_DEVICE_FUNCTION void __olsycl_hierarchical_kernel(const void *object) noexcept;
// Has every work-item of the group run the calling function, which a hierarchical kernel calls and
// waits for. `differs` says that the program sees another group size than the real one. The result
// is nonzero if the first work-item must do the work of all.
__OLSYCL_DEVICE_FUNCTION unsigned __olsycl_work_item_scope(unsigned differs) noexcept;
// The calling work-item's own copy of `place`, which is in a variable of a hierarchical kernel.
// `index` is its local index as the program sees it. A first call must come where the variable is
// made, and its result is ignored.
__OLSYCL_DEVICE_FUNCTION void *__olsycl_item_memory(void *place, __SIZE_TYPE__ index) noexcept;

// Sub-groups are runs of this many work-items in linear local order; the last may be short.
__OLSYCL_QUERY unsigned __olsycl_sub_group_size() noexcept;
// Says that the program's own code sees sub-groups. They then have the device's largest size unless
// the kernel asks for another, since programs often take that for granted.
__OLSYCL_DEVICE_FUNCTION void __olsycl_show_sub_groups() noexcept;
// Nonzero if a sub-group's work-items run in step, and each sub-group sees what earlier ones left
// in static or scratch work-group memory since the last barrier.
__OLSYCL_QUERY unsigned __olsycl_sub_groups_in_order() noexcept;
// Nonzero on the CPU.
__OLSYCL_QUERY unsigned __olsycl_is_cpu() noexcept;
// The sycl::ext::oneapi::experimental::architecture that the kernel is being compiled for.
__OLSYCL_QUERY __UINT64_TYPE__ __olsycl_architecture() noexcept;

// Zero if all work-items of a group surely reach the same barriers, so that none returns early.
__OLSYCL_QUERY unsigned __olsycl_group_may_diverge() noexcept;

// Each also orders the memory accesses of the work-items that it joins.
// Waits until every work-item that has not returned is at a work-group barrier, this or another.
__OLSYCL_COLLECTIVE void __olsycl_group_barrier() noexcept;
// Starts a collective: they must all be at this very call. The CPU waits for that.
__OLSYCL_COLLECTIVE void __olsycl_group_converge() noexcept;
// Counts as a return until all have made this call, which is a kernel's only one. It need not wait
// unless the group may diverge.
__OLSYCL_COLLECTIVE void __olsycl_group_finish() noexcept;
__OLSYCL_COLLECTIVE void __olsycl_sub_group_barrier() noexcept;
// The value that work-item `lane` of the sub-group passes; unspecified if there is none.
// `value` may be a struct's padding.
__OLSYCL_COLLECTIVE unsigned __olsycl_shuffle(unsigned value __attribute__((maybe_undef)),
                                              unsigned lane) noexcept;
// Bit n is set if work-item n of the sub-group passes a nonzero `predicate`.
__OLSYCL_COLLECTIVE __UINT64_TYPE__ __olsycl_ballot(unsigned predicate) noexcept;
// Nonzero if the kernel may call the next function, for which the device then has an instruction.
__OLSYCL_QUERY unsigned __olsycl_reduces_lanes() noexcept;
// The fold of the values that the sub-group passes. `operation` is a constant: from 0 on, they are
// add, and, or, xor, signed minimum and maximum, and unsigned minimum and maximum.
__OLSYCL_COLLECTIVE unsigned __olsycl_reduce_lanes(unsigned value, unsigned operation) noexcept;

// Gives `result`, and lets the one maths function, division or `1 / sqrt(x)` that computes it be
// `ulps` out, which is a constant. With all bits set it allows any error. A `float` is widened.
__OLSYCL_QUERY double __olsycl_approximate(double result, unsigned ulps) noexcept;

// A barrier, shuffle and ballot among some of the sub-group, with a bit in `members` for each. The
// caller is one, and they all pass the same set. Other work-items need not make the call.
__OLSYCL_COLLECTIVE void __olsycl_barrier_among(__UINT64_TYPE__ members) noexcept;
__OLSYCL_COLLECTIVE unsigned __olsycl_shuffle_among(__UINT64_TYPE__ members,
                                                    unsigned value __attribute__((maybe_undef)),
                                                    unsigned lane) noexcept;
__OLSYCL_COLLECTIVE __UINT64_TYPE__ __olsycl_ballot_among(__UINT64_TYPE__ members,
                                                          unsigned predicate) noexcept;
// The work-items of the sub-group that happen to make this call together. It waits for none.
__OLSYCL_COLLECTIVE __UINT64_TYPE__ __olsycl_active_lanes() noexcept;

// Gives a __MEMORY_SCOPE_* to the atomics and fences that follow, until the next call. It is a
// hint: where it is no constant once all is inlined, or a branch comes between, they cover the
// system. Adding 256 promises work-group memory or the device's own, and no need of subnormal sums.
__OLSYCL_DEVICE_FUNCTION void __olsycl_atomic_scope(int scope) noexcept;

// Work-group memory of the call site's own, once everything is inlined. Both are constants once the
// target queries above are known.
__OLSYCL_COLLECTIVE void *__olsycl_static_local(__SIZE_TYPE__ size, __SIZE_TYPE__ align) noexcept;
// Work-group memory that all call sites share, as large as the largest asks. Both are constants
// once the target queries above are known.
__OLSYCL_QUERY void *__olsycl_group_scratch(__SIZE_TYPE__ size, __SIZE_TYPE__ align) noexcept;

// Has bit 0 set if `pointer` may be taken for global memory, 1 for work-group memory, and 2 for
// private memory. The result for null is unspecified.
__OLSYCL_QUERY unsigned __olsycl_address_space(const volatile void *pointer) noexcept;

// A specialization constant's slot: a 64-bit flag, nonzero if the submit set it, then `size`
// bytes of value. `id` is a string literal.
__OLSYCL_QUERY const void *__olsycl_spec_constant(const char *id, __SIZE_TYPE__ size) noexcept;

#ifdef __OLSYCL_DPCPP_DEVICE
// DPC++ lets kernels call only those library functions that it knows or that are marked.
__OLSYCL_DEVICE_FUNCTION void __assert_fail(const char *, const char *, unsigned,
                                            const char *) noexcept;
#endif

} // extern "C"
