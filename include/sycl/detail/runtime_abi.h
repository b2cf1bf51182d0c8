// The functions of libolsycl.so that the SYCL headers call.
//
// Compiled programs hold all of this, so no function and no struct ever changes: what is new comes
// as a new function, in a new symbol version. Only olsycl_device may gain fields, at its end.
// Enumerators may be added after the last, here and in sycl::aspect, backend, errc, usm::alloc and
// detail::property_flag, so the headers must cope with a number that they do not know.
//
// An object that a function gives through an `olsycl_object **` comes with a count for the caller.
// One that it returns, or that it is given, is only lent.
#pragma once

#include <sycl/detail/kernel_abi.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The start of every shared object, whether the runtime or the program made it. Whoever takes
// `count` to zero calls `destroy`.
struct olsycl_object {
  size_t count;
  void (*destroy)(struct olsycl_object *);
};

// A C++ exception.
struct olsycl_exception {
  struct olsycl_object object;
  const char *what;
};

// Code of the program's that the runtime calls. It gives null, or an exception that it caught.
struct olsycl_callback {
  struct olsycl_object object;
  struct olsycl_exception *(*call)(struct olsycl_callback *, void *argument);
};

// A failure, valid until the thread's next one. A call that succeeds returns null instead.
struct olsycl_error {
  int code; // A sycl::errc.
  const char *message;
};
typedef const struct olsycl_error *olsycl_status;

// ---- Devices, contexts and memory

// A device lasts as long as the process.
struct olsycl_device {
  uint64_t is_cpu;
  uint64_t compute_units;
  uint64_t max_group_size;
  uint64_t local_memory_bytes;
  const char *name, *vendor, *version, *driver_version;
  const char *platform_name, *platform_vendor, *platform_version;
  uint64_t backend;         // A sycl::backend.
  uint64_t aspects;         // Bit n is set for the sycl::aspect numbered n.
  uint64_t selected_as_gpu; // Nonzero for a GPU, and for the device that stands in for one.
  uint64_t vendor_id;
  uint64_t clock_mhz;
  uint64_t max_group_sizes[3]; // With x first.
  uint64_t sub_group_sizes;    // The sizes, which are powers of two, added up.
  uint64_t vector_bytes;
  uint64_t memory_bytes;
  uint64_t max_allocation_bytes;
  uint64_t cache_bytes;
  uint64_t cache_line_bytes;
  uint64_t max_argument_bytes;
  uint64_t corrects_errors;
  uint64_t timer_resolution_ns;
  uint64_t architecture;        // A sycl::ext::oneapi::experimental::architecture.
  uint64_t max_group_counts[3]; // With x first.
  // Each of these means something only if the device has the aspect for it.
  uint8_t uuid[16];
  const char *pci_address;
  uint64_t model_id;
  uint64_t memory_clock_mhz;
  uint64_t memory_bus_bits;
  const struct olsycl_device *parent; // Null unless it is a sub-device.
  uint64_t partition_property;        // A sycl::info::partition_property.
  uint64_t partition_domain;          // A sycl::info::partition_affinity_domain.
};

struct olsycl_device_list {
  const struct olsycl_device *const *devices;
  size_t count;
};

olsycl_status olsycl_devices(struct olsycl_device_list *);
// Says why a selector may have found no device.
olsycl_status olsycl_no_device_selected(void);
olsycl_status olsycl_device_free_memory(const struct olsycl_device *, uint64_t *bytes);
olsycl_status olsycl_device_can_access_peer(const struct olsycl_device *,
                                            const struct olsycl_device *peer, int with_atomics,
                                            int *answer);
olsycl_status olsycl_device_set_peer_access(const struct olsycl_device *,
                                            const struct olsycl_device *peer, int enabled);
// Bit n is set if the sycl::info::partition_affinity_domain numbered n divides the device.
uint64_t olsycl_device_affinity_domains(const struct olsycl_device *);
// Calls `visit` with each sub-device. `values` are the count, the counts or the domain that the
// sycl::info::partition_property takes.
olsycl_status olsycl_device_divide(const struct olsycl_device *, uint64_t property,
                                   const size_t *values, size_t count,
                                   struct olsycl_callback *visit);

olsycl_status olsycl_context_create(struct olsycl_device_list, struct olsycl_callback *handler,
                                    struct olsycl_object **context);
// The default context of the device's platform.
struct olsycl_object *olsycl_context_default(const struct olsycl_device *);
struct olsycl_device_list olsycl_context_devices(struct olsycl_object *context);
void olsycl_context_on_destruction(struct olsycl_object *context, struct olsycl_callback *);

// `kind` is a sycl::usm::alloc. If there is no such memory to be had, `*memory` is null.
olsycl_status olsycl_usm_allocate(struct olsycl_object *context, const struct olsycl_device *,
                                  int kind, size_t count, size_t size, size_t align, void **memory);
olsycl_status olsycl_usm_free(void *memory);
int olsycl_usm_find(struct olsycl_object *context, const void *address,
                    const struct olsycl_device **);

// ---- Queues and events

struct olsycl_queue_info {
  const struct olsycl_device *device;
  struct olsycl_object *context;
  unsigned properties;
};

// Either an exception that a callback caught, or a failure of the runtime's.
struct olsycl_async_error {
  struct olsycl_object *exception;
  struct olsycl_error error;
};

struct olsycl_error_list {
  const struct olsycl_async_error *errors;
  size_t count;
};

// With a null source, it is complete.
struct olsycl_event {
  struct olsycl_object *source;
  uint64_t ticket;
};

// A null context is the default one of the device's platform. A handler's argument is an
// olsycl_error_list.
olsycl_status olsycl_queue_create(struct olsycl_object *context, const struct olsycl_device *,
                                  struct olsycl_callback *handler, unsigned properties,
                                  struct olsycl_object **queue);
struct olsycl_queue_info olsycl_queue_describe(struct olsycl_object *queue);
olsycl_status olsycl_queue_wait(struct olsycl_object *queue);
olsycl_status olsycl_queue_is_empty(struct olsycl_object *queue, int *answer);
// Calls the handler if there are errors, and gives what it threw.
void olsycl_queue_report(struct olsycl_object *queue, struct olsycl_object **exception);

// A ticket that tells an event without a source from all others.
uint64_t olsycl_event_new_ticket(void);
olsycl_status olsycl_event_wait(struct olsycl_event);
void olsycl_event_report(struct olsycl_event, struct olsycl_object **exception);
// A sycl::info::event_command_status, or -1 for a command that was recorded to a graph.
int olsycl_event_status(struct olsycl_event);
const struct olsycl_device *olsycl_event_device(struct olsycl_event);
// `moment` is 0 for the submit, 1 for the start and 2 for the end.
olsycl_status olsycl_event_time(struct olsycl_event, int moment, uint64_t *nanoseconds);
// Makes the commands that are submitted from now on remember all their dependencies, and not only
// the events that hold them back on the host.
void olsycl_event_want_dependencies(void);
// Calls `visit` with each olsycl_event that holds this one back.
void olsycl_event_dependencies(struct olsycl_event, struct olsycl_callback *visit);

// ---- Buffers

enum olsycl_buffer_source_kind {
  OLSYCL_BUFFER_EMPTY,     // No memory yet.
  OLSYCL_BUFFER_ALLOCATED, // An allocator's memory, with nothing in it.
  OLSYCL_BUFFER_COPIED,    // An allocator's memory, holding the first values.
  OLSYCL_BUFFER_SHARED,    // The program's memory, which is written back to.
  OLSYCL_BUFFER_CONSTANT,  // The program's memory, which is only read.
};

struct olsycl_buffer_source {
  void *data;
  size_t bytes;
  size_t align;
  unsigned kind;
  unsigned properties;
  struct olsycl_object *owner;   // Kept for as long as `data` is used.
  struct olsycl_object *context; // That of context_bound.
  void *mutex; // A pthread_mutex_t, which is held while a command uses the buffer.
};

enum olsycl_access {
  OLSYCL_ACCESS_WRITE = 1,
  OLSYCL_ACCESS_DISCARD = 2, // None of the buffer's old values is needed.
  OLSYCL_ACCESS_NO_INIT = 4,
  OLSYCL_ACCESS_HOST_TASK = 8, // The accessor has target::host_task.
  OLSYCL_ACCESS_DEVICE = 16,   // It has target::device or target::constant_buffer.
};

// An accessor's first word on the host is a handle. All but these bits are the runtime's own, and
// a handle of zero reaches a kernel as a null pointer.
enum olsycl_handle_bit {
  OLSYCL_HANDLE_PLACEHOLDER = 2,
  OLSYCL_HANDLE_NO_INIT = 4,
};

struct olsycl_command;

olsycl_status olsycl_buffer_create(const struct olsycl_buffer_source *,
                                   struct olsycl_object **buffer);
olsycl_status olsycl_buffer_create_part(struct olsycl_object *parent, size_t offset, size_t bytes,
                                        struct olsycl_object **buffer);
// From now on, commands and leases get its first byte at a multiple of `align`, a power of two.
void olsycl_buffer_align(struct olsycl_object *buffer, size_t align);
int olsycl_buffer_is_part(struct olsycl_object *buffer);
// The callback's argument is the buffer's last contents. With none, they go nowhere.
void olsycl_buffer_set_final_data(struct olsycl_object *buffer, struct olsycl_callback *);
void olsycl_buffer_set_write_back(struct olsycl_object *buffer, int enabled);
// Waits until the host may use `*data`, which it may for as long as `*lease` lives.
olsycl_status olsycl_buffer_lease(struct olsycl_object *buffer, unsigned access, void **data,
                                  struct olsycl_object **lease);
// Without a command, the accessor is a placeholder.
olsycl_status olsycl_accessor_create(struct olsycl_object *buffer, struct olsycl_command *,
                                     unsigned access, uint64_t *handle);
// The answer holds while a host task runs, so its loops ask only once.
__attribute__((const)) void *olsycl_accessor_host_data(uint64_t handle);

// ---- Kernels

struct olsycl_kernel_info {
  uint64_t max_group_size;
  uint64_t required_group_size[3]; // With x first; all 0 if there is none.
  uint64_t sub_group_size;
  uint64_t required_sub_group_size;
  uint64_t private_bytes;
};

// Looks in `image` first.
olsycl_status olsycl_kernel_id_find(struct olsycl_image *image, const char *name,
                                    struct olsycl_object **id);
// Calls `visit` with the ID of each of the program's kernels.
olsycl_status olsycl_kernel_ids(struct olsycl_callback *visit);
const char *olsycl_kernel_id_name(struct olsycl_object *id);
const char *olsycl_kernel_id_attributes(struct olsycl_object *id);
int olsycl_kernel_id_runs_on(struct olsycl_object *id, const struct olsycl_device *);
// With a null `constant`, whether it reads any.
int olsycl_kernel_id_reads(struct olsycl_object *id, const char *constant);
olsycl_status olsycl_kernel_id_build(struct olsycl_object *id, const struct olsycl_device *,
                                     struct olsycl_kernel_info *);

// ---- Command groups

// The shape of a launch, with x first and unused axes 1.
struct olsycl_geometry {
  uint64_t count[3];      // Work-groups; for a range kernel, work-items.
  uint64_t group_size[3]; // All 0 for a range kernel.
};

// Each is an accessor's handle.
struct olsycl_stream_memory {
  uint64_t text;
  uint64_t length;
};

// A box of bytes: `planes` times `rows` rows.
struct olsycl_region {
  uint64_t handle; // An accessor's, or 0.
  uint64_t start;  // An offset into the accessor's buffer; without one, an address.
  uint64_t row_bytes, rows, row_pitch, planes, plane_pitch;
};

// The value of a specialization constant.
struct olsycl_constant {
  const char *id;
  const void *value;
  size_t size;
};

// A command is begun, filled, and then either submitted or abandoned.
struct olsycl_command *olsycl_command_begin(struct olsycl_object *queue);
// The caller gets a count of the event's source.
olsycl_status olsycl_command_submit(struct olsycl_command *, struct olsycl_event *);
void olsycl_command_abandon(struct olsycl_command *);

void olsycl_command_depend(struct olsycl_command *, struct olsycl_event);
olsycl_status olsycl_command_require(struct olsycl_command *, uint64_t handle, unsigned access);
// Keeps `object` until the command has finished.
void olsycl_command_keep(struct olsycl_command *, struct olsycl_object *object);
olsycl_status olsycl_command_set_constant(struct olsycl_command *, const char *id,
                                          const void *value, size_t size);
// Leaves `value` as it is if the constant was not set.
olsycl_status olsycl_command_get_constant(struct olsycl_command *, const char *id, void *value,
                                          size_t size);
// Allows only these kernels and these constants.
olsycl_status olsycl_command_use_bundle(struct olsycl_command *, struct olsycl_object *context,
                                        struct olsycl_object *const *ids, size_t count,
                                        const struct olsycl_constant *, size_t constant_count);

olsycl_status olsycl_command_copy(struct olsycl_command *, const struct olsycl_region *to,
                                  const struct olsycl_region *from);
olsycl_status olsycl_command_fill(struct olsycl_command *, const struct olsycl_region *to,
                                  const void *pattern, size_t size);
olsycl_status olsycl_command_prefetch(struct olsycl_command *, const void *memory, size_t bytes);
// The queue's later commands follow this one, which if `is_full` follows all its earlier ones.
olsycl_status olsycl_command_barrier(struct olsycl_command *, int is_full);
// The address of a device_global's storage for the command's context and device.
olsycl_status olsycl_command_global(struct olsycl_command *, const struct olsycl_global *,
                                    void **out);
olsycl_status olsycl_command_update_host(struct olsycl_command *, uint64_t handle);
olsycl_status olsycl_command_host_task(struct olsycl_command *, struct olsycl_callback *task);
// `value` is a member of the kernel object, or one descriptor's part of it. A size of 0 sets
// nothing, but allows the launch. `accessor_info` is that of an accessor's descriptor, or 0.
void olsycl_command_set_argument(struct olsycl_command *, int index, const void *value, size_t size,
                                 int accessor_info, int is_read_only);
// Launches a kernel with those arguments. `dimensions` is 0 for a single task.
olsycl_status olsycl_command_launch_id(struct olsycl_command *, struct olsycl_object *id,
                                       uint32_t dimensions, const struct olsycl_geometry *);

// detail::command_group explains these.
void olsycl_command_set_offset(struct olsycl_command *, uint64_t x, uint64_t y, uint64_t z);
olsycl_status olsycl_command_launch(struct olsycl_command *, struct olsycl_kernel *,
                                    const void *object, const struct olsycl_geometry *);
olsycl_status olsycl_command_group_limit(struct olsycl_command *, struct olsycl_kernel *,
                                         uint64_t *limit);
olsycl_status olsycl_command_choose_group_size(struct olsycl_command *, struct olsycl_kernel *,
                                               uint32_t dimensions, struct olsycl_geometry *);
uint64_t olsycl_command_reserve_local(struct olsycl_command *, uint64_t bytes, uint64_t align);
olsycl_status olsycl_command_scratch(struct olsycl_command *, uint64_t bytes, void **memory);
olsycl_status olsycl_command_counter(struct olsycl_command *, unsigned **counter);
olsycl_status olsycl_command_open_stream(struct olsycl_command *, uint64_t capacity,
                                         struct olsycl_stream_memory *);
const struct olsycl_device *olsycl_command_device(struct olsycl_command *);

// ---- Graphs

// A null context is the default one of the device's platform.
olsycl_status olsycl_graph_create(struct olsycl_object *context, const struct olsycl_device *,
                                  unsigned properties, struct olsycl_object **graph);
// The same for all objects that stand for one modifiable graph.
const void *olsycl_graph_identity(struct olsycl_object *graph);
int olsycl_graph_is_empty(struct olsycl_object *graph);
olsycl_status olsycl_graph_begin(struct olsycl_object *graph, struct olsycl_object *queue);
// A null queue stands for all that are recording to the graph.
olsycl_status olsycl_graph_end(struct olsycl_object *graph, struct olsycl_object *queue);
olsycl_status olsycl_graph_finalize(struct olsycl_object *graph, unsigned properties,
                                    struct olsycl_object **executable);
// Gives the graph that the queue is recording to, or null.
void olsycl_queue_graph(struct olsycl_object *queue, struct olsycl_object **graph);
olsycl_status olsycl_command_replay(struct olsycl_command *, struct olsycl_object *executable);
size_t olsycl_graph_id(struct olsycl_object *graph);
olsycl_status olsycl_graph_print(struct olsycl_object *graph, const char *path, int is_verbose);

// Begins a command for a node. It is filled, made into choices, and then abandoned. Choices are the
// commands that a node can stand for, of which one is active.
olsycl_status olsycl_graph_command(struct olsycl_object *graph, struct olsycl_command **);
olsycl_status olsycl_command_to_choices(struct olsycl_command *, struct olsycl_object **choices);
olsycl_status olsycl_choices_join(struct olsycl_object *const *parts, size_t count,
                                  struct olsycl_object **choices);
size_t olsycl_choices_active(struct olsycl_object *choices);
olsycl_status olsycl_choices_activate(struct olsycl_object *choices, size_t index);

enum olsycl_relation {
  OLSYCL_NODES_ALL,
  OLSYCL_NODES_ROOTS,
  OLSYCL_NODES_LEAVES,
  OLSYCL_NODES_PREDECESSORS,
  OLSYCL_NODES_SUCCESSORS,
};

// A node is its number in its graph.
olsycl_status olsycl_graph_add(struct olsycl_object *graph, struct olsycl_object *choices,
                               const size_t *after, size_t count, size_t *node);
olsycl_status olsycl_graph_add_edge(struct olsycl_object *graph, size_t from, size_t to);
// Calls `visit` with each node in this olsycl_relation to the graph, or to `node`.
void olsycl_graph_nodes(struct olsycl_object *graph, unsigned relation, size_t node,
                        struct olsycl_callback *visit);
// A sycl::ext::oneapi::experimental::node_type.
int olsycl_graph_node_type(struct olsycl_object *graph, size_t node);
olsycl_status olsycl_graph_resize(struct olsycl_object *graph, size_t node,
                                  const struct olsycl_geometry *);
// With null `nodes`, it updates all.
olsycl_status olsycl_graph_update(struct olsycl_object *executable, struct olsycl_object *graph,
                                  const size_t *nodes, size_t count);
// The graph that the event's command was recorded to. The event's ticket is its node.
olsycl_status olsycl_event_graph(struct olsycl_event, struct olsycl_object **graph);

// ---- Back-end interoperability. A native object is a number here.

// The argument of a task that takes an interop_handle. It is valid during the call.
struct olsycl_interop {
  const struct olsycl_device *device;
  uintptr_t stream;
};

olsycl_status olsycl_native_device(const struct olsycl_device *, uintptr_t *native);
olsycl_status olsycl_native_context(const struct olsycl_device *, uintptr_t *native);
olsycl_status olsycl_native_stream(struct olsycl_object *queue, uintptr_t *native);
olsycl_status olsycl_native_event(struct olsycl_event, uintptr_t *native);
// The start of the accessor's buffer on a GPU. On the CPU, it only checks the accessor.
olsycl_status olsycl_native_memory(const struct olsycl_interop *, uint64_t handle,
                                   uintptr_t *native);
olsycl_status olsycl_queue_from_native(struct olsycl_object *context, uintptr_t stream,
                                       struct olsycl_callback *handler,
                                       struct olsycl_object **queue);
// The caller gets a count of the event's source.
olsycl_status olsycl_event_from_native(struct olsycl_object *context, uintptr_t event,
                                       struct olsycl_event *);
// A host task, or a native command, which does not wait for its dependencies on the host.
olsycl_status olsycl_command_interop_task(struct olsycl_command *, struct olsycl_callback *task,
                                          int is_native);

#ifdef __cplusplus
}
#endif
