-- What replay needs to carry on with the journal's zones after a failed commit or a kill. Both tables are emptied when
-- the session ends.

-- The row of `zone_sites` that each of the game's ids stands for.
CREATE TABLE journal_zone_sites (
    id      INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL
);

-- How far each thread's words have been read.
CREATE TABLE journal_zone_streams (
    id       INTEGER PRIMARY KEY,
    position BLOB NOT NULL, -- a stream_position
    open_ids BLOB NOT NULL, -- the game's ids of the open zones, outermost first, at two bytes each
    texts    BLOB NOT NULL  -- the texts that those have so far
);
