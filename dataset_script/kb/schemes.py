"""Making one IRI of two that differ only in http and https. That takes a look at all the files together."""

from collections.abc import Sequence
from pathlib import Path

from ..jobs.database import Database, scalar, view_files


def view_statements(db: Database, files: Sequence[Path]) -> None:
    """Create the view `statements`. An IRI keeps its https unless the knowledge base also writes it with http."""
    view_files(db, "written_statements", files)
    db.execute("""
        CREATE VIEW terms AS SELECT unnest([subject, predicate, object]) AS term FROM written_statements;
        CREATE TABLE secure AS
        SELECT DISTINCT term AS https, 'http' || term[6:] AS http FROM terms WHERE starts_with(term, 'https://');
    """)
    if scalar(db, "SELECT count(*) FROM secure"):
        db.execute("DELETE FROM secure WHERE http NOT IN (SELECT term FROM terms SEMI JOIN secure ON term = http)")
    if not scalar(db, "SELECT count(*) FROM secure"):
        db.execute("CREATE VIEW statements AS FROM written_statements")
        return
    db.execute("""
        CREATE VIEW statements AS
        SELECT kind, coalesce(s.http, subject) AS subject, coalesce(p.http, predicate) AS predicate,
            coalesce(o.http, object) AS object
        FROM written_statements LEFT JOIN secure s ON s.https = subject LEFT JOIN secure p ON p.https = predicate
        LEFT JOIN secure o ON o.https = object
    """)
