"""What is counted while a knowledge base is read. Datasets store these words, and a build prints them."""

GROUP = "kb"  # under which they stand in a dataset's funnel

ROWS = "rows"
TRIPLES = "triples"
ITEMS = "items"

BLANK_NODE = "skipped: blank node"
BOOKKEEPING = "skipped: page link or bookkeeping"
BORROWED_TYPE = "skipped: type that DBpedia borrows"
DEPRECATED = "skipped: deprecated"
EMPTY_CELL = "skipped: empty cell"
EMPTY_LABEL = "skipped: empty label"
LITERAL_VALUE = "skipped: literal value"
NOT_AN_ITEM = "skipped: not an item"
OTHER_LANGUAGE = "skipped: label in another language"
STRAY_ALIAS = "skipped: alias of an unknown entity"
SYNTAX_ERROR = "skipped: syntax error"
VALUE_IS_NO_ITEM = "skipped: value is no item"
