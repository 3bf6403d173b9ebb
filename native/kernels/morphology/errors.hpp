// What the morphology kernels say of bad values. The twins use the same words.
#pragma once

namespace imkern {

constexpr char kImageHoldsNaN[] =
    "image holds NaN; leave it out with mask=, or pass a masked array";
constexpr char kSeedHoldsNaN[] = "seed holds NaN; leave it out with valid=, or pass a masked array";
constexpr char kMaskHoldsNaN[] = "mask holds NaN; leave it out with valid=, or pass a masked array";
constexpr char kSeedBeyondMask[] =
    "seed lies beyond mask: it must be <= mask for dilation and >= mask for erosion; "
    "clip it with np.minimum or np.maximum";

}  // namespace imkern
