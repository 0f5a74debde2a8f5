/* Variables, each as a command that prints its value or sets it. */
#include "base/array.h"
#include "base/map.h"
#include "base/text.h"
#include "live/control/call.h"
#include "live/control/commands.h"
#include "os/os.h"
#include "record/problems.h"

#include <float.h>
#include <limits.h>
#include <math.h>

enum { MAX_KEPT_STRING_BYTES = 16 << 20 };

static const struct {
    const char *name;
    const char *params;
    double limit; /* either way from 0, so that the game's own type can hold the value */
} types[] = {
    [PH_VARIABLE_BOOL] = {"bool", "value:bool?", 1},
    [PH_VARIABLE_INT] = {"int", "value:int?", INT_MAX},
    [PH_VARIABLE_FLOAT] = {"float", "value:float?", FLT_MAX},
    [PH_VARIABLE_STRING] = {"string", "value:text?", 0},
};

/* A reader may hold a string for any length of time, so each distinct one is kept until the process ends. */
static const char *keep_string(const char *text, failure *why)
{
    static os_mutex lock = OS_MUTEX_INIT; /* only the game's threads take it */
    static map indexes;
    static ARRAY_OF(char *) kept;
    size_t size = strlen(text) + 1;
    int64_t index = -1;
    os_lock(&lock);
    if (!map_get(&indexes, text, size, &index) && indexes.keys.size + size <= MAX_KEPT_STRING_BYTES) {
        char *copy = text_copy(text);
        if (copy != NULL && ARRAY_PUSH(&kept, copy)) {
            index = (int64_t)kept.count - 1;
            map_put(&indexes, text, size, index);
        } else {
            free(copy);
        }
    }
    const char *string = index >= 0 ? kept.items[index] : NULL;
    os_unlock(&lock);
    if (string == NULL) {
        fail_with(why, FAILURE_TOO_LARGE, "string variables have used up their %d MiB", MAX_KEPT_STRING_BYTES >> 20);
    }
    return string;
}

static cJSON *value_json(ph_variable_type type, double number, const char *string)
{
    if (type == PH_VARIABLE_STRING || type == PH_VARIABLE_BOOL) {
        return type == PH_VARIABLE_BOOL ? cJSON_CreateBool(number > 0) : json_text(text_or(string, ""));
    }
    buffer digits = {0};
    number_append(&digits, number);
    cJSON *json = cJSON_CreateRaw(buffer_text(&digits));
    buffer_free(&digits);
    return json;
}

static cJSON *current_value(const entry *it)
{
    return value_json(it->command.type, atomic_load(&it->command.number), atomic_load(&it->command.string));
}

void variable_add_value(const entry *it, cJSON *description)
{
    json_add(description, "value", current_value(it));
}

static bool check_range(const ph_variable *variable, double number, failure *why)
{
    ph_variable_type type = variable->type;
    bool has_range = variable->min < variable->max;
    double min = has_range && variable->min > -types[type].limit ? variable->min : -types[type].limit;
    double max = has_range && variable->max < types[type].limit ? variable->max : types[type].limit;
    if (type == PH_VARIABLE_STRING || (number >= min && number <= max)) {
        return true;
    }
    buffer range = {0};
    number_append(&range, min);
    buffer_append_text(&range, " to ");
    number_append(&range, max);
    buffer_append_text(&range, ", not ");
    number_append(&range, number);
    fail_with(why, FAILURE_INVALID, "%s must be from %s", variable->name, buffer_text(&range));
    buffer_free(&range);
    return false;
}

/* The public struct cannot say _Atomic, which C++ lacks. A string is released to publish its text. */
static void set(ph_call *call, entry *it)
{
    ph_variable *variable = it->command.variable;
    double number = ph_arg_float(call, "value");
    if (it->command.type == PH_VARIABLE_STRING) {
        const char *string = keep_string(ph_arg_string(call, "value"), &call->why);
        if (string != NULL) {
            atomic_store_explicit((_Atomic(const char *) volatile *)&variable->string, string, memory_order_release);
            atomic_store(&it->command.string, string);
        }
    } else if (check_range(variable, number, &call->why)) {
        atomic_store_explicit((_Atomic double volatile *)&variable->number, number, memory_order_relaxed);
        atomic_store(&it->command.number, number);
    }
}

static void print_or_set(ph_call *call, void *user)
{
    entry *it = user;
    if (ph_arg_is_given(call, "value")) {
        set(call, it);
    }
    if (!has_failed(&call->why)) {
        cJSON *json = current_value(it);
        buffer text = {0};
        json_print(&text, json);
        ph_call_print(call, "%s = %s", it->name, buffer_text(&text));
        buffer_free(&text);
        cJSON_Delete(json);
    }
}

static cJSON *bound_json(const ph_variable *variable, double bound)
{
    return variable->min < variable->max && isfinite(bound) ? value_json(PH_VARIABLE_FLOAT, bound, NULL)
                                                            : cJSON_CreateNull();
}

static void describe(entry *it, ph_variable *variable, failure *why)
{
    it->command.user = it;
    it->command.variable = variable;
    it->command.type = variable->type;
    atomic_store(&it->command.number, ph_variable_double(variable));
    atomic_store(&it->command.string, keep_string(text_or(ph_variable_string(variable), ""), why));
    json_add(it->description, "type", json_text(types[variable->type].name));
    json_add(it->description, "default",
             value_json(variable->type, variable->default_number, variable->default_string));
    json_add(it->description, "min", bound_json(variable, variable->min));
    json_add(it->description, "max", bound_json(variable, variable->max));
}

ph_status ph_variable_add_sized(ph_variable *variable, size_t variable_size)
{
    if (variable == NULL || variable_size < sizeof *variable || (size_t)variable->type >= COUNT_OF(types)) {
        return status_with(FAILURE_INVALID, "ph_variable_add: this is not a variable that PH_..._VARIABLE has made");
    }
    failure why = {0};
    ph_command_desc desc = {
        .name = variable->name, .params = types[variable->type].params, .help = variable->help, .run = print_or_set};
    entry *it = command_create(&desc, "ph_variable_add", &why);
    if (!(variable->min <= variable->max)) {
        fail_with(&why, FAILURE_INVALID, "ph_variable_add: the minimum of %s is above its maximum",
                  text_or(desc.name, ""));
    }
    if (it != NULL && !has_failed(&why) && check_range(variable, variable->default_number, &why) &&
        check_range(variable, ph_variable_double(variable), &why)) {
        describe(it, variable, &why);
    }
    registry_add(it, "ph_variable_add", &why);
    return status_of(&why);
}

void ph_variable_remove(ph_variable *variable)
{
    registry_begin_reading();
    const entry *it =
        variable != NULL ? registry_find(ENTRY_COMMAND, PH_DEFAULT_WORLD, text_or(variable->name, "")) : NULL;
    if (it != NULL && it->command.variable == variable) {
        registry_remove(ENTRY_COMMAND, it->handle);
    }
    registry_end_reading();
}
