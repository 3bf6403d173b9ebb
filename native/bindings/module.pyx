# cython: freethreading_compatible=True
#
# The Python face of the kernels: borrow the arrays, release the GIL, call. Arguments arrive checked.
#
# There may be no GIL at all. So whatever outlives a call is set once, at import or in a constructor.

include "calling.pxi"
include "clustering.pxi"
include "curvelets.pxi"
include "entry_points.pxi"
include "histograms.pxi"
include "many_features.pxi"
include "morphology.pxi"
include "texture.pxi"
include "texture_table.pxi"
