// Any view as a flat sequence in C order, so that kernels work on contiguous blocks alone.
#pragma once

#include "imkern/view.hpp"

namespace imkern {

class Strided {
 public:
  explicit Strided(const View& view);

  // Returns elements start..start+count-1: in place if they are adjacent, else copied to `buffer`.
  const void* read(Index start, Index count, void* buffer) const;

  // Stores `values` as elements start..start+count-1.
  void write(Index start, Index count, const void* values) const;

 private:
  // Where element `flat` lies, and how many elements the innermost axis has from there on.
  char* locate(Index flat, Index& left_in_row) const;

  template <bool kWrite>
  void copy(Index start, Index count, void* block) const;

  char* data_;
  DType dtype_;
  Index itemsize_;
  // Innermost first, with axes merged wherever one continues the next. There are at least two.
  int ndim_ = 0;
  Index shape_[kMaxDims], strides_[kMaxDims];
};

}  // namespace imkern
