-- What can hang on a timeline row, and the names that have been marked as seen.

-- A message's sender, target, tags, amount and payload, as JSON.
CREATE TABLE timeline_payloads (
    seq     INTEGER PRIMARY KEY,
    payload TEXT NOT NULL
);

-- Each belongs to a timeline row or to a note.
CREATE TABLE attachments (
    id         INTEGER PRIMARY KEY,
    seq        INTEGER,
    note_id    INTEGER,
    name       TEXT NOT NULL,
    media_type TEXT NOT NULL,
    data       BLOB NOT NULL
);
CREATE INDEX attachments_by_seq ON attachments (seq);

-- Names that came up by themselves are in `lanes` and `providers`.
CREATE TABLE seen_marks (
    kind TEXT NOT NULL, -- category, source or channel
    name TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
