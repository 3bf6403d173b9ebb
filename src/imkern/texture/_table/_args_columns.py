"""The families of features, their columns, and IBSI's tag for each."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from .._args_features import FEATURE_SETS

# Each table maps our names to IBSI's, in the order in which the kernels write the features.
_OF_A_DISTRIBUTION = {
    "mean": "mean",
    "variance": "var",
    "skewness": "skew",
    "kurtosis": "kurt",
    "median": "median",
    "minimum": "min",
    "percentile_10": "p10",
    "percentile_90": "p90",
    "maximum": "max",
    "interquartile_range": "iqr",
    "range": "range",
    "mean_absolute_deviation": "mad",
    "robust_mean_absolute_deviation": "rmad",
    "median_absolute_deviation": "medad",
    "coefficient_of_variation": "cov",
    "quartile_coefficient_of_dispersion": "qcod",
}
_STATISTICS = _OF_A_DISTRIBUTION | {"energy": "energy", "root_mean_square": "rms"}
_HISTOGRAM = _OF_A_DISTRIBUTION | {
    "mode": "mode",
    "entropy": "entropy",
    "uniformity": "uniformity",
    "maximum_gradient": "max_grad",
    "maximum_gradient_level": "max_grad_g",
    "minimum_gradient": "min_grad",
    "minimum_gradient_level": "min_grad_g",
}
_GLCM = {
    "maximum": "joint_max",
    "mean": "joint_avg",
    "variance": "joint_var",
    "entropy": "joint_entr",
    "difference_average": "diff_avg",
    "difference_variance": "diff_var",
    "difference_entropy": "diff_entr",
    "sum_average": "sum_avg",
    "sum_variance": "sum_var",
    "sum_entropy": "sum_entr",
    "asm": "energy",
    "contrast": "contrast",
    "dissimilarity": "dissimilarity",
    "inverse_difference": "inv_diff",
    "inverse_difference_normalized": "inv_diff_norm",
    "homogeneity": "inv_diff_mom",
    "homogeneity_normalized": "inv_diff_mom_norm",
    "inverse_variance": "inv_var",
    "correlation": "corr",
    "autocorrelation": "auto_corr",
    "cluster_tendency": "clust_tend",
    "cluster_shade": "clust_shade",
    "cluster_prominence": "clust_prom",
    "imc1": "info_corr1",
    "imc2": "info_corr2",
}
_GLRLM = {
    "short_run_emphasis": "sre",
    "long_run_emphasis": "lre",
    "low_grey_level_run_emphasis": "lgre",
    "high_grey_level_run_emphasis": "hgre",
    "short_run_low_grey_level_emphasis": "srlge",
    "short_run_high_grey_level_emphasis": "srhge",
    "long_run_low_grey_level_emphasis": "lrlge",
    "long_run_high_grey_level_emphasis": "lrhge",
    "grey_level_non_uniformity": "glnu",
    "grey_level_non_uniformity_normalized": "glnu_norm",
    "run_length_non_uniformity": "rlnu",
    "run_length_non_uniformity_normalized": "rlnu_norm",
    "run_percentage": "r_perc",
    "grey_level_variance": "gl_var",
    "run_length_variance": "rl_var",
    "run_entropy": "rl_entr",
}
_GLSZM = {
    "small_zone_emphasis": "sze",
    "large_zone_emphasis": "lze",
    "low_grey_level_zone_emphasis": "lgze",
    "high_grey_level_zone_emphasis": "hgze",
    "small_zone_low_grey_level_emphasis": "szlge",
    "small_zone_high_grey_level_emphasis": "szhge",
    "large_zone_low_grey_level_emphasis": "lzlge",
    "large_zone_high_grey_level_emphasis": "lzhge",
    "grey_level_non_uniformity": "glnu",
    "grey_level_non_uniformity_normalized": "glnu_norm",
    "zone_size_non_uniformity": "zsnu",
    "zone_size_non_uniformity_normalized": "zsnu_norm",
    "zone_percentage": "z_perc",
    "grey_level_variance": "gl_var",
    "zone_size_variance": "zs_var",
    "zone_size_entropy": "zs_entr",
}
_GLDZM = {
    "small_distance_emphasis": "sde",
    "large_distance_emphasis": "lde",
    "low_grey_level_zone_emphasis": "lgze",
    "high_grey_level_zone_emphasis": "hgze",
    "small_distance_low_grey_level_emphasis": "sdlge",
    "small_distance_high_grey_level_emphasis": "sdhge",
    "large_distance_low_grey_level_emphasis": "ldlge",
    "large_distance_high_grey_level_emphasis": "ldhge",
    "grey_level_non_uniformity": "glnu",
    "grey_level_non_uniformity_normalized": "glnu_norm",
    "zone_distance_non_uniformity": "zdnu",
    "zone_distance_non_uniformity_normalized": "zdnu_norm",
    "zone_percentage": "z_perc",
    "grey_level_variance": "gl_var",
    "zone_distance_variance": "zd_var",
    "zone_distance_entropy": "zd_entr",
}
_NGTDM = {name: name for name in ("coarseness", "contrast", "busyness", "complexity", "strength")}
_NGLDM = {
    "low_dependence_emphasis": "lde",
    "high_dependence_emphasis": "hde",
    "low_grey_level_count_emphasis": "lgce",
    "high_grey_level_count_emphasis": "hgce",
    "low_dependence_low_grey_level_emphasis": "ldlge",
    "low_dependence_high_grey_level_emphasis": "ldhge",
    "high_dependence_low_grey_level_emphasis": "hdlge",
    "high_dependence_high_grey_level_emphasis": "hdhge",
    "grey_level_non_uniformity": "glnu",
    "grey_level_non_uniformity_normalized": "glnu_norm",
    "dependence_count_non_uniformity": "dcnu",
    "dependence_count_non_uniformity_normalized": "dcnu_norm",
    "dependence_count_percentage": "dc_perc",
    "grey_level_variance": "gl_var",
    "dependence_count_variance": "dc_var",
    "dependence_count_entropy": "dc_entr",
    "dependence_count_energy": "dc_energy",
}
# IBSI's prefix for each family, and its features. The order is that of the kernels' `Family`.
_TAGS = {
    "statistics": ("stat", _STATISTICS),
    "histogram": ("ih", _HISTOGRAM),
    "glcm": ("cm", _GLCM),
    "glrlm": ("rlm", _GLRLM),
    "glszm": ("szm", _GLSZM),
    "gldzm": ("dzm", _GLDZM),
    "ngtdm": ("ngt", _NGTDM),
    "ngldm": ("ngl", _NGLDM),
}

FAMILIES = {family: tuple(tags) for family, (_, tags) in _TAGS.items()}
IBSI_TAGS = {
    f"{family}_{name}": f"{prefix}_{tag}"
    for family, (prefix, tags) in _TAGS.items()
    for name, tag in tags.items()
}
# The families whose values depend on the distance.
WITH_A_DISTANCE = ("glcm", "ngtdm", "ngldm")

# The (family, feature) pairs that each word in `families` stands for.
_MEANINGS = {family: [(family, name) for name in names] for family, names in FAMILIES.items()}
_MEANINGS["all"] = [column for columns in _MEANINGS.values() for column in columns]
_MEANINGS |= {
    f"{family}_{name}": [(family, name)]
    for family, names in (FAMILIES | {"glcm": FEATURE_SETS["all"]}).items()
    for name in names
}


def check_families(families: Any) -> dict[str, tuple[str, ...]]:
    """Return the features that are wanted of each family, in the order that they were named."""
    is_list = isinstance(families, Iterable) and not isinstance(families, str)
    words = list(families) if is_list else [families]
    if not words:
        raise ValueError("families must name at least one family or column")
    for word in words:
        if not isinstance(word, str) or word not in _MEANINGS:
            raise ValueError(
                f"families has {word!r}, which is none of all, {', '.join(FAMILIES)}; "
                "nor a column, such as the keys of IBSI_TAGS"
            )
    return _expand(*words)


@lru_cache
def _expand(*words: str) -> dict[str, tuple[str, ...]]:
    wanted: dict[str, tuple[str, ...]] = {}
    for family, name in dict.fromkeys(column for word in words for column in _MEANINGS[word]):
        wanted[family] = (*wanted.get(family, ()), name)
    return wanted
