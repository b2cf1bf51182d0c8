// What sycl::stream and printf write to standard output.
// OUTPUT: a sycl::stream of 100 characters was full, and dropped text
#include "check.hpp"

#include <sycl/sycl.hpp>

#include <iomanip>
#include <set>
#include <sstream>
#include <unistd.h>

template <class Launch>
std::string output_of(sycl::queue &q, std::size_t total, const Launch &launch) {
  std::FILE *const file = std::tmpfile();
  const int original = dup(STDOUT_FILENO);
  CHECK(file != nullptr && original >= 0 && dup2(fileno(file), STDOUT_FILENO) >= 0);
  q.submit([&](sycl::handler &h) { launch(h, sycl::stream(total, 256, h)); }).wait();
  std::fflush(stdout);
  CHECK(dup2(original, STDOUT_FILENO) >= 0 && close(original) == 0);
  CHECK(std::fseek(file, 0, SEEK_SET) == 0);
  std::string text(std::size_t{1} << 20, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// The same statements go to a sycl::stream and to the standard's, with `ns` naming the
// manipulators.
#define NUMBERS(os, ns)                                                                            \
  os << 0 << ' ' << -17 << ' ' << short{-3} << ' ' << ~0ULL << ' ' << (-9223372036854775807LL - 1) \
     << ns::endl;                                                                                  \
  os << ns::hex << 255 << ' ' << -1 << ' ' << short{-2} << ns::showbase << ' ' << 255U << ' ' << 0 \
     << ns::oct << ' ' << 8 << ns::noshowbase << ' ' << 8L << ns::dec << ns::endl;                 \
  os << ns::showpos << 5 << ' ' << 5U << ' ' << 0.5 << ns::noshowpos << ' ' << 5 << ns::flush;     \
  os << ns::setw(6) << 42 << 43 << ns::setw(3) << 'c' << ns::setw(14) << "longer text"             \
     << ns::setw(2) << "" << ns::setw(1) << 1234 << ns::endl;                                      \
  os << 1.0F << ' ' << 0.1F << ' ' << -0.0 << ' ' << 1234567.0 << ' ' << 1e-5 << ' ' << 5e-324     \
     << ' ' << __builtin_inf() << ' ' << __builtin_nan("") << ' ' << sycl::half(0.25F)             \
     << ns::endl;                                                                                  \
  os << ns::fixed << 2.5 << ' ' << ns::setprecision(0) << 1e300 << ' ' << ns::setprecision(17)     \
     << 0.1 << ns::scientific << ns::setprecision(3) << ' ' << 12345.678 << ns::hexfloat << ' '    \
     << 0.75 << ns::defaultfloat << ' ' << 3.14159 << ns::endl;                                    \
  os << reinterpret_cast<const int *>(0xabc0) << " d\xc3\xa9j\xc3\xa0 100%\n"

void numbers_print_as_in_iostreams(sycl::queue &q) {
  std::ostringstream expected;
  NUMBERS(expected, std);
  CHECK_EQ(output_of(q, 4096, [](auto &h, auto os) { h.single_task([=] { NUMBERS(os, sycl); }); }),
           expected.str());
}

void sycl_types(sycl::queue &q) {
  const std::string text = output_of(q, 4096, [](auto &h, auto os) {
    CHECK(os.size() == 4096 && os.get_work_item_buffer_size() == 256);
    CHECK(os == sycl::stream(os) && os != sycl::stream(1, 1, h));
    h.parallel_for(sycl::nd_range<2>({2, 4}, {1, 2}), [=](sycl::nd_item<2> it) {
      if (it.get_global_linear_id() != 7)
        return;
      const sycl::float4 v(1, 2.5, 3, 4);
      os << true << ' ' << static_cast<unsigned char>(65) << ' ' << os.size() << ' ' << v << "; "
         << v.swizzle<3, 0>() << ' ' << sycl::id(7) << sycl::range(1, 2, 3) << ' '
         << sycl::global_ptr<const char>(nullptr) << ' ' << sycl::vec<std::byte, 2>(std::byte{9})
         << '\n'
         << it << '\n'
         << it.get_group() << '\n'
         << it.get_nd_range();
    });
  });
  CHECK_EQ(text,
           "true 65 4096 1, 2.5, 3, 4; 4, 1 {7}{1, 2, 3} 0x0 9, 9\n"
           "nd_item(global_id: {1, 3}, local_id: {0, 1})\n"
           "group(id: {1, 1}, global_range: {2, 4}, local_range: {1, 2}, group_range: {2, 2})\n"
           "nd_range(global_range: {2, 4}, local_range: {1, 2}, offset: {0, 0})");
}

void count_aloud(sycl::stream os, std::size_t n) { os << "item " << n << " of many"; }

// The barrier puts other work-items' text in the middle of each line.
std::string many_lines(sycl::queue &q, std::size_t total) {
  return output_of(q, total, [](auto &h, auto os) {
    h.parallel_for(sycl::nd_range<1>(1000, 50), [=](sycl::nd_item<1> it) {
      count_aloud(os, it.get_global_id(0) + 1000);
      it.barrier();
      os << '.' << sycl::endl;
    });
  });
}

void lines_stay_whole(sycl::queue &q) {
  constexpr std::size_t exactly = 1000 * (sizeof "item 1000 of many.\n" - 1);
  const std::string text = many_lines(q, exactly);
  CHECK_EQ(text.size(), exactly);
  std::istringstream lines(text);
  std::set<std::string> seen;
  for (std::string line; std::getline(lines, line);)
    seen.insert(line);
  for (int i = 1000; i < 2000; ++i)
    CHECK(seen.count("item " + std::to_string(i) + " of many.") == 1);
}

void overflow_is_dropped(sycl::queue &q) {
  const std::size_t printed = many_lines(q, 100).size();
  CHECK(printed >= 100 && printed < 1000);
  CHECK_EQ(many_lines(q, 0), "");
}

void formatted_printing(sycl::queue &q) {
  const std::string text = output_of(q, 0, [](auto &h, auto) {
    h.single_task([] {
      sycl::ext::oneapi::experimental::printf("plain, ");
      sycl::ext::oneapi::experimental::printf("%s %c %d %lu %.2f %g\n", "then", 'x', short{-4},
                                              1UL << 40, 1.5F, sycl::half(2));
    });
  });
  CHECK_EQ(text, "plain, then x -4 1099511627776 1.50 2\n");
}

int main() {
  sycl::queue q;
  numbers_print_as_in_iostreams(q);
  sycl_types(q);
  lines_stay_whole(q);
  overflow_is_dropped(q);
  formatted_printing(q);
}
