"""What macOS and Windows lack or do otherwise, acted out on any system."""

import ctypes
import os
import signal
import subprocess
import sys
import textwrap
from pathlib import PureWindowsPath
from types import SimpleNamespace

import numpy as np
import pytest

from imkern._core import files, limits
from imkern._io.formats import split_name
from tests.processes import ROOT, python, run
from tests.test_promises import CALLS
from tests.twins import assert_same

WINDOWS = SimpleNamespace(platform="win32")
BY_NUMBA = ("assign manhattan", "isodensity_moments")
NATIVE_CALLS = {name: call for name, call in CALLS.items() if name not in BY_NUMBA}


def test_without_what_only_unix_has(tmp_path):
    assert python(f"""
        import os, signal, sys, numpy as np, rasterio, tifffile
        for name in "fork register_at_fork sched_getaffinity posix_fadvise fchmod getuid".split():
            vars(os).pop(name, None)
        for name in "SIGHUP SIGQUIT SIGUSR1 SIGUSR2 SIGALRM SIGXCPU SIGKILL SIGPIPE".split():
            vars(signal).pop(name, None)
        sys.modules.update(resource=None, fcntl=None)
        os.cpu_count = lambda: 1

        import imkern.cli
        os.chdir({str(tmp_path)!r})
        np.save("a.npy", np.tri(40, dtype="u1"))
        sys.argv = "imkern texture a.npy --features contrast -o a.tif".split()
        try:
            imkern.cli.main()
        except SystemExit as stopped:
            print(stopped.code, imkern.info()["workers"], tifffile.imread("a.tif").size)
    """)[-3:] == ["0", "1", "1600"]


def test_limits_without_proc(tmp_path):
    assert limits.cpu_quota(tmp_path) == np.inf
    assert limits.memory(tmp_path) == limits._physical_memory() > 2**28


def test_memory_is_asked_of_windows_as_it_documents(monkeypatch):
    class MemoryStatus(ctypes.Structure):
        _fields_ = (
            ("length", ctypes.c_uint32),
            ("load", ctypes.c_uint32),
            ("physical", ctypes.c_uint64),
            ("others", ctypes.c_uint64 * 6),
        )

    def global_memory_status(buffer):
        status = MemoryStatus.from_buffer(buffer)
        status.load, status.physical = 50, 3 << 33
        return status.length == ctypes.sizeof(status)

    kernel32 = SimpleNamespace(GlobalMemoryStatusEx=global_memory_status)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(limits, "sys", WINDOWS)
    monkeypatch.delattr(os, "sysconf", raising=False)
    assert limits._physical_memory() == 3 << 33


@pytest.mark.parametrize("call", NATIVE_CALLS.values(), ids=NATIVE_CALLS)
def test_integers_by_any_of_their_c_names(call, camera):
    """int64 is `long` on Linux and `long long` on Windows, where `long` is int32."""
    image = camera[100:170, 200:290] // 2
    for letter in "lqLQ":
        named = image.astype(letter)
        assert_same(call(named), call(image.astype(named.dtype.str)))


def test_kernels_fit_a_small_stack():
    """A new thread's stack has 8 MB on Linux, 512 kB on macOS and 128 kB under musl."""
    assert python(f"""
        import sys, threading, numpy as np
        sys.path.insert(0, {str(ROOT)!r})
        from tests.platforms.test_without_linux import NATIVE_CALLS
        from tests.twins import everywhere
        image = np.random.default_rng(0).integers(0, 200, (300, 300), np.uint8)
        def call_all():
            for call in NATIVE_CALLS.values():
                everywhere(call, image, teams=(1,))
            print("done")
        call_all()  # importing needs a larger stack
        threading.stack_size(128 * 1024)
        threading.Thread(target=call_all).start()
    """) == ["done", "done"]


class TestWriting:
    def test_only_a_file_open_for_writing_is_synced(self, tmp_path, monkeypatch):
        synced = []
        monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.ftruncate(file, 3)))
        with files.replacing(tmp_path / "a") as stream:
            stream.write(b"new")
        assert (len(synced), (tmp_path / "a").read_bytes()) == (1, b"new")

    def test_a_file_that_another_program_holds_is_left_whole(self, tmp_path, monkeypatch):
        def refuse(*_):
            raise PermissionError(13, "Access is denied")

        (path := tmp_path / "a").write_bytes(b"old")
        if sys.platform != "win32":
            monkeypatch.setattr(type(path), "replace", refuse)
        with (
            path.open("rb"),
            pytest.raises(ValueError, match="a: not written"),
            files.replacing(path) as stream,
        ):
            stream.write(b"new")
        assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]

    @pytest.mark.skipif(sys.platform == "win32", reason="reads Unix's permissions")
    def test_a_drafts_folder_is_private_except_on_windows(self, tmp_path, monkeypatch):
        def mode_of_folder():
            with files.drafting(tmp_path / "a") as draft:
                draft.touch()
                return draft.parent.stat().st_mode

        (usual := tmp_path / "usual").mkdir()
        assert mode_of_folder() & 0o077 == 0
        monkeypatch.setattr(files, "sys", WINDOWS)
        assert mode_of_folder() == usual.stat().st_mode

    def test_a_signal_leaves_no_draft_though_an_open_file_cannot_be_deleted(self, tmp_path):
        code = """
            import pathlib, shutil, signal
            from imkern._core.files import replacing
            remove = shutil.rmtree
            shutil.rmtree = lambda folder, **options: stream.closed and remove(folder, **options)
            with replacing(pathlib.Path("a")) as stream:
                signal.raise_signal(signal.SIGTERM)
                stream.write(b"too late")
        """
        done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], cwd=tmp_path)
        assert done.returncode == (3 if sys.platform == "win32" else -signal.SIGTERM)
        assert list(tmp_path.iterdir()) == []


class TestCommand:
    def test_a_name_that_the_locale_cannot_spell(self, tmp_path):
        np.save(tmp_path / "图.npy", np.tri(40, dtype="u1"))
        command = [sys.executable, "-m", "imkern", "texture", "图.npy", "-o", "图.npz"]
        assert r"\u56fe.npz" in run(*command, cwd=tmp_path, PYTHONIOENCODING="ascii")

    def test_a_drives_colon_does_not_name_a_variable(self, monkeypatch):
        class Path(PureWindowsPath):
            def exists(self):
                return str(self) in ("C", r"C:\scene.nc")

        monkeypatch.setattr("imkern._io.formats.Path", Path)
        assert split_name(Path(r"C:\scene.nc:height")) == (Path(r"C:\scene.nc"), "height")
        assert split_name(Path(r"C:\absent.nc")) == (Path(r"C:\absent.nc"), "")

    @pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the shell expands them")
    def test_wildcards(self, imkern):
        np.save("abc.npy", np.tri(40, dtype="u1"))
        assert "abc_texture" in imkern("texture", "a*.npy").out
