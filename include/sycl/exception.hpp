// Synchronous and asynchronous errors.
#pragma once

#include <sycl/detail/declarations.hpp>
#include <sycl/detail/shared.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

// One copy in the process, so that an error thrown in one library is recognised in another.
#define __OLSYCL_PROCESS_WIDE __attribute__((visibility("default")))

namespace sycl {
inline namespace _V1 {

enum class errc {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch,
};

} // namespace _V1
} // namespace sycl

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};

namespace sycl {
inline namespace _V1 {
namespace detail {

class __OLSYCL_PROCESS_WIDE error_category final : public std::error_category {
public:
  const char *name() const noexcept override { return "sycl"; }
  std::string message(int code) const override {
    static constexpr const char *texts[] = {
        "success",
        "runtime error",
        "error in a kernel's launch",
        "misused accessor",
        "invalid nd_range",
        "error in an event",
        "invalid kernel argument",
        "a kernel could not be built",
        "invalid argument",
        "memory could not be allocated",
        "platform error",
        "profiling is unavailable",
        "the device lacks a feature",
        "the device cannot run the kernel",
        "objects of different back ends",
    };
    return static_cast<unsigned>(code) < sizeof texts / sizeof *texts ? texts[code]
                                                                      : "unknown SYCL error";
  }
};

} // namespace detail

__OLSYCL_PROCESS_WIDE inline const std::error_category &sycl_category() noexcept {
  // Static objects' destructors may still throw and catch errors.
  [[clang::no_destroy]] static const detail::error_category category;
  return category;
}

inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), sycl_category()};
}

class __OLSYCL_PROCESS_WIDE exception : public virtual std::exception {
public:
  exception(std::error_code code, const char *what) : code_(code), text_(what) {}
  exception(std::error_code code, const std::string &what) : exception(code, what.c_str()) {}
  exception(std::error_code code) : exception(code, code.message()) {}
  exception(int value, const std::error_category &category, const char *what)
      : exception({value, category}, what) {}
  exception(int value, const std::error_category &category, const std::string &what)
      : exception({value, category}, what) {}
  exception(int value, const std::error_category &category)
      : exception(std::error_code(value, category)) {}

  // Each form above, after a context. context.hpp defines the first.
  exception(const context &where, std::error_code code, const char *what);
  exception(const context &where, std::error_code code, const std::string &what)
      : exception(where, code, what.c_str()) {}
  exception(const context &where, std::error_code code) : exception(where, code, code.message()) {}
  exception(const context &where, int value, const std::error_category &category, const char *what)
      : exception(where, {value, category}, what) {}
  exception(const context &where, int value, const std::error_category &category,
            const std::string &what)
      : exception(where, {value, category}, what) {}
  exception(const context &where, int value, const std::error_category &category)
      : exception(where, std::error_code(value, category)) {}

  const std::error_code &code() const noexcept { return code_; }
  const std::error_category &category() const noexcept { return code_.category(); }
  const char *what() const noexcept override { return text_.what(); }
  bool has_context() const noexcept { return context_.get() != nullptr; }
  context get_context() const;
  // SYCL 1.2.1's. No error comes from OpenCL.
  int get_cl_code() const noexcept { return 0; }

private:
  std::error_code code_;
  // A string whose copies cannot throw.
  std::runtime_error text_;
  detail::shared context_;
};

class exception_list {
public:
  using value_type = std::exception_ptr;
  using reference = value_type &;
  using const_reference = const value_type &;
  using size_type = std::size_t;
  using iterator = const value_type *;
  using const_iterator = iterator;

  size_type size() const { return impl_.size(); }
  iterator begin() const { return impl_.data(); }
  iterator end() const { return impl_.data() + impl_.size(); }

private:
  friend detail::internals;
  std::vector<std::exception_ptr> impl_;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {

// Gives an error its SYCL 1.2.1 class. It is defined only if some source includes <CL/sycl.hpp>, so
// that other programs do not compile those classes.
[[gnu::weak]] __OLSYCL_PROCESS_WIDE std::exception_ptr classify_error(errc code,
                                                                      const char *message);

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(errc code, const char *message) {
#ifdef __cpp_exceptions
  if (&classify_error)
    std::rethrow_exception(classify_error(code, message));
  throw exception(make_error_code(code), message);
#else
  std::fprintf(stderr, "olsycl: %s: %s\n", make_error_code(code).message().c_str(), message);
  std::abort();
#endif
}

inline void check(olsycl_status failure) {
  if (failure)
    throw_error(static_cast<errc>(failure->code), failure->message);
}

} // namespace detail
} // namespace _V1
} // namespace sycl
