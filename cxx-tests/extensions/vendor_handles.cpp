// The headers and DPC++ internals through which libraries keep a vendor's handles.
// NOT-DPCPP: it checks only the host's side
#define SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL 1
#include <sycl/backend/cuda.hpp>
#include <sycl/detail/common.hpp>
#include <sycl/detail/ur.hpp>
#include <sycl/ext/oneapi/backend/hip.hpp>
#include <sycl/ext/oneapi/experimental/backend/cuda.hpp>

#include "check.hpp"

namespace {

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;
constexpr auto hip = sycl::backend::ext_oneapi_hip;

static_assert(std::is_same_v<sycl::backend_return_t<cuda, sycl::queue>, CUstream> &&
              std::is_same_v<sycl::backend_return_t<cuda, sycl::buffer<int>>, CUdeviceptr> &&
              std::is_same_v<sycl::backend_return_t<hip, sycl::event>, HIPevent> &&
              std::is_pointer_v<HIPcontext> && std::is_pointer_v<ur_context_handle_t>);

void deleters_run_when_the_last_user_of_a_context_ends() {
  int calls = 0;
  {
    const sycl::queue q{sycl::context(), sycl::device()};
    for (int i = 0; i < 2; ++i)
      sycl::detail::pi::contextSetExtendedDeleter(
          q.get_context(), [](void *count) { ++*static_cast<int *>(count); }, &calls);
    CHECK_EQ(calls, 0);
  }
  CHECK_EQ(calls, 2);
}

void the_experimental_interface_lists_contexts() {
  const sycl::context own;
  if (own.get_backend() != cuda) {
    CHECK_THROWS(sycl::errc::backend_mismatch, sycl::get_native<cuda>(own));
    return;
  }
  const std::vector<CUcontext> native = sycl::get_native<cuda>(own);
  CHECK_EQ(native.size(), 1U);
  CHECK(sycl::make_context<cuda>(native[0]).get_devices() == own.get_devices());
}

} // namespace

int main() {
  deleters_run_when_the_last_user_of_a_context_ends();
  the_experimental_interface_lists_contexts();
}
