"""Small knowledge bases, opened from a few lines."""

from disrex.dataset_script.kb import KbSettings, open_knowledge_base

_FACTS = """
    SELECT h.{0}, predicate, t.{0} FROM facts JOIN entities h ON h.entity = head JOIN entities t ON t.entity = tail
"""


def query_kb(folder, files, query, **settings):
    """`files` are written first, unless their content is None."""
    for name, content in files.items():
        if content is not None:
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with open_knowledge_base([folder / name for name in files], ["en"], settings=KbSettings(**settings)) as kb:
        return set(kb._db.execute(query).fetchall())


def kb_facts(folder, files, by="name", **settings):
    """{(head, predicate, tail)}, with the entities by their name or id."""
    return query_kb(folder, files, _FACTS.format(by), **settings)


def kb_names(folder, files, **settings):
    """All that would link in a text."""
    return {label for (label,) in query_kb(folder, files, "SELECT label FROM labels", **settings)}
