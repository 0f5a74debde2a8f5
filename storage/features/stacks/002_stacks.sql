-- Call stacks. They form a tree, so a stack that differs from another only in its innermost frame takes one more row.

-- The program and the libraries that some stack has been in. A library that is loaded again elsewhere has two rows.
CREATE TABLE stack_modules (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL,
    path         TEXT NOT NULL,
    build_id     TEXT NOT NULL,    -- hex digits, or "file-..." for a module that was linked without one
    load_address INTEGER NOT NULL,
    first_ns     INTEGER NOT NULL, -- when a stack was first seen in it
    symbols      TEXT              -- what was found: lines, names, missing, rebuilt or unsupported; NULL until then
);

-- A place in the code.
CREATE TABLE stack_places (
    id         INTEGER PRIMARY KEY,
    module_id  INTEGER NOT NULL, -- 0 for an address in no module, and -1 for a frame that was given as text
    address    INTEGER NOT NULL, -- within the module, as addr2line takes it. For text, a hash of it
    is_pending INTEGER NOT NULL, -- its lines have not been looked up yet
    UNIQUE (module_id, address)
);
CREATE INDEX stack_places_pending ON stack_places (module_id) WHERE is_pending;

-- Either text is empty where it is not known.
CREATE TABLE stack_functions (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    file TEXT NOT NULL,
    UNIQUE (name, file)
);

-- The source of a place: one row, and one more for each function that was inlined there. None if nothing is known.
CREATE TABLE stack_lines (
    place_id    INTEGER NOT NULL,
    depth       INTEGER NOT NULL, -- 0 is the innermost function, and the greatest is the one that was not inlined
    function_id INTEGER NOT NULL,
    line        INTEGER,
    PRIMARY KEY (place_id, depth)
) WITHOUT ROWID;

-- A stack's id is that of its innermost node.
CREATE TABLE stack_nodes (
    id        INTEGER PRIMARY KEY,
    caller_id INTEGER NOT NULL, -- always below `id`. 0 for the outermost frame, and -1 where more were left out
    place_id  INTEGER NOT NULL,
    UNIQUE (caller_id, place_id)
);

-- The stacks of rows in `log_lines` and in `timeline`.
CREATE TABLE log_stacks (
    seq      INTEGER PRIMARY KEY,
    stack_id INTEGER NOT NULL
);
CREATE TABLE event_stacks (
    seq      INTEGER PRIMARY KEY,
    stack_id INTEGER NOT NULL
);

-- The latest fault of each of a few threads. The game may have survived it; log_state says whether it crashed.
CREATE TABLE stack_faults (
    thread   INTEGER PRIMARY KEY,
    serial   INTEGER NOT NULL, -- it grows with each fault
    stack_id INTEGER NOT NULL
);

-- One row for a session that has a crash. A line that recovery has added has no thread, and is of the latest fault.
CREATE VIEW crash AS
SELECT l.seq, l.time_ns, substr(l.text, 1, instr(l.text || char(10), char(10)) - 1) AS cause,
       coalesce(l.thread, f.thread) AS thread, f.stack_id
FROM log_state s
JOIN log_lines l ON l.seq = s.crash_seq
LEFT JOIN stack_faults f ON instr(l.text, char(10) || '#0 ')
 AND f.thread = coalesce(l.thread, (SELECT thread FROM stack_faults ORDER BY serial DESC LIMIT 1));

-- The frames of the crash, and of each log line, event and span that has a stack. Depth 0 is the innermost call.
CREATE VIEW error_frames AS
WITH RECURSIVE error_nodes AS (
    SELECT 'crash' AS kind, seq, 0 AS depth, stack_id AS node_id FROM crash
    UNION ALL SELECT 'log', seq, 0, stack_id FROM log_stacks WHERE seq IN (SELECT seq FROM log_lines)
    UNION ALL SELECT 'event', seq, 0, stack_id FROM event_stacks WHERE seq IN (SELECT seq FROM timeline)
    UNION ALL SELECT w.kind, w.seq, w.depth + 1, n.caller_id
    FROM error_nodes w JOIN stack_nodes n ON n.id = w.node_id WHERE n.caller_id BETWEEN 1 AND n.id - 1
)
SELECT w.kind, w.seq, w.depth, coalesce(l.depth, 0) AS inline_depth, nullif(f.name, '') AS function,
       nullif(f.file, '') AS file, l.line, m.name AS module,
       CASE WHEN p.module_id >= 0 THEN printf('0x%x', p.address) END AS address
FROM error_nodes w
JOIN stack_nodes n ON n.id = w.node_id
JOIN stack_places p ON p.id = n.place_id
LEFT JOIN stack_modules m ON m.id = p.module_id
LEFT JOIN stack_lines l ON l.place_id = p.id
LEFT JOIN stack_functions f ON f.id = l.function_id;
