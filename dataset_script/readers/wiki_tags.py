"""The HTML and extension tags of wikitext. Any wiki may add tags, so only those known to hold prose keep their text."""

import html
import re

from .document import GAP
from .wiki_paragraphs import BLOCK, BOX

_INLINE = (
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|q|rb|ruby|s|samp|small|span|strike|strong|sub|"
    "sup|time|tt|u|var|wbr|noinclude|onlyinclude"
)
_SPACING = "br|p|div|hr|li"
_SHOWN_IN_PLACE = (
    dict.fromkeys(("ref", "references", "includeonly", "indicator", "templatestyles", "section", "rt", "rp"), "")
    | dict.fromkeys(("imagemap", "mapframe", "graph", "templatedata", "inputbox", "categorytree"), BOX)
    | dict.fromkeys(("blockquote", "poem", "center", "pre", "table", "gallery", "timeline", "ul", "ol", "dl"), BLOCK)
    | {f"h{level}": "\n=\n" for level in range(1, 7)}
)
_UNKNOWN = f" {GAP}"  # such as a formula; the space tells it from a note

_OPENING = re.compile(rf"<(?:!--|(?!(?:{_INLINE}|{_SPACING})[\s/>])([a-z][a-z0-9]*+)(?=[\s/>])[^<>]*>)", re.IGNORECASE)
_CLOSING = re.compile(r"</([a-z][a-z0-9]*+)\s*>", re.IGNORECASE)
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|='<>*#:;!"}
_REST_OF_LINE = re.compile(r"[ \t]*\n")

_POWER = re.compile(r"<sup>([-−]?\d+)</sup>")
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SPACING_TAG = re.compile(rf"</?(?:{_SPACING})\b[^<>]*>", re.IGNORECASE)
# A switch, such as __NOTOC__, has a name in each language.
_INVISIBLE = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*+(?:\s[^<>]*)?/?>|__[^\W\d_a-z][^\Wa-z]{1,40}?__")


def without_opaque_tags(text: str) -> str:
    """Replace comments and the elements whose content is not prose. Brackets inside them mean nothing."""
    last_closings = {closing[1].lower(): closing.start() for closing in _CLOSING.finditer(text)}
    parts, position = [""], 0
    while opening := _OPENING.search(text, position):
        before = text[position : opening.start()]
        if before:
            parts.append(before)
        shown, position = _element(text, opening, last_closings)
        if shown:
            parts.append(shown)
        elif parts[-1].endswith("\n") and (rest := _REST_OF_LINE.match(text, position)):
            position = rest.end()  # on a line of its own, it ends no paragraph
    return "".join([*parts, text[position:]])


def _element(text: str, opening: re.Match[str], last_closings: dict[str, int]) -> tuple[str, int]:
    """What stands for it, and where it ends."""
    name, start = (opening[1] or "").lower(), opening.end()
    if not name:
        end = text.find("-->", start)
        return "", len(text) if end < 0 else end + 3
    if opening[0].endswith("/>"):
        return "" if name == "nowiki" else _SHOWN_IN_PLACE.get(name, _UNKNOWN), start
    closings = _CLOSING.finditer(text, start) if last_closings.get(name, -1) >= start else ()
    closing = next((found for found in closings if found[1].lower() == name), None)
    if not closing:
        return GAP, start
    if name == "nowiki":
        return html.unescape(text[start : closing.start()]).replace("&", "&amp;").translate(_ESCAPES), closing.end()
    return _SHOWN_IN_PLACE.get(name, _UNKNOWN), closing.end()


def without_inline_tags(text: str) -> str:
    text = _POWER.sub(lambda power: power[1].translate(_SUPERSCRIPTS), text)
    return _INVISIBLE.sub("", _SPACING_TAG.sub(" ", text))
