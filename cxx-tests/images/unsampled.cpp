// Every format's conversions, pitches, write-back, and the three places that access an image.
#include "check.hpp"

#include <sycl/sycl.hpp>

using namespace sycl;

namespace {

template <class T> bool same(const vec<T, 4> &a, const vec<T, 4> &b) { return all(a == b); }

// Writes `written` in one kernel and reads it in another.
template <class Stored, class Color>
void round_trip(queue &q, image_format format, Color written, vec<Stored, 4> stored, Color read) {
  vec<Stored, 4> memory[2] = {};
  buffer<Color> result(1);
  {
    unsampled_image<1> picture(memory, format, 2);
    q.submit([&](handler &h) {
      const auto out = picture.get_access<Color, access_mode::write>(h);
      h.single_task([=] { out.write(1, written); });
    });
    q.submit([&](handler &h) {
      const auto in = picture.get_access<const Color>(h);
      const accessor out(result, h, write_only);
      h.single_task([=] { out[0] = in.read(1); });
    });
    const host_unsampled_image_accessor<const Color> seen = picture.get_host_access<Color>();
    CHECK(same(seen.read(1), read));
  }
  CHECK(same(memory[0], {}) && same(memory[1], stored));
  CHECK(same(host_accessor(result)[0], read));
}

void formats_convert_and_saturate(queue &q) {
  using format = image_format;
  const float4 real(0.2F, 7, NAN, -1);
  const float4 clamped(0.2F, 1, 0, 0);
  round_trip(q, format::r8g8b8a8_unorm, real, uchar4(51, 255, 0, 0), clamped);
  round_trip(q, format::b8g8r8a8_unorm, real, uchar4(0, 255, 51, 0), clamped);
  round_trip(q, format::r16g16b16a16_unorm, real, ushort4(13107, 65535, 0, 0), clamped);
  const float4 wide(0.5F, 2049, -3, 1e9F);
  const half4 narrow(0.5F, 2048, -3, INFINITY);
  round_trip(q, format::r32g32b32a32_sfloat, wide, wide, wide);
  round_trip(q, format::r16b16g16a16_sfloat, wide, narrow, narrow.convert<float>());
  round_trip(q, format::r16b16g16a16_sfloat, narrow, narrow, narrow);
  const int4 whole(-5, 300, -70000, 70000);
  round_trip(q, format::r8g8b8a8_sint, whole, char4(-5, 127, -128, 127), int4(-5, 127, -128, 127));
  const short4 shorts(-5, 300, -32768, 32767);
  round_trip(q, format::r16g16b16a16_sint, whole, shorts, shorts.convert<int>());
  round_trip(q, format::r32b32g32a32_sint, whole, whole, whole);
  const uint4 natural(5, 300, 70000, UINT_MAX);
  round_trip(q, format::r8g8b8a8_uint, natural, uchar4(5, 255, 255, 255), uint4(5, 255, 255, 255));
  const ushort4 ushorts(5, 300, 65535, 65535);
  round_trip(q, format::r16g16b16a16_uint, natural, ushorts, ushorts.convert<uint>());
  round_trip(q, format::r32b32g32a32_uint, natural, natural, natural);
}

// The image is the far corner of an array, whose other elements must keep their values.
void pitches_skip_padding(queue &q) {
  std::vector<int4> array(std::size_t{3} * 4 * 5, int4(-1));
  {
    unsampled_image<3> box(&array[20 + 5 + 1], image_format::r32b32g32a32_sint, {4, 3, 2},
                           {80, 320});
    CHECK(box.get_range() == range(4, 3, 2) && box.get_pitch() == range(80, 320));
    CHECK(box.size() == 24 && box.byte_size() == 640);
    q.submit([&](handler &h) {
      const auto out = box.get_access<int4, access_mode::write>(h, no_init);
      CHECK(out.has_property<property::no_init>() && out.size() == 24);
      h.parallel_for(range(6, 5, 4), [=](id<3> at) {
        const int4 place(at[0] - 1, at[1] - 1, at[2] - 1, 0);
        out.write(place, place);
      });
    });
    CHECK(same(box.get_host_access<int4>().read(int4(-1, 1, 1, 0)), {}));
  }
  for (int i = 0; i != 60; ++i) {
    const int4 place(i % 5 - 1, i / 5 % 4 - 1, i / 20 - 1, 0);
    CHECK(same(array[i], any(place) ? int4(-1) : place));
  }
}

template <class Prepare> void fill(queue &q, unsampled_image<2> picture, Prepare prepare) {
  prepare(picture);
  q.submit([&](handler &h) {
    const auto out = picture.get_access<uint4, access_mode::write, image_target::host_task>(h);
    h.host_task([=] { out.write(int2(0, 1), uint4(1, 2, 3, 4)); });
  });
}

void write_back_goes_where_it_is_told(queue &q) {
  constexpr image_format format = image_format::r8g8b8a8_uint;
  const range size(1, 2);
  const auto owned = std::make_shared<uchar8>(0);
  std::shared_ptr<void> untyped = owned;
  fill(q, {untyped, format, size}, [](auto &picture) { picture.set_write_back(false); });
  CHECK_EQ((*owned)[7], 0);
  fill(q, {untyped, format, size}, [](auto &) {});
  CHECK_EQ((*owned)[7], 4);

  uchar4 pointed[2] = {};
  fill(q, {format, size}, [&](auto &picture) { picture.set_final_data(pointed); });
  CHECK_EQ(pointed[1][2], 3);
  std::vector<uchar4> pixels;
  fill(q, {format, size}, [&](auto &picture) { picture.set_final_data(back_inserter(pixels)); });
  CHECK(pixels.size() == 2 && pixels[1][1] == 2);
  std::vector<unsigned char> bytes(8);
  fill(q, {format, size}, [&](auto &picture) { picture.set_final_data(bytes.begin()); });
  CHECK_EQ(bytes[4], 1);
  (*owned)[7] = 0;
  fill(q, {format, size}, [&](auto &picture) { picture.set_final_data(std::weak_ptr(untyped)); });
  CHECK_EQ((*owned)[7], 4);
}

void padding_is_not_written_back(queue &q) {
  constexpr image_format format = image_format::r8g8b8a8_uint;
  const auto paint = [&](unsampled_image<2> picture, unsigned shade) {
    q.submit([&](handler &h) {
      const auto out = picture.get_access<uint4, access_mode::write>(h);
      h.parallel_for(2, [=](int y) { out.write(int2(0, y), uint4(shade)); });
    });
  };
  std::vector<unsigned> frame(4);
  {
    const unsampled_image<2> left(frame.data(), format, {1, 2}, range(8));
    const unsampled_image<2> right(&frame[1], format, {1, 2}, range(8));
    paint(left, 1);
    paint(right, 2);
    q.wait();
  }
  CHECK(frame == std::vector<unsigned>{0x1010101, 0x2020202, 0x1010101, 0x2020202});

  const auto paint_to = [&](auto destination) {
    unsampled_image<2> picture(format, {1, 2}, range(8));
    picture.set_final_data(destination);
    paint(picture, 3);
  };
  paint_to(frame.data());
  CHECK(frame == std::vector<unsigned>{0x3030303, 0x2020202, 0x3030303, 0x2020202});
  paint_to(back_inserter(frame));
  CHECK(frame.size() == 7 && frame[5] == 0 && frame[6] == 0x3030303);
}

void mistakes_are_refused(queue &q) {
  constexpr image_format format = image_format::r8g8b8a8_unorm;
  CHECK_THROWS(errc::invalid, unsampled_image<2>(format, {4, 4}, range(12)));
  CHECK_THROWS(errc::invalid, unsampled_image<2>(format, {4, 4}, range(18)));
  CHECK_THROWS(errc::invalid, unsampled_image<2>(format, {4, 65536}));
  CHECK_THROWS(errc::invalid, unsampled_image<3>(format, {32768, 32768, 1}));
  std::mutex mutex;
  unsampled_image picture(format, range(4, 4), property::image::use_mutex(mutex));
  CHECK(picture.get_property<property::image::use_mutex>().get_mutex_ptr() == &mutex);
  CHECK_THROWS(errc::invalid, picture.get_host_access<int4>());
  CHECK_THROWS(errc::invalid,
               q.submit([&](handler &h) { picture.get_access<const float4>(h, no_init); }));
}

} // namespace

int main() {
  queue q;
  CHECK(q.get_device().has(aspect::image));
  formats_convert_and_saturate(q);
  pitches_skip_padding(q);
  write_back_goes_where_it_is_told(q);
  padding_is_not_written_back(q);
  mistakes_are_refused(q);
}
