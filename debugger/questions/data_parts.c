/* The parts of a recording that many answers hold. */
#include "debugger/questions/data.h"

#include "debugger/native/pattern_line.h"
#include "history/ask/words.h"
#include "history/change.h"
#include "history/store/evidence.h"
#include "history/store/source_files.h"
#include "history/store/transforms.h"
#include "ir/print/hunks.h"
#include "ir/print/print.h"

enum { SOURCE_BYTES_BEFORE = 100, SOURCE_BYTES_AFTER = 140 };

json_t *data_of_location(HistoryLocation location) {
    if (!location.file || !*location.file)
        return json_null();
    return DATA(FIELD("file", location.file), FIELD("line", location.line),
                FIELD("column", location.column));
}

static size_t character_start(const char *text, size_t at) {
    while (at > 0 && (text[at] & 0xC0) == 0x80)
        at--;
    return at;
}

json_t *data_of_source(History *history, HistoryLocation location) {
    g_autofree char *line =
        location.file && *location.file ? history_source_line(history, location) : NULL;
    if (!line)
        return json_null();
    g_strdelimit(line, "\t", ' ');
    size_t length = strlen(line);
    size_t caret = character_start(line, MIN(MAX(location.column, 1) - 1, length));
    size_t margin = MIN(strspn(line, " "), caret);
    bool is_cut = caret - margin > SOURCE_BYTES_BEFORE;
    size_t start = is_cut ? character_start(line, caret - SOURCE_BYTES_BEFORE) : margin;
    size_t end = MAX(character_start(line, MIN(length, caret + SOURCE_BYTES_AFTER)), caret);
    g_autofree char *before = g_utf8_make_valid(line + start, (gssize)(caret - start));
    const char *lead = is_cut ? "..." : "";
    bool is_newer = history_source_file(history, location.file)->origin == HISTORY_SOURCE_NEWER;
    return DATA(
        FIELD("text", data_take_text(g_strdup_printf("%s%s%.*s%s", lead, before, (int)(end - caret),
                                                     line + caret, end < length ? "..." : ""))),
        FIELD("caret", g_utf8_strlen(before, -1) + is_cut * strlen(lead)),
        FIELD("newer", is_newer));
}

json_t *data_of_passes(History *history, uint32_t frame) {
    g_autoptr(GPtrArray) passes = history_passes(history, frame);
    return data_of_texts(passes);
}

json_t *data_of_transform(History *history, uint32_t frame) {
    HistoryTransform transform;
    if (!history_transform(history, frame, &transform))
        return json_null();
    return DATA(FIELD("op", transform.frame.name),
                FIELD("location", data_of_location(transform.location)),
                FIELD("silenceable_failure", data_of_name(transform.silenceable_failure)),
                FIELD("first_step", transform.frame.first_step),
                FIELD("source", data_of_source(history, transform.location)));
}

json_t *data_of_cxx_line(const HistoryCxxLine *line) {
    return DATA(FIELD("file", line->file), FIELD("line", line->line),
                FIELD("function", line->function));
}

json_t *data_of_cxx(History *history, int64_t step, uint32_t op) {
    g_auto(HistoryCxxLine) line = {0};
    return history_line_behind(history, step, op, &line) ? data_of_cxx_line(&line) : json_null();
}

json_t *data_of_step_cxx(History *history, int64_t number) {
    g_auto(HistoryCxxLine) line = {0};
    HistoryStep step;
    bool is_known = history_line_behind(history, number, 0, &line) ||
                    (history_step(history, number, &step) && pattern_was_silent(history, &step) &&
                     pattern_setter_line(history, &step.rule, &line));
    return is_known ? data_of_cxx_line(&line) : json_null();
}

json_t *data_of_reasons(History *history, int64_t step) {
    g_autoptr(GArray) reasons = history_reasons(history, step);
    json_t *texts = json_array();
    for (guint i = 0; i < reasons->len; i++)
        json_array_append_new(texts,
                              history_json_text(g_array_index(reasons, HistoryReason, i).message));
    return texts;
}

json_t *data_of_rule(const HistoryRule *rule) {
    g_autofree char *name =
        rule->kind == WIRE_STEP_PATTERN ? history_rule_title(rule) : g_strdup(rule->name);
    return DATA(FIELD("kind", history_kind_word(rule->kind)), FIELD("name", name),
                FIELD("op", rule->op_name),
                FIELD("cxx_symbol", data_of_name(*rule->name ? NULL : rule->cxx_symbol)),
                FIELD("title", data_take_text(history_step_title(&(HistoryStep){.rule = *rule}))));
}

json_t *data_of_step(History *history, const HistoryStep *step) {
    json_t *data = DATA(FIELD("step", step->number));
    json_object_update_new(data, data_of_rule(&step->rule));
    return DATA_ADD(data, FIELD("op_id", step->op), FIELD("symbol", step->symbol),
                    FIELD("passes", data_of_passes(history, step->frame.id)),
                    FIELD("result", history_result_word(step->result)),
                    FIELD("undone_by", step->undone_by),
                    FIELD("verdict", history_verdict_word(step->verdict)));
}

json_t *data_of_step_number(History *history, int64_t number) {
    HistoryStep step;
    return history_step(history, number, &step) ? data_of_step(history, &step) : json_null();
}

json_t *data_of_op(const Ir *ir, const IrOp *op) {
    if (!op)
        return json_null();
    return DATA(
        FIELD("op", op->form->name), FIELD("op_id", op->node.id),
        FIELD("text", data_take_text(ir_print_op_summary(ir, op))),
        FIELD("symbol", history_symbol_around(op)),
        FIELD("location", data_of_location(history_op_location(ir_terms(ir), op->location))));
}

json_t *data_of_diff(History *history, int64_t from, int64_t to, DataDiffStyle style) {
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle printing = {
        .generic = style.generic, .term_limit = style.term_limit, .revealed = revealed};
    g_autoptr(HistoryChange) change = history_change_new(history);
    if (!history_change_seek(change, from, to, &printing))
        return json_null();
    g_autoptr(GString) text = g_string_new("");
    ir_hunks(&change->diff, &printing, change->root, style.context_lines, text);
    return history_json_text(text->str);
}

static json_t *op_of_note(History *history, HistoryCursor *cursor, const HistoryNote *note) {
    bool has_op = note->op && note->step >= 0 && note->step < history_step_count(history);
    const Ir *ir = has_op ? history_seek(cursor, note->step) : NULL;
    const IrOp *op = ir ? ir_op(ir, note->op) : NULL;
    return data_take_text(op ? ir_print_op_summary(ir, op) : NULL);
}

json_t *data_of_notes(History *history, HistoryCursor *cursor, const HistoryFinding *finding) {
    json_t *notes = json_array();
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        json_array_append_new(notes,
                              DATA(FIELD("message", note->message), FIELD("step", note->step),
                                   FIELD("op_id", data_of_id(note->op)),
                                   FIELD("ir", op_of_note(history, cursor, note)),
                                   FIELD("location", data_of_location(note->location)),
                                   FIELD("source", data_of_source(history, note->location))));
    }
    return notes;
}

static json_t *op_of_pass(History *history, uint32_t frame) {
    HistoryFrame pass;
    if (!history_enclosing(history, frame, WIRE_FRAME_PASS, &pass))
        return json_null();
    return DATA(FIELD("op", pass.op_name), FIELD("op_id", pass.op), FIELD("symbol", pass.symbol));
}

json_t *data_of_finding(History *history, HistoryCursor *cursor, const HistoryFinding *finding) {
    HistoryStep step = {0};
    HistoryFrame frame = {0};
    bool has_step = history_step(history, finding->step, &step);
    bool has_frame = finding->frame && history_frame(history, finding->frame, &frame);
    HistoryLocation location = history_finding_location(history, finding);
    g_auto(HistoryCxxLine) cxx = {0};
    static const char *const CXX_KINDS[] = {[PATTERN_LINE_START] = "pattern",
                                            [PATTERN_LINE_SETTER] = "setter"};
    const char *cxx_kind = history_finding_cxx(history, finding, &cxx)
                               ? "change"
                               : CXX_KINDS[pattern_line_of(history, finding, &cxx)];
    json_t *range =
        finding->last_step == HISTORY_NONE
            ? NULL
            : json_pack("[I, I]", (json_int_t)finding->first_step, (json_int_t)finding->last_step);
    json_t *data = DATA(
        FIELD("kind", finding->word), FIELD("severity", finding->is_error ? "error" : "warning"),
        FIELD("message", finding->message), FIELD("step", finding->step),
        FIELD("step_kind", has_step ? history_kind_word(step.rule.kind) : NULL),
        FIELD("name", data_take_text(history_finding_name(history, finding))),
        FIELD("title", data_take_text(has_step ? history_step_title(&step) : NULL)),
        FIELD("op", data_of_name(has_step ? step.rule.op_name : finding->op_name)),
        FIELD("op_id", data_of_id(finding->op)), FIELD("step_op_id", data_of_id(step.op)),
        FIELD("range", range), FIELD("shown_at", history_finding_anchor(finding)),
        FIELD("passes", data_of_passes(history, finding->frame)),
        FIELD("pass_on", op_of_pass(history, finding->frame)),
        FIELD("run", has_frame ? (int64_t)frame.run : HISTORY_NONE),
        FIELD("symbol", data_of_name(has_step ? step.symbol : frame.symbol)),
        FIELD("location", data_of_location(location)),
        FIELD("source", data_of_source(history, location)),
        FIELD("cxx", cxx_kind ? data_of_cxx_line(&cxx) : NULL), FIELD("cxx_kind", cxx_kind),
        FIELD("transform", data_of_transform(history, finding->frame)),
        FIELD("facts", json_incref(finding->facts)));
    return cursor ? DATA_ADD(data, FIELD("notes", data_of_notes(history, cursor, finding))) : data;
}
