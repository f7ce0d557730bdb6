"""What the pages refer to exists: links, anchors, commands and options."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from .commands import IS_COMMAND, actions, command_lines, parser_of
from .manual import PAGES, Page
from .miniature import NOT_RUN, ONLY_PARSED, REPLACED, listed

each_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)


def in_blocks(page):
    return [line for block in page.blocks if block.language == "bash" for line in command_lines(block.text)]


def in_prose(page):
    return [span for span in page.spans if IS_COMMAND.match(span)]


@each_page
def test_links_resolve(page):
    for link in map(urlsplit, page.links):
        if not link.scheme:
            target = page.path.parent / unquote(link.path) if link.path else page.path
            assert target.exists(), link.geturl()
            assert not link.fragment or unquote(link.fragment) in Page(target).anchors, link.geturl()


def test_the_readme_links_to_every_page():
    readme = PAGES["readme"]
    linked = {readme.path.parent / urlsplit(link).path for link in readme.links}
    assert [page.path.name for page in PAGES.values() if page.path not in linked] == ["README.md"]


@each_page
def test_commands_in_blocks_that_are_not_run_parse(page):
    for line in in_blocks(page):
        if listed(ONLY_PARSED, line):
            parser, arguments = parser_of(line)
            parser.parse_args(arguments)


@each_page
def test_commands_in_the_prose_parse(page):
    for line in in_prose(page):
        if not listed(NOT_RUN, line):
            parser, arguments = parser_of(line)
            for action in actions(parser):  # prose leaves things out, and writes N for a number
                action.required, action.type = False, None
                action.nargs = {None: "?", "+": "*"}.get(action.nargs, action.nargs)
            parser.parse_args([word for word in arguments if word != "--help"])


@each_page
def test_options_in_the_prose_exist(page):
    """An option on its own belongs to disrex, or to a benchmark that the page names."""
    programs = ["disrex stats", *(line for line in in_blocks(page) + in_prose(page) if "-m benchmarks." in line)]
    known = {name for line in programs for action in actions(parser_of(line)[0]) for name in action.option_strings}
    mentions = " ".join(span for span in page.spans if not IS_COMMAND.match(span))
    assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", mentions)) - known == set()


def test_every_departure_is_still_needed():
    examples = [
        example
        for page in PAGES.values()
        for example in (*in_blocks(page), *page.spans, *(part for block in page.blocks for part in block))
    ]
    assert [
        rule for rule in NOT_RUN | ONLY_PARSED | REPLACED if not any(listed([rule], text) for text in examples)
    ] == []
