"""The list of commands. Each is imported only when it is run, or listed in the help."""

from collections.abc import Sequence
from importlib import import_module

import typer

from .options import group

# Each module has either a function `command`, or an `app` of subcommands.
COMMANDS = (
    "info",
    "demo",
    "run",
    "texture",
    "hyperspectral",
    "obstacles",
    "camouflage",
    "blur",
    "aircraft",
)


def application(words: Sequence[str]) -> typer.Typer:
    app = group("Fast, exact image-analysis kernels, and applications of them.")
    app.callback()(lambda: None)  # without one, Typer would drop the name of a lone command
    for name in words[:1] if words and words[0] in COMMANDS else COMMANDS:
        module = import_module(f".{name}", __package__)
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app
