// The rows of a flat filter's arrays, whatever their strides, in the order of a tile's stream.
#pragma once

#include "core/strided.hpp"
#include "kernels/morphology/filter_layout.hpp"
#include "kernels/morphology/filter_tiles.hpp"
#include "kernels/morphology/filter_vectors.hpp"

namespace imkern {
namespace {

// Rows whose values are adjacent. They are absent if `first` is null.
struct Rows {
  char* first;
  Index stride;
  Index ahead = 0;  // bytes from a row to one that is wanted soon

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

// Copies each byte of a row several times: a mask that interleaved channels share.
class Repeater {
 public:
  // It may write up to `times` vectors too far.
  void repeat(Rows rows, Index y, Index count, Index times, uint8_t* copies) {
#if defined(__AVX2__)
    if (choices_.size() == 0) choose(times);
    if (times == 3) return shuffle_row(rows, y, count, std::integral_constant<Index, 3>{}, copies);
    if (times == 4) return shuffle_row(rows, y, count, std::integral_constant<Index, 4>{}, copies);
    shuffle_row(rows, y, count, times, copies);
#else
    const uint8_t* bytes = rows.row<uint8_t>(y);
    for (Index done = 0; done < count; ++done, copies += times) {
      const uint64_t eight = bytes[done] * uint64_t{0x0101010101010101};
      for (Index i = 0; i < times; i += sizeof eight) store(copies + i, eight);
    }
#endif
  }

#if defined(__AVX2__)
 private:
  // With a constant for `times`, the choices stay in registers.
  template <class Times>
  void shuffle_row(Rows rows, Index y, Index count, Times times, uint8_t* __restrict copies) const {
    const uint8_t *bytes = rows.row<uint8_t>(y), *choices = choices_.data();
    for (Index done = 0; done < count; done += kVectorBytes) {
      rows.prefetch<uint8_t>(y, done);
      const Index left = count - done;
      const Vec<uint8_t> source =
          left < kVectorBytes ? PartVector<uint8_t>{left}.read(bytes + done) : load(bytes + done);
      for (Index i = 0; i < times; ++i, copies += kVectorBytes) {
        const uint8_t* choice = choices + 2 * i * kVectorBytes;
        store(copies, shuffle(source, load(choice), load(choice + kVectorBytes)));
      }
    }
  }

  // Bytes can be shuffled only within blocks of 16. So each block first takes four words of 4
  // bytes, from the one that holds the first byte that it needs.
  void choose(Index times) {
    choices_.reset(2 * times * kVectorBytes);
    for (Index i = 0; i < times * kVectorBytes; ++i) {
      uint8_t* words = &choices_[i / kVectorBytes * kVectorBytes + i];
      const Index first_word = i / 16 * 16 / times / 4;
      words[0] = uint8_t(i % 4 == 0 ? first_word + i % 16 / 4 : 0);
      words[kVectorBytes] = uint8_t(i / times - 4 * first_word);
    }
  }

  static Vec<uint8_t> shuffle(Vec<uint8_t> source, Vec<uint8_t> words, Vec<uint8_t> bytes) {
#if defined(__AVX512BW__)
    const __m512i blocks = _mm512_permutexvar_epi32(__m512i(words), __m512i(source));
    return Vec<uint8_t>(_mm512_shuffle_epi8(blocks, __m512i(bytes)));
#else
    const __m256i blocks = _mm256_permutevar8x32_epi32(__m256i(source), __m256i(words));
    return Vec<uint8_t>(_mm256_shuffle_epi8(blocks, __m256i(bytes)));
#endif
  }

  Buffer<uint8_t> choices_;  // for each vector of copies, a vector of words and one of bytes
#endif
};

// Gives an array's rows one part after another: in place if it can, or else through a buffer.
class RowAccess {
 public:
  RowAccess(const Layout& layout, const Strides& strides, Index rows_ahead)
      : strides_(strides), last_(layout.axes - 1), channels_(layout.channels) {
    if (!strides.data) return;
    stride_ = strides.along[last_ - 1];
    item_ = itemsize(strides.dtype);
    in_place_ =
        strides.along[last_] == channels_ * item_ && (channels_ == 1 || strides.channel == item_);
    shared_ = item_ == 1 && strides.channel == 0 && strides.along[last_] == 1;
    if (in_place_) given_stride_ = stride_, ahead_ = rows_ahead * stride_;
  }

  Rows rows() const { return {given_, given_stride_, ahead_}; }

  // The address of the rows so many times as far ahead, or 0 if they aren't in place.
  uintptr_t further_on(Index times) const {
    return given_ && ahead_ ? reinterpret_cast<uintptr_t>(given_) + times * ahead_ : 0;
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

  // Makes `rows()` the place to write the next few. After this or `read`, `finish` stores them.
  void prepare(Index count) {
    given_ = current_ = strides_.data + next_;
    next_ += count * stride_;
    if (!in_place_) use_buffer(count);
  }

  void finish(Index count) const {
    if (given_ != current_) strided(count).write(0, count * pixels_ * channels_, buffer_.data());
  }

 private:
  [[gnu::noinline]] void use_buffer(Index count) {
    given_stride_ = pixels_ * channels_ * item_;
    buffer_.reset(count * given_stride_ + (shared_ ? channels_ * kVectorBytes : 0));
    given_ = buffer_.data();
  }

  [[gnu::noinline]] void gather(Index count) {
    if (shared_) {
      const Rows shared{current_, stride_, count * stride_};
      for (Index y = 0; y < count; ++y) {
        repeater_.repeat(shared, y, pixels_, channels_, rows().row<uint8_t>(y));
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

  const Strides& strides_;
  int last_;
  Index channels_, stride_ = 0, item_ = 0, pixels_ = 0, given_stride_ = 0, ahead_ = 0;
  bool in_place_ = true;
  bool shared_ = false;                         // one byte serves all of a pixel's channels
  Index next_ = 0;                              // in bytes from the array's data
  char *current_ = nullptr, *given_ = nullptr;  // the rows in the array, and where they are given
  Buffer<char> buffer_;
  Repeater repeater_;
};

// Goes down a tile's stream, and keeps up to three arrays in step with it.
class Walk {
 public:
  Walk(const Layout& layout, const Tiles& tiles, const Strides& image_strides,
       const Strides& valid_strides, const Strides& out_strides, Index rows_ahead)
      : image(layout, image_strides, rows_ahead),
        valid(layout, valid_strides, rows_ahead),
        out(layout, out_strides, rows_ahead),
        tiles_(tiles),
        channels_(layout.channels) {}

  // Starts at a row of the stream that begins at `read`, to visit the pixels of `box`.
  void start(const Box& read, const Box& box, Index row) {
    read_ = &read;
    box_ = &box;
    row_ = row;
    left_ = 0;
  }

  // Moves on to the next `rows` rows, which are no more than `most`, and all inside or outside.
  void next(Index most) {
    if (left_ == 0) start_stretch();
    rows = min(left_, most);
    left_ -= rows;
    if (!inside) return;
    image.read(rows), valid.read(rows);
    reads_out ? out.read(rows) : out.prepare(rows);
  }

  Index rows = 0;
  Index count = 0;  // of the values in each row
  bool inside = false;
  RowAccess image, valid, out;
  bool reads_out = false;  // whether what `out` holds is wanted

 private:
  [[gnu::noinline]] void start_stretch() {
    Stretch stretch;
    tiles_.find_stretch(*read_, *box_, row_, stretch);
    row_ += stretch.rows;
    left_ = stretch.rows;
    count = stretch.pixels * channels_;
    inside = stretch.inside;
    if (inside) image.start(stretch), valid.start(stretch), out.start(stretch);
  }

  const Tiles& tiles_;
  Index channels_;
  const Box *read_ = nullptr, *box_ = nullptr;
  Index row_ = 0, left_ = 0;  // where the next stretch starts, and how far off that is
};

}  // namespace
}  // namespace imkern
