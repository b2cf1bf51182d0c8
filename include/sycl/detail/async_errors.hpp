// Turns an async_handler into something that the runtime can call.
#pragma once

#include <sycl/detail/callback.hpp>
#include <sycl/exception.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

struct async_reporter {
  async_handler handler;

  void operator()(void *argument) const {
    const auto &list = *static_cast<const olsycl_error_list *>(argument);
    exception_list exceptions;
    for (const olsycl_async_error *at = list.errors; at != list.errors + list.count; ++at)
      internals::of(exceptions)
          .push_back(at->exception ? caught::from(at->exception)->thrown : from(at->error));
    handler(std::move(exceptions));
  }

  static std::exception_ptr from(const olsycl_error &error) {
    return &classify_error
               ? classify_error(static_cast<errc>(error.code), error.message)
               : std::make_exception_ptr(exception(error.code, sycl_category(), error.message));
  }
};

inline callback reporter_for(const async_handler &handler) {
  return handler ? callback(async_reporter{handler}) : callback();
}

} // namespace detail
} // namespace _V1
} // namespace sycl
