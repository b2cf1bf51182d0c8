// Every addressing, filtering and coordinate mode, in a kernel and on the host.
#include "check.hpp"

#include <sycl/sycl.hpp>

using namespace sycl;

namespace {

constexpr auto normalized = coordinate_normalization_mode::normalized;
constexpr auto unnormalized = coordinate_normalization_mode::unnormalized;
constexpr image_format format = image_format::r32g32b32a32_sfloat;

// The red channel at each of `places`.
template <int Dimensions, class Place>
std::vector<float> sample_all(queue &q, sampled_image<Dimensions> picture,
                              const std::vector<Place> &places) {
  std::vector<float> reds(places.size());
  {
    buffer from(places);
    buffer to(reds);
    q.submit([&](handler &h) {
      const sampled_image_accessor<const float4, Dimensions> in =
          picture.template get_access<float4>(h);
      const accessor at(from, h, read_only);
      const accessor out(to, h, write_only);
      h.parallel_for(places.size(), [=](id<1> i) { out[i] = in.read(at[i]).r(); });
    });
  }
  const auto on_host = picture.template get_host_access<float4>();
  for (std::size_t i = 0; i != places.size(); ++i)
    CHECK_EQ(on_host.read(places[i]).r(), reds[i]);
  return reds;
}

void check_row(queue &q, addressing_mode addressing, filtering_mode filtering,
               const std::vector<float> &expected) {
  const float4 row[] = {float4(8), float4(16), float4(32), float4(64)};
  std::vector<float> places = {-1.5F, -0.25F, 0.25F, 1.75F, 3.75F, 4, 5.5F};
  CHECK(sample_all<1>(q, {row, format, {addressing, unnormalized, filtering}, 4}, places) ==
        expected);
  for (float &place : places)
    place /= 4;
  CHECK(sample_all<1>(q, {row, format, {addressing, normalized, filtering}, 4}, places) ==
        expected);
}

void modes_choose_and_blend_pixels(queue &q) {
  using mode = addressing_mode;
  constexpr filtering_mode nearest = filtering_mode::nearest;
  constexpr filtering_mode linear = filtering_mode::linear;
  check_row(q, mode::clamp_to_edge, nearest, {8, 8, 8, 16, 64, 64, 64});
  check_row(q, mode::none, nearest, {8, 8, 8, 16, 64, 64, 64});
  check_row(q, mode::clamp, nearest, {0, 0, 8, 16, 64, 0, 0});
  check_row(q, mode::repeat, nearest, {32, 64, 8, 16, 64, 8, 16});
  check_row(q, mode::mirrored_repeat, nearest, {16, 8, 8, 16, 64, 64, 32});
  check_row(q, mode::clamp_to_edge, linear, {8, 8, 8, 20, 64, 64, 64});
  check_row(q, mode::clamp, linear, {0, 2, 6, 20, 48, 32, 0});
  check_row(q, mode::repeat, linear, {32, 50, 22, 20, 50, 36, 16});
  check_row(q, mode::mirrored_repeat, linear, {16, 8, 8, 20, 64, 64, 32});
}

// Linear filtering reproduces a function that is linear in each coordinate.
void filtering_covers_every_axis(queue &q) {
  const auto cube = std::make_shared<std::array<float4, 8>>();
  for (int i = 0; i != 8; ++i)
    (*cube)[i] = float4(i % 2 + 16 * (i / 2 % 2) + 256 * (i >> 2));
  const image_sampler how{addressing_mode::clamp_to_edge, unnormalized, filtering_mode::linear};
  const std::vector<float2> in_plane = {{0.75F, 1.25F}, {NAN, INFINITY}};
  CHECK(sample_all<2>(q, {cube->data(), format, how, {2, 2}}, in_plane) ==
        std::vector{12.25F, 16.0F});
  CHECK(sample_all<2>(q, {cube->data(), format, how, {2, 2}, range(64)}, in_plane) ==
        std::vector{192.25F, 256.0F});
  std::shared_ptr<const void> untyped = cube;
  CHECK(sample_all<3>(q, {untyped, format, how, {2, 2, 2}},
                      std::vector{float4(0.75F, 1.25F, 1, 0)}) == std::vector{140.25F});
}

void integers_are_not_blended(queue &q) {
  const short4 row[] = {short4(-1), short4(-2)};
  const auto make = [&](filtering_mode filtering) {
    return sampled_image<1>(row, image_format::r16g16b16a16_sint,
                            {addressing_mode::repeat, normalized, filtering}, 2);
  };
  CHECK_THROWS(errc::invalid, make(filtering_mode::linear).get_host_access<int4>());
  sampled_image<1> picture = make(filtering_mode::nearest);
  int alpha = 0;
  q.submit([&](handler &h) {
     const auto in = picture.get_access<int4, image_target::host_task>(h);
     h.host_task([=, &alpha] { alpha = in.read(1.75F).a(); });
   }).wait();
  CHECK_EQ(alpha, -2);
}

} // namespace

int main() {
  queue q;
  modes_choose_and_blend_pixels(q);
  filtering_covers_every_axis(q);
  integers_are_not_blended(q);
}
