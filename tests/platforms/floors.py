"""Print, as pip's constraints, the oldest versions that pyproject.toml allows users to have."""

import re
import tomllib
from pathlib import Path

settings = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
extras = settings["project"]["optional-dependencies"]
(everything,) = extras["all"]
requirements = settings["build-system"]["requires"] + settings["project"]["dependencies"]
for extra in everything.removeprefix("imkern[").removesuffix("]").split(","):
    requirements += extras[extra]

for requirement in requirements:
    if floor := re.fullmatch(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", requirement):
        print(f"{floor[1]}=={floor[2]}")
    elif not requirement.startswith("imkern") and "win32" not in requirement:
        raise SystemExit(f"{requirement} needs a floor, written as name>=version")
