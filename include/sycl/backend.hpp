// Back ends, and the types of their native objects. docs/guide/interop.md says how to use those.
#pragma once

#include <sycl/detail/declarations.hpp>
#include <sycl/detail/features.hpp>

#include <iosfwd>
#include <string>
#include <vector>

// What the vendors' handles point to.
struct CUctx_st;
struct CUevent_st;
struct CUstream_st;
struct ihipEvent_t;
struct ihipStream_t;

namespace sycl {
inline namespace _V1 {

// The names that programs use with other implementations are all here, whether or not any device
// has them.
enum class backend {
  ext_olsycl_cpu,
  ext_oneapi_cuda,
  ext_oneapi_hip,
  ext_oneapi_level_zero,
  opencl,
};

namespace detail {

inline std::string name_of(backend which) {
  static constexpr const char *names[] = {"ext_olsycl_cpu", "ext_oneapi_cuda", "ext_oneapi_hip",
                                          "ext_oneapi_level_zero", "opencl"};
  // A later runtime may have more.
  const auto number = static_cast<unsigned>(which);
  return number < sizeof names / sizeof *names ? names[number]
                                               : "backend " + std::to_string(number);
}

} // namespace detail

template <class Char, class Traits>
std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out, backend which) {
  return out << detail::name_of(which).c_str();
}

namespace detail {

template <auto...> inline constexpr bool unsupported = false;

template <backend Backend, class T> struct native_type {
  static_assert(
      unsupported<Backend>,
      "olsycl does not support back-end interoperability for this back end and class; it "
      "has it for CUDA's and HIP's devices, queues and events, and for buffers in a task");
  // With it, that message is the only error.
  struct type {
    template <class Any> operator Any() const;
  };
};

#define __OLSYCL_NATIVE(Backend, Class, ...)                                                       \
  struct native_type<backend::Backend, Class> {                                                    \
    using type = __VA_ARGS__;                                                                      \
  }
#define __OLSYCL_BUFFER buffer<T, D, A>
template <> __OLSYCL_NATIVE(ext_oneapi_cuda, platform, std::vector<int>);
template <> __OLSYCL_NATIVE(ext_oneapi_cuda, device, int);
template <> __OLSYCL_NATIVE(ext_oneapi_cuda, context, CUctx_st *);
template <> __OLSYCL_NATIVE(ext_oneapi_cuda, queue, CUstream_st *);
template <> __OLSYCL_NATIVE(ext_oneapi_cuda, event, CUevent_st *);
template <> __OLSYCL_NATIVE(ext_oneapi_hip, platform, std::vector<int>);
template <> __OLSYCL_NATIVE(ext_oneapi_hip, device, int);
template <> __OLSYCL_NATIVE(ext_oneapi_hip, queue, ihipStream_t *);
template <> __OLSYCL_NATIVE(ext_oneapi_hip, event, ihipEvent_t *);
template <class T, int D, class A>
__OLSYCL_NATIVE(ext_oneapi_cuda, __OLSYCL_BUFFER, unsigned long long);
template <class T, int D, class A> __OLSYCL_NATIVE(ext_oneapi_hip, __OLSYCL_BUFFER, void *);
template <class T, int D, class A> __OLSYCL_NATIVE(ext_olsycl_cpu, __OLSYCL_BUFFER, T *);
#undef __OLSYCL_BUFFER
#undef __OLSYCL_NATIVE

// A program that defines this macro gets a context's handle in a vector.
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL
template <backend Backend, class T> struct native_result : native_type<Backend, T> {};
template <> struct native_result<backend::ext_oneapi_cuda, context> {
  using type = std::vector<CUctx_st *>;
};
#else
template <backend Backend, class T> using native_result = native_type<Backend, T>;
#endif

// What an object of `Class` says of a back end's information descriptors, of which there are none.
#define __OLSYCL_NO_BACKEND_INFO                                                                   \
  template <class Param> typename Param::return_type get_backend_info() const {                    \
    static_assert(detail::unsupported<sizeof(Param)>,                                              \
                  "olsycl's back ends have no information descriptors of their own");              \
  }

} // namespace detail

template <backend Backend> class backend_traits {
public:
  template <class T> using input_type = typename detail::native_type<Backend, T>::type;
  template <class T> using return_type = typename detail::native_result<Backend, T>::type;
};

template <backend Backend, class T>
using backend_input_t = typename detail::native_type<Backend, T>::type;
template <backend Backend, class T>
using backend_return_t = typename detail::native_result<Backend, T>::type;

} // namespace _V1
} // namespace sycl
