"""NumPy's and MATLAB's arrays, and the variables of NetCDF and HDF5."""

import h5py
import netCDF4
import numpy as np
import pytest
import rasterio
import scipy.io
import xarray

from imkern._io.formats import open_raster
from tests.files.saving import UTM, assert_reads_as, assert_refused


def test_an_arrays_bands_are_last_unless_it_is_a_volume(tmp_path, rng):
    volume = rng.integers(0, 999, (5, 6, 7), np.uint16)
    np.save(path := tmp_path / "a.npy", np.asfortranarray(volume, ">u2"))
    assert_reads_as(path, volume[..., 2], band=3)
    assert_reads_as(path, volume, volume=True)
    assert_reads_as(path, volume[2].T, band=3, axes="band, x, y")
    assert_refused(path, r"--band.*--volume")
    assert_refused(path, "needs 3 names", axes="y,x")


def test_bands_that_seem_to_be_first_are_not_read_as_rows(tmp_path, grey):
    np.save(path := tmp_path / "a.npy", [grey, ~grey])
    assert_refused(path, "--axes band,y,x", band=2)
    assert_reads_as(path, ~grey, band=2, axes="band,y,x")
    assert_reads_as(path, [grey[:, 1], ~grey[:, 1]], band=2, axes="y,x,band")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(tmp_path, grey, save):
    save(tmp_path / "one.npz", scene=grey, spacing=[1, 2], notes=np.array([{}, {}]))
    save(tmp_path / "two.npz", scene=grey, other=grey.T)
    assert_reads_as(tmp_path / "one.npz", grey)
    assert_reads_as(tmp_path / "two.npz:other", grey.T)
    assert_refused(tmp_path / "two.npz", "scene, other; choose one")


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}])
def test_matlab(tmp_path, grey, options):
    scipy.io.savemat(tmp_path / "one.mat", {"scene": grey, "bands": [1, 2, 3]}, **options)
    scipy.io.savemat(tmp_path / "two.mat", {"scene": grey, "other": grey.T}, **options)
    assert_reads_as(tmp_path / "one.mat", grey)
    assert_reads_as(tmp_path / "two.mat:other", grey.T)
    for name in ("two.mat", "two.mat:third"):
        assert_refused(tmp_path / name, "scene, other; choose one")


def test_matlabs_structs_and_cells(tmp_path, grey):
    scipy.io.savemat(tmp_path / "a.mat", {"scan": {"name": "x", "data": {"cube": grey}}})
    assert_reads_as(tmp_path / "a.mat", grey)
    cells = np.empty(2, object)
    cells[:] = [grey, grey.T]
    scipy.io.savemat(tmp_path / "b.mat", {"scan": {"frames": cells}})
    assert_reads_as(tmp_path / "b.mat:scan.frames.2", grey.T)


def test_matlab_7_3_is_named(tmp_path):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(512))
    assert_refused(tmp_path / "a.mat", "-v7")


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_CLASSIC", "NETCDF3_64BIT"])
@pytest.mark.parametrize("rows", [None, np.arange(40), np.arange(40)[::-1]])
def test_netcdf_is_as_xarray_gives_it(tmp_path, grey, form, rows):
    coords = {} if rows is None else {"y": rows, "x": np.arange(60)}
    array = xarray.DataArray(grey.astype("i2"), coords, ("y", "x"))
    array.to_netcdf(tmp_path / "a.nc", format=form, engine="netcdf4")
    assert_reads_as(tmp_path / "a.nc", grey)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_packed_values_and_fills(tmp_path, rng, kind):
    heights = np.where(rng.random((9, 11)) < 0.9, rng.uniform(250, 300, (9, 11)), np.nan)
    packing = {"dtype": "i2", "scale_factor": kind(0.01), "add_offset": kind(273), "_FillValue": -1}
    dataset = xarray.Dataset({"t": (("lat", "lon"), heights)})
    dataset.to_netcdf(path := tmp_path / "a.nc", encoding={"t": packing}, engine="netcdf4")
    expected = xarray.load_dataarray(path, engine="netcdf4").values
    assert_reads_as(path, expected, np.isfinite(heights))


@pytest.mark.parametrize("dims", ["time band y x", "x y band time", "time wavelength row col"])
def test_dimensions_go_by_their_names(tmp_path, rng, dims):
    values = rng.random((2, 3, 4, 5))
    stored = values.T if dims.startswith("x") else values
    xarray.DataArray(stored, dims=dims.split()).to_netcdf(path := tmp_path / "a.nc")
    assert_reads_as(path, values[1, 2], band=3, at=["time=2"])
    assert_refused(path, "2 along time", band=1)


def test_variables_are_listed_and_placed(tmp_path, grey):
    coords = {
        "y": 3_999_985 - 30.0 * np.arange(40),
        "x": 500_015 + 30.0 * np.arange(60),
        "where": ((), 0, {"crs_wkt": rasterio.CRS.from_epsg(32633).to_wkt()}),
    }
    variables = {
        name: (("y", "x"), values, {"grid_mapping": "where"})
        for name, values in {"dry": grey, "wet": ~grey}.items()
    }
    dataset = xarray.Dataset(variables | {"edges": (("x", "two"), np.ones((60, 2)))}, coords)
    dataset.x.attrs["bounds"] = "edges"
    dataset.to_netcdf(tmp_path / "a.nc")
    assert_refused(tmp_path / "a.nc", "are dry, wet; choose one, as .*a.nc:dry")
    assert_reads_as(tmp_path / "a.nc:wet", ~grey)
    grid = open_raster(tmp_path / "a.nc:wet").grid
    assert (grid.crs, grid.transform) == tuple(UTM.values())


def test_hdf5_without_conventions(tmp_path, grey):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("scans/first/raw", data=[grey, ~grey], compression="lzf")
        file["square"], file["note"] = grey[:9, :9] > 50, "text"
    assert_refused(tmp_path / "a.h5", "scans/first/raw, square")
    assert_reads_as(tmp_path / "a.h5:square", grey[:9, :9] > 50)
    assert_reads_as(tmp_path / "a.h5:/scans/first/raw", [grey, ~grey], volume=True)


@pytest.mark.parametrize(
    ("dtype", "attributes"),
    [
        ("f4", {}),
        ("i2", {}),
        ("i2", {"valid_range": np.int16([50, 150])}),
        ("i2", {"valid_max": np.int16(150), "scale_factor": 0.5, "missing_value": np.int16(60)}),
        ("i1", {"_Unsigned": "true", "missing_value": np.int8(7)}),
    ],
)
def test_gaps_are_those_of_netcdfs_own_library(tmp_path, grey, dtype, attributes):
    with netCDF4.Dataset(path := tmp_path / "a.nc", "w") as file:
        file.createDimension("y", 40)
        file.createDimension("x", 60)
        variable = file.createVariable("v", dtype, ("y", "x"))
        variable[:] = np.ma.masked_greater(grey, 255 if dtype == "i1" else 140).astype(dtype)
        variable[0, 0] = 7
        variable.setncatts(attributes)
    with netCDF4.Dataset(path) as file:
        expected = file["v"][:]
    assert_reads_as(path, expected.data, ~expected.mask)


def test_dimensions_whose_names_say_nothing(tmp_path, rng):
    values = rng.random((40, 50, 3))
    xarray.DataArray(values, dims=("height", "ni", "nb")).to_netcdf(path := tmp_path / "a.nc")
    assert_refused(path, "--axes y,x,band", band=2)
    assert_reads_as(path, values[..., 1], band=2, axes="y,x,band")


def test_hdf5_with_a_broken_link_and_a_scale_on_one_axis(tmp_path, grey):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["raw"], file["gone"], file["depth"] = grey, h5py.SoftLink("/nowhere"), np.arange(40)
        file["depth"].make_scale()
        file["raw"].dims[0].attach_scale(file["depth"])
    assert_reads_as(path, grey)
