/* Cutting stacks. A stack has no time of its own, and stays for as long as some row refers to it. */
#include "storage/features/stacks/samples.h"

/* Collects the id of every stack that a row refers to. */
static void find_used_stacks(db *file, id_set *used)
{
    sqlite3_stmt *row =
        DB_QUERY(file, "SELECT stack_id FROM log_stacks UNION SELECT stack_id FROM event_stacks"
                       " UNION SELECT stack_id FROM stack_faults UNION SELECT stack_id FROM sample_points"
                       " UNION SELECT stack_id FROM caught_writes");
    while (db_next(file, row)) {
        id_set_add(file, used, sqlite3_column_int64(row, 0));
    }
}

static void delete_node(const cut_step *step, db_value id)
{
    DB_RUN(step->file, "DELETE FROM stack_nodes WHERE id = ?", id);
}

static void delete_place(const cut_step *step, db_value id)
{
    DB_RUN(step->file, "DELETE FROM stack_lines WHERE place_id = ?", id);
    DB_RUN(step->file, "DELETE FROM stack_places WHERE id = ?", id);
}

static void delete_function(const cut_step *step, db_value id)
{
    DB_RUN(step->file, "DELETE FROM stack_functions WHERE id = ?", id);
}

/* Nodes go before their callers and their places, so that the tree is whole at each commit on the way. */
static void tidy(cutter *self)
{
    db *file = self->file;
    cut_step step = {.owner = self, .file = file};
    DB_RUN(file, "DELETE FROM log_stacks WHERE seq NOT IN (SELECT seq FROM log_lines)");
    DB_RUN(file, "DELETE FROM event_stacks WHERE seq NOT IN (SELECT seq FROM timeline)");
    id_set used = {0};
    find_used_stacks(file, &used);
    sqlite3_stmt *unused = DB_QUERY(file,
                                    "WITH RECURSIVE kept (id) AS (SELECT id FROM stack_nodes WHERE accepts(?, id)"
                                    " UNION SELECT caller_id FROM kept JOIN stack_nodes USING (id))"
                                    " SELECT id FROM stack_nodes WHERE id NOT IN kept ORDER BY id DESC",
                                    id_set_bind(&used));
    cut_each_row(&step, unused, delete_node);
    id_set_free(&used);
    cut_each(&step, "SELECT id FROM stack_places WHERE id NOT IN (SELECT place_id FROM stack_nodes)", delete_place);
    cut_each(&step, "SELECT id FROM stack_functions WHERE id NOT IN (SELECT function_id FROM stack_lines)",
             delete_function);
}

/* Only a trim deletes modules, as a running game records each just once. */
static void trim(cut_range *range)
{
    DB_RUN(range->file, "DELETE FROM stack_faults WHERE thread IS NOT (SELECT thread FROM crash)");
    samples_trim(range);
    tidy(range->owner);
    DB_RUN(range->file, "DELETE FROM stack_modules WHERE id NOT IN (SELECT module_id FROM stack_places)");
}

const cut_feature stacks_cut = {
    .parts = sample_parts,
    .tidy = tidy,
    .trim = trim,
};
