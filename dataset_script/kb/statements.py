"""What every reader of a knowledge base gives."""

import pyarrow as pa

from ...common.errors import UserError
from ...common.languages import language_of_tag

# kind        subject    predicate   object
# label       resource   language    its name       (the language is empty where the KB gives none)
# alias       resource   language    another name
# same        resource               resource
# redirect    resource               its target
# fact        resource   predicate   resource
# raw         resource   predicate   resource       (a fact whose predicate is no relation by default)
# type        resource               a type's name, as a table writes it
# instance    resource               its class
# subclass    class                  the class above it
# inverse     predicate              predicate      (a symmetric one is its own inverse)
# one-way     a predicate that is declared not to be symmetric
# schema      a class or predicate
# named       a resource that a table gives by its name and without an id
# id          a resource that a table gives by an id, and by no other name
# key         resource               its name       (it is a mere id, though facts may give it as if a name)
# relation    predicate              its name
# ambiguous   a disambiguation page
STATEMENTS = pa.schema([(name, pa.string()) for name in ("kind", "subject", "predicate", "object")])
Statement = tuple[str, str, str, str]


class EmptyKbError(UserError):
    """The statements hold no name, or no fact."""


def primary_language(tag: str | None) -> str:
    """`de` for `de-CH`. Empty for a name that holds in every language."""
    return "" if tag in (None, "mul", "und") else language_of_tag(tag)
