"""Replacing a file whole, or not at all."""

import io
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

# What GDAL and QGIS keep beside a raster: names, statistics, overviews and masks of its pixels.
_SIDECARS = (".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr", ".aux")
# The signals that are sent to end a process, and that it can catch.
_ENDING = "SIGINT SIGTERM SIGHUP SIGQUIT SIGUSR1 SIGUSR2 SIGALRM SIGXCPU SIGVTALRM SIGPROF SIGBREAK"


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a name to write to. If the block ends well, that file takes the place of `path`.

    The old file's sidecars go with it, and the draft's come with the draft.
    """
    target = path.resolve()
    try:
        with _Signals() as signals, _folder_beside(target) as folder:
            draft = folder / "draft"
            with signals.allowed(clean_up=lambda: _remove(folder)):
                yield draft
                with draft.open("r+b") as stream:  # Windows won't sync a file opened to read
                    os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
            for ending in _SIDECARS:
                for name in {path, target}:
                    if os.path.lexists(f"{name}{ending}"):
                        os.unlink(f"{name}{ending}")
                if os.path.exists(f"{draft}{ending}"):
                    os.replace(f"{draft}{ending}", f"{target}{ending}")
    except OSError as error:
        raise ValueError(f"{path}: not written: {error.strerror or error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    with drafting(path) as draft, _Stream(io.FileIO(draft, "w")) as stream:
        yield stream


@contextmanager
def _folder_beside(target: Path) -> Iterator[Path]:
    folder = target.parent / f".imkern-{os.urandom(6).hex()}"
    # On Windows a file would inherit a private folder's permissions, and keep them once moved out.
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        _remove(folder)


def _remove(folder: Path) -> bool:
    """Return whether the folder has gone. On Windows it stays while a file in it is open."""
    shutil.rmtree(folder, ignore_errors=True)
    return not folder.exists()


class _Stream(io.BufferedWriter):
    """Has no descriptor to show. Given one, NumPy and Pillow write to it, and miss a full disk."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation


class _Signals:
    """Holds back the signals that would end the process, so that it ends at a tidy moment.

    Those that the program handles or ignores are left to it.
    """

    def __enter__(self) -> "_Signals":
        self._received: int | None = None
        self._clean_up: Callable[[], bool] | None = None
        on_main_thread = threading.current_thread() is threading.main_thread()
        known = [getattr(signal, name) for name in _ENDING.split() if hasattr(signal, name)]
        self._held = [n for n in known if on_main_thread and signal.getsignal(n) == signal.SIG_DFL]
        for number in self._held:
            signal.signal(number, self._receive)
        return self

    def __exit__(self, *_: Any) -> None:
        for number in self._held:
            signal.signal(number, signal.SIG_DFL)
        if self._received is not None:
            signal.raise_signal(self._received)

    @contextmanager
    def allowed(self, clean_up: Callable[[], bool]) -> Iterator[None]:
        """In this block a signal ends the process at once, if `clean_up` says that it worked.

        Otherwise the block is unwound first, which closes its files.
        """
        self._clean_up = clean_up
        try:
            if self._received is not None:
                self._receive(self._received, None)
            yield
        finally:
            self._clean_up = None

    def _receive(self, number: int, _: Any) -> None:
        self._received = number
        if self._clean_up is not None:
            if not self._clean_up():
                raise SystemExit(128 + number)
            self.__exit__()
