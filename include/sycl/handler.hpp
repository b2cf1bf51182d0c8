// What a command group function builds its command with.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/detail/kernel_commands.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/device_global/device_global.hpp>
#include <sycl/interop_handle.hpp>
#include <sycl/local_accessor.hpp>
#include <sycl/specialization_constants.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

class submission;

template <class T> inline constexpr bool is_accessor = false;
template <class T, int D, access_mode M, target G, access::placeholder P>
inline constexpr bool is_accessor<accessor<T, D, M, G, P>> = true;

// What `set_arg` tells the runtime about a value, besides its size.
template <class T> struct argument_traits {
  static constexpr int info = 0;
  static constexpr bool is_read_only = false;
};
template <class T, int D, access_mode M, target G, access::placeholder P>
struct argument_traits<accessor<T, D, M, G, P>> {
  static constexpr int info = accessor_info(G, D);
  static constexpr bool is_read_only = M == access_mode::read;
};
template <class T, int D>
struct argument_traits<local_accessor<T, D>>
    : argument_traits<accessor<T, D, access_mode::read_write, target::local>> {};

inline olsycl_region region_at(const void *address, std::size_t count, std::size_t size = 1) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    throw_error(errc::invalid, "the size in bytes of a copy or fill overflows size_t");
  return {0, reinterpret_cast<std::uintptr_t>(address), bytes, 1, bytes, 1, bytes};
}

// `height` rows of `width` elements of this size, which start `pitch` elements apart.
inline olsycl_region rows_at(const void *address, std::size_t pitch, std::size_t width,
                             std::size_t height, std::size_t size = 1) {
  if (width > pitch)
    throw_error(errc::invalid, "the width of a 2D copy or fill is greater than a pitch");
  olsycl_region rows = region_at(address, width, size);
  rows.rows = height;
  rows.row_pitch = region_at(address, pitch, size).row_bytes;
  rows.plane_pitch = region_at(address, height, rows.row_pitch).row_bytes;
  return rows;
}

template <class T, int Dimensions>
olsycl_region region_of(const accessor_fields<T, Dimensions> &fields) {
  // Axis 0 is the last dimension.
  const auto along = [](const range<Dimensions> &size, int axis) {
    return axis < Dimensions ? size[Dimensions - 1 - axis] : 1;
  };
  const std::size_t row_pitch = along(fields.memory, 0) * sizeof(T);
  return {fields.word(),
          linearize(fields.offset, fields.memory) * sizeof(T),
          along(fields.access, 0) * sizeof(T),
          along(fields.access, 1),
          row_pitch,
          along(fields.access, 2),
          along(fields.memory, 1) * row_pitch};
}

} // namespace detail

// Declares an accessor of any type, whose template parameters end in `suffix`.
#define __OLSYCL_ANY_ACCESSOR(suffix)                                                              \
  class T##suffix, int D##suffix, access_mode M##suffix, target G##suffix,                         \
      access::placeholder P##suffix
#define __OLSYCL_ACCESSOR(suffix) accessor<T##suffix, D##suffix, M##suffix, G##suffix, P##suffix>

class handler : public detail::kernel_commands {
public:
  template <__OLSYCL_ANY_ACCESSOR()> void require(const __OLSYCL_ACCESSOR() & placeholder) {
    if constexpr (G != target::local) {
      if (!placeholder.is_placeholder())
        return;
      const auto &fields = detail::internals::of(placeholder);
      const bool skips_values = placeholder.template has_property<property::no_init>();
      detail::check(olsycl_command_require(command(), fields.word(),
                                           detail::access_bits<M>(fields, skips_values) |
                                               detail::target_bit(G)));
    }
  }

  void depends_on(detail::event_list events) {
    for (const event &each : events)
      olsycl_command_depend(command(), each.raw());
  }

  template <class Task> void host_task(Task &&task) {
    // A task that can be called both ways gets the handle.
    using stored = std::decay_t<Task>;
    if constexpr (!std::is_invocable_v<stored &, interop_handle> && std::is_invocable_v<stored &>) {
      const detail::callback call([task = std::forward<Task>(task)](void *) mutable { task(); });
      detail::check(olsycl_command_host_task(command(), call.get()));
    } else {
      interop_task(std::forward<Task>(task), false);
    }
  }

  template <class Task> void ext_codeplay_enqueue_native_command(Task &&task) {
    interop_task(std::forward<Task>(task), true);
  }

  // graph.hpp defines this.
  inline void ext_oneapi_graph(const detail::executable_graph &graph);

  void ext_oneapi_barrier() { detail::check(olsycl_command_barrier(command(), 1)); }
  void ext_oneapi_barrier(const std::vector<event> &events) {
    depends_on(events);
    detail::check(olsycl_command_barrier(command(), 0));
  }

  // ---- Unified shared memory

  void memcpy(void *to, const void *from, std::size_t bytes) {
    copy_region(detail::region_at(to, bytes), detail::region_at(from, bytes));
  }

  template <class T> void copy(const T *from, T *to, std::size_t count) {
    copy_region(detail::region_at(to, count, sizeof(T)), detail::region_at(from, count, sizeof(T)));
  }

  void memset(void *to, int value, std::size_t bytes) {
    fill(to, static_cast<unsigned char>(value), bytes);
  }

  template <class T> void fill(void *to, const T &pattern, std::size_t count) {
    fill_region(detail::region_at(to, count, sizeof(T)), pattern);
  }

  void prefetch(const void *memory, std::size_t bytes) {
    detail::check(olsycl_command_prefetch(command(), memory, bytes));
  }

  // No device takes advice, so this is a command with nothing to do.
  void mem_advise(const void *memory, std::size_t, int) { prefetch(memory, 0); }

  void ext_oneapi_memcpy2d(void *to, std::size_t to_pitch, const void *from, std::size_t from_pitch,
                           std::size_t width, std::size_t height) {
    copy_region(detail::rows_at(to, to_pitch, width, height),
                detail::rows_at(from, from_pitch, width, height));
  }

  template <class T>
  void ext_oneapi_copy2d(const T *from, std::size_t from_pitch, T *to, std::size_t to_pitch,
                         std::size_t width, std::size_t height) {
    copy_region(detail::rows_at(to, to_pitch, width, height, sizeof(T)),
                detail::rows_at(from, from_pitch, width, height, sizeof(T)));
  }

  void ext_oneapi_memset2d(void *to, std::size_t pitch, int value, std::size_t width,
                           std::size_t height) {
    ext_oneapi_fill2d(to, pitch, static_cast<unsigned char>(value), width, height);
  }

  template <class T>
  void ext_oneapi_fill2d(void *to, std::size_t pitch, const T &pattern, std::size_t width,
                         std::size_t height) {
    fill_region(detail::rows_at(to, pitch, width, height, sizeof(T)), pattern);
  }

  // ---- Device globals

  template <class T, class P>
  void memcpy(detail::device_global<T, P> &to, const void *from, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    memcpy(detail::part_of_global(command(), to, bytes, offset, 1), from, bytes);
  }

  template <class T, class P>
  void memcpy(void *to, const detail::device_global<T, P> &from, std::size_t bytes = sizeof(T),
              std::size_t offset = 0) {
    memcpy(to, detail::part_of_global(command(), from, bytes, offset, 1), bytes);
  }

  template <class T, class P>
  void copy(const detail::innermost_t<T> *from, detail::device_global<T, P> &to,
            std::size_t count = detail::innermost_count<T>, std::size_t first = 0) {
    memcpy(detail::part_of_global(command(), to, count, first, sizeof *from), from,
           count * sizeof *from);
  }

  template <class T, class P>
  void copy(const detail::device_global<T, P> &from, detail::innermost_t<T> *to,
            std::size_t count = detail::innermost_count<T>, std::size_t first = 0) {
    memcpy(to, detail::part_of_global(command(), from, count, first, sizeof *to),
           count * sizeof *to);
  }

  // ---- Buffers

  template <__OLSYCL_ANY_ACCESSOR(), class To> void copy(__OLSYCL_ACCESSOR() from, To *to) {
    copy_region(detail::region_at(to, from.byte_size()), region_to_read(from));
  }

  template <class From, __OLSYCL_ANY_ACCESSOR()>
  void copy(const From *from, __OLSYCL_ACCESSOR() to) {
    copy_region(region_to_write(to), detail::region_at(from, to.byte_size()));
  }

  template <__OLSYCL_ANY_ACCESSOR(), class To>
  void copy(__OLSYCL_ACCESSOR() from, std::shared_ptr<To> to) {
    copy(from, to.get());
    olsycl_command_keep(command(), detail::box(std::move(to)).get());
  }

  template <class From, __OLSYCL_ANY_ACCESSOR()>
  void copy(std::shared_ptr<From> from, __OLSYCL_ACCESSOR() to) {
    copy(from.get(), to);
    olsycl_command_keep(command(), detail::box(std::move(from)).get());
  }

  template <__OLSYCL_ANY_ACCESSOR(1), __OLSYCL_ANY_ACCESSOR(2)>
  void copy(__OLSYCL_ACCESSOR(1) from, __OLSYCL_ACCESSOR(2) to) {
    copy_region(region_to_write(to), region_to_read(from));
  }

  template <__OLSYCL_ANY_ACCESSOR()>
  void fill(__OLSYCL_ACCESSOR() to, const detail::not_deduced<T> &pattern) {
    fill_region(region_to_write(to), pattern);
  }

  template <__OLSYCL_ANY_ACCESSOR()> void update_host(__OLSYCL_ACCESSOR() stale) {
    require(stale);
    detail::check(olsycl_command_update_host(command(), detail::internals::of(stale).word()));
  }

  // ---- Specialization constants and kernel bundles

  template <auto &Id> void set_specialization_constant(detail::spec_constant_type<Id> value) {
    detail::check(olsycl_command_set_constant(
        command(), detail::get_spec_constant_symbolic_ID<Id>(), &value, sizeof value));
  }

  template <auto &Id> detail::spec_constant_type<Id> get_specialization_constant() {
    detail::spec_constant_type<Id> value = detail::internals::of(Id);
    detail::check(olsycl_command_get_constant(
        command(), detail::get_spec_constant_symbolic_ID<Id>(), &value, sizeof value));
    return value;
  }

  template <bundle_state State> void use_kernel_bundle(const kernel_bundle<State> &bundle) {
    static_assert(State == bundle_state::executable, "only an executable bundle can be used");
    detail::internals::of(bundle)->bind(command());
  }

  // ---- A sycl::kernel, whose arguments are its captures

  using kernel_commands::parallel_for;
  using kernel_commands::single_task;

  template <class T> void set_arg(int index, const T &value) {
    if constexpr (detail::is_accessor<T>)
      require(value);
    using traits = detail::argument_traits<T>;
    olsycl_command_set_argument(command(), index, std::addressof(value), sizeof(T), traits::info,
                                traits::is_read_only);
  }
  template <class... T> void set_args(const T &...values) {
    olsycl_command_set_argument(command(), 0, nullptr, 0, 0, 0);
    [[maybe_unused]] int index = 0;
    (set_arg(index++, values), ...);
  }

  // These are templates because `kernel` is not yet defined.
  template <class Kernel = kernel> void single_task(const kernel &compiled) {
    launch_compiled<Kernel>(compiled, 0, detail::range_geometry(range<1>(1)));
  }
  template <class Kernel = kernel> void parallel_for(range<1> items, const kernel &compiled) {
    launch_compiled<Kernel>(compiled, 1, detail::range_geometry(items));
  }
  template <int Dimensions, class Kernel = std::enable_if_t<(Dimensions > 1), kernel>>
  void parallel_for(range<Dimensions> items, const kernel &compiled) {
    launch_compiled<Kernel>(compiled, Dimensions, detail::range_geometry(items));
  }
  template <int Dimensions, class Kernel = kernel>
  void parallel_for(nd_range<Dimensions> space, const kernel &compiled) {
    if (space.get_offset() != id<Dimensions>())
      set_offset(space.get_offset());
    launch_compiled<Kernel>(compiled, Dimensions, detail::nd_geometry(space));
  }

private:
  friend detail::submission;
  explicit handler(olsycl_command *command) : kernel_commands(command) {}

  // These are for the headers, which reach them through the base class.
  using command_group::command, command_group::counter, command_group::group_limit,
      command_group::launch, command_group::open_stream, command_group::reserve_local,
      command_group::scratch, command_group::set_offset, command_group::target_device;

  template <class Task> void interop_task(Task &&task, bool is_native) {
    const detail::callback call([task = std::forward<Task>(task)](void *interop) mutable {
      interop_handle handle(static_cast<const olsycl_interop *>(interop));
      if constexpr (std::is_invocable_v<std::decay_t<Task> &, interop_handle>)
        task(interop_handle(handle));
      else
        task(handle);
    });
    detail::check(olsycl_command_interop_task(command(), call.get(), is_native));
  }

  template <class Kernel>
  void launch_compiled(const Kernel &compiled, unsigned dimensions,
                       const olsycl_geometry &geometry) {
    use_kernel_bundle(compiled.get_kernel_bundle());
    detail::check(olsycl_command_launch_id(command(), detail::internals::of(compiled.id_).get(),
                                           dimensions, &geometry));
  }

  template <__OLSYCL_ANY_ACCESSOR()>
  olsycl_region region_to_read(const __OLSYCL_ACCESSOR() & from) {
    static_assert(M == access_mode::read || M == access_mode::read_write,
                  "the source of a copy needs access_mode::read or access_mode::read_write");
    return required_region(from);
  }

  template <__OLSYCL_ANY_ACCESSOR()> olsycl_region region_to_write(const __OLSYCL_ACCESSOR() & to) {
    static_assert(M != access_mode::read, "a read-only accessor cannot be copied to or filled");
    return required_region(to);
  }

  template <__OLSYCL_ANY_ACCESSOR()>
  olsycl_region required_region(const __OLSYCL_ACCESSOR() & used) {
    static_assert(G == target::device || G == target::constant_buffer,
                  "copy and fill take accessors with target::device");
    require(used);
    return detail::region_of(detail::internals::of(used));
  }

  void copy_region(const olsycl_region &to, const olsycl_region &from) {
    detail::check(olsycl_command_copy(command(), &to, &from));
  }

  template <class T> void fill_region(const olsycl_region &to, const T &pattern) {
    detail::check(olsycl_command_fill(command(), &to, std::addressof(pattern), sizeof(T)));
  }
};

#undef __OLSYCL_ACCESSOR
#undef __OLSYCL_ANY_ACCESSOR

namespace detail {

// One call of `queue::submit`. If it ends early, by an exception, nothing is submitted.
class submission {
public:
  explicit submission(olsycl_object *queue, event_list after = {})
      : group(olsycl_command_begin(queue)) {
    group.depends_on(after);
  }
  explicit submission(olsycl_command *begun) : group(begun) {}
  ~submission() {
    if (!submitted_)
      olsycl_command_abandon(group.command());
  }

  event finish() {
    submitted_ = true;
    olsycl_event done;
    check(olsycl_command_submit(group.command(), &done));
    return internals::make<event>(done);
  }

  // Ends a command group of `command_graph::add`.
  shared finish_node() {
    shared choices;
    check(olsycl_command_to_choices(group.command(), choices.out()));
    return choices;
  }

  handler group;

private:
  bool submitted_ = false;
};

} // namespace detail
} // namespace _V1
} // namespace sycl
