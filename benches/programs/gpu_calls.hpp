// What the two programs that time calls to a GPU share.
#pragma once

#include "measure.hpp"

#include <string>

constexpr int launches = ONLY_CHECK ? 100 : 2000, launches_in_graph = 100;
constexpr unsigned items = 64;

// Each thread adds one to its own element.
constexpr char count_ptx[] = R"(.version 8.0
.target sm_70
.address_size 64
.visible .entry count(.param .u64 counts) {
  .reg .u32 %thread, %value;
  .reg .u64 %base, %global, %address;
  ld.param.u64 %base, [counts];
  cvta.to.global.u64 %global, %base;
  mov.u32 %thread, %tid.x;
  mad.wide.u32 %address, %thread, 4, %global;
  ld.global.u32 %value, [%address];
  add.u32 %value, %value, 1;
  st.global.u32 [%address], %value;
  ret;
}
)";

// Times one launch among many, of which `submit` makes `batch` at a time. Gives how many it made.
template <class Submit, class Wait>
int measure_launches(const std::string &name, Submit submit, Wait wait, int batch = 1) {
  int made = 0;
  const auto work = [&] {
    for (int launch = 0; launch < launches; launch += batch, made += batch)
      submit();
    wait();
  };
  measure(name.c_str(), work, launches);
  return made;
}

// The same, back to back and with a wait after each.
template <class Launch, class Wait>
int measure_both_ways(const std::string &api, Launch launch, Wait wait) {
  const auto launch_and_wait = [&] {
    launch();
    wait();
  };
  const int made = measure_launches(api + "-launch", launch, wait);
  return made + measure_launches(api + "-launch-and-wait", launch_and_wait, [] {});
}

constexpr size_t copy_bytes = size_t{64} << 20;

// `host` is pinned, both have `copy_bytes`, and `copy` waits.
template <class Copy> void measure_copies(char *host, char *device, Copy copy) {
  for (const size_t bytes : {size_t{4} << 10, copy_bytes}) {
    const std::string name = bytes == copy_bytes ? "copy-64MiB" : "copy-4KiB";
    const int many = bytes == copy_bytes ? 4 : 1000, copies = ONLY_CHECK ? 1 : many;
    const auto repeat = [&](const char *way, char *to, const char *from) {
      const auto work = [&] {
        for (int each = 0; each < copies; ++each)
          copy(to, from, bytes);
      };
      measure((name + way).c_str(), work, copies);
    };
    std::fill_n(host, bytes, 7);
    repeat("-to-gpu", device, host);
    std::fill_n(host, bytes, 0);
    repeat("-to-host", host, device);
    expect_near(name.c_str(), host[bytes - 1], 7);
  }
}
