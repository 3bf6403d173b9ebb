"""imkern.dask gives the in-memory result, however the arrays are chunked."""

import inspect
import weakref

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.datasets import make_blobs

import imkern as ik
from tests.processes import python
from tests.scenes.chunking import chunked, same
from tests.twins import DTYPES, assert_same, generators, random_values

few = settings(max_examples=settings.default.max_examples // 3)
dtypes, methods = st.sampled_from([*DTYPES, "f2", ">u2"]), st.sampled_from(["dilation", "erosion"])


def values(rng, shape, dtype):
    return random_values(rng, shape, np.dtype(dtype).newbyteorder("=")).astype(dtype)


def masking(rng, image):
    """Return the image, perhaps as a masked array, and perhaps a mask."""
    kind, used = rng.integers(4), rng.random(image.shape) < rng.choice([0, 0.5, 0.9, 0.9])
    return (
        (np.ma.array(image, mask=~used), None)
        if kind == 0
        else (image, [used, used[:1], None][kind - 1])
    )


@pytest.mark.parametrize("name", ik.dask.__all__)
def test_signatures(name):
    assert (
        inspect.signature(getattr(ik.dask, name)).parameters
        == inspect.signature(getattr(ik, name)).parameters
    )


def test_without_dask_it_says_what_to_install():
    with pytest.raises(AssertionError, match="needs the dask extra"):
        python("import sys; sys.modules['dask'] = None; import imkern.dask")


class TestHistograms:
    @few
    @given(generators, dtypes, st.integers(1, 3), st.booleans(), st.booleans())
    def test_histogram(self, rng, dtype, ndim, density, weighted):
        image, mask = masking(rng, (rng.random(rng.integers(1, 12, ndim)) * 99).astype(dtype))
        bins, limits = [(7, None), (5, (9, 77.5)), ([0, 1.5, 60, 61], None)][rng.integers(3)]
        axis = [None, -1, (), tuple(range(ndim))[::2]][rng.integers(4)]
        weights = rng.random(image.shape) if weighted else None
        options = {"weights": weights, "mask": mask, "axis": axis, "rtol": 1e-12 * weighted}
        same(rng, "histogram", image, bins, limits, density, **options)

    @few
    @given(generators, st.integers(1, 3))
    def test_hsv_histogram(self, rng, ndim):
        rgb = rng.integers(0, 256, (*rng.integers(1, 12, ndim), 3), np.uint8)
        same(rng, "hsv_histogram", rgb, mask=masking(rng, rgb[..., 0])[1])

    def test_the_scene_is_not_held_while_its_range_is_found(self):
        chunks, held = [], []

        def read(block):
            chunks.append(weakref.ref(chunk := block.copy()))
            held.append(sum(reference() is not None for reference in chunks))
            return chunk

        scene = da.arange(400, chunks=10).map_blocks(read, meta=np.empty(0, int))
        assert ik.dask.histogram(scene, 4)[0].compute().tolist() == [100] * 4
        assert (len(held), max(held) < 10) == (80, True)


class TestTexture:
    def arguments(self, rng, ndim):
        levels = int(rng.choice([2, 16, 300]))
        image = rng.integers(0, levels, rng.integers(1, 40 // ndim, ndim))
        offsets = (
            None if rng.random() < 0.4 else rng.integers(-6, 7, (2, ndim)) * rng.choice([1, 1, 3])
        )
        image, mask = masking(rng, image)
        limits = (1, levels / 2 + 1) if rng.random() < 0.3 else None
        return image, {"offsets": offsets, "levels": levels, "range": limits, "mask": mask}

    @few
    @given(generators, dtypes, st.sampled_from([None, (3, 50)]))
    def test_quantize(self, rng, dtype, limits):
        image, mask = masking(rng, (rng.random((9, 11)) * rng.choice([0, 99])).astype(dtype))
        same(rng, "quantize", image, 7, range=limits, mask=mask)

    @few
    @given(generators, st.integers(2, 3), st.booleans())
    def test_glcm(self, rng, ndim, symmetric):
        image, options = self.arguments(rng, ndim)
        same(rng, "glcm", image, symmetric=symmetric, **options)

    @few
    @given(
        generators,
        st.integers(2, 3),
        st.sampled_from([None, "merged", "2d-averaged", "2.5d-merged"]),
    )
    def test_haralick(self, rng, ndim, aggregate):
        image, options = self.arguments(rng, ndim)
        options |= {"offsets": None} if aggregate else {}
        same(rng, "haralick", image + 1, aggregate=aggregate, first_level=1, base=2, **options)

    @pytest.mark.parametrize("aggregate", [None, "3d-merged", "2d-averaged", "2d-slice-merged"])
    def test_haralick_of_a_photograph(self, rng, camera, aggregate):
        volume = camera.reshape(4, 256, 256) // 4 + 1
        options = {"levels": 64, "first_level": 1, "features": "all", "aggregate": aggregate}
        same(rng, "haralick", volume, mask=volume > 9, **options)

    @few
    @given(generators, st.integers(2, 3))
    def test_texture_map(self, rng, ndim):
        image, options = self.arguments(rng, ndim)
        window = (2 * rng.integers(0, 8, ndim) + 1).tolist()
        same(rng, "texture_map", image, window, features="all", **options)

    def test_texture_map_of_a_photograph_with_a_users_function(self, rng, camera):
        def corner(p):
            return p[0, 0]

        same(
            rng,
            "texture_map",
            camera[:150],
            31,
            levels=8,
            range=(0, 256),
            features=[corner, "ibsi"],
        )


class TestClustering:
    @few
    @given(generators, dtypes, st.sampled_from(["euclidean", "manhattan"]))
    def test_assign(self, rng, dtype, metric):
        points = (rng.random((rng.integers(1, 60), 3)) * 9).astype(dtype)
        same(rng, "assign", points, rng.integers(0, 9, (4, 3)), metric=metric)

    @few
    @given(
        generators,
        st.sampled_from(["u1", "f4", "f8"]),
        st.booleans(),
        st.sampled_from([0, 1e-4, 0.05]),
    )
    def test_kmeans_from_one_start(self, rng, dtype, weighted, tol):
        points = (rng.random((rng.integers(9, 200), 3)) * 255).astype(dtype)
        weights = np.r_[1, rng.integers(0, 3, len(points) - 1)] if weighted else None
        options = {"init": rng.random((5, 3)) * rng.choice([255, 2000]), "tol": tol, "max_iter": 12}
        ours = ik.dask.kmeans(chunked(rng, points), 5, weights=chunked(rng, weights), **options)
        assert isinstance(ours.labels, da.Array)
        assert_same(ours, ik.kmeans(points, 5, weights=weights, **options), rtol=1e-12)

    def test_the_tolerance_counts_the_spread_between_chunks(self):
        points, options = np.c_[np.arange(200.0)], {"init": [[0], [1], [2]], "tol": 0.01}
        ours = ik.dask.kmeans(da.from_array(points, 10), 3, **options)
        assert_same(ours, ik.kmeans(points, 3, **options), rtol=1e-12)

    def test_scalable_seeding_finds_small_distant_groups(self):
        points, _ = make_blobs(
            [3000] * 2 + [5] * 10, 6, center_box=(-99, 99), shuffle=False, random_state=0
        )
        best = ik.kmeans(points, 12, n_init=10, rng=0).inertia
        first, again = (ik.dask.kmeans(da.from_array(points, 700), 12, rng=1) for _ in range(2))
        assert first.inertia == pytest.approx(best)
        assert_same(first, again)

    @pytest.mark.parametrize("init", ["k-means++", "random"])
    def test_fewer_distinct_or_weighted_points_than_clusters(self, init):
        points, weights = da.from_array(np.c_[[1, 1, 5, 5, 9]], 2), [1, 0, 1, 0, 0]
        result = ik.dask.kmeans(points, 4, init=init, n_init=2, weights=weights, rng=0)
        assert (set(result.centers.flat), result.inertia) == ({1, 5}, 0)


BYTES = da.ones((6, 6), dtype="u1", chunks=2)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("histogram", [BYTES, "fd"], {}, "all the data"),
        ("histogram", [BYTES, 0], {}, "bins"),
        ("erode", [BYTES[BYTES > 0], [1]], {}, "compute_chunk_sizes"),
        ("histogram", [BYTES], {"mask": BYTES[1:]}, "mask must"),
        ("hsv_histogram", [BYTES], {}, "3 channels"),
        ("glcm", [BYTES * 1.0], {}, "levels must"),
        ("texture_map", [BYTES, 4], {}, "window"),
        ("erode", [BYTES, [1]], {}, "footprint"),
        ("profile", [BYTES, [1]], {"reconstruction": "half"}, "reconstruction"),
        ("reconstruct", [BYTES + 1, BYTES], {}, "seed"),
        ("assign", [BYTES, [[1]]], {}, "centers"),
        ("kmeans", [BYTES, 7], {}, "k must"),
        ("kmeans", [BYTES, 2], {"weights": [1, 1, 1, 1, 1, -1]}, "weights"),
        ("kmeans", [BYTES * np.nan, 2], {}, "NaN"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(name, arguments, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(ik.dask, name)(*arguments, **options)


def test_bad_values_are_refused_when_they_are_read():
    for lazy, message in [
        (ik.dask.erode(BYTES * np.nan, [[1]]), "NaN"),
        (ik.dask.histogram(da.from_array(np.array([0, 1, np.nan, 2]), 1))[0], "NaN"),
        (ik.dask.glcm(BYTES, levels=1), "grey levels"),
    ]:
        with pytest.raises(ValueError, match=message):
            lazy.compute()
