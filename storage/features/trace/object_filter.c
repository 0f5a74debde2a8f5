/* Parses a filter into a tree by precedence climbing, and evaluates that for each object. */
#include "storage/features/trace/object_filter.h"

#include "storage/base/text.h"

#include <math.h>
#include <stdio.h>

enum { MAX_NODES = 256, MAX_DEPTH = 32, MAX_LISTED_BYTES = 400 };

/* Whole numbers are kept exact beside their double, because ids and hashes have more than 53 bits. */
typedef struct number {
    enum { NUMBER_NONE, NUMBER_WHOLE, NUMBER_REAL } kind;
    double real;
    uint64_t bits; /* Those of a whole number, in two's complement. `real` has its sign. */
} number;

typedef enum node_kind {
    NODE_CONSTANT,
    NODE_ID,
    NODE_FIELD,
    NODE_RAW,
    NODE_BEFORE,
    NODE_CHANGED,
    NODE_NOT,
    NODE_NEGATE,
    NODE_ABS,
    NODE_OR,
    NODE_AND,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_AT_MOST,
    NODE_GREATER,
    NODE_AT_LEAST,
    NODE_HAS,
    NODE_BIT_OR,
    NODE_BIT_AND,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
} node_kind;

typedef struct node {
    node_kind kind;
    struct node *left; /* It is also the operand of a unary operator. */
    struct node *right;
    number constant;
    const described_field *field;
    size_t lane;
} node;

struct object_filter {
    const stored_layout *layout;
    node nodes[MAX_NODES];
    size_t count;
    const node *root;
};

enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_COMPARE, LEVEL_BIT_OR, LEVEL_BIT_AND, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_UNARY };

typedef struct binary_operator {
    const char *text;
    node_kind kind;
    int level; /* A higher level binds more tightly. */
} binary_operator;

/* An operator comes before those that it starts with. */
static const binary_operator operators[] = {
    {"or", NODE_OR, LEVEL_OR},           {"||", NODE_OR, LEVEL_OR},
    {"and", NODE_AND, LEVEL_AND},        {"&&", NODE_AND, LEVEL_AND},
    {"==", NODE_EQUAL, LEVEL_COMPARE},   {"=", NODE_EQUAL, LEVEL_COMPARE},
    {"!=", NODE_UNEQUAL, LEVEL_COMPARE}, {"<=", NODE_AT_MOST, LEVEL_COMPARE},
    {"<", NODE_LESS, LEVEL_COMPARE},     {">=", NODE_AT_LEAST, LEVEL_COMPARE},
    {">", NODE_GREATER, LEVEL_COMPARE},  {"has", NODE_HAS, LEVEL_COMPARE},
    {"|", NODE_BIT_OR, LEVEL_BIT_OR},    {"&", NODE_BIT_AND, LEVEL_BIT_AND},
    {"+", NODE_ADD, LEVEL_SUM},          {"-", NODE_SUBTRACT, LEVEL_SUM},
    {"*", NODE_MULTIPLY, LEVEL_PRODUCT}, {"/", NODE_DIVIDE, LEVEL_PRODUCT},
};

static const struct {
    const char *name;
    node_kind kind;
} functions[] = {{"abs", NODE_ABS}, {"raw", NODE_RAW}, {"before", NODE_BEFORE}, {"changed", NODE_CHANGED}};

static number whole(bool is_negative, uint64_t magnitude)
{
    if (is_negative) {
        return (number){NUMBER_WHOLE, -(double)magnitude, 0 - magnitude};
    }
    return (number){NUMBER_WHOLE, (double)magnitude, magnitude};
}

static number signed_whole(int64_t value)
{
    return (number){NUMBER_WHOLE, (double)value, (uint64_t)value};
}

static number real(double value)
{
    return (number){NUMBER_REAL, value, 0};
}

/* ---- Parsing. A function that returns NULL has set the failure. ---- */

typedef struct parser {
    object_filter *filter;
    const char *at;
    int depth;
    /* The field that the current comparison is about. Its names of values and bits come before all other names. */
    const described_field *subject;
    failure *why;
} parser;

typedef struct word {
    const char *text;
    size_t size;
} word;

static node *parse_level(parser *self, int level);

static bool is_word_start(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool word_is(word it, const char *text)
{
    return strlen(text) == it.size && memcmp(it.text, text, it.size) == 0;
}

static void skip_spaces(parser *self)
{
    self->at += strspn(self->at, " \t\r\n");
}

/* Whether the text goes on with this token. A word must end there, and may be in capitals, as in SQL. */
static bool is_next(parser *self, const char *token)
{
    skip_spaces(self);
    size_t size = strlen(token);
    if (sqlite3_strnicmp(self->at, token, (int)size) != 0) {
        return false;
    }
    return !is_word_start(token[0]) || !(is_word_start(self->at[size]) || is_digit(self->at[size]));
}

static bool take(parser *self, const char *token)
{
    bool is_there = is_next(self, token);
    if (is_there) {
        self->at += strlen(token);
    }
    return is_there;
}

static const binary_operator *next_operator(parser *self)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (is_next(self, operators[i].text)) {
            return &operators[i];
        }
    }
    return NULL;
}

static node *fail_as_expected(parser *self, const char *what)
{
    skip_spaces(self);
    if (*self->at == '\0') {
        fail_with(self->why, FAILURE_INVALID, "the filter ends where it needs %s", what);
    } else {
        fail_with(self->why, FAILURE_INVALID, "the filter needs %s at \"%.30s\"", what, self->at);
    }
    return NULL;
}

static node *add_node(parser *self, node it)
{
    if (self->filter->count == MAX_NODES) {
        fail_with(self->why, FAILURE_INVALID, "the filter is too long: it may have %d values and operators", MAX_NODES);
        return NULL;
    }
    node *added = &self->filter->nodes[self->filter->count++];
    *added = it;
    return added;
}

static node *add_constant(parser *self, number value)
{
    return add_node(self, (node){NODE_CONSTANT, .constant = value});
}

static node *add_unary(parser *self, node_kind kind, node *operand)
{
    if (operand != NULL && kind == NODE_NEGATE && operand->kind == NODE_CONSTANT) {
        operand->constant.real = -operand->constant.real;
        operand->constant.bits = 0 - operand->constant.bits;
        return operand;
    }
    return operand != NULL ? add_node(self, (node){kind, .left = operand}) : NULL;
}

/* Lets a scaled field equal the number that the table shows for it. */
static void unround(const node *field, node *constant)
{
    if ((field->kind == NODE_FIELD || field->kind == NODE_BEFORE) && constant->kind == NODE_CONSTANT &&
        constant->constant.kind != NUMBER_NONE && style_is_scaled(&field->field->style)) {
        constant->constant = real(style_unround(&field->field->style, field->field->format, constant->constant.real));
    }
}

static node *add_binary(parser *self, const binary_operator *it, node *left, node *right)
{
    if (left == NULL || right == NULL) {
        return NULL;
    }
    if (it->level == LEVEL_COMPARE) {
        unround(left, right);
        unround(right, left);
    }
    return add_node(self, (node){it->kind, .left = left, .right = right});
}

static node *parse_number(parser *self)
{
    const char *start = self->at;
    char *end;
    number value = real(strtod(start, &end));
    bool is_hex = start[0] == '0' && (start[1] | 0x20) == 'x';
    size_t digits = is_hex ? 2 + strspn(start + 2, "0123456789abcdefABCDEF") : strspn(start, "0123456789");
    if (start + digits == end && value.real <= 0x1p64) {
        value = whole(false, strtoull(start, NULL, is_hex ? 16 : 10));
    }
    self->at = end;
    const char *unit = self->subject != NULL ? self->subject->style.unit : NULL;
    if (unit != NULL && *unit != '\0' && next_operator(self) == NULL) {
        take(self, unit);
    }
    return add_constant(self, value);
}

/* Reads a name such as `stats.hp` or `ammo[2]`, or any text in quotes. */
static bool take_word(parser *self, word *it)
{
    skip_spaces(self);
    const char *start = self->at;
    if (*start == '"' || *start == '\'' || *start == '`') {
        const char *end = strchr(start + 1, *start);
        if (end == NULL) {
            return fail_with(self->why, FAILURE_INVALID, "the filter lacks the closing quote of %.30s", start);
        }
        *it = (word){start + 1, (size_t)(end - start - 1)};
        self->at = end + 1;
        return true;
    }
    if (!is_word_start(*start) || next_operator(self) != NULL) {
        fail_as_expected(self, "a field, a name or a number");
        return false;
    }
    while (is_word_start(*self->at) || is_digit(*self->at) || (*self->at != '\0' && strchr(".[]", *self->at))) {
        self->at++;
    }
    *it = (word){start, (size_t)(self->at - start)};
    return true;
}

/* Finds a field, or one component of a vector as in `velocity.y` or `velocity[1]`. `lane` is SIZE_MAX for a whole
 * field. */
static const described_field *find_field(const stored_layout *layout, word name, size_t *lane)
{
    static const char *const suffixes[][2] = {{".x", "[0]"}, {".y", "[1]"}, {".z", "[2]"}, {".w", "[3]"}};
    const described_field *vector = NULL;
    for (size_t i = 0; i < layout->fields.count; i++) {
        const described_field *field = &layout->fields.items[i];
        size_t size = strlen(field->name);
        if (word_is(name, field->name)) {
            *lane = SIZE_MAX;
            return field;
        }
        if (size >= name.size || memcmp(name.text, field->name, size) != 0) {
            continue;
        }
        word suffix = {name.text + size, name.size - size};
        for (size_t index = 0; index < format_lanes(field->format); index++) {
            if (word_is(suffix, suffixes[index][0]) || word_is(suffix, suffixes[index][1])) {
                vector = field;
                *lane = index;
            }
        }
    }
    return vector;
}

static node *add_field(parser *self, node_kind kind, const described_field *field, size_t lane)
{
    if (lane == SIZE_MAX && format_lanes(field->format) > 1 && kind != NODE_CHANGED) {
        fail_with(self->why, FAILURE_INVALID, "%.80s has %zu components; pick one, as in %.80s[0]", field->name,
                  format_lanes(field->format), field->name);
        return NULL;
    }
    self->subject = field;
    if (lane == SIZE_MAX && kind != NODE_CHANGED) {
        lane = 0;
    }
    return add_node(self, (node){kind, .field = field, .lane = lane});
}

/* Finds a name among a field's values and bits. `test` gets the operator with which the field is tested for it. */
static bool find_named_constant(const described_field *field, word name, number *value, node_kind *test)
{
    int64_t found;
    if (names_find(field->style.value_names, name.text, name.size, &found)) {
        *value = style_is_scaled(&field->style) ? real((double)found * field->style.scale) : signed_whole(found);
        *test = NODE_EQUAL;
        return true;
    }
    if (names_find(field->style.bit_names, name.text, name.size, &found) && found >= 0 && found < 64) {
        *value = whole(false, UINT64_C(1) << found);
        *test = NODE_HAS;
        return true;
    }
    return false;
}

static node *fail_as_unknown_name(parser *self, word name)
{
    const stored_layout *layout = self->filter->layout;
    const described_field *subject = self->subject;
    int size = name.size < 80 ? (int)name.size : 80;
    bool has_values = subject != NULL && *text_or(subject->style.value_names, "") != '\0';
    bool has_bits = subject != NULL && *text_or(subject->style.bit_names, "") != '\0';
    if (has_values || has_bits) {
        fail_with(self->why, FAILURE_INVALID, "%.80s has no %s named \"%.*s\"; it has %.*s", subject->name,
                  has_bits ? "bit" : "value", size, name.text, MAX_LISTED_BYTES,
                  has_bits ? subject->style.bit_names : subject->style.value_names);
    } else {
        fail_as_not_in_layout(self->why, layout, name.text, name.size);
    }
    return NULL;
}

/* Handles a name of a value or a bit that stands alone, as `flying` does for `flags has flying`. */
static node *parse_lone_name(parser *self, word name)
{
    const stored_layout *layout = self->filter->layout;
    const described_field *owner = NULL;
    number value = {0};
    node_kind test = NODE_EQUAL;
    for (size_t i = 0; i < layout->fields.count && self->subject == NULL; i++) {
        const described_field *field = &layout->fields.items[i];
        if (!find_named_constant(field, name, &value, &test)) {
            continue;
        }
        if (owner != NULL) {
            fail_with(self->why, FAILURE_INVALID, "both %.80s and %.80s have the name \"%.*s\"; put the field first",
                      owner->name, field->name, (int)name.size, name.text);
            return NULL;
        }
        owner = field;
    }
    if (owner == NULL) {
        return fail_as_unknown_name(self, name);
    }
    node *constant = add_constant(self, value);
    const binary_operator *next = next_operator(self);
    if (next != NULL && next->level >= LEVEL_COMPARE) {
        self->subject = owner;
        return constant; /* It is an operand, as in `chase == state`. */
    }
    return add_binary(self, &(binary_operator){.kind = test}, add_field(self, NODE_FIELD, owner, SIZE_MAX), constant);
}

static node *parse_call(parser *self, node_kind kind)
{
    node *result = NULL;
    word name = {"", 0};
    if (kind == NODE_ABS) {
        result = add_unary(self, kind, parse_level(self, LEVEL_BIT_OR));
    } else if (take_word(self, &name)) {
        size_t lane = 0;
        const described_field *field = find_field(self->filter->layout, name, &lane);
        self->subject = NULL;
        result = field != NULL ? add_field(self, kind, field, lane) : fail_as_unknown_name(self, name);
    }
    return result == NULL || take(self, ")") ? result : fail_as_expected(self, "a closing parenthesis");
}

static node *parse_name(parser *self, word name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (word_is(name, functions[i].name) && take(self, "(")) {
            return parse_call(self, functions[i].kind);
        }
    }
    number value;
    if (self->subject != NULL && find_named_constant(self->subject, name, &value, &(node_kind){0})) {
        return add_constant(self, value);
    }
    size_t lane = 0;
    const described_field *field = find_field(self->filter->layout, name, &lane);
    if (field != NULL) {
        return add_field(self, NODE_FIELD, field, lane);
    }
    if (word_is(name, "id")) {
        return add_node(self, (node){.kind = NODE_ID});
    }
    if (word_is(name, "true") || word_is(name, "false")) {
        return add_constant(self, whole(false, word_is(name, "true")));
    }
    if (word_is(name, "null")) {
        return add_constant(self, (number){.kind = NUMBER_NONE});
    }
    if (word_is(name, "untracked")) {
        return add_constant(self, whole(false, LINK_UNTRACKED));
    }
    if (word_is(name, "nan") || word_is(name, "NaN")) {
        return add_constant(self, real(NAN));
    }
    return parse_lone_name(self, name);
}

static node *parse_operand(parser *self)
{
    if (take(self, "not") || take(self, "!")) {
        return add_unary(self, NODE_NOT, parse_level(self, LEVEL_COMPARE));
    }
    if (take(self, "-")) {
        return add_unary(self, NODE_NEGATE, parse_level(self, LEVEL_UNARY));
    }
    if (take(self, "(")) {
        node *inner = parse_level(self, LEVEL_OR);
        return inner == NULL || take(self, ")") ? inner : fail_as_expected(self, "a closing parenthesis");
    }
    if (is_digit(self->at[0]) || (self->at[0] == '.' && is_digit(self->at[1]))) {
        return parse_number(self);
    }
    word name = {"", 0};
    return take_word(self, &name) ? parse_name(self, name) : NULL;
}

/* Parses an expression whose operators all have at least this level. */
static node *parse_level(parser *self, int level)
{
    if (++self->depth > MAX_DEPTH) {
        fail_with(self->why, FAILURE_INVALID, "the filter nests more than %d deep", MAX_DEPTH);
        return NULL;
    }
    node *left = parse_operand(self);
    bool has_compared = false;
    for (const binary_operator *it; left != NULL && (it = next_operator(self)) != NULL && it->level >= level;) {
        if (it->level == LEVEL_COMPARE && has_compared) {
            return fail_as_expected(self, "\"and\" between two comparisons");
        }
        has_compared = it->level == LEVEL_COMPARE;
        self->at += strlen(it->text);
        if (it->level < LEVEL_COMPARE) {
            self->subject = NULL;
        }
        left = add_binary(self, it, left, parse_level(self, it->level + 1));
    }
    self->depth--;
    return left;
}

object_filter *filter_parse(const char *text, const stored_layout *layout, failure *why)
{
    object_filter *filter = calloc(1, sizeof *filter);
    if (filter == NULL) {
        fail_out_of_memory(why);
        return NULL;
    }
    filter->layout = layout;
    parser self = {filter, .at = text, .why = why};
    filter->root = parse_level(&self, LEVEL_OR);
    skip_spaces(&self);
    if (filter->root != NULL && *self.at != '\0') {
        filter->root = fail_as_expected(&self, "an operator, such as <, == or \"and\",");
    }
    if (filter->root == NULL) {
        free(filter);
        return NULL;
    }
    return filter;
}

void filter_free(object_filter *self)
{
    free(self);
}

bool filter_reads_field(const object_filter *self, size_t field_index)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->nodes[i].field == &self->layout->fields.items[field_index]) {
            return true;
        }
    }
    return false;
}

/* ---- Evaluating ---- */

typedef struct candidate {
    const stored_layout *layout;
    object_cell *const *columns;
    size_t row;
    uint64_t object;
} candidate;

static number number_of_lane(const value_style *style, const trace_value *value, size_t lane)
{
    if (value->format == 0 || lane >= format_lanes(value->format)) {
        return (number){.kind = NUMBER_NONE};
    }
    uint64_t bits = value->lanes[lane];
    if (format_is_float(value->format) || style_is_scaled(style)) {
        return real(style_number(style, value->format, bits));
    }
    if ((style->flags & FIELD_LINK) && link_target(value->format, bits) == LINK_NULL) {
        return (number){.kind = NUMBER_NONE};
    }
    uint64_t magnitude;
    bool is_negative = lane_is_negative(value->format, bits, &magnitude);
    return whole(is_negative, magnitude);
}

static number read_field(const node *it, const candidate *object)
{
    const object_cell *cell = &object->columns[it->field - object->layout->fields.items][object->row];
    if (it->kind == NODE_CHANGED && it->lane == SIZE_MAX) {
        return whole(false, !values_are_same(&cell->before, &cell->after));
    }
    if (it->kind == NODE_CHANGED) {
        return whole(false, cell->before.format != cell->after.format ||
                                cell->before.lanes[it->lane] != cell->after.lanes[it->lane]);
    }
    if (it->kind == NODE_RAW) {
        return number_of_lane(&(value_style){0}, &cell->after, it->lane);
    }
    return number_of_lane(&it->field->style, it->kind == NODE_BEFORE ? &cell->before : &cell->after, it->lane);
}

static bool are_equal(number a, number b)
{
    if (a.kind == NUMBER_NONE || b.kind == NUMBER_NONE) {
        return a.kind == b.kind;
    }
    if (a.kind == NUMBER_WHOLE && b.kind == NUMBER_WHOLE && a.bits != b.bits) {
        return false;
    }
    return a.real == b.real || (isnan(a.real) && isnan(b.real));
}

static bool is_less(number a, number b)
{
    if (a.kind == NUMBER_WHOLE && b.kind == NUMBER_WHOLE && a.real == b.real) {
        return a.bits < b.bits; /* They have the same sign, so their two's complements have their order. */
    }
    return a.real < b.real;
}

/* A missing value makes every comparison false, and every sum missing. */
static number combine(node_kind kind, number a, number b)
{
    bool are_whole = a.kind == NUMBER_WHOLE && b.kind == NUMBER_WHOLE;
    if (kind == NODE_EQUAL || kind == NODE_UNEQUAL) {
        return whole(false, are_equal(a, b) == (kind == NODE_EQUAL));
    }
    if (a.kind == NUMBER_NONE || b.kind == NUMBER_NONE) {
        return (number){.kind = NUMBER_NONE};
    }
    switch (kind) {
    case NODE_LESS:
        return whole(false, is_less(a, b));
    case NODE_AT_MOST:
        return whole(false, is_less(a, b) || are_equal(a, b));
    case NODE_GREATER:
        return whole(false, is_less(b, a));
    case NODE_AT_LEAST:
        return whole(false, is_less(b, a) || are_equal(a, b));
    case NODE_HAS:
        return whole(false, are_whole && (a.bits & b.bits) == b.bits);
    case NODE_BIT_OR:
        return are_whole ? whole(false, a.bits | b.bits) : (number){.kind = NUMBER_NONE};
    case NODE_BIT_AND:
        return are_whole ? whole(false, a.bits & b.bits) : (number){.kind = NUMBER_NONE};
    case NODE_ADD:
        return real(a.real + b.real);
    case NODE_SUBTRACT:
        return real(a.real - b.real);
    case NODE_MULTIPLY:
        return real(a.real * b.real);
    default:
        return real(a.real / b.real);
    }
}

static bool is_true(const node *it, const candidate *object);

static number evaluate(const node *it, const candidate *object)
{
    if (it->field != NULL) {
        return read_field(it, object);
    }
    switch (it->kind) {
    case NODE_CONSTANT:
        return it->constant;
    case NODE_ID:
        return whole(false, object->object);
    case NODE_NOT:
        return whole(false, !is_true(it->left, object));
    case NODE_OR:
        return whole(false, is_true(it->left, object) || is_true(it->right, object));
    case NODE_AND:
        return whole(false, is_true(it->left, object) && is_true(it->right, object));
    case NODE_NEGATE:
        return combine(NODE_SUBTRACT, real(0), evaluate(it->left, object));
    case NODE_ABS: {
        number operand = evaluate(it->left, object);
        return operand.kind == NUMBER_NONE ? operand : real(fabs(operand.real));
    }
    default:
        return combine(it->kind, evaluate(it->left, object), evaluate(it->right, object));
    }
}

/* A link is true unless it is null, although its target may be object 0. */
static bool is_true(const node *it, const candidate *object)
{
    number value = evaluate(it, object);
    bool is_link = it->kind == NODE_FIELD && (it->field->style.flags & FIELD_LINK);
    return value.kind != NUMBER_NONE && (value.real != 0 || is_link);
}

bool filter_accepts(const object_filter *self, object_cell *const *columns, size_t row, uint64_t object)
{
    return is_true(self->root, &(candidate){self->layout, columns, row, object});
}
