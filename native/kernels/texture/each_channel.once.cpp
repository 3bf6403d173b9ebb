// The texture kernels for a stack of channels, or a batch of patches.
//
// Each channel goes to the kernel for one image, so its result is that of a call of its own. Many
// or small channels are shared out among the threads; a few large ones get all the threads in turn.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/parallel.hpp"
#include "core/reader.hpp"
#include "imkern/kernels.hpp"

namespace imkern::each_channel {
namespace {

// What a kernel spends on even the smallest channel.
constexpr double kNanosecondsPerCall = 1000;

// A view with fewer channels than the others repeats them.
View channel_of(const View& stack, Index channel) {
  if (!stack.data) return stack;
  char* data = static_cast<char*>(stack.data) + channel % stack.shape[0] * stack.strides[0];
  return {data, stack.dtype, stack.ndim - 1, stack.shape + 1, stack.strides + 1};
}

Texture channel_of(const Texture& stack, Index channel) {
  return {channel_of(stack.image, channel), channel_of(stack.mask, channel), stack.offsets,
          stack.levels};
}

// Calls `body(context, channel)` for each channel of `image`.
template <class Body>
void run(Context& context, const View& image, double nanoseconds_per_pixel, const Body& body) {
  // With this many channels for each thread, none waits long for the last to finish.
  constexpr Index kChannelsPerWorker = 4;
  const Index channels = image.shape[0], workers = context.workers();
  const double total = nanoseconds_per_pixel * size(image) + kNanosecondsPerCall * channels;
  const int team_within = team_size(context, workers, total / std::max<Index>(channels, 1));
  const bool few_and_large = channels < kChannelsPerWorker * workers && team_within == workers;
  if (channels <= 1 || few_and_large) {
    for (Index channel = 0; channel < channels; ++channel) body(context, channel);
    return;
  }
  parallel_for(context, channels, total, [&](Index channel) {
    Context alone = context.for_one_task();
    body(alone, channel);
  });
}

// Copies the values that the mask shows to `out`, which has room for all, and returns their number.
template <class Bits>
Index pack_channel(Context& context, const View& image, const View& mask, Bits* out) {
  const Chunks chunks{size(image), 8192};
  RawReader<Bits> source(image, chunks.length);
  MaskReader masks(mask, chunks.length);
  Buffer<Bits> packed(chunks.length);
  Index total = 0;
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
    context.checkpoint();
    const Index count = chunks.size(chunk);
    const Bits* values = source.read(chunks.begin(chunk), count);
    const uint8_t* used = masks.read(chunks.begin(chunk), count);
    Bits* next = packed.data();
    for (Index i = 0; i < count; ++i) {
      *next = values[i];
      next += used[i] != 0;
    }
    total = std::copy(packed.data(), next, out + total) - out;
  }
  return total;
}

}  // namespace

void pack(Context& context, const View& image, const View& mask, const View& out,
          const View& counts) {
  visit_width(image.dtype, [&](auto zero) {
    run(context, image, 0.4, [&](Context& own, Index c) {
      auto* row = static_cast<decltype(zero)*>(channel_of(out, c).data);
      static_cast<int64_t*>(counts.data)[c] =
          pack_channel(own, channel_of(image, c), channel_of(mask, c), row);
    });
  });
}

void extrema(Context& context, const View& image, const View& mask, const View& out) {
  run(context, image, 0.03 * itemsize(image.dtype), [&](Context& own, Index c) {
    const View ends = channel_of(out, c);
    if (!active_kernels().extrema(own, channel_of(image, c), channel_of(mask, c), ends)) {
      std::memset(ends.data, 0, size(ends) * itemsize(ends.dtype));
    }
  });
}

void grade(Context& context, const View& image, const View& mask, const View& scales, int first,
           const View& out) {
  run(context, image, 0.4, [&](Context& own, Index c) {
    const Scale& scale = *static_cast<const Scale*>(channel_of(scales, c).data);
    active_kernels().grade(own, channel_of(image, c), channel_of(mask, c), scale, first,
                           channel_of(out, c));
  });
}

void digitize(Context& context, const View& image, const View& mask, const View& edges, int first,
              const View& out) {
  run(context, image, 1, [&](Context& own, Index c) {
    View own_edges = channel_of(edges, c);
    const double* edge = static_cast<const double*>(own_edges.data);
    const auto is_padding = [](double x) { return std::isnan(x); };
    const Index count = std::find_if(edge, edge + own_edges.shape[0], is_padding) - edge;
    own_edges.shape = &count;
    active_kernels().digitize(own, channel_of(image, c), channel_of(mask, c), own_edges, first,
                              channel_of(out, c));
  });
}

void glcm(Context& context, const Texture& stack, bool symmetric, const View& out) {
  run(context, stack.image, 0.5 * stack.offsets.shape[0], [&](Context& own, Index c) {
    active_kernels().glcm(own, channel_of(stack, c), symmetric, channel_of(out, c));
  });
}

void haralick(Context& context, const Texture& stack, const Features& wanted, const View& out) {
  run(context, stack.image, 0.5 * stack.offsets.shape[0], [&](Context& own, Index c) {
    active_kernels().haralick(own, channel_of(stack, c), wanted, channel_of(out, c));
  });
}

void region_features(Context& context, const Texture& stack, const Labels& labels,
                     const Features& wanted, const View& out) {
  run(context, stack.image, 3.0 * stack.offsets.shape[0], [&](Context& own, Index c) {
    const Labels own_labels{channel_of(labels.image, c), labels.ids, labels.by_slice};
    active_kernels().region_features(own, channel_of(stack, c), own_labels, wanted,
                                     channel_of(out, c));
  });
}

void texture_map(Context& context, const Texture& stack, const Index radii[3],
                 const Features& wanted, const View& out) {
  run(context, stack.image, 1.0 * wanted.count * stack.offsets.shape[0],
      [&](Context& own, Index c) {
        active_kernels().texture_map(own, channel_of(stack, c), radii, wanted, channel_of(out, c));
      });
}

}  // namespace imkern::each_channel
