"""Running chunks on a Dask cluster."""

import asyncio
import itertools
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager
from importlib.util import find_spec
from time import monotonic, sleep
from typing import Any

from ..._io.raster import Window
from ..console import complain
from .chunks import Mapper

_PATIENCE = 30  # seconds for a lost worker to be replaced


@contextmanager
def on_cluster(address: str) -> Iterator[Mapper]:
    if not find_spec("distributed"):
        raise ValueError('--scheduler needs the dask extra; run `pip install ".[dask]"` in a clone')
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    # Its failures come to us as exceptions, so their tracebacks needn't be logged too.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)

    def mapper(
        function: Callable[[Window], Any], windows: Sequence[Window]
    ) -> Iterator[tuple[Window, Any]]:
        # Results wait on the workers until they are written, so only a few may be under way.
        waiting = iter(windows)
        running: dict[Any, Window] = {}
        while True:
            room = 2 * max(1, staff.threads()) - len(running)
            for window in itertools.islice(waiting, max(room, 0)):
                running[client.submit(_attempt, function, window, pure=False)] = window
            if not running:
                return
            if finished := [future for future in running if future.done()]:
                if isinstance(result := _fetch(finished[0], staff), ValueError):
                    raise result
                yield running.pop(finished[0]), result
                finished[0].release()
            else:
                sleep(0.01)

    try:
        client = Client(address, set_as_default=False, direct_to_workers=True)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address} ({error})") from None
    staff = _Staff(client, address)
    with client:
        try:
            yield mapper
        except (KilledWorker, CancelledError, CommClosedError) as error:
            cause = " ".join(str(error).split())
            raise ValueError(f"the cluster could not finish a chunk: {cause}") from None


class _Staff:
    """Watches the cluster's workers. Without any, Dask would wait silently and for ever."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._count, self._asked_at = -1, -math.inf
        self._last_seen = math.inf

    def threads(self) -> int:
        if (now := monotonic()) < self._asked_at + 0.5:
            return self._count
        before, self._asked_at = self._count, now
        self._count = sum(self._client.nthreads().values())
        if self._count:
            self._last_seen = now
        elif now > self._last_seen + _PATIENCE:
            raise ValueError(f"the cluster at {self._address} has lost its last worker")
        elif before > 0:
            complain(f"the last Dask worker has died; waiting {_PATIENCE} s for another")
        elif before < 0:
            complain(f"the cluster at {self._address} has no worker yet; waiting for one")
        return self._count


def _fetch(future: Any, staff: _Staff) -> Any:
    """A finished result can be lost with its worker, and then has to be made again."""
    fetching: Future[Any] = asyncio.run_coroutine_threadsafe(
        _awaited(future), future.client.loop.asyncio_loop
    )
    while not wait([fetching], timeout=0.5).done:
        staff.threads()
    return fetching.result()


async def _awaited(future: Any) -> Any:
    return await future


def _attempt(function: Callable[[Window], Any], window: Window) -> Any:
    """Return a refusal, less the chain of GDAL's errors behind it, which can't be pickled."""
    try:
        return function(window)
    except (ValueError, TypeError) as error:
        return ValueError(str(error))
