#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// Copies a mask to `out`, which is contiguous and has its shape. The mask's bytes are adjacent
// along `axis`, which is not the last.
void reorder_mask(Context&, const View& mask, int axis, const View& out);

}  // namespace imkern
