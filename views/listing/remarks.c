#include "views/listing/remarks.h"

#include "history/store/evidence.h"
#include "views/match.h"

typedef struct {
    ViewRemarks *remarks;
    ViewSession *session;
    const IrStyle *style;
    const Ir *ir;
} Gatherer;

static void clear_remark(void *remark) {
    g_free(((ViewRemark *)remark)->text);
}

static void free_remarks(void *array) {
    g_array_unref(array);
}

/* A finding often quotes the diagnostic that it explains, which need not stand there twice. */
static const char *skip_quote(const GArray *list, const char *text) {
    g_autofree char *first = g_strndup(text, strcspn(text, "\n"));
    for (guint i = 0; i < list->len; i++) {
        const char *said = g_array_index(list, ViewRemark, i).text;
        if (g_str_has_suffix(said, text))
            return "";
        if (g_str_has_suffix(said, first))
            return text + strlen(first) + 1;
    }
    return text;
}

static void add(Gatherer *gatherer, uint32_t id, ViewRemark style, const char *lead,
                const char *text) {
    const IrOp *op = ir_op(gatherer->ir, id);
    void *key = GUINT_TO_POINTER(op ? id : 0);
    GArray *list = g_hash_table_lookup(gatherer->remarks->by_op, key);
    if (!list) {
        list = g_array_new(FALSE, FALSE, sizeof(ViewRemark));
        g_array_set_clear_func(list, clear_remark);
        g_hash_table_insert(gatherer->remarks->by_op, key, list);
    }
    if (op)
        ir_style_reveal(gatherer->style, op);
    const char *rest = skip_quote(list, text);
    if (!*rest)
        return;
    if (rest != text)
        style = (ViewRemark){VIEW_NOTE, "│", NULL};
    style.text = g_strconcat(rest == text ? lead : "", rest, NULL);
    g_array_append_val(list, style);
}

static ViewRemark style_of(WireSeverity severity) {
    if (severity == WIRE_ERROR)
        return (ViewRemark){VIEW_ERROR, "✗", NULL};
    return severity == WIRE_WARNING ? (ViewRemark){VIEW_WARNING, "!", NULL}
                                    : (ViewRemark){VIEW_NOTE, "╰", NULL};
}

static void note_error(Gatherer *gatherer, uint32_t op, bool is_new) {
    ViewRemarks *remarks = gatherer->remarks;
    remarks->has_error = true;
    if (is_new && !remarks->first_op && ir_op(gatherer->ir, op))
        remarks->first_op = op;
}

static void add_diagnostics(Gatherer *gatherer) {
    int64_t step = gatherer->session->step.number;
    g_autoptr(GArray) found = history_diagnostics(gatherer->session->history, step, step);
    uint32_t parent_op = 0;
    for (guint i = 0; i < found->len; i++) {
        const HistoryDiagnostic *diagnostic = &g_array_index(found, HistoryDiagnostic, i);
        uint32_t op = diagnostic->op;
        if (!diagnostic->parent)
            parent_op = op;
        else if (!ir_op(gatherer->ir, op))
            op = parent_op;
        /* The op that this note prints stands right above it. */
        if (diagnostic->parent && ir_op(gatherer->ir, op) &&
            g_str_has_prefix(diagnostic->message, "see current operation: "))
            continue;
        g_autofree char *lead =
            g_strconcat(history_severity_word(diagnostic->severity), ": ", NULL);
        add(gatherer, op, style_of(diagnostic->severity), lead, diagnostic->message);
        if (diagnostic->severity == WIRE_ERROR)
            note_error(gatherer, op, diagnostic->step == step);
        int64_t *since = &gatherer->remarks->invalid_since;
        if (diagnostic->from_verifier && (*since == HISTORY_NONE || diagnostic->step < *since))
            *since = diagnostic->step;
    }
}

bool view_finding_is_here(const ViewSession *session, const HistoryFinding *finding) {
    int64_t step = session->step.number;
    bool is_end = step == history_step_count(session->history) - 1 &&
                  history_state(session->history) != HISTORY_GROWING;
    return step == history_finding_anchor(finding) || step == finding->last_step ||
           (is_end && finding->is_error);
}

GPtrArray *view_findings_to_explain(const ViewSession *session) {
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < session->findings->len; i++)
        if (view_finding_is_here(session, session->findings->pdata[i]))
            g_ptr_array_add(chosen, session->findings->pdata[i]);
    if (chosen->len == 0)
        g_ptr_array_extend(chosen, session->findings, NULL, NULL);
    return chosen;
}

static void add_finding(Gatherer *gatherer, const HistoryFinding *finding) {
    ViewSession *session = gatherer->session;
    add(gatherer, finding->op, style_of(finding->is_error ? WIRE_ERROR : WIRE_WARNING),
        finding->is_error ? "error: " : "warning: ", finding->message);
    note_error(gatherer, finding->op, session->step.number == history_finding_anchor(finding));
    ViewRemark explanation = {VIEW_NOTE, "│", NULL};
    HistoryStep culprit;
    if (finding->step != session->step.number &&
        history_step(session->history, finding->step, &culprit)) {
        g_autofree char *title = history_step_title(&culprit);
        g_autofree char *name = view_short_name(title);
        g_autofree char *text = g_strdup_printf("caused by step %" PRId64 ": %s %s", culprit.number,
                                                history_kind_word(culprit.rule.kind), name);
        add(gatherer, finding->op, explanation, "", text);
    }
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        if (note->step != session->step.number || !ir_op(gatherer->ir, note->op))
            continue;
        /* MLIR reports the first such use only, and the others are no less wrong. */
        if (g_pattern_match_simple("operand #* does not dominate this use\n*", note->message))
            add(gatherer, note->op, style_of(WIRE_ERROR), "error: ", note->message);
        else
            add(gatherer, note->op, note->op == finding->op ? explanation : style_of(WIRE_NOTE), "",
                note->message);
    }
}

void view_remarks_gather(ViewRemarks *remarks, ViewSession *session, const IrStyle *style) {
    view_remarks_clear(remarks);
    remarks->by_op = g_hash_table_new_full(NULL, NULL, NULL, free_remarks);
    Gatherer gatherer = {remarks, session, style, session->change->diff.after};
    add_diagnostics(&gatherer);
    for (guint i = 0; i < session->findings->len; i++)
        if (view_finding_is_here(session, session->findings->pdata[i]))
            add_finding(&gatherer, session->findings->pdata[i]);
}

void view_remarks_clear(ViewRemarks *remarks) {
    g_clear_pointer(&remarks->by_op, g_hash_table_unref);
    *remarks = (ViewRemarks){.invalid_since = HISTORY_NONE};
}

const GArray *view_remarks_of(const ViewRemarks *remarks, uint32_t op) {
    return g_hash_table_lookup(remarks->by_op, GUINT_TO_POINTER(op));
}
