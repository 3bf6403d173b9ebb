"""A Sphinx extension that lets the Markdown be written for a Git host.

The pages link to files by their paths in the repository. Some of those files are pages of the site
under another name: the README, the other Markdown at the root, and the gallery's recipes. This
brings them in, and points the links at them.
"""

import os
import re
from pathlib import Path

from sphinx.application import Sphinx

DOCS = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
RECIPES = ROOT / "examples/gallery"
GENERATED = DOCS / "generated"

# [text](target#anchor), where the target has no scheme such as https:
LINK = re.compile(r"\[(?P<text>[^\[\]]*)\]\((?P<target>[\w./-]+)(?P<anchor>#[^)]*)?\)")
FENCED_CODE = re.compile(r"(^```.*?^```)", re.DOTALL | re.MULTILINE)


def on_the_site(path: Path) -> Path:
    """Return the source of the page that shows a file, or the file itself if there is no page."""
    if path == ROOT / "README.md":
        return DOCS / "index.md"
    if path.parent == ROOT and path.suffix == ".md":
        return GENERATED / "project" / path.name.lower()
    if path.is_relative_to(RECIPES):
        page = GENERATED / "gallery" / path.relative_to(RECIPES)
        return page / "index.rst" if path.is_dir() else page.with_suffix(".rst")
    return path


def relink(markdown: str, written_in: Path, shown_in: Path) -> str:
    """Rewrite the links of a text from one folder, for a page of the site in another."""

    def rewrite(link: re.Match[str]) -> str:
        target = on_the_site((written_in / link["target"]).resolve())
        if target.is_dir():  # a Git host can list a folder, but the site can't
            return link["text"]
        return f"[{link['text']}]({os.path.relpath(target, shown_in)}{link['anchor'] or ''})"

    parts = FENCED_CODE.split(markdown)
    parts[::2] = [LINK.sub(rewrite, prose) for prose in parts[::2]]
    return "".join(parts)


def copy_root_pages(app: Sphinx) -> None:
    for name in ("CHANGELOG.md", "CONTRIBUTING.md"):
        if (ROOT / name).exists():
            page = on_the_site(ROOT / name)
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(relink((ROOT / name).read_text("utf-8"), ROOT, page.parent), "utf-8")


def edit_page(app: Sphinx, name: str, source: list[str]) -> None:
    page = Path(app.env.doc2path(name))
    if name == "index":
        readme = ROOT / "README.md"
        app.env.note_dependency(readme)
        source[0] = relink(readme.read_text("utf-8"), ROOT, DOCS) + "\n" + source[0]
    elif page.suffix == ".md":
        source[0] = relink(source[0], page.parent, page.parent)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", copy_root_pages)
    app.connect("source-read", edit_page)
    return {"parallel_read_safe": True}
