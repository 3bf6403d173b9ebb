// The loops that take a flat filter's rows from values to keys and back. With `combine`, they are
// all that is compiled for each format of keys, and all that knows of missing pixels.
#pragma once

#include <type_traits>

#include "imkern/morphology.hpp"
#include "kernels/morphology/errors.hpp"
#include "kernels/morphology/filter_pipeline.hpp"
#include "kernels/morphology/filter_rows.hpp"

namespace imkern {
namespace {

// What every batch of one pass has in common.
struct Transfer {
  DType dtype;
  Method method;
  Index pitch;  // of the rows of keys
  bool merges;  // whether `out` keeps what it holds, where that has the greater key
};

// Calls `body` with the flag as a constant.
template <class Body>
[[gnu::always_inline]] inline void either_way(bool flag, const Body& body) {
  flag ? body(std::true_type{}) : body(std::false_type{});
}

// Each loop handles the rows that a walk is at. It copies what it needs, which would otherwise be
// read again after every store. A result's values start at key `first` of its rows.
template <class Format>
struct TransfersOf {
  using T = typename Format::Lane;
  using V = Vec<T>;

  static void clear(uint8_t* keys, Index count) { Format::clear(keys, 0, count); }

  // Makes keys from the image, and refuses NaN.
  [[gnu::flatten]] static void read(const Transfer& transfer, const Walk& walk, uint8_t* into) {
    const Format format(transfer.dtype, transfer.method);
    const Rows image = walk.image.rows(), valid = walk.valid.rows();
    const Index rows = walk.rows, count = walk.count, pitch = transfer.pitch;
    V nan{};
    either_way(valid.first, [&](auto masked) {
      for (Index y = 0; y < rows; ++y, into += bytes_in(pitch)) {
        Format::clear(into, count, pitch);
        for_each_vector<T>(count, [&](auto vector) {
          image.prefetch<T>(y, vector.at);
          const V own = format.key(vector.read(image.row<T>(y)));
          const V keys = unless_missing(masked, vector, valid, y, own, Format::lowest());
          if constexpr (std::is_floating_point_v<T>) nan = keys != keys ? keys : nan;
          Format::put(into, vector.at, keys);
        });
      }
    });
    if (any(nan)) fail(kImageHoldsNaN);
  }

  // Makes keys from the result of the opposite method.
  [[gnu::flatten]] static void turn(const Transfer& transfer, const Walk& walk,
                                    const uint8_t* result, Index first, uint8_t* into) {
    const Rows valid = walk.valid.rows();
    const Index rows = walk.rows, pitch = transfer.pitch;
    // What the result's lag has pushed off the end of a row is beyond what the next pass needs.
    const Index count = min(walk.count, pitch - first);
    either_way(valid.first, [&](auto masked) {
      for (Index y = 0; y < rows; ++y, result += bytes_in(pitch), into += bytes_in(pitch)) {
        Format::clear(into, count, pitch);
        for_each_vector<T>(count, [&](auto vector) {
          const V own = Format::reversed(Format::get(result, first, vector.at));
          Format::put(into, vector.at,
                      unless_missing(masked, vector, valid, y, own, Format::lowest()));
        });
      }
    });
  }

  // Writes the result's values, and the image's own where it is missing.
  [[gnu::flatten]] static void write(const Transfer& transfer, const Walk& walk,
                                     const uint8_t* result, Index first) {
    const Format format(transfer.dtype, transfer.method);
    const Rows image = walk.image.rows(), valid = walk.valid.rows(), out = walk.out.rows();
    const Index rows = walk.rows, count = walk.count, pitch = transfer.pitch;
    const bool merges = transfer.merges;
    either_way(valid.first, [&](auto masked) {
      for (Index y = 0; y < rows; ++y, result += bytes_in(pitch)) {
        for_each_vector<T>(count, [&](auto vector) {
          V keys = Format::get(result, first, vector.at);
          if (merges) keys = max(keys, format.key(vector.read(out.row<T>(y))));
          const V values = format.value(keys);
          put_unless_missing(masked, vector, image, valid, out, y, values);
        });
      }
    });
  }

  // Writes the result's distances from the image's values, likewise.
  [[gnu::flatten]] static void write_difference(const Transfer& transfer, const Walk& walk,
                                                const uint8_t* result, Index first) {
    const Format format(transfer.dtype, transfer.method);
    const Rows image = walk.image.rows(), valid = walk.valid.rows(), out = walk.out.rows();
    const Index rows = walk.rows, count = walk.count, pitch = transfer.pitch;
    Vec<uint8_t> all_bits{};
    either_way(valid.first, [&](auto masked) {
      for (Index y = 0; y < rows; ++y, result += bytes_in(pitch)) {
        for_each_vector<T>(count, [&](auto vector) {
          const V own = vector.read(image.row<T>(y));
          const V gap = Format::difference(format.key(own), Format::get(result, first, vector.at));
          all_bits |= Vec<uint8_t>(unless_missing(masked, vector, valid, y, gap, V{}));
          put_unless_missing(masked, vector, image, valid, out, y, gap);
        });
      }
    });
    if constexpr (std::is_integral_v<T>) {
      const bool is_signed = transfer.dtype == DType::I8 || transfer.dtype == DType::I16 ||
                             transfer.dtype == DType::I32 || transfer.dtype == DType::I64;
      if (is_signed && any(Vec<std::make_signed_t<T>>(all_bits) < 0)) fail(kTopHatOverflows);
    }
  }

  // `turn` and `write` for the greatest of some sources, from their `row` on, which spares a table.
  // The rows have a whole vector at least.
  template <Index kCount>
  [[gnu::flatten]] static void combine_and_turn(const Transfer& transfer, const Walk& walk,
                                                const Cursor* cursors, Index first, Index row,
                                                uint8_t* into) {
    const Sources<Format, kCount> sources(cursors);
    const Rows valid = walk.valid.rows();
    const Index rows = walk.rows, pitch = transfer.pitch, count = min(walk.count, pitch - first);
    first += row * pitch;
    either_way(valid.first, [&](auto masked) {
      for (Index y = 0; y < rows; ++y, first += pitch, into += bytes_in(pitch)) {
        Format::clear(into, count, pitch);
        for_each_aligned_vector<T>(first, count, [&](auto vector) {
          const V own = Format::reversed(sources.greatest((first + vector.at) * sizeof(T)));
          Format::put(into, vector.at,
                      unless_missing(masked, vector, valid, y, own, Format::lowest()));
        });
      }
    });
  }

  template <Index kCount>
  [[gnu::flatten]] static void combine_and_write(const Transfer& transfer, const Walk& walk,
                                                 const Cursor* cursors, Index first, Index row) {
    const Format format(transfer.dtype, transfer.method);
    const Sources<Format, kCount> sources(cursors);
    const Rows image = walk.image.rows(), valid = walk.valid.rows(), out = walk.out.rows();
    const Index rows = walk.rows, count = walk.count, pitch = transfer.pitch;
    first += row * pitch;
    const bool merges = transfer.merges;
    either_way(valid.first, [&](auto masked) {
      for (Index y = 0; y < rows; ++y, first += pitch) {
        for_each_aligned_vector<T>(first, count, [&](auto vector) {
          V keys = sources.greatest((first + vector.at) * sizeof(T));
          if (merges) keys = max(keys, format.key(vector.read(out.row<T>(y))));
          const V values = format.value(keys);
          put_unless_missing(masked, vector, image, valid, out, y, values);
        });
      }
    });
  }

 private:
  static constexpr char kTopHatOverflows[] =
      "image has neighbours too far apart for its dtype to hold their difference; convert it to a "
      "wider one with astype, or leave out its no-data values with mask=";

  static Index bytes_in(Index keys) { return keys * Format::kKeyBits >> 3; }

  template <class Vector>
  static V unless_missing(bool masked, Vector vector, const Rows& valid, Index y, V present,
                          V missing) {
    if (masked) valid.prefetch<uint8_t>(y, vector.at);
    if (masked) return vector.is_set(valid.row<uint8_t>(y)) ? present : missing;
    return vector.within(present, missing);
  }

  template <class Vector>
  static void put_unless_missing(bool masked, Vector vector, const Rows& image, const Rows& valid,
                                 const Rows& out, Index y, V values) {
    if (masked)
      values = unless_missing(true, vector, valid, y, values, vector.read(image.row<T>(y)));
    if (masked) image.prefetch<T>(y, vector.at);
    out.prefetch<T>(y, vector.at);
    vector.write(out.row<T>(y), values);
  }
};

// One format's loops, for code that is the same for them all.
struct Transfers {
  Index key_bits, unit;
  void (*clear)(uint8_t* keys, Index count);
  void (*read)(const Transfer&, const Walk&, uint8_t* into);
  void (*turn)(const Transfer&, const Walk&, const uint8_t* result, Index first, uint8_t* into);
  void (*write)(const Transfer&, const Walk&, const uint8_t* result, Index first);
  decltype(write) write_difference;
  // By the number of sources. The last two are null where they don't apply.
  Combine* combine[kMostSources + 1];
  void (*combine_and_turn[kMostSources + 1])(const Transfer&, const Walk&, const Cursor*,
                                             Index first, Index row, uint8_t* into);
  void (*combine_and_write[kMostSources + 1])(const Transfer&, const Walk&, const Cursor*,
                                              Index first, Index row);
};

template <class Format, Index... kLess>
constexpr Transfers make_transfers(std::integer_sequence<Index, kLess...>) {
  using Of = TransfersOf<Format>;
  Transfers transfers{Format::kKeyBits,
                      Format::kUnit,
                      Of::clear,
                      Of::read,
                      Of::turn,
                      Of::write,
                      Of::write_difference,
                      {combine_nothing<Format>, combine<Format, kLess + 1>...},
                      {},
                      {}};
  if constexpr (Format::kKeyBits > 1) {
    ((transfers.combine_and_turn[kLess + 1] = Of::template combine_and_turn<kLess + 1>), ...);
    ((transfers.combine_and_write[kLess + 1] = Of::template combine_and_write<kLess + 1>), ...);
  }
  return transfers;
}

template <class Format>
constexpr Transfers kTransfers =
    make_transfers<Format>(std::make_integer_sequence<Index, kMostSources>{});

}  // namespace
}  // namespace imkern
