/* The findings of query_why, which point out likely causes of a bug: where a NaN first appeared, a field that stopped
 * changing, and a field that several stages write. */
#include "storage/base/text.h"
#include "storage/features/trace/why.h"

#include <inttypes.h>

/* A field "usually changes" if it did in at least MIN_USUAL_PASSES passes, and in USUAL_PERCENT of those that count. */
enum { MIN_USUAL_PASSES = 3, USUAL_PERCENT = 80, MAX_WRITERS = 8 };

/* Starts a finding about `write`. end_finding adds its text. */
static cJSON *begin_finding(inquiry *self, cJSON *findings, const char *kind, const char *field,
                            const trace_write *write)
{
    cJSON *finding = json_push(findings, cJSON_CreateObject());
    cause_name cause = trace_cause_name(&self->reader, write->run.cause);
    json_add(finding, "finding", json_text(kind));
    json_add(finding, "field", json_text(field));
    json_add(finding, "stage", json_text(cause.text));
    json_add(finding, "kind", json_text(cause.kind));
    step_describe(&self->reader, write->run.step, &self->looked_up, finding);
    return finding;
}

static void end_finding(cJSON *finding, buffer *text)
{
    json_add(finding, "text", json_text(buffer_text(text)));
    buffer_free(text);
}

static void append_cause(inquiry *self, buffer *out, int64_t cause)
{
    cause_name name = trace_cause_name(&self->reader, cause);
    append_writer(out, name.text, name.kind);
}

static void add_nan(inquiry *self, cJSON *findings, const char *field, const trace_write *write, bool is_first_of_all)
{
    cJSON *finding = begin_finding(self, findings, "first_nan", field, write);
    buffer text = {0};
    int64_t frame = json_get_int(finding, "frame", 0);
    if (is_first_of_all) {
        buffer_printf(&text, "The object's first NaN is in %s, in frame %" PRId64 ", from ", field, frame);
    } else {
        buffer_printf(&text, "The first NaN in %s is in frame %" PRId64 ", from ", field, frame);
    }
    append_cause(self, &text, write->run.cause);
    if (write->old.format != 0) {
        buffer_append_text(&text, ". Before that it was ");
        reading_append(&text, (value_source){&self->reader, field, write->object, .step = write->run.step},
                       &write->old);
    }
    buffer_append_char(&text, '.');
    end_finding(finding, &text);
}

/* A NaN spreads, so the earliest in any field is the one to look at. */
static void find_nans(inquiry *self, cJSON *findings, int64_t to_step)
{
    const object_field *earliest = NULL;
    trace_write first = {0};
    trace_write own = {0};
    for (size_t i = 0; i < self->fields.count; i++) {
        const object_field *field = &self->fields.items[i];
        field_history range = {field->recent.field_id, self->object, self->born_step, .to_step = to_step};
        trace_write write;
        if (!history_find_nan(&self->reader, &range, &write)) {
            continue;
        }
        bool is_asked = self->field != NULL && strcmp(field->name, self->field) == 0;
        if (is_asked) {
            own = write;
        }
        bool wins_tie = is_asked && write.run.step == first.run.step;
        if (earliest == NULL || write.run.step < first.run.step || wins_tie) {
            earliest = field;
            first = write;
        }
    }
    if (own.run.step != 0) {
        add_nan(self, findings, self->field, &own, false);
    }
    if (earliest != NULL && (own.run.step == 0 || first.run.step < own.run.step)) {
        add_nan(self, findings, earliest->name, &first, true);
    }
}

static bool is_a_change(const trace_write *write)
{
    return is_by_the_game(write) && !values_are_same(&write->old, &write->new);
}

/* Reports a field that changed in most of the earlier passes, but not in this one. */
static void find_stop(inquiry *self, cJSON *findings, const object_field *field)
{
    const trace_write *latest = NULL;
    size_t passes = 0;
    size_t pass = 0;
    size_t counted_pass = SIZE_MAX;
    for (size_t i = 0; i < field->recent.writes.count; i++) {
        const trace_write *write = &field->recent.writes.items[i];
        if (is_a_change(write)) {
            while (pass + 1 < self->earlier_count && write->run.step < self->earlier_passes[pass]) {
                pass++;
            }
            if (latest == NULL) {
                latest = write;
            }
            passes += pass != counted_pass;
            counted_pass = pass;
        }
    }
    bool is_known = !self->has_gap && self->pass.frame.ending == ENDING_TICK && self->pass.frame.open_stages == 0;
    /* If the changes reach back over a third of the earlier passes, they are measured against the passes since the
     * first. */
    size_t span = pass + 1 > self->earlier_count / 3 ? pass + 1 : self->earlier_count;
    if (!is_known || latest == NULL || latest->run.step >= self->pass.frame.pass_step ||
        field->recent.value.format == 0 || passes < MIN_USUAL_PASSES || passes * 100 < span * USUAL_PERCENT) {
        return;
    }
    cJSON *finding = begin_finding(self, findings, "did_not_change", field->name, latest);
    buffer text = {0};
    buffer_printf(&text,
                  "%s usually changes, and did not: it changed in %zu of the %zu frames before, last in frame %" PRId64
                  " by ",
                  field->name, passes, span, json_get_int(finding, "frame", 0));
    append_cause(self, &text, latest->run.cause);
    buffer_append_char(&text, '.');
    end_finding(finding, &text);
}

typedef struct writer_tally {
    const trace_write *first;
    size_t count;
} writer_tally;

/* Takes writes that are newest first, and lists their causes in the order of their first write. Returns how many there
 * are. */
static size_t tally_writers(const trace_write *writes, size_t count, writer_tally writers[MAX_WRITERS])
{
    size_t writer_count = 0;
    for (size_t i = count; i-- > 0;) {
        size_t at = 0;
        while (at < writer_count && writers[at].first->run.cause != writes[i].run.cause) {
            at++;
        }
        if (at < MAX_WRITERS && is_by_the_game(&writes[i]) && writes[i].run.cause != CAUSE_UNKNOWN &&
            writes[i].new.format != 0) {
            if (at == writer_count) {
                writers[writer_count++] = (writer_tally){.first = &writes[i]};
            }
            writers[at].count++;
        }
    }
    return writer_count;
}

/* Reports a field that had more than one cause of writes in this pass. */
static void find_two_writers(inquiry *self, cJSON *findings, const object_field *field)
{
    writer_tally writers[MAX_WRITERS];
    size_t count = tally_writers(field->recent.writes.items, field->in_pass, writers);
    if (count < 2) {
        return;
    }
    buffer text = {0};
    buffer_printf(&text, "%s has %s writers in this frame: ", field->name, count == 2 ? "two" : "several");
    for (size_t i = 0; i < count; i++) {
        if (i > 0) {
            buffer_append_text(&text, ", then ");
        }
        append_cause(self, &text, writers[i].first->run.cause);
    }
    buffer_append_char(&text, '.');
    end_finding(begin_finding(self, findings, "two_writers", field->name, writers[count - 1].first), &text);
}

/* Lists every cause in the history, where a stray write shows as a stage that does not belong. The finding points at
 * the rarest. */
static void find_all_writers(inquiry *self, cJSON *findings, const field_history *history)
{
    writer_tally writers[MAX_WRITERS];
    size_t count = tally_writers(history->writes.items, history->writes.count, writers);
    if (count < 2 || history->writes.items[history->writes.count - 1].run.step >= self->pass.frame.pass_step) {
        return;
    }
    const writer_tally *rarest = writers;
    buffer text = {0};
    buffer_printf(&text, "In the changes listed, %s is written by ", self->field);
    for (size_t i = 0; i < count; i++) {
        if (writers[i].count <= rarest->count) {
            rarest = &writers[i];
        }
        steps_find(&self->reader, writers[i].first->run.step, &self->looked_up);
        buffer_append_text(&text, list_separator(i, count));
        append_cause(self, &text, writers[i].first->run.cause);
        if (writers[i].count == 1) {
            buffer_append_text(&text, " (once, in");
        } else {
            buffer_printf(&text, " (%zu times from", writers[i].count);
        }
        buffer_printf(&text, " frame %" PRId64 ")", self->looked_up.frame.frame);
    }
    buffer_append_char(&text, '.');
    end_finding(begin_finding(self, findings, "all_writers", self->field, rarest->first), &text);
}

cJSON *findings_json(inquiry *self, const field_history *history)
{
    cJSON *findings = cJSON_CreateArray();
    find_nans(self, findings, history != NULL ? history->to_step : self->pass.frame.last_step);
    for (size_t i = 0; i < self->fields.count; i++) {
        if (self->field == NULL || strcmp(self->field, self->fields.items[i].name) == 0) {
            find_stop(self, findings, &self->fields.items[i]);
            find_two_writers(self, findings, &self->fields.items[i]);
        }
    }
    if (history != NULL) {
        find_all_writers(self, findings, history);
    }
    return findings;
}
