"""Working through pictures on several threads, without holding them all in memory."""

from collections.abc import Callable, Iterable
from operator import length_hint
from typing import TypeVar

from numpy.typing import ArrayLike

from .._pictures import Picture, check_picture, each_picture
from .._progress import Progress, tracked_as_drawn

Result = TypeVar("Result")
LEAST_SIDE = 8


def for_each(
    function: Callable[[Picture], Result],
    images: Iterable[ArrayLike],
    stage: str,
    progress: Progress,
    workers: int,
    total: int = 0,
) -> list[Result]:
    """Return the function's result for each picture. `total` is how many to expect."""
    total = total or length_hint(each_picture(images, "images"))
    # Each is copied as it is drawn, since a generator may yield one buffer again and again.
    pictures = (
        _copy(check_picture(image, f"images[{number}]", LEAST_SIDE))
        for number, image in enumerate(each_picture(images, "images"))
    )
    return tracked_as_drawn(function, pictures, total, stage, progress, workers)


def _copy(picture: Picture) -> Picture:
    return picture._replace(values=picture.values.copy())
