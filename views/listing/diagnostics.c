#include "views/listing/diagnostics.h"

#include "history/ask/handles.h"
#include "history/explain/mid_pass.h"
#include "history/store/evidence.h"
#include "views/listing/names.h"

#include <inttypes.h>

typedef struct {
    ViewDiagnostics *diagnostics;
    History *history;
    int64_t step;
    const IrStyle *style;
    const Ir *ir;
    bool heals; /* what the verifier rejects here is only a warning */
    const Debugger *debugger;
} Gatherer;

static void clear_diagnostic(void *diagnostic) {
    g_free(((ViewDiagnostic *)diagnostic)->text);
}

static void free_diagnostics(void *array) {
    g_array_unref(array);
}

/* A finding often quotes the diagnostic that it explains, which need not stand there twice. */
static const char *skip_quote(const GArray *list, const char *text) {
    g_autofree char *first = g_strndup(text, strcspn(text, "\n"));
    for (guint i = 0; i < list->len; i++) {
        const char *said = g_array_index(list, ViewDiagnostic, i).text;
        if (g_str_has_suffix(said, text))
            return "";
        if (g_str_has_suffix(said, first))
            return text + strlen(first) + 1;
    }
    return text;
}

static void add(Gatherer *gatherer, uint32_t id, ViewDiagnostic style, const char *lead,
                const char *text) {
    const IrOp *op = ir_op(gatherer->ir, id);
    void *key = GUINT_TO_POINTER(op ? id : 0);
    GArray *list = g_hash_table_lookup(gatherer->diagnostics->by_op, key);
    if (!list) {
        list = g_array_new(FALSE, FALSE, sizeof(ViewDiagnostic));
        g_array_set_clear_func(list, clear_diagnostic);
        g_hash_table_insert(gatherer->diagnostics->by_op, key, list);
    }
    if (op)
        ir_style_reveal(gatherer->style, op);
    const char *rest = skip_quote(list, text);
    if (!*rest)
        return;
    if (rest != text)
        style = (ViewDiagnostic){VIEW_NOTE, "│", NULL};
    style.text = g_strconcat(rest == text ? lead : "", rest, NULL);
    g_array_append_val(list, style);
}

static ViewDiagnostic style_of(WireSeverity severity) {
    if (severity == WIRE_ERROR)
        return (ViewDiagnostic){VIEW_ERROR, "✗", NULL};
    return severity == WIRE_WARNING ? (ViewDiagnostic){VIEW_WARNING, "!", NULL}
                                    : (ViewDiagnostic){VIEW_NOTE, "╰", NULL};
}

static void note_error(Gatherer *gatherer, uint32_t op, bool is_new) {
    ViewDiagnostics *diagnostics = gatherer->diagnostics;
    diagnostics->has_error = true;
    if (is_new && !diagnostics->first_op && ir_op(gatherer->ir, op))
        diagnostics->first_op = op;
}

static void add_recorded(Gatherer *gatherer) {
    int64_t step = gatherer->step;
    g_autoptr(GArray) found = history_diagnostics(gatherer->history, step, step);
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
        bool is_fault = diagnostic->from_verifier && !diagnostic->parent;
        if (mid_pass_explains(gatherer->history, debugger_findings(gatherer->debugger),
                              debugger_step(gatherer->debugger), diagnostic)) {
            add(gatherer, op, style_of(WIRE_NOTE), "mid-pass: ", diagnostic->message);
            continue;
        }
        WireSeverity severity = is_fault && gatherer->heals ? WIRE_WARNING : diagnostic->severity;
        g_autofree char *lead = g_strconcat(history_severity_word(severity), ": ", NULL);
        add(gatherer, op, style_of(severity), lead, diagnostic->message);
        if (diagnostic->severity == WIRE_ERROR)
            note_error(gatherer, op, diagnostic->step == step);
        int64_t *since = &gatherer->diagnostics->invalid_since;
        if (diagnostic->from_verifier && (*since == HISTORY_NONE || diagnostic->step < *since))
            *since = diagnostic->step;
    }
}

static void add_reasons(Gatherer *gatherer) {
    g_autoptr(GArray) reasons = history_reasons(gatherer->history, gatherer->step);
    for (guint i = 0; i < reasons->len; i++) {
        const HistoryReason *reason = &g_array_index(reasons, HistoryReason, i);
        add(gatherer, reason->op, style_of(WIRE_NOTE), "", reason->message);
    }
}

/* Marks the payload of a transform op's operands, and at its last step that of its results. */
static void add_transform(Gatherer *gatherer, const HistoryStep *step) {
    HistoryTransform transform;
    if (!history_transform(gatherer->history, step->frame.id, &transform))
        return;
    bool ends = step->frame.id == transform.frame.id && step->rule.kind == WIRE_STEP_DRIVER;
    if (ends && *transform.silenceable_failure)
        add(gatherer, 0, style_of(WIRE_WARNING),
            "silenceable failure: ", transform.silenceable_failure);
    g_autoptr(GArray) handles =
        history_handles(gatherer->history, transform.frame.id, transform.frame.id);
    for (guint i = 0; i < handles->len; i++) {
        const HistoryHandle *handle = &g_array_index(handles, HistoryHandle, i);
        g_autofree char *label = history_handle_label(gatherer->history, handle);
        for (guint j = 0; j < handle->nodes->len && (ends || handle->role != WIRE_HANDLE_MADE);
             j++) {
            const IrOp *op =
                history_payload_op(gatherer->ir, g_array_index(handle->nodes, uint32_t, j));
            if (op)
                add(gatherer, op->node.id, style_of(WIRE_NOTE), "held by ", label);
            if (op && handle->role == WIRE_HANDLE_MADE && !gatherer->diagnostics->first_op)
                gatherer->diagnostics->first_op = op->node.id;
        }
    }
}

static void add_finding(Gatherer *gatherer, const HistoryFinding *finding) {
    add(gatherer, finding->op, style_of(finding->is_error ? WIRE_ERROR : WIRE_WARNING),
        finding->is_error ? "error: " : "warning: ", finding->message);
    note_error(gatherer, finding->op, gatherer->step == history_finding_anchor(finding));
    ViewDiagnostic explanation = {VIEW_NOTE, "│", NULL};
    HistoryStep culprit;
    if (finding->step != gatherer->step &&
        history_step(gatherer->history, finding->step, &culprit)) {
        g_autofree char *title = history_step_title(&culprit);
        g_autofree char *name = view_short_name(title);
        g_autofree char *text = g_strdup_printf("caused by step %" PRId64 ": %s %s", culprit.number,
                                                history_kind_word(culprit.rule.kind), name);
        add(gatherer, finding->op, explanation, "", text);
    }
    for (guint i = 0; i < finding->notes->len; i++) {
        const HistoryNote *note = &g_array_index(finding->notes, HistoryNote, i);
        if (note->step != gatherer->step || !ir_op(gatherer->ir, note->op))
            continue;
        /* MLIR reports the first such use only, and the others are no less wrong. */
        if (g_str_has_prefix(note->message, "operand #") &&
            strstr(note->message, " does not dominate this use\n"))
            add(gatherer, note->op, style_of(WIRE_ERROR), "error: ", note->message);
        else
            add(gatherer, note->op, note->op == finding->op ? explanation : style_of(WIRE_NOTE), "",
                note->message);
    }
}

static bool heals(const GPtrArray *findings, int64_t step) {
    bool healed = false;
    for (guint i = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        if (finding->kind != HISTORY_FINDING_INVALID_IR || finding->last_step > step)
            continue;
        if (finding->is_error)
            return false;
        healed |= finding->last_step == step;
    }
    return healed;
}

void view_diagnostics_gather(ViewDiagnostics *diagnostics, const Debugger *debugger, const Ir *ir,
                             const IrStyle *style) {
    view_diagnostics_clear(diagnostics);
    diagnostics->by_op = g_hash_table_new_full(NULL, NULL, NULL, free_diagnostics);
    const GPtrArray *findings = debugger_findings(debugger);
    int64_t step = debugger_step(debugger)->number;
    Gatherer gatherer = {diagnostics, debugger_history(debugger), step,    style,
                         ir,          heals(findings, step),      debugger};
    add_recorded(&gatherer);
    add_reasons(&gatherer);
    add_transform(&gatherer, debugger_step(debugger));
    for (guint i = 0; i < findings->len; i++)
        if (debugger_finding_is_here(debugger, findings->pdata[i]))
            add_finding(&gatherer, findings->pdata[i]);
}

void view_diagnostics_clear(ViewDiagnostics *diagnostics) {
    g_clear_pointer(&diagnostics->by_op, g_hash_table_unref);
    *diagnostics = (ViewDiagnostics){.invalid_since = HISTORY_NONE};
}

const GArray *view_diagnostics_of(const ViewDiagnostics *diagnostics, uint32_t op) {
    return g_hash_table_lookup(diagnostics->by_op, GUINT_TO_POINTER(op));
}
