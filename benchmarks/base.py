"""An earlier commit of imkern, built and imported beside this one, to race against."""

import importlib.util
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parents[1]
_PRODUCT = ("src", "native", "CMakeLists.txt")


def find_commit(revision: str | None, root: Path = ROOT) -> str | None:
    """Return the hash of the commit to race, or None if there is none.

    By default that is where this work began: where it left main; or else HEAD, if the code has
    changed since; or else the commit before.
    """

    def git(*words: str) -> str:
        if not (root / ".git").exists():
            return ""
        done = subprocess.run(["git", *words], cwd=root, capture_output=True, text=True)
        return done.stdout.strip() if done.returncode == 0 else ""

    def commit(name: str) -> str:
        return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    if revision == "none":
        return None
    if revision is not None:
        if not (found := commit(revision)):
            raise ValueError(f"--against {revision}: this clone has no such commit")
        return found
    head = commit("HEAD")
    for trunk in ("origin/main", "main"):
        if (fork := git("merge-base", "HEAD", trunk)) not in ("", head):
            return fork
    return (head if git("status", "--porcelain", "--", *_PRODUCT) else commit("HEAD~1")) or None


def built(commit: str) -> Path:
    """Return the folder of that commit's package. It is built once, and kept in build/bases."""
    folder = ROOT / "build" / "bases" / f"{commit[:12]}-{sys.implementation.cache_tag}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            source, target = Path(scratch, "source"), Path(scratch, "target")
            archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(source, filter="data")
            options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", target]
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(
                [sys.executable, "-m", "pip", "install", *options, source],
                env=os.environ | {"PATH": path},
                check=True,
            )
            target.rename(folder)
    return folder / "imkern"


def imported(package: Path) -> ModuleType:
    """Import it under another name, so that both versions share one process and its arrays.

    The kernels' modules import each other by relative names, so they keep to their own version.
    """
    spec = importlib.util.spec_from_file_location("imkern_base", package / "__init__.py")
    if spec is None or spec.loader is None:
        raise ImportError(f"{package} is not a package")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
