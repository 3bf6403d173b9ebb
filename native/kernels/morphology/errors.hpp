// What the morphology kernels say of bad values. The twins use the same words.
#pragma once

namespace imkern {

constexpr char kImageHoldsNaN[] = "image holds NaN; replace it, or leave it out with mask=";
constexpr char kSeedHoldsNaN[] = "seed holds NaN; replace it, or leave it out with valid=";
constexpr char kMaskHoldsNaN[] = "mask holds NaN; replace it, or leave it out with valid=";
constexpr char kSeedBeyondMask[] =
    "seed lies beyond mask: it must be <= mask for dilation and >= mask for erosion; "
    "clip it with np.minimum or np.maximum";

}  // namespace imkern
