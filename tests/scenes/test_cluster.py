"""On a real cluster of two processes, on loopback."""

import os
import signal
from contextlib import contextmanager
from functools import partial

import dask
import dask.array as da
import numpy as np
import psutil
import pytest
import rasterio
from distributed import Client, LocalCluster

import imkern as ik
from imkern._io import geotiffs
from tests.files.saving import UTM, save_raster
from tests.twins import assert_same


@contextmanager
def two_processes():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with two_processes() as client:
        yield client


def everything(library, image, rgb):
    points = rgb.reshape(-1, 3)
    return [
        library.histogram(image, 9),
        library.hsv_histogram(rgb),
        library.glcm(image, symmetric=True),
        library.haralick(image, levels=32, range=(0, 256)),
        library.texture_map(image, 7, levels=16, range=(0, 256)),
        library.opening(image, ik.disk(9)),
        library.profile(image, [2, 5]),
        library.reconstruct(image // 2, image),
        library.assign(points, [[0, 0, 0], [200, 99, 9]]),
        library.kmeans(points, 3, init=[[0] * 3, [99] * 3, [999] * 3], max_iter=3).centers,
    ]


@pytest.mark.parametrize("scheduler", ["threads", "distributed", "persisted"])
def test_every_kernel(client, camera, astronaut, scheduler):
    arrays = camera[:200, :300], astronaut[:90, :90]
    with dask.config.set(scheduler="threads" if scheduler == "threads" else client):
        lazy = [da.from_array(array, 80) for array in arrays]
        lazy = dask.persist(*lazy) if scheduler == "persisted" else lazy
        assert_same(dask.compute(*everything(ik.dask, *lazy)), everything(ik, *arrays))


def test_the_scheduler_of_processes(camera):
    image = da.from_array(camera[:99], 256)
    lazy = (
        ik.dask.histogram(image),
        ik.dask.haralick(image),
        ik.dask.texture_map(image, 3, features="asm"),
    )
    expected = (
        ik.histogram(camera[:99]),
        ik.haralick(camera[:99]),
        ik.texture_map(camera[:99], 3, features="asm"),
    )
    assert_same(dask.compute(*lazy, scheduler="processes"), expected)


@pytest.mark.parametrize(("workers", "expected"), [(None, 1), (3, 3)])
def test_a_task_takes_one_thread_unless_told(camera, monkeypatch, workers, expected):
    counts = set()

    def spy(kernel, *args):
        counts.add(args[-1])
        return kernel(*args)

    native = ik._imkern_native
    for name in ("extreme_filter", "reconstruct", "texture_map", "glcm", "assign", "hsv_histogram"):
        monkeypatch.setattr(native, name, partial(spy, getattr(native, name)))
    library = type(
        "Library", (), {n: partial(getattr(ik.dask, n), workers=workers) for n in ik.dask.__all__}
    )
    image = da.from_array(camera[:200, :300], 99)
    with dask.config.set(scheduler="threads"):
        dask.compute(*everything(library, image, da.stack([image] * 3, -1)))
    assert counts == {expected}


def die_once(block, folder, block_id):
    """Kill the worker that reads the last chunk for the second time."""
    if block_id[0] == 3 and len(reads := os.listdir(folder)) < 2:
        (folder / str(len(reads))).touch()
        if reads:
            os.kill(os.getpid(), signal.SIGKILL)
    return block


@pytest.mark.skipif(
    dask.__version__.startswith("2025"),
    reason="the result is right, but then this release of Dask hangs on closing the cluster",
)
@pytest.mark.parametrize("name", ["reconstruct", "kmeans"])
def test_a_worker_is_killed_in_mid_run(camera, tmp_path, name):
    image = da.from_array(camera, (128, 512)).map_blocks(die_once, tmp_path, meta=camera[:0])
    call = {
        "reconstruct": lambda library, a: library.reconstruct(a // 2, a),
        "kmeans": lambda library, a: library.kmeans(a, 4, init=camera[::128], max_iter=4),
    }[name]
    with two_processes() as client, dask.config.set(scheduler=client):
        before = set(client.run(os.getpid).values())
        assert_same(call(ik.dask, image), call(ik, camera), rtol=1e-12)
        assert sum(not psutil.pid_exists(pid) for pid in before) == 1


@pytest.mark.parametrize("where", ["here", "cluster"])
def test_the_command_streams_a_geotiff(client, imkern, camera, monkeypatch, where):
    monkeypatch.setattr("imkern.cli.texture.chunks._CHUNK_VALUES", 1)
    image = np.tile(camera, (2, 2))[:770, :600] * np.linspace(1, 9, 600, dtype="f4")
    image[:300, :300], mask = -1, np.indices(image.shape).sum(axis=0) % 50 > 0
    save_raster("scene.tif", image, nodata=-1, compress="deflate", **UTM)
    save_raster("mask.tif", mask.astype("u1"), **UTM)
    cluster = ["--scheduler", client.scheduler.address] * (where == "cluster")
    imkern("texture", "scene.tif", "--mask", "mask.tif", "--window", 9, *cluster)

    mask &= image >= 0
    expected = ik.texture_map(ik.quantize(image, 32, mask=mask), 9, levels=32, mask=mask)
    with rasterio.open("scene_texture.tif") as result:
        assert (result.crs, result.transform, result.descriptions) == (
            *UTM.values(),
            tuple(expected),
        )
        assert_same(result.read(), np.stack(list(expected.values())))


def test_the_command_names_what_a_cluster_cannot_do(client, imkern, camera, tmp_path):
    np.save("a.npy", camera)
    save_raster("cut.tif", camera, **UTM)
    os.truncate("cut.tif", 99_999)
    address = client.scheduler.address
    assert "read in parts" in imkern("texture", "a.npy", "--scheduler", address, fails=True)
    assert "truncated" in imkern("texture", "cut.tif", "--scheduler", address, fails=True)
    assert "no Dask scheduler" in imkern("texture", "cut.tif", "--scheduler", "odd://", fails=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.npy", "cut.tif"]


def test_the_command_says_that_the_last_worker_died(imkern, camera, tmp_path, monkeypatch):
    monkeypatch.setattr("imkern.cli.texture.cluster._PATIENCE", 1)
    save_raster("a.tif", camera)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        # The output is begun once the range is known, and before any map is asked for.
        def lose_the_worker(*args, begin=geotiffs.streaming_maps):
            cluster.sync(cluster.workers[0].close)
            return begin(*args)

        monkeypatch.setattr(geotiffs, "streaming_maps", lose_the_worker)
        message = imkern("texture", "a.tif", "--scheduler", cluster.scheduler_address, fails=True)
    assert "lost its last worker" in message
    assert [path.name for path in tmp_path.iterdir()] == ["a.tif"]
