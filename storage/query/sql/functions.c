/* A guarded function estimates its work from its arguments, and then has SQLite's own do it, on a second connection
 * where that is not hidden. */
#include "query/sql/functions.h"

#include "base/text.h"

#include <math.h>

enum { MAX_STEPS = 1 << 27, STEPS_BETWEEN_CHECKS = 1 << 16, MAX_ARGUMENTS = 127, JSON_SUBTYPE = 'J' };

/* Each takes time and memory in proportion to its arguments and its result. */
static const char plain_functions[] =
    " abs acos acosh asin asinh atan atan2 atanh avg ceil ceiling char coalesce concat concat_ws cos cosh count"
    " cume_dist current_date current_time current_timestamp date datetime degrees dense_rank exp first_value floor"
    " group_concat hex if ifnull iif json json_array json_array_length json_error_position json_extract json_insert"
    " json_object json_quote json_remove json_replace json_set json_type json_valid julianday lag last_value lead"
    " length likelihood likely ln log log10 log2 lower max min mod nth_value ntile nullif octet_length percent_rank pi"
    " pow power quote radians random randomblob rank round row_number sign sin sinh sqlite_source_id sqlite_version"
    " sqrt strftime string_agg substr substring sum tan tanh time timediff total trunc typeof unicode unixepoch"
    " unlikely upper zeroblob -> ->>"
    " listed "; /* which the `writes` table uses */

typedef double work_estimate(int count, sqlite3_value **values);

/* Each place in one argument is compared with all of the other. */
static double search_steps(int count, sqlite3_value **values)
{
    double steps = count < 2 ? 0 : 1;
    for (int i = 0; i < count && i < 2; i++) {
        int type = sqlite3_value_type(values[i]);
        steps *= type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_bytes(values[i]) : JSON_NUMBER_SIZE;
    }
    return steps;
}

/* Padding goes on to the width or precision, even after the result has become too long. */
static double printf_steps(int count, sqlite3_value **values)
{
    double steps = 0;
    int next = 1;
    const char *at = count > 0 ? (const char *)sqlite3_value_text(values[0]) : NULL;
    while (at != NULL && (at = strchr(at, '%')) != NULL) {
        double number = 0;
        for (at++; *at != '\0' && strchr("0123456789-+ #!,.*l", *at) != NULL; at++) {
            bool is_digit = *at >= '0' && *at <= '9';
            steps += is_digit ? 0 : number;
            steps += *at == '*' && next < count ? fabs((double)sqlite3_value_int64(values[next++])) : 0;
            number = is_digit ? number * 10 + (*at - '0') : 0;
        }
        steps += number;
        next += *at != '%' && *at != 'n' && next < count;
        at += *at != '\0';
    }
    return steps * 8; /* a character takes as long to pad as several to compare */
}

static int match_like(const char *pattern, const char *text)
{
    return sqlite3_strlike(pattern, text, 0);
}

static int match_glob(const char *pattern, const char *text)
{
    return sqlite3_strglob(pattern, text);
}

typedef struct guarded_function {
    const char *name;
    int argument_count;
    work_estimate *estimate;
    int (*match)(const char *pattern, const char *text); /* a quicker way for text, or NULL */
    const char *brackets; /* in place of `estimate`, for an aggregate of JSON. SQLite's own grow with no limit */
} guarded_function;

static const guarded_function guarded_functions[] = {
    {"instr", 2, .estimate = search_steps},
    {"replace", 3, .estimate = search_steps},
    {"like", 2, .estimate = search_steps, .match = match_like},
    {"like", 3, .estimate = search_steps},
    {"glob", 2, .estimate = search_steps, .match = match_glob},
    {"trim", 2, .estimate = search_steps},
    {"ltrim", 2, .estimate = search_steps},
    {"rtrim", 2, .estimate = search_steps},
    {"json_patch", 2, .estimate = search_steps},
    {"printf", -1, .estimate = printf_steps},
    {"format", -1, .estimate = printf_steps},
    {"json_group_array", 1, .brackets = "[]"},
    {"json_group_object", 2, .brackets = "{}"},
};

/* One of those, on one connection. */
typedef struct guard {
    const guarded_function *function;
    db *file;
    sqlite3_stmt *calls[MAX_ARGUMENTS + 1]; /* by the count of arguments */
} guard;

static void free_guard(void *user)
{
    guard *self = user;
    for (size_t i = 0; i < COUNT_OF(self->calls); i++) {
        sqlite3_finalize(self->calls[i]);
    }
    free(self);
}

static int prepare_call(guard *self, const char *name, int count)
{
    buffer sql = {0};
    buffer_printf(&sql, "SELECT \"%s\"(", name);
    for (int i = 0; i < count; i++) {
        buffer_append_text(&sql, i > 0 ? ", ?" : "?");
    }
    buffer_append_char(&sql, ')');
    int code = sqlite3_prepare_v2(self->file->unguarded, buffer_text(&sql), -1, &self->calls[count], NULL);
    buffer_free(&sql);
    return code;
}

/* The statement, at its one row, for end_call. NULL where it has failed, which is then the result. */
static sqlite3_stmt *begin_call(sqlite3_context *context, const char *name, int count, sqlite3_value **values)
{
    guard *self = sqlite3_user_data(context);
    sqlite3 *unguarded = self->file->unguarded;
    sqlite3_limit(unguarded, SQLITE_LIMIT_LENGTH, sqlite3_limit(self->file->handle, SQLITE_LIMIT_LENGTH, -1));
    int code = self->calls[count] != NULL ? SQLITE_OK : prepare_call(self, name, count);
    for (int i = 0; i < count && code == SQLITE_OK; i++) {
        code = sqlite3_bind_value(self->calls[count], i + 1, values[i]);
    }
    if (code == SQLITE_OK && (code = sqlite3_step(self->calls[count])) == SQLITE_ROW) {
        return self->calls[count];
    }
    sqlite3_result_error(context, sqlite3_errmsg(unguarded), -1);
    sqlite3_result_error_code(context, code);
    sqlite3_reset(self->calls[count]);
    return NULL;
}

static void end_call(sqlite3_stmt *call)
{
    if (call != NULL) {
        sqlite3_reset(call);
        sqlite3_clear_bindings(call);
    }
}

static void run_guarded(sqlite3_context *context, int count, sqlite3_value **values)
{
    const guard *self = sqlite3_user_data(context);
    double steps = self->function->estimate(count, values);
    if (steps > MAX_STEPS || count > MAX_ARGUMENTS) {
        fail_with(&self->file->failure, FAILURE_TOO_LARGE,
                  "one call of %s() could pass the limit of %d million steps; give it shorter arguments",
                  self->function->name, MAX_STEPS / 1000000);
        sqlite3_result_error_toobig(context);
    } else if (steps > STEPS_BETWEEN_CHECKS && self->file->should_stop != NULL &&
               self->file->should_stop(self->file->owner)) {
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
    } else if (self->function->match != NULL && sqlite3_value_type(values[0]) == SQLITE_TEXT &&
               sqlite3_value_type(values[1]) == SQLITE_TEXT) {
        sqlite3_result_int(context, self->function->match((const char *)sqlite3_value_text(values[0]),
                                                          (const char *)sqlite3_value_text(values[1])) == 0);
    } else {
        sqlite3_stmt *call = begin_call(context, self->function->name, count, values);
        if (call != NULL) {
            sqlite3_result_value(context, sqlite3_column_value(call, 0));
        }
        end_call(call);
    }
}

/* Binding a value loses the mark that says it is JSON already. */
static bool append_json(sqlite3_context *context, buffer *out, sqlite3_value *value, bool is_key)
{
    bool is_json = !is_key && sqlite3_value_subtype(value) == JSON_SUBTYPE;
    sqlite3_stmt *call = is_json ? NULL : begin_call(context, "json_quote", 1, &value);
    const char *text = call != NULL ? db_column_text(call, 0) : text_or((const char *)sqlite3_value_text(value), "");
    const char *quote = is_key && *text != '"' ? "\"" : "";
    buffer_printf(out, "%s%s%s%s", quote, text, quote, is_key ? ":" : "");
    end_call(call);
    return is_json || call != NULL;
}

static void add_to_json(sqlite3_context *context, int count, sqlite3_value **values)
{
    const guard *self = sqlite3_user_data(context);
    buffer *json = sqlite3_aggregate_context(context, sizeof *json);
    if (json == NULL) {
        sqlite3_result_error_nomem(context);
        return;
    }
    buffer_append(json, json->size == 0 ? self->function->brackets : ",", 1);
    for (int i = 0; i < count && append_json(context, json, values[i], i + 1 < count); i++) {
    }
    if (json->failed || json->size > (size_t)sqlite3_limit(self->file->handle, SQLITE_LIMIT_LENGTH, -1)) {
        sqlite3_result_error_toobig(context);
    }
}

static void finish_json(sqlite3_context *context)
{
    const guard *self = sqlite3_user_data(context);
    buffer empty = {0};
    buffer *json = sqlite3_aggregate_context(context, 0);
    json = json != NULL ? json : &empty;
    buffer_append_text(json, self->function->brackets + (json->size > 0));
    sqlite3_result_text(context, buffer_text(json), -1, SQLITE_TRANSIENT);
    sqlite3_result_subtype(context, JSON_SUBTYPE);
    buffer_free(json);
}

static void add_guard(db *file, const guarded_function *function)
{
    enum { USES_SUBTYPES = 0x1100000 }; /* SQLITE_SUBTYPE, and SQLITE_RESULT_SUBTYPE of later versions */
    guard *self = malloc(sizeof *self);
    if (self == NULL) {
        fail_out_of_memory(&file->failure);
        return;
    }
    *self = (guard){function, .file = file};
    bool is_aggregate = self->function->brackets != NULL;
    if (sqlite3_create_function_v2(file->handle, function->name, function->argument_count,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS | USES_SUBTYPES, self,
                                   is_aggregate ? NULL : run_guarded, is_aggregate ? add_to_json : NULL,
                                   is_aggregate ? finish_json : NULL, free_guard) != SQLITE_OK) {
        db_fail(file);
    }
}

bool sql_guard_functions(db *file)
{
    if (file->has_guards) {
        return db_ok(file);
    }
    if (file->unguarded == NULL &&
        sqlite3_open_v2(":memory:", &file->unguarded, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        return fail_out_of_memory(&file->failure);
    }
    for (size_t i = 0; i < COUNT_OF(guarded_functions); i++) {
        add_guard(file, &guarded_functions[i]);
    }
    file->has_guards = db_ok(file);
    return db_ok(file);
}

bool sql_function_is_allowed(const char *name)
{
    char word[64];
    sqlite3_snprintf(sizeof word, word, " %s ", name);
    bool is_allowed = text_contains(plain_functions, word);
    for (size_t i = 0; i < COUNT_OF(guarded_functions); i++) {
        is_allowed |= sqlite3_stricmp(guarded_functions[i].name, name) == 0;
    }
    return is_allowed;
}
