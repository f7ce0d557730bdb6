"""From the lines of wikitext whose brackets have been replaced, to paragraphs in which `GAP` marks all lost words.

What an unknown template shows cannot be told from its name. Where it stands tells whether a sentence needs it.
"""

import html
import itertools
import re
from collections.abc import Iterator

import regex

from .document import GAP

BOX = "\ufff9"  # stands for an image, a table or an infobox: nothing between sentences, and a gap inside one
BLOCK = "\n:\n"  # stands for a quotation or a list, which ends the paragraph wherever it is written

_BLOCK_LINE = re.compile(rf"[{BOX}\s]*+(?:[=*#:;]|----)")  # a heading, a list or an indented line
_TEMPLATE_LINE = re.compile(rf"[\s{GAP}{BOX}]+$")
_ROW = re.compile(rf"[{BOX}\s]*+(?:[|!]|&#124;|{GAP}?\{{\|)")
_TABLE_END = re.compile(r"(?:\||&#124;)\}")
_SHORT_LINE = 80
_STOP = r"\p{Sentence_Terminal}…"
_SENTENCE_END = regex.compile(f"[{_STOP}]")
_FINISHED = regex.compile(rf"(?:^|[{_STOP}:：])[\p{{Pe}}\p{{Pf}}\p{{Pi}}\"' {GAP}]*$")
_LOOK_BACK = 12  # characters, in which the end of a sentence shows

_EMPHASIS = re.compile("'{2,}")
_ELISION = re.compile(r"'(?<=\w')''(?=(?:[^']|'(?!')){1,500}+''(?!'))")  # an apostrophe, then italics: French has many
_BOXES = re.compile(f"{BOX}[{BOX} ]*")
_GAPS = re.compile(f"{GAP}+")
_CLAUSE_END = re.compile(r"(?:\D[,;:]|\d{3}[,;:]|[\w.!?,][\"”»])$")
_ASIDE = re.compile(r" ?\(([^()]*)\)")
_EMPTY_ASIDE = re.compile(r" ?\[[ ,;]*\]")
_LOOSE_MARK = re.compile(r" (?=[,.](?: |$))|, ?(?=[,.](?: |$))")


def paragraphs_of(text: str) -> Iterator[str]:
    lines = [line.strip() for line in text.split("\n")]
    for joined in _joined(_without_rows(lines)):
        paragraph = _tidy(joined)
        if len(paragraph) > _SHORT_LINE or _SENTENCE_END.search(paragraph):
            yield paragraph


def _without_rows(lines: list[str]) -> list[str]:
    """These are the rows of tables that a template opens or closes. A cell may go on for several lines."""
    rows = [number for number, line in enumerate(lines) if _ROW.match(line)]
    kept = lines[: rows[0]] if rows else lines
    for row, next_row in itertools.pairwise([*rows, len(lines)]):
        below = lines[row + 1 : next_row]
        in_cell = 0 if _TABLE_END.match(lines[row]) else _lines_in_cell(below, is_last=next_row == len(lines))
        kept += ["", BOX, *below[in_cell:]]
    return kept


def _lines_in_cell(below: list[str], is_last: bool) -> int:
    """How many of the lines between one row and the next belong to the first."""
    section = list(itertools.takewhile(lambda line: not line.startswith("="), below))
    templates = [number for number, line in enumerate(section) if _TEMPLATE_LINE.match(line)]
    next_is_opened = len(templates) > 1 and not any(section[templates[-1] + 1 :])
    if not is_last and len(section) == len(below) and not next_is_opened:
        return len(below)
    return templates[0] if templates else 0  # with nothing that could close a table, the row was a stray mark


def _joined(lines: list[str]) -> Iterator[str]:
    """Each run of lines of prose. A sentence that a list, a formula or a box cuts in two gets a gap on either side."""
    paragraph: list[str] = []
    is_open, after_block = False, False  # whether the paragraph takes more lines; whether a block came last
    for line in lines:
        is_template = bool(_TEMPLATE_LINE.match(line))
        if not line:
            is_open = False
        elif is_template and is_open and _is_cut(paragraph[-1]):
            paragraph.append(GAP)
        elif is_template or _BLOCK_LINE.match(line):
            is_heading = line.lstrip(f"{BOX} ").startswith("=")
            if paragraph and not is_heading and _is_cut(paragraph[-1]):
                paragraph.append(GAP)
            yield " ".join(paragraph)
            paragraph, is_open, after_block = [], False, not is_heading
        elif is_open:
            paragraph.append(line)
        else:
            yield " ".join(paragraph)
            paragraph = [GAP, line] if after_block and _goes_on(line[0]) else [line]
            is_open, after_block = True, False
    yield " ".join(paragraph)


def _is_cut(line: str) -> bool:
    return line[-1].isalnum() or line[-1] == ","


def _goes_on(character: str) -> bool:
    """Whether no sentence starts with it. Georgian's letters count as lower case, but have no capitals."""
    return (character.islower() and character.title() != character) or character in (",", ";", "、", "，")


def _tidy(paragraph: str) -> str:
    if not paragraph:
        return ""
    text = _BOXES.sub(_render_box, paragraph) if BOX in paragraph else paragraph
    text = " ".join(html.unescape(_without_emphasis(text)).split())
    text = _GAPS.sub(_render_gap, text)
    text = _ASIDE.sub(_tidy_aside, _EMPTY_ASIDE.sub("", text))
    return _LOOSE_MARK.sub("", text).strip()


def _around(found: re.Match[str]) -> tuple[str, str]:
    start, end = found.span()
    return found.string[max(0, start - _LOOK_BACK) : start], found.string[end : end + 2]


def _render_box(box: re.Match[str]) -> str:
    before, after = _around(box)
    is_needed = not _FINISHED.search(before) or _goes_on(after[:1]) or after.startswith("(")
    return f" {GAP} " if is_needed else " "


def _render_gap(gap: re.Match[str]) -> str:
    """Words are set off by spaces. A template that clings to a sentence's end or a paragraph's start is a note."""
    before, after = _around(gap)
    if not before:
        return "" if after[:1].isupper() else GAP
    if not after:
        return "" if before.rstrip().endswith((".", "!", "?")) or _CLAUSE_END.search(before) else GAP
    if not after.startswith(" "):
        return GAP
    if before.endswith((".", "!", "?")):
        return f" {GAP}" if _goes_on(after[1]) else ""
    return "" if _CLAUSE_END.search(before) else GAP


def _without_emphasis(text: str) -> str:
    if text.count("'''") % 2:  # otherwise every bold mark has its partner
        text = _ELISION.sub("&#39;", text)
    return _EMPHASIS.sub(lambda marks: "'" if len(marks[0]) == 4 else "", text)


def _tidy_aside(aside: re.Match[str]) -> str:
    """Brackets often held a pronunciation. The sentence is whole without that part of them."""
    parts = [part.strip(" ,") for part in aside[1].split(";")]
    kept = [part for part in parts if part and GAP not in part and not part.endswith(":")]
    if kept == parts and aside[1] == aside[1].strip(" ,"):
        return aside[0]
    return f" ({'; '.join(kept)})" if kept else ""
