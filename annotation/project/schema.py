"""A project's tables. A new project starts in format 1 and is upgraded like any other, so all have the same shape."""

FORMAT_VERSION = 2

FORMAT_1 = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    language TEXT,
    data TEXT,
    sampled INTEGER NOT NULL,  -- whether it belongs in the export; a gold item can
    role TEXT NOT NULL CHECK (role IN ('task', 'quiz', 'hidden', 'imported')),  -- imported: a report's test question
    gold INTEGER CHECK ((gold IS NULL) = (role = 'task')),
    missing INTEGER NOT NULL  -- trusted judgments still wanted; the triggers keep it
);
CREATE INDEX items_by_key ON items (key);
CREATE INDEX queue ON items (language, id) WHERE role = 'task' AND missing > 0;
CREATE INDEX items_by_role ON items (language, role, missing);
CREATE INDEX gold_items ON items (gold) WHERE gold NOT NULL;

CREATE TABLE annotators (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    token TEXT UNIQUE,
    languages TEXT NOT NULL DEFAULT '[]',
    flagged INTEGER NOT NULL DEFAULT 0,  -- by an imported report
    tainted INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    annotator INTEGER NOT NULL REFERENCES annotators,
    language TEXT NOT NULL,
    is_quiz INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'released')),
    expires REAL NOT NULL,
    score REAL,  -- of a quiz
    passed INTEGER
);
CREATE INDEX pages_by_annotator ON pages (annotator);
CREATE UNIQUE INDEX one_open_page ON pages (annotator) WHERE state = 'open';

CREATE TABLE slots (
    page INTEGER NOT NULL REFERENCES pages,
    position INTEGER NOT NULL,
    item INTEGER NOT NULL REFERENCES items,
    PRIMARY KEY (page, position)
);
CREATE INDEX slots_by_item ON slots (item);

CREATE TABLE judgments (
    annotator INTEGER NOT NULL REFERENCES annotators,
    item INTEGER NOT NULL REFERENCES items,
    answer INTEGER NOT NULL,
    page INTEGER REFERENCES pages,  -- NULL if imported
    PRIMARY KEY (annotator, item)
) WITHOUT ROWID;

-- Every judgment, with whether it came from a quiz and whether it counts.
CREATE VIEW answers AS
SELECT j.annotator, j.item, j.answer, i.gold, coalesce(p.is_quiz, 0) AS in_quiz,
    NOT a.tainted AND coalesce(p.passed, 1) AS trusted
FROM judgments j JOIN items i ON i.id = j.item JOIN annotators a ON a.id = j.annotator
LEFT JOIN pages p ON p.id = j.page;

CREATE TRIGGER judged AFTER INSERT ON judgments WHEN NOT (SELECT tainted FROM annotators WHERE id = new.annotator)
BEGIN
    UPDATE items SET missing = missing - 1 WHERE id = new.item;
END;

CREATE TRIGGER trust_changed AFTER UPDATE OF tainted ON annotators WHEN new.tainted != old.tainted
BEGIN
    UPDATE items SET missing = missing + new.tainted - old.tainted
    WHERE id IN (SELECT item FROM judgments WHERE annotator = new.id);
    UPDATE pages SET state = 'released' WHERE annotator = new.id AND state = 'open';
END;
"""

TO_FORMAT_2 = (
    # The item that reads the same, and is asked in this one's place.
    "ALTER TABLE items ADD same_as INTEGER REFERENCES items",
    # Trusted true answers less false ones. The triggers keep it.
    "ALTER TABLE items ADD lean INTEGER NOT NULL DEFAULT 0",
    # Whether the crowd decides it. A withdrawn gold item from outside the sample is a task that is not asked.
    "ALTER TABLE items ADD asked INTEGER AS (role = 'task' AND sampled AND same_as IS NULL)",
    # The judgments that the queue seeks: those missing, or one more to settle a tie.
    "ALTER TABLE items ADD wanted INTEGER AS (iif(asked, max(missing, lean = 0), 0))",
    "DROP INDEX queue",
    "CREATE INDEX queue ON items (language, id) WHERE wanted > 0",
    # What the annotator has yet to be told, and about which page.
    "ALTER TABLE annotators ADD notice TEXT",
    "ALTER TABLE annotators ADD notice_page INTEGER REFERENCES pages",
    # A page waits while its annotator works in another language: a new one would differ only in its gold item.
    "DROP INDEX one_open_page",
    "CREATE UNIQUE INDEX one_open_page ON pages (annotator, language) WHERE state = 'open'",
    "DROP TRIGGER judged",
    """
    CREATE TRIGGER judged AFTER INSERT ON judgments WHEN NOT (SELECT tainted FROM annotators WHERE id = new.annotator)
    BEGIN
        UPDATE items SET missing = missing - 1, lean = lean + iif(new.answer, 1, -1) WHERE id = new.item;
    END
    """,
    "DROP TRIGGER trust_changed",
    """
    CREATE TRIGGER trust_changed AFTER UPDATE OF tainted ON annotators WHEN new.tainted != old.tainted
    BEGIN
        UPDATE items SET missing = missing - iif(new.tainted, -1, 1), lean = lean + iif(new.tainted = j.answer, -1, 1)
        FROM judgments j LEFT JOIN pages p ON p.id = j.page
        WHERE j.annotator = new.id AND j.item = items.id AND coalesce(p.passed, 1);
        UPDATE pages SET state = 'released' WHERE annotator = new.id AND state = 'open';
    END
    """,
)
