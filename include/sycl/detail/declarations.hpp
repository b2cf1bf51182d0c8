// SYCL's classes, declared ahead with their default template arguments.
#pragma once

#include <sycl/access/access.hpp>
#include <sycl/detail/defines_elementary.hpp>

#include <type_traits>

namespace sycl {
inline namespace _V1 {

class context;
class device;
class event;
class handler;
class kernel;
class kernel_id;
class platform;
class queue;

enum class bundle_state { input, object, executable };
template <bundle_state State> class kernel_bundle;

namespace ext::oneapi::experimental {
enum class queue_state { executing, recording };
enum class graph_state { modifiable, executable };
template <graph_state State = graph_state::modifiable> class command_graph;
} // namespace ext::oneapi::experimental

namespace detail {
using modifiable_graph = ext::oneapi::experimental::command_graph<>;
using executable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;

template <class T> using not_deduced = std::enable_if_t<true, T>;

template <class T>
inline constexpr access_mode default_access_mode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;
} // namespace detail

template <class T> class buffer_allocator;

template <class T, int Dimensions = 1, class AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer;

template <class DataT, int Dimensions = 1,
          access_mode AccessMode = detail::default_access_mode<DataT>,
          target AccessTarget = target::device,
          access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor;

template <class DataT, int Dimensions = 1,
          access_mode AccessMode = detail::default_access_mode<DataT>>
class host_accessor;

template <class DataT, int Dimensions = 1> class local_accessor;

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr;

} // namespace _V1
} // namespace sycl
