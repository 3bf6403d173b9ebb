"""`imkern info`."""

import platform

import numpy as np

import imkern as ik


def command() -> None:
    """Print the build."""
    build = ik.info()
    print(f"version  {build['version']}")
    print(f"isa      {build['isa']} (this processor runs {', '.join(build['supported_isas'])})")
    print(f"workers  {build['workers']}")
    print(f"machine  {platform.system()} {platform.machine()}")
    print(f"python   {platform.python_version()}, NumPy {np.__version__}")
