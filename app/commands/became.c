#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "history/ask/lineage.h"
#include "history/ask/passes.h"
#include "history/ask/words.h"
#include "ir/print/print.h"

#include <inttypes.h>

static void print_json(QuestionCall *call, const Ir *ir, const HistoryHeir *heir, int64_t step) {
    const IrOp *op = ir_op(ir, heir->op);
    g_autofree char *text = ir_print_op_summary(ir, op);
    reading_write_json(
        call->out,
        json_pack("{s:o, s:I, s:o, s:o, s:o, s:o, s:o, s:s, s:b}", "op",
                  reading_json_text(op->form->name), "op_id", (json_int_t)heir->op, "text",
                  reading_json_text(text), "symbol", reading_json_text(history_symbol_around(op)),
                  "location",
                  reading_json_location(history_op_location(ir_terms(ir), op->location)), "step",
                  reading_json_step(step), "since", reading_json_step(heir->since), "kinship",
                  history_kinship_word(heir->kinship), "guess", heir->is_guess));
}

enum { MOST_UNSUMMED = 12 };

static void print_tally(QuestionCall *call, const Ir *ir, const GArray *heirs) {
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < heirs->len; i++)
        history_dialect_add(
            counts, g_intern_string(ir_op(ir, g_array_index(heirs, HistoryHeir, i).op)->form->name),
            1);
    g_autoptr(GPtrArray) names = history_dialects_by_count(counts);
    g_autoptr(GString) tally = g_string_new("");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(tally, "%s%d %s", i ? ", " : "",
                               history_dialect_count(counts, names->pdata[i]),
                               (const char *)names->pdata[i]);
    answer_line(call, HISTORY_NONE, 0, "  %s", tally->str);
    answer_line(call, HISTORY_NONE, 0, "%7s %-9s  %s", "step", "kinship", "op");
}

static void print_heirs(QuestionCall *call, const Ir *ir, const HistoryLineage *lineage) {
    guint count = lineage->heirs->len;
    answer_line(call, lineage->step, 0, "became %u op%s by step %" PRId64 "%s:", count,
                history_plural(count), lineage->step,
                history_state(call->history) == HISTORY_GROWING ? ", the last so far" : "");
    if (count > MOST_UNSUMMED)
        print_tally(call, ir, lineage->heirs);
    const char *symbol = "";
    bool has_guess = false;
    for (guint i = 0; i < count; i++) {
        const HistoryHeir *heir = &g_array_index(lineage->heirs, HistoryHeir, i);
        const IrOp *op = ir_op(ir, heir->op);
        if (!g_str_equal(symbol, history_symbol_around(op))) {
            symbol = history_symbol_around(op);
            answer_line(call, HISTORY_NONE, 0, "%s%s", *symbol ? "in @" : "at the top", symbol);
        }
        g_autofree char *text = ir_print_op_summary(ir, op);
        answer_line(call, lineage->step, heir->op, "%7" PRId64 " %-9s%c %s", heir->since,
                    history_kinship_word(heir->kinship), heir->is_guess ? '?' : ' ', text);
        has_guess |= heir->is_guess;
    }
    if (has_guess)
        answer_line(call, HISTORY_NONE, 0, "? marks an op that is listed by a guess");
}

static void print_end(QuestionCall *call, const HistoryLineage *lineage) {
    answer_line(call, HISTORY_NONE, 0, "became nothing: no op of it is left");
    HistoryStep step;
    if (!history_step(call->history, lineage->ended_at, &step))
        return;
    g_autofree char *title = history_words_step(&step);
    answer_line(call, step.number, lineage->last_op, "  the last: %s", lineage->last_text);
    answer_line(call, step.number, lineage->last_op, "  %s%s at step %" PRId64 ", %s",
                *lineage->replacements ? "replaced by " : "erased", lineage->replacements,
                step.number, title);
}

/* In the shell an op is first looked for in the input, since the question runs forwards. */
static bool find_start(QuestionCall *call, const char *word, AnswerOp *start, GError **error) {
    if (!call->at_prompt && !question_has(call, "step") && !answer_choose_step(call, "0", error))
        return false;
    return answer_find_op(call, word, start, error);
}

static bool answer(QuestionCall *call, GError **error) {
    HistoryLocation line = call->selected_line;
    g_autofree char *selected = line.line ? g_strdup_printf("%s:%u", line.file, line.line) : NULL;
    const char *word = call->operands[0] ? call->operands[0] : selected;
    HistoryLocation place;
    g_autofree char *file = word && *word != '@' ? history_parse_place(word, &place) : NULL;
    AnswerOp start = {0};
    if (!file && !find_start(call, word, &start, error))
        return false;
    g_autofree char *subject = file ? g_strdup(word) : ir_print_op_summary(start.ir, start.op);
    g_autoptr(HistoryLineage) lineage =
        history_lineage(call->history, call->cursor, file ? &place : NULL, start.target);
    const Ir *ir = lineage ? history_seek(call->cursor, lineage->step) : NULL;
    if (!ir)
        return history_check(call->history, error) && error_fail(error, "interrupted");
    if (lineage->step == HISTORY_NONE)
        return error_set(error, ERROR_RANGE, "no op comes from %s at any step", word);
    if (question_has(call, "json")) {
        for (guint i = 0; i < lineage->heirs->len; i++)
            print_json(call, ir, &g_array_index(lineage->heirs, HistoryHeir, i), lineage->step);
        return true;
    }
    answer_line(call, file ? HISTORY_NONE : start.target.step, start.target.op, "%s", subject);
    if (lineage->heirs->len)
        print_heirs(call, ir, lineage);
    else
        print_end(call, lineage);
    return true;
}

const Question question_became = {.name = "became",
                                  .operands = "OP",
                                  .summary =
                                      "Follow an op or a FILE:LINE to the ops that it ended as",
                                  .answer = answer,
                                  .options = {QUESTION_JSON_OPTION, QUESTION_STEP_OPTION}};
