"""From wikitext to the paragraphs that a reader of the article sees, in time that is linear in its length."""

import itertools
import re
from collections.abc import Collection

from .document import GAP
from .templates import is_mid_sentence, render_template
from .wiki_paragraphs import BOX, paragraphs_of
from .wiki_tags import without_inline_tags, without_opaque_tags

MAX_NESTING = 100  # of templates, links and tables; MediaWiki itself expands no deeper

# A table's marks stand first on their line, so they come with its line break.
_BRACKET = re.compile(r"(\{\{|\}\}|\[\[|\]\](?!\](?!\]))|\n[ \t:]*\{\||\n[ \t]*\|\}(?!\}))")
_OPENERS = {"}}": "{{", "]]": "[[", "|}": "{|"}

# Every wiki knows the English names. The others are for excerpts of dumps, whose headers are often not their own.
_USUAL_NAMESPACES = frozenset(
    "file image category datei bild kategorie fichier catégorie archivo imagen categoría".split()  # noqa: SIM905
)
_FILE_NAME = re.compile(
    r"\.(jpe?g|png|svg|gif|tiff?|webp|xcf|djvu|pdf|stl|og[gva]|opus|webm|mpe?g|mp3|wav|flac|midi?)$", re.IGNORECASE
)
_PREFIXED = re.compile(r"[^\d\s:][^\d:]*:\S")  # unlike the titles "Star Trek: Voyager" and "3:10 to Yuma"
_LINE_OF_TAGS = re.compile(r"\n(?:[ \t]*\[\[[^\[\]\n|:]+:[^\[\]\n]*\]\])+[ \t]*(?=\n|\Z)")  # categories by any alias
_EXTERNAL_LINK = re.compile(r"\[(?:(?:[a-z]{2,9}:)?//|mailto:)[^\s\[\]]*+ *+([^\[\]\n]*+)\]")
_SCRIPT_VARIANTS = re.compile(r"-\{([^{}]*+)\}-")  # where an edition converts between scripts, as the Chinese does


class NestingError(Exception):
    """The page is nested beyond `MAX_NESTING`."""


def render_wikitext(wikitext: str, language: str, namespaces: Collection[str] = ()) -> str:
    """One paragraph a line, without headings, lists, tables, references, captions and categories.

    `GAP` stands where a formula or an unknown template was part of a sentence. `namespaces` are the wiki's own names
    for files and categories.
    """
    hidden = _USUAL_NAMESPACES.union(map(_namespace_key, namespaces))
    text = _LINE_OF_TAGS.sub(f"\n{BOX}", without_opaque_tags(f"\n{wikitext}"))
    text = _expand(text, language, hidden)
    text = _EXTERNAL_LINK.sub(r"\1", text)
    text = _SCRIPT_VARIANTS.sub(_render_variants, text)
    return "\n".join(paragraphs_of(without_inline_tags(text)))


def _expand(text: str, language: str, hidden: Collection[str]) -> str:
    """Replace templates, links and tables, the innermost first. A bracket without its partner stays as it is."""
    first, *rest = _BRACKET.split(text)
    openers, contents = [""], [[first]]
    for token, following in zip(rest[::2], rest[1::2], strict=True):
        bracket = token[-2:]
        opener = _OPENERS.get(bracket)
        if opener is None:
            if len(openers) > MAX_NESTING:
                raise NestingError
            openers.append(bracket)
            contents.append(["\n|" if bracket == "{|" else bracket])  # a template may close a table, unseen
        elif opener != openers[-1] and (bracket == "]]" or opener not in openers):
            contents[-1].append(token)
        else:
            depth = len(openers) - 1 - openers[::-1].index(opener)
            inside = "".join(itertools.chain(*contents[depth:]))[2:]
            del openers[depth:], contents[depth:]
            if bracket == "|}":
                shown = f"\n{BOX}\n"
            elif bracket == "}}":
                shown = render_template(inside, language, _ending(contents[-1]))
            else:
                shown = _render_link(inside, hidden, contents[-1])
            if not shown and following.startswith("\n") and _ending(contents[-1]).endswith("\n"):
                following = following[1:]  # a note on a line of its own ends no paragraph
            # What is shown must not part the arguments of a template around it.
            contents[-1].append(shown.replace("|", "&#124;").replace("=", "&#61;"))
        contents[-1].append(following)
    return "".join(itertools.chain(*contents))


def _ending(parts: list[str]) -> str:
    return "".join([part[-24:] for part in parts[-5:]])


def _render_link(inside: str, hidden: Collection[str], before: list[str]) -> str:
    target, _, label = inside.partition("|")
    target = target.strip()
    prefix, is_prefixed, _ = target.partition(":")
    if is_prefixed and prefix:
        # A header lists no aliases of its namespaces, and no other wikis. But only a file has several options.
        if _namespace_key(prefix) in hidden or _FILE_NAME.search(target) or "|" in label:
            return BOX
        is_title = not prefix.islower() and is_mid_sentence(_ending(before))
        if not label and not is_title and _PREFIXED.match(target):
            return GAP
    return label or target.lstrip(":").replace("_", " ")


def _namespace_key(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


def _render_variants(found: re.Match[str]) -> str:
    """`-{text}-` is that text in any script. With rules, what is shown depends on the reader."""
    return GAP if ":" in found[1] or "|" in found[1] else found[1]
