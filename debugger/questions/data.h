/* Answers and arguments are JSON. These make it and read it. docs/json.md lists the fields. */
#ifndef DEBUGGER_QUESTIONS_DATA_H
#define DEBUGGER_QUESTIONS_DATA_H

#include "history/store/cursor.h"
#include "history/store/findings.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* ---- Making. Each returns a new reference, and null for what does not exist. ---- */

typedef struct {
    const char *key;
    json_t *value;
} DataField;

/* The value is raw text, a number, a bool, or JSON, which it takes. A negative number, as
 * HISTORY_NONE is, becomes null. A comparison is an int in C, so give it to json_boolean. */
// clang-format off
#define FIELD(key, value) {(key), _Generic((value), char *: history_json_text, const char *: history_json_text, \
    bool: data_of_bool, json_t *: data_of_json, default: data_of_number)(value)}
// clang-format on

/* A new object of FIELDs, and `object` with them added. */
#define DATA(...) DATA_ADD(json_object(), __VA_ARGS__)
#define DATA_ADD(object, ...) data_add((object), (const DataField[]){__VA_ARGS__, {0}})
json_t *data_add(json_t *object, const DataField *fields);

json_t *data_of_bool(bool value);
json_t *data_of_json(json_t *value);
json_t *data_of_number(int64_t number);
/* Null for 0, for "" and for NULL. */
json_t *data_of_id(uint32_t id);
json_t *data_of_name(const char *text);
/* An array of raw texts (const char *). */
json_t *data_of_texts(const GPtrArray *texts);
/* It frees `text`. */
json_t *data_take_text(char *text);

json_t *data_of_location(HistoryLocation location);
/* The line at a location, cut to the part around its column: {text, caret, newer}. */
json_t *data_of_source(History *history, HistoryLocation location);
json_t *data_of_passes(History *history, uint32_t frame);
json_t *data_of_transform(History *history, uint32_t frame);
json_t *data_of_cxx_line(const HistoryCxxLine *line);
/* The C++ from which `step` changed `op`, or with 0 any op. */
json_t *data_of_cxx(History *history, int64_t step, uint32_t op);
/* The same for any op, or else the line of a bare setter. That is too slow for a list of steps. */
json_t *data_of_step_cxx(History *history, int64_t number);
json_t *data_of_reasons(History *history, int64_t step);

/* {kind, name, op, title} */
json_t *data_of_rule(const HistoryRule *rule);
/* Those of its rule, and {step, op_id, symbol, passes, result, undone_by, verdict}. */
json_t *data_of_step(History *history, const HistoryStep *step);
json_t *data_of_step_number(History *history, int64_t number);
/* {op, op_id, text, symbol, location}. `op` may be NULL. */
json_t *data_of_op(const Ir *ir, const IrOp *op);

/* What `step` changed, or how `from` and `to` differ, as a unified diff. */
typedef struct {
    bool generic;
    size_t term_limit; /* 0 for none */
    unsigned context_lines;
} DataDiffStyle;
json_t *data_of_diff(History *history, int64_t from, int64_t to, DataDiffStyle style);

/* These move `cursor`. With none, a finding has no `notes`, and no IR is read. */
json_t *data_of_notes(History *history, HistoryCursor *cursor, const HistoryFinding *finding);
json_t *data_of_finding(History *history, HistoryCursor *cursor, const HistoryFinding *finding);

/* ---- Reading. A field that is null or absent gives NULL, "", HISTORY_NONE, 0 or false. ---- */

json_t *data_get(const json_t *object, const char *key);
const char *data_text(const json_t *object, const char *key);
int64_t data_number(const json_t *object, const char *key);
uint32_t data_id(const json_t *object, const char *key);
bool data_flag(const json_t *object, const char *key);
bool data_is(const json_t *object, const char *key, const char *text);
/* NULL in place of "". */
const char *data_given(const json_t *object, const char *key);
/* The texts of an array, with `separator` between them. The caller frees it. */
char *data_join(const json_t *array, const char *separator);

/* The same as words; NULL if `array` is. The caller frees them. */
GStrv data_words(const json_t *array);

/* Declares `item`, and gives it each element of `array`, which may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DATA_EACH(item, array)                                                                     \
    for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0)                      \
        for (const json_t *item; ((item) = json_array_get((array), item##_at)); item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

/* One line of ASCII, without its end. The caller frees it. */
char *data_line(const json_t *value);

#endif
