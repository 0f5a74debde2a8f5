-- The session itself, and what every kind of record refers to: worlds, frames, objects and call sites.
-- Times are nanoseconds from the session's start. A game's object id is stored as its 64 bits, so it may look negative.

-- One row.
CREATE TABLE session (
    id              TEXT NOT NULL,              -- 32 hex digits, which also name the journal
    app             TEXT NOT NULL,
    build           TEXT NOT NULL,
    platform        TEXT NOT NULL,
    version         TEXT NOT NULL,              -- of the Porthole that recorded it
    started_unix_ns INTEGER NOT NULL,
    begin_ns        INTEGER NOT NULL DEFAULT 0, -- above 0 once older time has been cut away
    end_ns          INTEGER NOT NULL DEFAULT 0, -- how far the file has got
    ended           TEXT,                       -- clean, crashed, killed, copied, trimmed or imported; NULL until then
    dropped         INTEGER NOT NULL DEFAULT 0,
    spans_refused   INTEGER NOT NULL DEFAULT 0,
    pinned          INTEGER NOT NULL DEFAULT 0  -- it is never removed to make way for newer ones
);

-- The size cap has cut each of these parts of the session up to this time.
CREATE TABLE cuts (
    part    TEXT PRIMARY KEY, -- timeline, logs, snapshots, reports, names, shapes, writes or frames
    time_ns INTEGER NOT NULL
) WITHOUT ROWID;

-- Records that were lost between two times, by the kind of record.
CREATE TABLE drops (
    id      INTEGER PRIMARY KEY,
    kind    INTEGER NOT NULL,
    from_ns INTEGER NOT NULL,
    to_ns   INTEGER NOT NULL,
    count   INTEGER NOT NULL
);

CREATE TABLE worlds (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    role        TEXT NOT NULL,              -- standalone, server, listen_server or client
    begin_ns    INTEGER NOT NULL,
    end_ns      INTEGER,
    capacity    INTEGER,                    -- how many timeline rows it keeps
    first_seq   INTEGER NOT NULL DEFAULT 0, -- rows before this went to keep that capacity
    counted_seq INTEGER NOT NULL DEFAULT 0, -- rows from first_seq up to this number kept_rows
    kept_rows   INTEGER NOT NULL DEFAULT 0,
    cleared_seq INTEGER NOT NULL DEFAULT 0, -- rows before this are hidden, but still here
    cleared_ns  INTEGER
);

-- A frame runs from one ph_tick to the next. `tick` only grows; `frame` is the game's number, and may jump or repeat.
CREATE TABLE frames (
    world_id INTEGER NOT NULL,
    tick     INTEGER NOT NULL,
    frame    INTEGER NOT NULL,
    begin_ns INTEGER NOT NULL,
    end_ns   INTEGER NOT NULL,
    PRIMARY KEY (world_id, tick)
) WITHOUT ROWID;
CREATE INDEX frames_by_time ON frames (world_id, end_ns);
CREATE INDEX frames_by_number ON frames (world_id, frame);

-- What an object is called from from_ns on. A life's first name counts from the life's start, born_ns.
-- ph_forget starts a new life, with a NULL name.
CREATE TABLE object_names (
    id       INTEGER PRIMARY KEY,
    world_id INTEGER NOT NULL,
    object   INTEGER NOT NULL,
    from_ns  INTEGER NOT NULL,
    born_ns  INTEGER NOT NULL,
    class    TEXT,
    name     TEXT,
    UNIQUE (world_id, object, from_ns)
);

CREATE TABLE sites (
    id   INTEGER PRIMARY KEY,
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    UNIQUE (file, line)
);

-- What recovery needs to carry on where the writer stopped. Both are empty once the session has ended.
CREATE TABLE journal_progress (
    id        INTEGER PRIMARY KEY CHECK (id = 1),
    commits   INTEGER NOT NULL,
    positions BLOB NOT NULL, -- how far each chunk has been read
    drops     BLOB NOT NULL  -- the journal's drop counters, as far as they are in `drops`
);
CREATE TABLE journal_sites (
    id       INTEGER PRIMARY KEY,
    site_id  INTEGER,
    source   TEXT NOT NULL,
    category TEXT NOT NULL,
    format   BLOB NOT NULL
);
