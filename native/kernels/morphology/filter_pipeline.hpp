// Runs a network of tables over a stream of rows, a batch of rows at a time.
//
// Each table is a ring of as many batches as its longest delay needs. A tap reads one batch's
// length of memory, which need not start where a batch does. So that it never wraps, the end of
// the ring is copied to just before its start:
//
//   | copy of the end | batch | batch | batch, with the end |
#pragma once

#include "core/simd.hpp"
#include "kernels/morphology/filter_network.hpp"

namespace imkern {
namespace {

// A place that goes round a ring, one batch at a time.
struct Cursor {
  uint8_t *at, *end;
  Index ring_bytes;
  Index bits;  // by which keys that are single bits must also move up
};

// Stores the greatest of some sources, for a whole number of vectors. Meanwhile it fetches as many
// bytes from the address `wanted_soon`, unless that is 0, so that no time is spent only waiting.
using Combine = void(const Cursor* sources, Index bytes, uint8_t* into, uintptr_t wanted_soon);
constexpr Index kMostSources = 8;

// A fixed number of sources, whose addresses stay in registers.
template <class Format, Index kCount>
class Sources {
 public:
  explicit Sources(const Cursor* cursors) {
    unroll<kCount>([&](auto i) { keys_[i] = cursors[i].at, bits_[i] = int(cursors[i].bits); });
  }

  auto greatest(Index byte) const {
    auto keys = Format::tap(keys_[0] + byte, bits_[0]);
    unroll<kCount - 1>([&](auto i) {
      keys = Format::greater(keys, Format::tap(keys_[i + 1] + byte, bits_[i + 1]));
    });
    return keys;
  }

 private:
  const uint8_t* keys_[kCount];
  int bits_[kCount];
};

template <class Format, Index kCount>
[[gnu::flatten]] void combine(const Cursor* cursors, Index bytes, uint8_t* into,
                              uintptr_t wanted_soon) {
  const Sources<Format, kCount> sources(cursors);
  for (Index at = 0; at < bytes; at += kVectorBytes) {
    store(into + at, sources.greatest(at));
    if (wanted_soon) __builtin_prefetch(reinterpret_cast<void*>(wanted_soon + at), 0, 2);
  }
}

// The table of no taps, from a footprint that misses the image.
template <class Format>
void combine_nothing(const Cursor*, Index bytes, uint8_t* into, uintptr_t) {
  Format::clear(into, 0, bytes * 8 / Format::kKeyBits);
}

// The shape of a batch, whose bytes are a whole number of vectors.
struct Batch {
  Index rows, row_bytes, key_bits;

  Index bytes() const { return rows * row_bytes; }

  // How far ahead to fetch the image: as many bytes as a batch has, which are fewer rows of bits.
  Index rows_ahead() const { return key_bits == 1 ? ceil_div(rows, 8) : rows; }
};

class Pipeline {
 public:
  Pipeline(const Network& network, Batch batch, Combine* const* combines)
      : batch_(batch), rings_(network.tables(), Ring{batch.bytes()}) {
    rings_.end()[-1].least_delay = 0;
    for (Index table = network.tables() - 1; table > 0; --table) {
      for (Index tap = network.first_tap(table); tap < network.first_tap(table + 1); ++tap) {
        make_room(network.taps()[tap], rings_[table]);
      }
    }
    Index bytes = 0;
    for (Ring& ring : rings_) {
      ring.copied = round_up(ring.copied, kVectorBytes);
      ring.start = bytes + ring.copied;
      bytes = ring.start + ring.bytes;
    }
    memory_.reset(bytes + kVectorBytes);  // bits are read a word at a time

    leave_room(cursors_, network.tables() + 2 * network.taps().size());
    leave_room(steps_, network.tables() + network.taps().size() / (kMostSources - 1));
    for (Index table = 0; table < network.tables(); ++table) add_cursor(rings_[table], {});
    for (Index table = 1; table < network.tables(); ++table) add_steps(network, table, combines);
    leave_room(moving_, cursors_.size());
    for (Cursor& cursor : cursors_) {
      if (cursor.ring_bytes > batch.bytes()) moving_.push(&cursor);
    }
  }

  // How many rows of input before its own a row of output depends on, apart from its first columns,
  // whose taps can reach into the end of one more.
  Index depth() const { return rings_[0].most_delay; }

  // Moves on to the next batch, and returns where its rows are to be put.
  uint8_t* advance() {
    const Index bytes = batch_.bytes();
    for (Cursor* cursor : moving_) {
      uint8_t* next = cursor->at + bytes;
      cursor->at = next == cursor->end ? next - cursor->ring_bytes : next;
    }
    const Cursor* front = cursors_.data();
    for (const Ring& ring : rings_) {
      uint8_t *const first = front->at, *const end = front++->end;
      if (end - first != ring.bytes) continue;
      for (Index at = -ring.copied; at < 0; at += kVectorBytes) store(first + at, load(end + at));
    }
    return cursors_[0].at;
  }

  // Makes the output for this batch. Only its rows from `begin` up to `end` are wanted. These
  // count from the batch's first row, and may lie far outside it. The first two steps fetch the two
  // addresses.
  void run(Index begin, Index end, uintptr_t input_soon, uintptr_t output_soon) {
    const Index bytes = batch_.bytes();
    for (const Step *step = steps_.begin(), *stop = steps_.end() - leaves_last_; step < stop;
         ++step) {
      if (begin >= step->too_early || end <= step->too_late) continue;
      step->combine(step->sources, bytes, step->into->at, input_soon);
      input_soon = output_soon, output_soon = 0;
    }
  }

  const uint8_t* output() const { return cursors_[rings_.size() - 1].at; }

  // The caller may take the last step itself, straight into its own rows.
  void leave_last_step(bool leave) { leaves_last_ = leave; }
  bool leaves_last_step() const { return leaves_last_; }
  const Cursor* last_sources() const { return steps_.end()[-1].sources; }
  Index last_count() const { return cursors_.end() - last_sources(); }

 private:
  struct Ring {
    Index bytes, start = 0, copied = 0;
    Index least_delay = PTRDIFF_MAX / 2, most_delay = 0;  // in rows, on the way to the output
  };

  // One call of a Combine, and the limits on the wanted rows beyond which it is of no use.
  struct Step {
    Combine* combine;
    const Cursor *sources, *into;
    Index too_early, too_late;
  };

  // A delay as the bytes of whole batches, further bytes, and bits.
  struct Delay {
    Index batches, bytes, bits;
  };

  Delay split(Shift delay) const {
    const Index bits = delay.column * batch_.key_bits;
    const Index bytes = delay.row * batch_.row_bytes + bits / 8, rest = bytes % batch_.bytes();
    return {bytes - rest, rest, bits % 8};
  }

  void make_room(Tap tap, const Ring& reader) {
    Ring& ring = rings_[tap.table];
    ring.least_delay = min(ring.least_delay, reader.least_delay + tap.delay.row);
    ring.most_delay = max(ring.most_delay, reader.most_delay + tap.delay.row);

    const Delay delay = split(tap.delay);
    const Index overhang = delay.bytes + (delay.bits > 0);
    ring.copied = max(ring.copied, overhang);
    // The overhang lies in one more batch, unless the ring has only one: then it is in the copy.
    const Index kept = delay.batches + (delay.batches > 0 && overhang > 0) * batch_.bytes();
    ring.bytes = max(ring.bytes, kept + batch_.bytes());
  }

  void add_cursor(const Ring& ring, Delay delay) {
    uint8_t* end = memory_.data() + ring.start + ring.bytes - delay.bytes;
    cursors_.push({end - batch_.bytes() - delay.batches, end, ring.bytes, delay.bits});
  }

  // A table of many taps takes several steps, each of which goes on from the one before.
  void add_steps(const Network& network, Index table, Combine* const* combines) {
    const Ring& ring = rings_[table];
    const Index first_tap = network.first_tap(table), end = network.first_tap(table + 1);
    Index tap = first_tap;
    do {
      const Cursor* sources = cursors_.end();
      if (tap > first_tap) add_cursor(ring, {});
      for (; tap < end && cursors_.end() - sources < kMostSources; ++tap) {
        add_cursor(rings_[network.taps()[tap].table], split(network.taps()[tap].delay));
      }
      steps_.push({combines[cursors_.end() - sources], sources, &cursors_[table],
                   batch_.rows + ring.most_delay, ring.least_delay});
    } while (tap < end);
  }

  Batch batch_;
  bool leaves_last_ = false;
  Buffer<Ring> rings_;
  Buffer<Cursor> cursors_;  // each table's front, then the steps' sources; never reallocated
  Buffer<Cursor*> moving_;  // those on rings of more than one batch
  Buffer<Step> steps_;
  Buffer<uint8_t> memory_;
};

}  // namespace
}  // namespace imkern
