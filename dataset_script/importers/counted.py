"""What an import counts. Datasets store these words, and the command prints them."""

GROUP = "lines"  # under which they stand in a dataset's funnel

SENTENCES = "read"
DOCUMENTS = "read as documents"
WITH_EMPTY_MENTION = "read with an empty mention"

EVENTS = "skipped: events and their relations"
FACTS_ACROSS_PASSAGES = "skipped: facts whose entities share no passage"
INVALID = "skipped: invalid"
INVALID_FILES = "skipped: files without a valid line"
MISMARKED = "skipped: mentions that are not at their offsets"
NOT_ACCEPTED = "skipped: tasks that were not accepted"
SELF_RELATIONS = "skipped: relations of an entity with itself"
