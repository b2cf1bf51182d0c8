// The functions of libolsycl.so that the SYCL headers call. Compiled programs hold these names and
// layouts, so they only ever grow.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct olsycl_kernel;
struct olsycl_command;

// The start of every shared object. Whoever takes `count` to zero calls `destroy`.
struct olsycl_object {
  size_t count;
  void (*destroy)(struct olsycl_object *);
};

// A failure, valid until the thread's next call. A call that succeeds returns null instead.
struct olsycl_error {
  int code; // A sycl::errc.
  const char *message;
};
typedef const struct olsycl_error *olsycl_status;

// The shape of a launch, with x first and unused axes 1.
struct olsycl_geometry {
  uint64_t count[3];      // Work-groups; for a range kernel, work-items.
  uint64_t group_size[3]; // All 0 for a range kernel.
};

// What kernels are shaped by.
struct olsycl_device_traits {
  uint64_t is_cpu;
  uint64_t compute_units;
  uint64_t max_group_size;
  uint64_t local_memory_bytes;
};

// Each is an accessor's first word.
struct olsycl_stream_memory {
  uint64_t text;
  uint64_t length;
};

olsycl_status olsycl_command_launch(struct olsycl_command *, struct olsycl_kernel *,
                                    const void *object, const struct olsycl_geometry *);
olsycl_status olsycl_command_group_limit(struct olsycl_command *, struct olsycl_kernel *,
                                         uint64_t *limit);
uint64_t olsycl_command_reserve_local(struct olsycl_command *, uint64_t bytes, uint64_t align);
olsycl_status olsycl_command_scratch(struct olsycl_command *, uint64_t bytes, void **memory);
olsycl_status olsycl_command_counter(struct olsycl_command *, unsigned **counter);
olsycl_status olsycl_command_open_stream(struct olsycl_command *, uint64_t capacity,
                                         struct olsycl_stream_memory *);
const struct olsycl_device_traits *olsycl_command_device_traits(struct olsycl_command *);

#ifdef __cplusplus
}
#endif
