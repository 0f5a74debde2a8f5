-- A catch has the processor's watchpoints on one field, so that each write to it is recorded with its stack.
CREATE TABLE catches (
    id          INTEGER PRIMARY KEY,
    world_id    INTEGER NOT NULL,
    object      INTEGER,          -- NULL for a global
    field       TEXT NOT NULL,
    format      INTEGER NOT NULL, -- as in storage/features/trace/trace_value.h
    is_pointer  INTEGER NOT NULL, -- its values are addresses
    is_ordered  INTEGER NOT NULL, -- `porthole catch` asked for it
    only_frame  INTEGER,          -- the one frame that was asked for
    begin_ns    INTEGER NOT NULL,
    begin_frame INTEGER NOT NULL,
    end_ns      INTEGER,
    end_frame   INTEGER,
    ending      TEXT,             -- NULL while it lasts, and where the game crashed or was killed
    note        TEXT,             -- why it failed
    writes      INTEGER NOT NULL DEFAULT 0, -- with those that were dropped or have been cut
    moves       INTEGER NOT NULL DEFAULT 0  -- how often the field has changed its address
);

CREATE TABLE caught_writes (
    id       INTEGER PRIMARY KEY,
    catch_id INTEGER NOT NULL,
    time_ns  INTEGER NOT NULL,
    frame    INTEGER NOT NULL,
    thread   INTEGER NOT NULL,
    stage    TEXT,             -- that the writing thread was in
    old      NOT NULL,         -- a raw number, or text for a vector and for what a number cannot hold
    new      NOT NULL,
    stack_id INTEGER,
    step     INTEGER NOT NULL, -- in the world's write trace
    bits     BLOB NOT NULL     -- the old and then the new value, exactly
);
CREATE INDEX caught_writes_by_catch ON caught_writes (catch_id);
