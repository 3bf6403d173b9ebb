// Reading and writing the rows of a flat filter's arrays, a vector at a time, whatever the strides.
#pragma once

#include <type_traits>

#include "core/simd.hpp"
#include "core/strided.hpp"
#include "kernels/morphology/filter_layout.hpp"
#include "kernels/morphology/filter_tiles.hpp"

namespace imkern {
namespace {

// Rows whose values are adjacent. They are absent if `first` is null.
struct Rows {
  char* first;
  Index stride;
  Index ahead = 0;  // bytes from a row to its like in the next batch

  template <class T>
  T* row(Index y) const {
    return reinterpret_cast<T*>(first + y * stride);
  }

  // Starts fetching that row's value, which need not exist. Processors are slow to do this for
  // themselves when the reading comes in bursts, or in parts of rows.
  template <class T>
  void prefetch(Index y, Index at) const {
    __builtin_prefetch(
        reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(row<T>(y) + at) + ahead));
  }
};

// Gives an array's rows one part after another: in place if it can, or else through a buffer.
class RowAccess {
 public:
  RowAccess(const Layout& layout, const Strides& strides, Index batch_rows)
      : strides_(strides), last_(layout.axes - 1), channels_(layout.channels) {
    if (!strides.data) return;
    stride_ = strides.along[last_ - 1];
    item_ = itemsize(strides.dtype);
    in_place_ =
        strides.along[last_] == channels_ * item_ && (channels_ == 1 || strides.channel == item_);
    if (in_place_) given_stride_ = stride_, ahead_ = batch_rows * stride_;
  }

  Rows rows() const { return {given_, given_stride_, ahead_}; }

  // The address of the rows that are so many batches on, or 0 if they aren't in place.
  uintptr_t further_on(Index batches) const {
    return given_ && ahead_ ? reinterpret_cast<uintptr_t>(given_) + batches * ahead_ : 0;
  }

  void start(const Stretch& stretch) {
    if (!strides_.data) return;
    pixels_ = stretch.pixels;
    next_ = 0;
    for (int axis = 0; axis <= last_; ++axis) next_ += stretch.corner[axis] * strides_.along[axis];
  }

  // Makes `rows()` the next few.
  void read(Index count) {
    prepare(count);
    if (!in_place_) gather(count);
  }

  // Makes `rows()` the place to write the next few, before calling `finish`.
  void prepare(Index count) {
    given_ = current_ = strides_.data + next_;
    next_ += count * stride_;
    if (!in_place_) use_buffer(count);
  }

  void finish(Index count) const {
    if (!in_place_) strided(count).write(0, count * pixels_ * channels_, buffer_.data());
  }

 private:
  [[gnu::noinline]] void use_buffer(Index count) {
    given_stride_ = pixels_ * channels_ * item_;
    buffer_.reset(count * given_stride_ + kVectorBytes);
    given_ = buffer_.data();
  }

  [[gnu::noinline]] void gather(Index count) {
    if (item_ == 1 && strides_.channel == 0 && strides_.along[last_] == 1) {
      const Rows shared{current_, stride_};
      for (Index y = 0; y < count; ++y) {
        repeat_bytes(shared.row<uint8_t>(y), pixels_, rows().row<uint8_t>(y));
      }
    } else {
      const void* values = strided(count).read(0, count * pixels_ * channels_, given_);
      given_ = static_cast<char*>(const_cast<void*>(values));
    }
  }

  Strided strided(Index count) const {
    const Index shape[] = {count, pixels_, channels_};
    const Index strides[] = {stride_, strides_.along[last_], strides_.channel};
    return Strided({current_, strides_.dtype, 3, shape, strides});
  }

  // Copies each byte once for each channel: a mask that the channels share. It may write a vector
  // too far.
  void repeat_bytes(const uint8_t* bytes, Index count, uint8_t* copies) {
    const Index channels = channels_;
    Index done = 0;
#if defined(__AVX2__)
    // Sixteen bytes at a time are shuffled into 16 × channels, by a table of their indices.
    constexpr Index kAtOnce = 16, kShuffled = 32;
    if (indices_.size() == 0) {
      indices_.reset(round_up(kAtOnce * channels, kShuffled));
      for (Index i = 0; i < indices_.size(); ++i) indices_[i] = uint8_t(i / channels);
    }
    const auto* indices = reinterpret_cast<const __m256i*>(indices_.data());
    const Index shuffles = indices_.size() / kShuffled;
    for (; done + kAtOnce <= count; done += kAtOnce) {
      const __m256i source = _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + done)));
      for (Index i = 0; i < shuffles; ++i) {
        store(copies + done * channels + i * kShuffled, _mm256_shuffle_epi8(source, indices[i]));
      }
    }
#endif
    for (; done < count; ++done) {
      const uint64_t eight = bytes[done] * uint64_t{0x0101010101010101};
      for (Index i = 0; i < channels; i += 8) store(copies + done * channels + i, eight);
    }
  }

  const Strides& strides_;
  int last_;
  Index channels_, stride_ = 0, item_ = 0, pixels_ = 0, given_stride_ = 0, ahead_ = 0;
  bool in_place_ = true;
  Index next_ = 0;                              // in bytes from the array's data
  char *current_ = nullptr, *given_ = nullptr;  // the rows in the array, and where they are given
  Buffer<char> buffer_;
  Buffer<uint8_t> indices_;
};

// Goes down a tile's stream, and keeps up to three arrays in step with it.
class Walk {
 public:
  Walk(const Layout& layout, const Tiles& tiles, const Strides& image_strides,
       const Strides& valid_strides, const Strides& out_strides, Index batch_rows)
      : image(layout, image_strides, batch_rows),
        valid(layout, valid_strides, batch_rows),
        out(layout, out_strides, batch_rows),
        tiles_(tiles),
        channels_(layout.channels) {}

  // Starts at a row of the stream that begins at `read`, to visit the pixels of `box`.
  void start(const Box& read, const Box& box, Index row) {
    read_ = &read, box_ = &box, row_ = row, left_ = 0;
  }

  // Moves on to the next `rows` rows, which are no more than `most`, and all inside or outside.
  void next(Index most) {
    if (left_ == 0) start_stretch();
    rows = min(left_, most);
    left_ -= rows;
    if (inside) image.read(rows), valid.read(rows), out.prepare(rows);
  }

  Index rows = 0, count = 0;  // of values in each
  bool inside = false;
  RowAccess image, valid, out;

 private:
  [[gnu::noinline]] void start_stretch() {
    Stretch stretch;
    tiles_.find_stretch(*read_, *box_, row_, stretch);
    row_ += left_ = stretch.rows;
    count = stretch.pixels * channels_;
    inside = stretch.inside;
    if (inside) image.start(stretch), valid.start(stretch), out.start(stretch);
  }

  const Tiles& tiles_;
  Index channels_;
  const Box *read_ = nullptr, *box_ = nullptr;
  Index row_ = 0, left_ = 0;  // where the next stretch starts, and how far off that is
};

// Lanes as wide as T that are not zero where the bytes aren't.
template <class T>
auto widen_mask(const uint8_t* bytes) {
  using Wide = decltype(Vec<T>{} == Vec<T>{});
  if constexpr (sizeof(T) == 1) {
    return Wide(load(bytes));
  } else {
#if defined(__AVX2__)
    Vec<long long, kLanes<T> == 32 ? 4 : 2> narrow;
    if constexpr (kLanes<T> >= 16) std::memcpy(&narrow, bytes, kLanes<T>);
    if constexpr (kLanes<T> == 8) narrow = _mm_loadu_si64(bytes);
    if constexpr (kLanes<T> == 4) narrow = _mm_loadu_si32(bytes);
#if defined(__AVX512BW__)
    if constexpr (sizeof(T) == 2) return Wide(_mm512_cvtepu8_epi16(narrow));
    if constexpr (sizeof(T) == 4) return Wide(_mm512_cvtepu8_epi32(narrow));
    if constexpr (sizeof(T) == 8) return Wide(_mm512_cvtepu8_epi64(narrow));
#else
    if constexpr (sizeof(T) == 2) return Wide(_mm256_cvtepu8_epi16(narrow));
    if constexpr (sizeof(T) == 4) return Wide(_mm256_cvtepu8_epi32(narrow));
    if constexpr (sizeof(T) == 8) return Wide(_mm256_cvtepu8_epi64(narrow));
#endif
#else
    uint64_t narrow = 0;
    std::memcpy(&narrow, bytes, kLanes<T>);
    auto copies = Vec<uint8_t>(Vec<uint64_t>{narrow});
    for (Index width = 1; width < Index(sizeof(T)); width *= 2) {
      copies = interleave<0>(copies, copies, std::make_index_sequence<kVectorBytes>{});
    }
    return Wide(copies);
#endif
  }
}

// One vector's worth of a row, from value `at` on.
template <class T>
struct WholeVector {
  Index at;

  Vec<T> read(const T* row) const { return load(row + at); }
  void write(T* row, Vec<T> values) const { store(row + at, values); }
  auto is_set(const uint8_t* mask) const { return widen_mask<T>(mask + at) != 0; }
  // Puts `beyond` in the lanes that are past the row's end.
  Vec<T> within(Vec<T> values, Vec<T> /*beyond*/) const { return values; }
};

// The same for all of a row that is shorter than a vector.
template <class T>
struct PartVector {
  static constexpr Index at = 0;
  Index count;

  Vec<T> read(const T* row) const { return Vec<T>(read_bytes(row, count * sizeof(T))); }

  void write(T* row, Vec<T> values) const {
#if defined(__AVX512BW__)
    _mm512_mask_storeu_epi8(row, _bzhi_u64(~0ULL, count * sizeof(T)), __m512i(values));
#else
    std::memcpy(row, &values, count * sizeof(T));
#endif
  }

  auto is_set(const uint8_t* mask) const {
    const Vec<uint8_t> bytes = read_bytes(mask, count);
    return widen_mask<T>(reinterpret_cast<const uint8_t*>(&bytes)) != 0;
  }

  Vec<T> within(Vec<T> values, Vec<T> beyond) const {
    Vec<T> lanes;
    unroll<kLanes<T>>([&](auto lane) { lanes[Index(lane)] = T(lane); });
    return lanes < splat(T(count)) ? values : beyond;
  }

  static Vec<uint8_t> read_bytes(const void* first, Index bytes) {
#if defined(__AVX512BW__)
    return Vec<uint8_t>(_mm512_maskz_loadu_epi8(_bzhi_u64(~0ULL, bytes), first));
#else
    Vec<uint8_t> vector{};
    std::memcpy(&vector, first, bytes);
    return vector;
#endif
  }
};

// Calls `body` with the vectors that cover `count` values. The last may overlap the one before.
template <class T, class Body>
[[gnu::always_inline]] inline void for_each_vector(Index count, const Body& body) {
  if (count < kLanes<T>) return body(PartVector<T>{count});
  const Index last = count - kLanes<T>;
  for (Index at = 0; at < last; at += kLanes<T>) body(WholeVector<T>{at});
  body(WholeVector<T>{last});
}

}  // namespace
}  // namespace imkern
