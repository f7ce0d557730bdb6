"""How a knowledge base's files are read, for every command that reads one."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...common.errors import UserError
from ...common.settings import Settings, option

KB_FORMATS = (
    "table",
    "excel",
    "json",
    "n-triples",
    "turtle",
    "rdf-xml",
    "json-ld",
    "sparql-tsv",
    "sparql-json",
    "sparql-xml",
    "wikidata",
)
_ROLES = (
    *("head", "relation", "tail", "property", "symmetric"),
    *(f"{side}_{detail}" for side in ("head", "tail") for detail in ("id", "aliases", "type")),
    *("entity", "name", "alias", "type", "language"),
)

Named = dict[str, list[str]]  # from a role to the headers or numbers of the columns that the user gave it


@dataclass(frozen=True, kw_only=True)
class KbSettings(Settings):
    """What the files of a knowledge base may not show by themselves."""

    kb_format: str | None = option(
        None,
        help=f"the format of all the KB's files (default: what each shows): {', '.join(KB_FORMATS)}",
        choices=KB_FORMATS,
        metavar="FORMAT",
    )
    kb_columns: Sequence[str] = option(
        (),
        help="which column of a table of facts is which: head=Person relation=Link tail=Place, or without a header "
        "head=1 relation=3 tail=2",
        metavar="ROLE=COLUMN",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.named_columns()

    def named_columns(self) -> Named:
        named: Named = {}
        for item in self.kb_columns:
            role, _, column = map(str.strip, item.partition("="))
            if role not in _ROLES or not column or "=" in column:
                raise UserError(
                    f"--kb-columns takes ROLE=COLUMN with spaces between, such as head=Person tail=Place, not {item!r}."
                    f" The roles are {', '.join(_ROLES)}."
                )
            named.setdefault(role, []).append(column)
        return named
