// The extension's complex numbers, in kernels and on the host.
#define SYCL_EXT_ONEAPI_COMPLEX
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

#include <sstream>

namespace ext = sycl::ext::oneapi::experimental;
using ext::complex;
using sycl::half;
using sycl::marray;

static_assert(std::is_trivially_copyable_v<complex<half>> && sizeof(complex<half>) == 4);
static_assert(ext::imag(complex<float>(1, 2)) == 2 && ext::real(3) == 3 && ext::imag(3.0F) == 0);
static_assert(std::is_same_v<decltype(ext::pow(complex<half>(), 2.0F)), complex<float>>);
static_assert(
    std::is_same_v<decltype(ext::pow(complex<float>(), complex<double>())), complex<double>>);
static_assert(std::is_same_v<decltype(ext::pow(2, complex<half>())), complex<half>>);

namespace {

template <class T> void computes(sycl::queue &q, double tolerance) {
  using number = complex<T>;
  const std::complex<double> z(0.5, -0.25);
  const std::complex<double> expected[] = {
      z * z / (z + 2.0) - 1.0, std::exp(z),          std::abs(z),  std::pow(z, 2.0),
      std::polar(2.0, 0.5),    std::conj(z + z * z), std::sqrt(z), 1};
  shared_array<number> results(q, std::size(expected), z);
  number *const out = results.data();
  q.single_task([=] {
     const number x = out[0];
     marray<number, 2> both(x);
     out[0] = x * x / (x + T(2));
     out[0] -= T(1);
     out[1] = ext::exp(x);
     out[2] = ext::abs(both)[1];
     out[3] = ext::pow(both, T(2))[0];
     out[4] = ext::polar(marray<T, 2>(T(2)), T(0.5))[1];
     out[6] = ext::sqrt(both)[0];
     out[7] = T((both == x)[1] && -x != x && ext::proj(T(3)) == T(3));
     both += both * x;
     out[5] = ext::conj(both)[1];
   }).wait();
  for (std::size_t i = 0; i != results.size(); ++i)
    CHECK(std::abs(static_cast<std::complex<double>>(out[i]) - expected[i]) < tolerance);
}

} // namespace

int main() {
  sycl::queue q;
  computes<half>(q, 4e-3);
  computes<float>(q, 1e-6);
  computes<double>(q, 1e-14);

  std::stringstream text("(1.5,-2)");
  complex<half> read;
  text >> read;
  CHECK(read == complex<half>(1.5F, -2.0F));
  // OUTPUT: host (1.5,-2)
  std::cout << "host " << read << '\n';
  // OUTPUT: device (1.5,-2)
  q.submit([&](sycl::handler &h) {
     const sycl::stream out(64, 64, h);
     h.single_task([=] { out << "device " << read << sycl::endl; });
   }).wait();
}
