"""Files to arrays with named axes, and back.

`formats.open_raster` hands a file to the reader of its family, which returns a `Raster`: the stored
values, and what the file says about them. `layers` and `pictures` make of that what a command
needs, `labels` lays regions over it, and `writing` saves the results.
"""
