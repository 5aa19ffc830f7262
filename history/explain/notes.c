/* The words and lookups that every kind of finding uses. */
#include "history/explain/explain.h"
#include "history/store/calls.h"
#include "ir/print/print.h"

enum { TYPE_BYTES = 120, MAX_CHANGED_OPS = 12, TYPE_FACT_BYTES = 1000, MAX_TYPE_FACTS = 64 };

#define FORMATTED(text, format)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    (text) = g_strdup_vprintf(format, arguments);                                                  \
    va_end(arguments)

static const void *keep(const Scene *scene, void *memory) {
    g_ptr_array_add(scene->explainer->texts, memory);
    return memory;
}

const char *explain_text(const Scene *scene, const char *format, ...) {
    char *text;
    FORMATTED(text, format);
    return keep(scene, text);
}

Scene explain_begin(Explainer *explainer, HistoryFindingKind kind, bool is_error, uint32_t frame,
                    int64_t first, int64_t last) {
    HistoryFinding *finding = history_finding_new(kind, is_error, g_strdup(""));
    finding->op_name = g_strdup("");
    finding->frame = frame;
    finding->first_step = MIN(first, last);
    finding->last_step = last;
    HistoryFrame translation;
    if (history_frame(explainer->history, frame, &translation) &&
        translation.kind == WIRE_FRAME_TRANSLATION) {
        history_finding_set_text(finding, "stage", "translation");
        history_finding_set_text(finding, "target", translation.detail);
    }
    g_ptr_array_add(explainer->findings, finding);
    explainer->changed = true;
    return (Scene){explainer, explainer->history, finding, last, NULL};
}

void explain_withdraw(Explainer *explainer, HistoryFinding *finding) {
    g_ptr_array_remove(explainer->undecided, finding);
    explainer->changed |= g_ptr_array_remove(explainer->findings, finding);
}

void explain_message(const Scene *scene, const char *format, ...) {
    char *text;
    FORMATTED(text, format);
    g_free(scene->finding->message);
    scene->finding->message = text;
}

void explain_concern(const Scene *scene, uint32_t op, const char *op_name) {
    g_free(scene->finding->op_name);
    scene->finding->op = op;
    scene->finding->op_name = g_strdup(op_name);
    history_finding_set_text(scene->finding, "op", op_name);
    const IrOp *found = scene->ir ? ir_op(scene->ir, op) : NULL;
    if (!found) {
        json_object_del(scene->finding->facts, "operand_types");
        json_object_del(scene->finding->facts, "result_types");
        return;
    }
    const IrForm *form = found->form;
    history_finding_set(scene->finding, "operand_types",
                        explain_type_facts(scene, form->operand_types, form->operand_count));
    history_finding_set(scene->finding, "result_types",
                        explain_type_facts(scene, form->result_types, form->result_count));
    while (found->block && !*found->form->symbol)
        found = ir_op_parent(found);
    history_finding_set_text(scene->finding, "function", found->form->symbol);
}

static const Ir *seek(History *history, HistoryCursor **cursor, int64_t step) {
    if (!*cursor)
        *cursor = history_cursor_new(history);
    return history_seek(*cursor, step);
}

bool explain_seek(Scene *scene, int64_t step) {
    scene->step = step;
    scene->ir = seek(scene->history, &scene->explainer->cursor, step);
    return scene->ir != NULL;
}

const Ir *explain_peek(const Scene *scene, int64_t step) {
    return seek(scene->history, &scene->explainer->second_cursor, step);
}

void explain_note(const Scene *scene, const IrOp *op, const char *format, ...) {
    HistoryNote note = {.step = op ? scene->step : HISTORY_NONE};
    FORMATTED(note.message, format);
    if (op) {
        note.op = op->node.id;
        note.location = (HistoryLocation){ir_term_start(ir_terms(scene->ir), op->location.file),
                                          op->location.line, op->location.column};
    }
    history_finding_add_note(scene->finding, note);
}

void explain_note_step(const Scene *scene, int64_t step, const char *format, ...) {
    HistoryNote note = {.step = step};
    FORMATTED(note.message, format);
    history_finding_add_note(scene->finding, note);
}

void explain_note_diagnostic(const Scene *scene, const HistoryDiagnostic *diagnostic) {
    if (g_str_has_prefix(diagnostic->message, "see current operation: "))
        return;
    history_finding_add_note(scene->finding, (HistoryNote){.message = g_strdup(diagnostic->message),
                                                           .step = scene->step,
                                                           .op = diagnostic->op,
                                                           .location = diagnostic->location});
}

char *explain_step_title(const HistoryStep *step) {
    g_autofree char *title = history_step_title(step);
    if (step->rule.kind == WIRE_STEP_PATTERN && !*step->rule.name)
        return g_steal_pointer(&title);
    return g_strconcat(history_kind_word(step->rule.kind), " ", title, NULL);
}

const char *explain_step(const Scene *scene, int64_t step) {
    HistoryStep row;
    if (!history_step(scene->history, step, &row))
        return "an unknown step";
    g_autofree char *title = explain_step_title(&row);
    return explain_text(scene, "step " EXPLAIN_STEP " (%s)", step, title);
}

const char *explain_name(const Scene *scene, uint32_t node) {
    return keep(scene, ir_print_name(scene->ir, node));
}

const char *explain_type(const Scene *scene, uint32_t term) {
    GString *text = g_string_new("");
    ir_print_term(history_terms(scene->history), term, TYPE_BYTES, true, text, NULL);
    return keep(scene, g_string_free(text, FALSE));
}

json_t *explain_type_facts(const Scene *scene, const uint32_t *types, uint32_t count) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < MIN(count, MAX_TYPE_FACTS); i++) {
        g_autoptr(GString) text = g_string_new("");
        ir_print_term(history_terms(scene->history), types[i], TYPE_FACT_BYTES, true, text, NULL);
        json_array_append_new(list, history_json_text(text->str));
    }
    return list;
}

const char *explain_op(const Scene *scene, const char *op_name, const char *symbol) {
    return *symbol ? explain_text(scene, "%s @%s", op_name, symbol) : op_name;
}

const char *explain_count(const Scene *scene, int64_t count, const char *noun) {
    return explain_text(scene, EXPLAIN_STEP " %s%s", count, noun, count == 1 ? "" : "s");
}

static bool same_array(const void *one, const void *other, size_t count, size_t size) {
    return count == 0 || memcmp(one, other, count * size) == 0;
}

/* An op that turns invalid takes the generic form, which is an edit but no change to the op. */
static bool only_turned_generic(const IrOp *before, const IrOp *after) {
    if (!before || !after || !(after->flags & ~before->flags & WIRE_OP_INVALID))
        return false;
    const IrForm *old = before->form;
    const IrForm *now = after->form;
    return old->operand_count == now->operand_count && old->result_count == now->result_count &&
           old->successor_count == now->successor_count &&
           old->property_count == now->property_count &&
           old->attribute_count == now->attribute_count &&
           old->opaque_properties == now->opaque_properties &&
           same_array(before->refs, after->refs, old->operand_count + old->successor_count,
                      sizeof(uint32_t)) &&
           same_array(old->result_types, now->result_types, old->result_count, sizeof(uint32_t)) &&
           same_array(old->properties, now->properties, old->property_count, sizeof(IrNamedTerm)) &&
           same_array(old->attributes, now->attributes, old->attribute_count, sizeof(IrNamedTerm));
}

static bool is_load(const Scene *scene, int64_t number) {
    HistoryStep step;
    return history_step(scene->history, number, &step) && step.rule.kind == WIRE_STEP_LOAD;
}

/* The finding's heading names the scene's own step. */
static const char *brief_step(const Scene *scene, int64_t step) {
    return step == scene->step ? explain_text(scene, "step " EXPLAIN_STEP, step)
                               : explain_step(scene, step);
}

const char *explain_origin(const Scene *scene, const char *subject, const IrOp *op) {
    if (is_load(scene, scene->step))
        return "";
    IrStamp stamp = ir_op_stamp(op);
    const Ir *before = op->flags & WIRE_OP_INVALID ? explain_peek(scene, scene->step - 1) : NULL;
    if (before && only_turned_generic(ir_op(before, op->node.id), op))
        stamp = ir_op_stamp(ir_op(before, op->node.id));
    const char *start = is_load(scene, stamp.born) ? "comes from the input"
                                                   : explain_text(scene, "was created by %s",
                                                                  brief_step(scene, stamp.born));
    if (stamp.touched == stamp.born)
        return explain_text(scene, "\n%s %s", subject, start);
    return explain_text(scene, "\n%s %s, and was last changed or moved by %s", subject, start,
                        brief_step(scene, stamp.touched));
}

typedef struct {
    uint32_t node;
    bool moved;
    char *before;
    IrOp former; /* a copy, for its form, flags and refs */
} ChangedOp;

typedef struct {
    ChangedOp ops[MAX_CHANGED_OPS];
    size_t count;
    bool has_more, has_blocks;
} Changes;

static bool collect_change(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    Changes *changes = context;
    if (!ir_edit_kind(edit->kind)->edits_op) {
        changes->has_blocks |= ir_edit_kind(edit->kind)->edits_block;
        return true;
    }
    size_t at = 0;
    while (at < changes->count && changes->ops[at].node != edit->node)
        at++;
    changes->has_more = at == MAX_CHANGED_OPS;
    if (changes->has_more)
        return false;
    changes->count = MAX(changes->count, at + 1);
    changes->ops[at].node = edit->node;
    changes->ops[at].moved |= edit->kind == WIRE_EDIT_OP_MOVE;
    return true;
}

static char *summary(const Ir *ir, uint32_t node) {
    const IrOp *op = ir ? ir_op(ir, node) : NULL;
    return op && !(op->flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED)) ? ir_print_op_summary(ir, op)
                                                                    : NULL;
}

const char *explain_changes(const Scene *scene, int64_t step) {
    Changes changes = {0};
    const Ir *ir = explain_peek(scene, step - 1);
    if (ir)
        history_scan_edits(scene->explainer->second_cursor, step, step, collect_change, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const IrOp *op = ir_op(ir, changes.ops[i].node);
        changes.ops[i].before = summary(ir, changes.ops[i].node);
        if (!op)
            continue;
        changes.ops[i].former = *op;
        size_t size = (op->form->operand_count + op->form->successor_count) * sizeof *op->refs;
        changes.ops[i].former.refs = keep(scene, g_memdup2(op->refs, size));
    }
    ir = explain_peek(scene, step);
    GString *text = g_string_new("");
    for (size_t i = 0; i < changes.count; i++) {
        g_autofree char *before = changes.ops[i].before;
        g_autofree char *after = summary(ir, changes.ops[i].node);
        bool same = g_strcmp0(before, after) == 0 ||
                    (before && after &&
                     only_turned_generic(&changes.ops[i].former, ir_op(ir, changes.ops[i].node)));
        if (before && !same)
            g_string_append_printf(text, "\n- %s", before);
        if (after && (!same || changes.ops[i].moved))
            g_string_append_printf(text, "\n%c %s", changes.ops[i].moved ? '>' : '+', after);
    }
    if (changes.has_more)
        g_string_append(text, "\n...");
    else if (text->len == 0)
        g_string_append(text, changes.has_blocks ? "\n(it changed blocks only)" : "\n(no change)");
    return keep(scene, g_string_free(text, FALSE));
}

void explain_cxx_lines(const Scene *scene, int64_t step) {
    g_autoptr(GArray) calls = history_calls(scene->history, step);
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < calls->len && g_hash_table_size(said) < MAX_CHANGED_OPS; i++) {
        HistoryCall call = g_array_index(calls, HistoryCall, i);
        g_auto(HistoryCxxLine) line = {0};
        if (!g_hash_table_add(said, GUINT_TO_POINTER(call.line)) ||
            !history_cxx_line(scene->history, call.line, &line))
            continue;
        const Ir *ir = explain_peek(scene, step - (call.kind != WIRE_CALL_CREATED));
        const IrOp *op = ir ? ir_op(ir, call.op) : NULL;
        g_autofree char *place = history_cxx_line_text(&line);
        if (call.kind == WIRE_CALL_HALTED)
            g_string_append_printf(text, "\nit ended at %s", place);
        else
            g_string_append_printf(text, "\n%s %s at %s", history_call_word(call.kind),
                                   op ? op->form->name : "an op", place);
    }
    if (text->len)
        explain_note_step(scene, step, "the C++ behind step " EXPLAIN_STEP ":%s", step, text->str);
}

int64_t explain_frame_last(History *history, const HistoryFrame *frame) {
    int64_t count = history_step_count(history);
    return (frame->end_step == HISTORY_NONE ? count : MIN(frame->end_step, count)) - 1;
}

GArray *explain_frame_errors(History *history, const HistoryFrame *frame) {
    int64_t last = explain_frame_last(history, frame);
    GArray *found = history_diagnostics(history, MIN(frame->first_step, last), last);
    bool wanted = false;
    guint kept = 0;
    for (guint i = 0; i < found->len; i++) {
        HistoryDiagnostic each = g_array_index(found, HistoryDiagnostic, i);
        if (!each.parent)
            wanted = !each.from_verifier && each.severity == WIRE_ERROR &&
                     history_frame_holds(history, frame->id, each.frame);
        if (wanted) {
            g_array_index(found, HistoryDiagnostic, i) =
                g_array_index(found, HistoryDiagnostic, kept);
            g_array_index(found, HistoryDiagnostic, kept++) = each;
        }
    }
    return g_array_set_size(found, kept);
}

typedef struct {
    HistoryFinding *finding;
    guint notes; /* without the one that counts the repeats */
    int64_t last_step, repeats;
} First;

void explain_first(Explainer *explainer, const char *key, HistoryFinding *finding) {
    First first = {finding, finding->notes->len, finding->last_step, 0};
    g_hash_table_insert(explainer->firsts, g_strdup(key), g_memdup2(&first, sizeof first));
}

bool explain_repeats(Explainer *explainer, const char *key, int64_t step) {
    First *first = g_hash_table_lookup(explainer->firsts, key);
    if (!first || first->last_step == step)
        return first != NULL;
    first->last_step = step;
    first->repeats++;
    history_finding_set(first->finding, "count", json_integer(first->repeats + 1));
    g_array_set_size(first->finding->notes, first->notes);
    explain_note_step(&(Scene){.finding = first->finding}, step,
                      "it happens " EXPLAIN_STEP " more time%s, up to step " EXPLAIN_STEP,
                      first->repeats, first->repeats == 1 ? "" : "s", step);
    explainer->changed = true;
    return true;
}
