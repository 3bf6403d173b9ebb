"""A pytest plugin that puts imkern in the place of another library's code, for its own tests.

It writes the names of the tests that failed, and the number of calls served, to $IMKERN_OUTCOME.
"""

import json
import os
from collections import Counter
from contextlib import ExitStack
from functools import wraps
from pathlib import Path

import numpy as np
import sklearn.cluster

import imkern as ik
from imkern.compat import _declining
from imkern.compat.sklearn import KMeans

block, served, outcomes = ExitStack(), Counter(), {"passed": [], "failed": [], "skipped": []}


def counted(function):
    @wraps(function)
    def call(*args, **kwargs):
        result = function(*args, **kwargs)
        served[function.__qualname__] += 1
        return result

    return call


_declining.HEEDS_SPEED = False  # the tests' images are tiny
report = block.enter_context(ik.compat.patched())
if os.environ["IMKERN_LIBRARY"] == "numpy":
    np.histogram, np.histogramdd = counted(ik.histogram), counted(ik.histogramdd)
if os.environ["IMKERN_LIBRARY"] == "sklearn":
    KMeans.fit = counted(KMeans.fit)
    sklearn.cluster.KMeans = KMeans


def pytest_runtest_logreport(report):
    if report.when == "call" or report.failed:
        outcomes[report.outcome].append(report.nodeid.partition("::")[2])


def pytest_sessionfinish():
    block.close()
    calls = {"served": (served + report.served).total(), "declined": report.declined.total()}
    Path(os.environ["IMKERN_OUTCOME"]).write_text(json.dumps(outcomes | calls), "utf-8")
