"""What is counted on the way from files of text to a dataset.

The values are printed, and stored in a dataset's record. So a member may be renamed, but its value must stay.
"""

import enum


class Counted(enum.StrEnum):
    """What a step found or kept."""

    ALIASES = "aliases"
    FILES = "files"
    DOCUMENTS = "documents"
    OWN_NAMES = "documents with their own spans"
    SENTENCES = "sentences"
    CANDIDATES = "sentences with two aliases"
    LINKED_SENTENCES = "linked sentences"
    PAIRED_SENTENCES = "sentences with a pair"  # in an extraction
    BAGS = "bags"
    KEPT_BAGS = "bags kept"
    CUT_SENTENCES = "sentences cut from large bags"
    PASSAGES = "passages with two aliases"
    KEPT_PASSAGES = "passages kept"


class Skipped(enum.StrEnum):
    """Why a file, a document, a sentence or a bag went no further."""

    STRAY_FILE = "skipped: not a file of text"
    FAULTY_FILE = "skipped: unreadable file"
    SCANNED_PAGE = "skipped: PDF page without text"
    NOT_AN_ARTICLE = "skipped: not an article"
    REDIRECT = "skipped: redirect"
    NESTED_TOO_DEEPLY = "skipped: nested too deeply"
    NO_TEXT = "skipped: no text"
    TOO_LONG = "skipped: too long"
    WIKI_MARKUP = "skipped: wiki markup"
    MISSING_WORDS = "skipped: unknown template or formula"
    FEW_ALIASES = "skipped: fewer than two aliases"
    REPEATED = "skipped: repeated"
    FEW_ENTITIES = "skipped: fewer than two entities"
    MANY_ENTITIES = "skipped: too many entities"
    IN_EARLIER_SPLIT = "skipped: pair met in an earlier split"
    RELATION_LEFT_OUT = "skipped: relation left out"
    RELATION_OVER_CAP = "skipped: relation over its cap"
    NA_OVER_SHARE = "skipped: NA over its share"
