-- The fields of each layout, and how people read their values. A column's or a global's layout is ''.
-- Which objects have a layout is traced as a field of its own, whose name is the layout's in parentheses.
CREATE TABLE trace_styles (
    world_id    INTEGER NOT NULL,
    layout      TEXT NOT NULL,
    field       TEXT NOT NULL,
    position    INTEGER NOT NULL, -- among the layout's fields
    format      INTEGER NOT NULL, -- as in storage/features/trace/trace_value.h
    flags       INTEGER NOT NULL, -- the FIELD_ bits in storage/features/trace/trace_records.h
    scale       REAL NOT NULL,    -- 0 for none
    unit        TEXT NOT NULL,
    value_names TEXT NOT NULL,
    bit_names   TEXT NOT NULL,
    is_global   INTEGER NOT NULL, -- a global and a column may have the same name
    PRIMARY KEY (world_id, layout, field, is_global)
);
