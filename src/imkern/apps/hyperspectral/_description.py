"""The default method's features: a pixel's own spectrum, and its near and wide surroundings.

Each feature depends only on the pixels within a fixed distance, so any window can be described
without the rest of the scene.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ..._core.halos import with_halo
from ..._core.threads import parallel_for
from ...morphology._api import dilate, erode
from ...morphology._profiles import profile
from ._bands import Bands
from ._components import mnf_axes
from ._cube import Cube
from ._scene import Scene
from ._smoothing import Smoother, reach, smoothed
from ._windows import Window, shape_of

# A saved model holds none of these constants: to change one is to add a method or a format.
_GUIDING = 8  # components, in which edges are looked for
_SHAPED = 4  # components that get a profile
_RADII = (2, 4, 6, 8)  # the paper's
_PROFILE_DEPTH = 2 * len(_RADII) + 1
_PROFILE_REACH = 3 * max(_RADII)  # an erosion, a dilation, and a reconstruction of under a radius
_ROUGH = 3  # components whose roughness is measured
_SMOOTHEST = 0.02  # of a component's deviation; it keeps the logarithm of roughness finite
# The levels of smoothing after which features are kept. They spread a pixel with a deviation of
# about 1, 4, 15 and 60 pixels. The first two are near, and the last three are wide.
_LEVELS = (1, 3, 5, 7)
_SOFTNESS = 8  # see `Smoother.shares`: noise and texture don't stop it, and a field's edge does
# Wide averages vary less from place to place, so they are magnified to count as much as the rest.
_GAINS = (1, 1, 2, 4)
REACH = reach(max(_LEVELS)) + 1  # roughness looks one pixel further


class Description(NamedTuple):
    """A window's features. The first three are (features, rows, columns) float32."""

    spectra: Array
    near: Array
    wide: Array
    valid: Array
    smoother: Smoother


class Describer(NamedTuple):
    """What is learnt from one scene, without labels, in order to describe any."""

    bands: Bands
    axes: Array  # (bands, components): the MNF's, scaled to give a deviation of 1
    strengths: Array  # each component's deviation, over that of its noise
    usual_step: float  # between neighbours, in the guiding components

    @classmethod
    def fit(cls, scene: Scene) -> "Describer":
        steps = scene.steps()
        axes = mnf_axes(scene.sample, steps)
        strengths = np.maximum((scene.sample @ axes).std(axis=0), 1e-3)
        lengths = np.linalg.norm(steps @ axes[:, :_GUIDING], axis=1)
        # In a scene without noise most steps are 0.
        usual = max(np.median(lengths), lengths.mean() / 10) if lengths.any() else 1
        return cls(scene.bands, axes / strengths, strengths, float(usual))

    @property
    def profile_count(self) -> int:
        return min(_SHAPED, len(self.strengths)) * _PROFILE_DEPTH

    @property
    def level_count(self) -> int:
        """The number of features that each level of smoothing gives."""
        return len(self.strengths) + min(_ROUGH, len(self.strengths))

    @property
    def near_count(self) -> int:
        return self.profile_count + 2 * self.level_count

    @property
    def wide_count(self) -> int:
        return self.profile_count + 3 * self.level_count

    def describe(self, cube: Cube, window: Window, workers: int) -> Description:
        grown, inner = with_halo(window, (REACH, REACH), cube.shape)
        spectra, components, valid = self._read(cube, grown, inner, workers)

        # The two views overlap, and share the profiles and the second level:
        #     level 1 | profiles | level 3 | level 5 | level 7
        #     ---------- near -------------
        #               --------------- wide -----------------
        count = self.level_count
        stack = np.empty((count + self.wide_count, *shape_of(window)), np.float32)
        first, profiles, *later = np.split(
            stack, np.cumsum([count, self.profile_count, count, count])
        )
        _fill_profiles(profiles, components, valid, inner, workers)
        self._fill_levels([first, *later], components, valid, inner, workers)
        smoother = self._smoother(components[:, *inner], valid[inner])
        return Description(spectra, stack[: self.near_count], stack[count:], valid[inner], smoother)

    def _read(
        self, cube: Cube, grown: Window, inner: Window, workers: int
    ) -> tuple[Array, Array, Array]:
        """Return the spectra of the inner window, and the components and mask of the grown one."""
        height, width = shape_of(grown)
        spectra = np.empty((len(self.axes), *shape_of(inner)), np.float32)
        components = np.empty((len(self.strengths), height, width), np.float32)
        valid = np.empty((height, width), bool)

        def read_strip(part: Cube, top: int, strip: Window) -> None:
            rows = top + np.arange(strip[0].start, strip[0].stop)
            found, has_data = self.bands.spectra(part.read(strip))
            valid[rows] = has_data.reshape(-1, width)
            components[:, rows] = (self.axes.T @ found.T).reshape(-1, len(rows), width)
            inside = (inner[0].start <= rows) & (rows < inner[0].stop)
            kept = found.reshape(len(rows), width, -1)[inside, inner[1]]
            spectra[:, rows[inside] - inner[0].start] = kept.transpose(2, 0, 1)

        for block in cube.blocks(grown):
            part, top = cube.fetched(block), block[0].start - grown[0].start
            parallel_for(partial(read_strip, part, top), part.strips(), workers)
        return spectra, components, valid

    def _smoother(self, components: Array, valid: Array) -> Smoother:
        strengths = self.strengths[:_GUIDING, None, None].astype(np.float32)
        return Smoother(components[:_GUIDING] * strengths, valid, self.usual_step)

    def _fill_levels(
        self, levels: list[Array], components: Array, valid: Array, inner: Window, workers: int
    ) -> None:
        """Smooth the components, and the roughness of the first few."""
        shares = self._smoother(components, valid).shares(max(_LEVELS), _SOFTNESS, valid)
        # The root keeps weak components in play without letting their noise drown the strong ones.
        weights = np.sqrt(self.strengths / self.strengths.sum())
        rough_weight = 1 / math.sqrt(self.level_count - len(components))

        def smooth(number: int) -> None:
            if number < len(components):
                image = components[number] * np.float32(weights[number])
            else:
                image = _roughness(components[number - len(components)], valid) * rough_weight
            for level, result in enumerate(smoothed(image, shares), 1):
                if level in _LEVELS:
                    kept = _LEVELS.index(level)
                    np.multiply(result[inner], _GAINS[kept], out=levels[kept][number])

        parallel_for(smooth, range(self.level_count), workers)


def _fill_profiles(
    profiles: Array, components: Array, valid: Array, inner: Window, workers: int
) -> None:
    needed, own = with_halo(inner, (_PROFILE_REACH, _PROFILE_REACH), valid.shape)
    mask = _mask(valid[needed])
    for number, part in enumerate(np.split(profiles, len(profiles) // _PROFILE_DEPTH)):
        found = profile(components[number][needed], _RADII, mask=mask, workers=workers)
        np.divide(found[:, *own], math.sqrt(len(profiles)), out=part)


def _roughness(image: Array, valid: Array) -> Array:
    """The logarithm of the range of values within one pixel."""
    square, mask = np.ones((3, 3), bool), _mask(valid)
    spans = dilate(image, square, mask=mask, workers=1) - erode(image, square, mask=mask, workers=1)
    return np.log(spans + _SMOOTHEST)


def _mask(valid: Array) -> Array | None:
    return None if valid.all() else valid
