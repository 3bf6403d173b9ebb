// A large array of NaN that takes almost no time or memory until it is written to.
//
// One tile of NaN is kept in a file that has no name, and is mapped privately over the array again
// and again. Reading any part reads that tile; the system copies a page when it is first written.
#ifdef __linux__
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <limits>
#include <vector>

#include "core/support.hpp"
#include "imkern/texture.hpp"

namespace imkern {

#ifdef MFD_CLOEXEC
namespace {

// A process may have only some 65,000 mappings, so a tile is large and an array has few.
constexpr Index kTileUnit = 2 << 20, kMostTiles = 256;

bool write_nans(int file, Index bytes) {
  constexpr Index kBlockBytes = 1 << 16;
  const std::vector<float> block(kBlockBytes / sizeof(float),
                                 std::numeric_limits<float>::quiet_NaN());
  for (Index done = 0; done < bytes; done += kBlockBytes) {
    if (write(file, block.data(), kBlockBytes) != kBlockBytes) return false;
  }
  return true;
}

bool map_repeatedly(int file, Index tile, char* target, Index bytes) {
  for (Index done = 0; done < bytes; done += tile) {
    const void* mapped = mmap(target + done, std::min(tile, bytes - done), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_FIXED, file, 0);
    if (mapped == MAP_FAILED) return false;
  }
  return true;
}

}  // namespace

bool share_nans(const View& out) {
  const Index bytes = size(out) * sizeof(float);
  const Index tile = round_up(ceil_div(bytes, kMostTiles), kTileUnit);
  // Passing a limit on the size of files would raise a signal.
  rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < rlim_t(tile)) return false;
  const int file = memfd_create("imkern-nan", MFD_CLOEXEC);
  if (file < 0) return false;
  const bool done =
      write_nans(file, tile) && map_repeatedly(file, tile, static_cast<char*>(out.data), bytes);
  close(file);
  return done;
}
#else
bool share_nans(const View&) { return false; }
#endif

}  // namespace imkern
