"""Made-up scans, and settings for each path of an extraction.

radiomics_answers.csv has pyradiomics 3.0.1's features for each. To write it again, run this file in
an environment that has pyradiomics.
"""

import csv
from pathlib import Path

import numpy as np
import SimpleITK as sitk

ANSWERS = Path(__file__).with_name("radiomics_answers.csv")

z, y, x = np.indices((7, 12, 14))
SCRAMBLED = (31 * x**2 + 17 * y**2 * (z + 1) + 7 * x * y + 101 * z) % 97
CT = (-420 + 14 * x - 9 * y + 20 * z + SCRAMBLED).astype(np.int16)
BALL = ((x - 7) / 5.5) ** 2 + ((y - 5) / 4.5) ** 2 + ((z - 3) / 2.6) ** 2 < 1
LABELS = np.where(BALL, 1, 4 * (SCRAMBLED < 9)).astype(np.uint8)  # 4 is scattered voxels


def image_of(pixels):
    image = sitk.GetImageFromArray(pixels)
    image.SetSpacing((0.7, 0.8, 2.5)[: pixels.ndim])
    image.SetOrigin((-30, 12.5, 100)[: pixels.ndim])
    return image


def case(pixels=CT, labels=LABELS, moved=lambda mask: mask, **settings):
    return image_of(pixels), moved(image_of(labels)), settings


CASES = {
    "defaults": case(),
    "count": case(binCount=12, distances=[1, 3], gldm_a=1, voxelArrayShift=1000),
    "coronal": case(force2D=True, force2Ddimension=1, symmetricalGLCM=False, distances=[2]),
    "weighted": case(weightingNorm="euclidean", resegmentRange=[-1, 1.5], resegmentMode="sigma"),
    "manhattan": case(weightingNorm="manhattan", force2D=True, resegmentRange=[-200, -330]),
    "normalised": case(normalize=True, normalizeScale=100, removeOutliers=1, binWidth=7.5),
    "resampled": case(resampledPixelSpacing=[1, 1, 1]),
    "in plane": case(CT / 7, resampledPixelSpacing=[1.3, 1.3, 0], interpolator=2, binWidth=3),
    "scattered": case(label=4),
    "one slice": case(labels=LABELS * (z == 3), resampledPixelSpacing=[1, 1, 1]),
    "picture": case(CT[3] + 500, LABELS[3], resegmentRange=[0.6], resegmentMode="relative"),
    "picture, forced": case(CT[3], LABELS[3], force2D=True),
    "flat": case(CT * 0 + 50, binCount=8),
    "one odd corner": case(np.where(x + y + z, 0, 99).astype("u1"), (x < 9).astype("u1")),
    "smaller mask": case(moved=lambda mask: mask[3:, 1:9, 1:][::-1, ::2], correctMask=True),
}

if __name__ == "__main__":
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    found = []
    for image, mask, settings in CASES.values():
        extractor = RadiomicsFeatureExtractor(additionalInfo=False, **settings)
        extractor.enableFeatureClassByName("shape", False)
        found.append(extractor.execute(image, mask))
    with ANSWERS.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["feature", *CASES])
        writer.writerows([name, *(f"{row[name]:.9g}" for row in found)] for name in found[0])
