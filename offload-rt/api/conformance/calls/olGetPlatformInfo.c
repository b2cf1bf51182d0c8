#include "../harness.h"

static bool says(ol_platform_handle_t platform, ol_platform_info_t property, const char *text) {
  char value[256];
  OK(olGetPlatformInfo(platform, property, sizeof value, value));
  return strcmp(value, text) == 0;
}

static ol_platform_backend_t backend_of(ol_device_handle_t of) {
  return INFO(olGetPlatformInfo, platform_of(of), OL_PLATFORM_INFO_BACKEND, ol_platform_backend_t);
}

TEST(describes_the_host) {
  CHECK(backend_of(host) == OL_PLATFORM_BACKEND_HOST);
  CHECK(says(platform_of(host), OL_PLATFORM_INFO_NAME, "Host"));
}

TEST(describes_a_platform_that_runs_kernels) {
  CHECK(backend_of(device) != OL_PLATFORM_BACKEND_HOST);
  CHECK(backend_of(device) != OL_PLATFORM_BACKEND_UNKNOWN);
  CHECK(backend_of(device) < OL_PLATFORM_BACKEND_LAST);
  CHECK(!says(platform_of(device), OL_PLATFORM_INFO_VERSION, ""));
  if (backend_of(device) == OL_PLATFORM_BACKEND_AMDGPU)
    CHECK(says(platform_of(device), OL_PLATFORM_INFO_VENDOR_NAME, "AMD"));
  if (backend_of(device) == OL_PLATFORM_BACKEND_CUDA) {
    CHECK(says(platform_of(device), OL_PLATFORM_INFO_NAME, "CUDA"));
    char vendor[64];
    OK(olGetDeviceInfo(device, OL_DEVICE_INFO_VENDOR, sizeof vendor, vendor));
    CHECK(strcmp(vendor, "NVIDIA") == 0);
  }
}

TEST(refuses_bad_arguments) {
  ol_platform_handle_t platform = platform_of(device);
  CHECK_INFO_REFUSALS(olGetPlatformInfo, platform, OL_PLATFORM_INFO_NAME, INVALID_NULL_HANDLE);
}
