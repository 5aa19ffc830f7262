#include "debugger/questions/differences.h"

#include "history/compare/causes.h"
#include "history/compare/options.h"
#include "history/compare/outcome.h"
#include "history/compare/side_by_side.h"
#include "ir/print/print.h"

enum { MAX_LINES = 10, MAX_EXAMPLES = 6, TERM_LIMIT = 2000 };

json_t *differences_name_pass(const ComparePass *pass) {
    if (!pass)
        return json_null();
    return DATA(FIELD("number", pass->number), FIELD("name", pass->name),
                FIELD("change", compare_change_word(pass->change)), FIELD("a_step", pass->steps[0]),
                FIELD("b_step", pass->steps[1]));
}

static json_t *describe_term(const ComparePipelines *pipelines, const ComparePart *part, int side) {
    if (!part->is_present[side])
        return json_null();
    g_autoptr(GString) text = g_string_new("");
    ir_print_term(history_terms(pipelines->histories[side]), part->terms[side], TERM_LIMIT, true,
                  text, NULL);
    return history_json_text(*text->str ? text->str : "unit");
}

static json_t *describe_value(const ComparePipelines *pipelines,
                              const CompareDifference *difference, int side) {
    return difference->part ? describe_term(pipelines, &difference->example, side)
                            : json_integer(difference->counts[side]);
}

static json_t *describe_difference(const ComparePipelines *pipelines,
                                   const CompareDifference *difference) {
    bool is_renamed = !g_str_equal(difference->op, difference->first_op);
    return DATA(
        FIELD("op", difference->op), FIELD("a_op", is_renamed ? difference->first_op : NULL),
        FIELD("part", difference->part), FIELD("a", describe_value(pipelines, difference, 0)),
        FIELD("b", describe_value(pipelines, difference, 1)), FIELD("ops", difference->weight),
        FIELD("syntax_only", difference->is_syntax));
}

/* The step of its rule, or else the pass itself. */
static json_t *describe_cause(const ComparePipelines *pipelines, CompareCause cause) {
    const ComparePass *pass = cause.pass;
    if (!pass)
        return json_null();
    History *history = pipelines->histories[cause.side];
    HistoryStep step;
    json_t *data;
    if (history_step(history, cause.step, &step))
        data = DATA_ADD(data_of_step(history, &step), FIELD("side", cause.side ? "b" : "a"),
                        FIELD("cxx", data_of_cxx(history, cause.step, 0)));
    else
        data = DATA(FIELD("name", pass->name), FIELD("step", json_null()),
                    FIELD("passes", pass->sides[0] || pass->sides[1]
                                        ? json_pack("[o]", history_json_text(pass->name))
                                        : json_array()));
    return DATA_ADD(data, FIELD("pass", differences_name_pass(pass)),
                    FIELD("guess", cause.is_guess));
}

static json_t *describe_line(const ComparePipelines *pipelines, uint32_t line) {
    return data_of_location(vocabulary_location(pipelines->vocabulary, line));
}

static json_t *describe_example(const ComparePipelines *pipelines, CompareCauses *causes,
                                const ComparePass *pass) {
    if (!pass->has_example)
        return json_null();
    g_autoptr(GPtrArray) differences = compare_example(pipelines, pass);
    json_t *list = json_array();
    for (guint i = 0; i < MIN(differences->len, MAX_EXAMPLES); i++)
        if (!((const CompareDifference *)differences->pdata[i])->is_syntax)
            json_array_append_new(list, describe_difference(pipelines, differences->pdata[i]));
    CompareCause cause = differences->len ? compare_last_cause(causes, differences->pdata[0], pass)
                                          : (CompareCause){0};
    return DATA(FIELD("location", describe_line(pipelines, pass->line)), FIELD("differences", list),
                FIELD("cause", describe_cause(pipelines, cause)));
}

/* `known` keeps each pass's, by its number. */
static json_t *example_of(const ComparePipelines *pipelines, CompareCauses *causes,
                          const ComparePass *pass, json_t *known) {
    g_autofree char *key = g_strdup_printf("%u", pass->number);
    if (!json_object_get(known, key))
        json_object_set_new(known, key, describe_example(pipelines, causes, pass));
    return json_incref(json_object_get(known, key));
}

json_t *differences_of_outcome(const ComparePipelines *pipelines) {
    g_autoptr(GPtrArray) differences = compare_outcome(pipelines);
    g_autoptr(CompareCauses) causes = compare_causes_new(pipelines);
    g_autoptr(json_t) examples = json_object();
    json_t *rows = json_array();
    for (guint i = 0; i < differences->len; i++) {
        const CompareDifference *difference = differences->pdata[i];
        const GArray *shares = difference->shares;
        json_t *lines = json_array();
        for (guint k = 0; k < MIN(shares->len, MAX_LINES); k++) {
            CompareShare share = g_array_index(shares, CompareShare, k);
            json_array_append_new(lines,
                                  DATA(FIELD("location", describe_line(pipelines, share.line)),
                                       FIELD("ops", json_integer(share.ops))));
        }
        CompareCause last = compare_last_cause(causes, difference, NULL);
        CompareCause first = compare_first_cause(causes, last);
        json_array_append_new(
            rows,
            DATA_ADD(describe_difference(pipelines, difference),
                     FIELD("symbol", data_of_name(difference->run->symbol)), FIELD("lines", lines),
                     FIELD("line_count", shares->len),
                     FIELD("cause", describe_cause(pipelines, first)),
                     FIELD("began_as", first.pass == last.pass
                                           ? NULL
                                           : example_of(pipelines, causes, first.pass, examples)),
                     FIELD("made_by",
                           first.pass == last.pass ? NULL : describe_cause(pipelines, last))));
    }
    return rows;
}

static json_t *describe_options(const ComparePass *pass) {
    json_t *list = json_array();
    g_autoptr(GArray) options =
        pass->sides[0] && pass->sides[1]
            ? compare_options(pass->sides[0]->options, pass->sides[1]->options)
            : NULL;
    for (guint i = 0; options && i < options->len; i++) {
        const CompareOption *option = &g_array_index(options, CompareOption, i);
        json_array_append_new(list, DATA(FIELD("name", option->name), FIELD("a", option->values[0]),
                                         FIELD("b", option->values[1])));
    }
    return list;
}

static json_t *describe_pass(const ComparePipelines *pipelines, CompareCauses *causes,
                             const ComparePass *pass) {
    const HistoryPass *either = pass->sides[pass->sides[1] != NULL];
    return DATA_ADD(
        differences_name_pass(pass), FIELD("symbol", data_of_name(pass->run->symbol)),
        FIELD("a_run", pass->run->numbers[0]), FIELD("b_run", pass->run->numbers[1]),
        FIELD("only_on", either && either->only_on ? data_of_texts(either->only_on) : NULL),
        FIELD("changed", json_boolean(compare_pass_has_changes(pass))),
        FIELD("options", describe_options(pass)),
        FIELD("lasting",
              pass->fate == COMPARE_UNKNOWN ? NULL : json_boolean(pass->fate == COMPARE_LASTS)),
        FIELD("line_count", pass->lasting_lines),
        FIELD("undone_by", differences_name_pass(pass->undone_by)),
        FIELD("example", describe_example(pipelines, causes, pass)));
}

json_t *differences_of_passes(const ComparePipelines *pipelines) {
    g_autoptr(CompareCauses) causes = compare_causes_new(pipelines);
    json_t *rows = json_array();
    const ComparePass *pass;
    for (int64_t number = 0; (pass = compare_find_pass(pipelines, number)); number++)
        if (pass->sides[0] || pass->sides[1] || pass->change != COMPARE_SAME)
            json_array_append_new(rows, describe_pass(pipelines, causes, pass));
    return rows;
}

static json_t *describe_op(const Ir *ir, const IrOp *op) {
    int depth = 0;
    for (const IrOp *outer = op; outer && (outer = ir_op_parent(outer));)
        depth++;
    return op ? DATA_ADD(data_of_op(ir, op), FIELD("depth", depth)) : json_null();
}

static json_t *describe_parts(const ComparePipelines *pipelines, const CompareOpPair *pair) {
    json_t *list = json_array();
    g_autoptr(GArray) parts =
        pair->differs
            ? compare_parts(pipelines, (const IrForm *[]){pair->ops[0]->form, pair->ops[1]->form})
            : NULL;
    for (guint i = 0; parts && i < parts->len; i++) {
        const ComparePart *part = &g_array_index(parts, ComparePart, i);
        if (!part->is_syntax)
            json_array_append_new(list, DATA(FIELD("part", part->name),
                                             FIELD("a", describe_term(pipelines, part, 0)),
                                             FIELD("b", describe_term(pipelines, part, 1))));
    }
    return list;
}

json_t *differences_of_ir(const ComparePipelines *pipelines, const ComparePass *pass) {
    const Ir *irs[2];
    g_autoptr(GArray) pairs = compare_side_by_side(pipelines, pass, irs);
    json_t *rows = json_array();
    for (guint i = 0; i < pairs->len; i++) {
        const CompareOpPair *pair = &g_array_index(pairs, CompareOpPair, i);
        json_array_append_new(rows, DATA(FIELD("a", describe_op(irs[0], pair->ops[0])),
                                         FIELD("b", describe_op(irs[1], pair->ops[1])),
                                         FIELD("differences", describe_parts(pipelines, pair)),
                                         FIELD("same", json_boolean(pair->ops[0] && pair->ops[1] &&
                                                                    !pair->differs))));
    }
    return rows;
}
