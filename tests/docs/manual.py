"""The README and docs/, as the tests see them: each page's blocks, inline code, links and anchors."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from processes import CHECKOUT


class Block(NamedTuple):
    language: str
    text: str


class Page:
    def __init__(self, path):
        self.path = path
        tokens = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
        inline = [child for token in tokens for child in token.children or ()]
        headings = [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]

        self.blocks = [Block(token.info, token.content) for token in tokens if token.type in ("fence", "code_block")]
        self.spans = list(dict.fromkeys(token.content for token in inline if token.type == "code_inline"))
        self.links = [link for token in inline if (link := token.attrGet("href") or token.attrGet("src"))]
        self.anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


_PATHS = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]
PAGES = {path.stem.lower().replace("-", "_"): Page(path) for path in _PATHS}
