/* The assertion or the llvm_unreachable that a compiler died of. */
#include "history/explain/explain.h"

enum { TEXT, FILE_NAME, LINE, FUNCTION, DETAIL_COUNT };

static const char *term_text(const Scene *scene, uint32_t term) {
    IrSlice text = ir_term(history_terms(scene->history), term);
    return explain_text(scene, "%.*s", (int)text.size, text.size ? text.data : "");
}

static const char *describe(const Scene *scene, WireObservation kind, const uint32_t *details) {
    const char *text = term_text(scene, details[TEXT]);
    const char *place =
        details[FILE_NAME]
            ? explain_text(scene, " at %s:%u", term_text(scene, details[FILE_NAME]), details[LINE])
            : "";
    if (kind == WIRE_SAW_ASSERTION)
        return explain_text(scene, "the assertion `%s` failed%s", text, place);
    return explain_text(scene, "it reached llvm_unreachable(\"%s\")%s", text, place);
}

ExplainAssertion explain_assertion(const Scene *scene, int64_t step) {
    g_autoptr(GArray) seen = history_observations(scene->history, step, step);
    for (guint i = 0; i < seen->len; i++) {
        const HistoryObservation *each = &g_array_index(seen, HistoryObservation, i);
        if ((each->kind != WIRE_SAW_ASSERTION && each->kind != WIRE_SAW_UNREACHABLE) ||
            each->details->len < DETAIL_COUNT)
            continue;
        const uint32_t *details = &g_array_index(each->details, uint32_t, 0);
        history_finding_set(
            scene->finding, each->kind == WIRE_SAW_ASSERTION ? "assertion" : "unreachable",
            json_pack("{s:o, s:o, s:I}", "text", history_json_text(term_text(scene, details[TEXT])),
                      "file", history_json_text(term_text(scene, details[FILE_NAME])), "line",
                      (json_int_t)details[LINE]));
        return (ExplainAssertion){describe(scene, each->kind, details),
                                  details[FUNCTION] ? term_text(scene, details[FUNCTION]) : NULL};
    }
    return (ExplainAssertion){0};
}
