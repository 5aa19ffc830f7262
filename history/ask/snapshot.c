#include "history/ask/snapshot.h"

#include "history/ask/words.h"
#include "ir/print/print.h"

enum { MAX_CHANGES = 8 };

HistorySnapshot *history_snapshot(const Ir *ir, uint32_t id) {
    const IrOp *op = ir ? ir_op(ir, id) : NULL;
    if (!op)
        return NULL;
    uint32_t count = op->form->operand_count + op->form->successor_count;
    GString *replacements = g_string_new("");
    for (uint32_t i = 0; i < op->form->result_count; i++) {
        if (op->results[i].replacement) {
            g_autofree char *name = ir_print_name(ir, op->results[i].replacement);
            g_string_append_printf(replacements, "%s%s", replacements->len ? ", " : "", name);
        }
    }
    HistorySnapshot *snapshot = g_new(HistorySnapshot, 1);
    *snapshot = (HistorySnapshot){.id = id,
                                  .block = op->block ? op->block->node.id : 0,
                                  .flags = op->flags,
                                  .form = op->form,
                                  .parent_name = op->block ? ir_op_parent(op)->form->name : "",
                                  .location = op->location,
                                  .stamp = ir_op_stamp(op),
                                  .refs = g_memdup2(op->refs, count * sizeof(uint32_t)),
                                  .names = g_ptr_array_new_with_free_func(g_free),
                                  .text = ir_print_op_summary(ir, op),
                                  .replacements = g_string_free(replacements, FALSE)};
    for (uint32_t i = 0; i < count; i++)
        g_ptr_array_add(snapshot->names, ir_print_name(ir, op->refs[i]));
    return snapshot;
}

void history_snapshot_free(HistorySnapshot *snapshot) {
    if (!snapshot)
        return;
    g_free(snapshot->refs);
    g_ptr_array_unref(snapshot->names);
    g_free(snapshot->text);
    g_free(snapshot->replacements);
    g_free(snapshot);
}

int32_t history_snapshot_find(const HistorySnapshot *snapshot, uint32_t value, int32_t preferred) {
    uint32_t count = snapshot->form->operand_count;
    if ((uint32_t)preferred < count && snapshot->refs[preferred] == value)
        return preferred;
    for (uint32_t i = 0; i < count; i++)
        if (snapshot->refs[i] == value)
            return (int32_t)i;
    return -1;
}

typedef struct {
    IrTerms *terms;
    GString *text;
    unsigned count;
} Changes;

G_GNUC_PRINTF(2, 3) static void add_change(Changes *changes, const char *format, ...) {
    if (changes->count++ >= MAX_CHANGES)
        return;
    g_string_append(changes->text, changes->text->len ? "\n" : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(changes->text, format, arguments);
    va_end(arguments);
}

static void compare_terms(Changes *changes, const char *what, uint32_t old, uint32_t new) {
    if (old == new)
        return;
    g_autofree char *before = old ? history_words_term(changes->terms, old) : g_strdup("unit");
    g_autofree char *after = new ? history_words_term(changes->terms, new) : g_strdup("unit");
    add_change(changes, "%s: %s -> %s", what, before, after);
}

static const IrNamedTerm *find_entry(const IrNamedTerm *entries, uint32_t count, uint32_t name) {
    for (uint32_t i = 0; i < count; i++)
        if (entries[i].name == name)
            return &entries[i];
    return NULL;
}

static void compare_entries(Changes *changes, const IrNamedTerm *old, uint32_t old_count,
                            const IrNamedTerm *new, uint32_t new_count) {
    for (uint32_t i = 0; i < new_count; i++) {
        const IrNamedTerm *former = find_entry(old, old_count, new[i].name);
        const char *name = ir_term_start(changes->terms, new[i].name);
        if (former) {
            compare_terms(changes, name, former->value, new[i].value);
        } else {
            g_autofree char *value = history_words_term(changes->terms, new[i].value);
            add_change(changes, "added %s%s%s", name, *value ? " = " : "", value);
        }
    }
    for (uint32_t i = 0; i < old_count; i++)
        if (!find_entry(new, new_count, old[i].name))
            add_change(changes, "removed %s", ir_term_start(changes->terms, old[i].name));
}

static void compare_refs(Changes *changes, const HistorySnapshot *before,
                         const HistorySnapshot *after) {
    const IrForm *old = before->form;
    const IrForm *new = after->form;
    if (old->operand_count != new->operand_count || old->successor_count != new->successor_count) {
        add_change(changes, "was %s", before->text);
        return;
    }
    for (uint32_t i = 0; i < after->names->len; i++) {
        bool is_operand = i < new->operand_count;
        if (before->refs[i] != after->refs[i]) {
            add_change(changes, "%s #%u: %s -> %s", is_operand ? "operand" : "successor",
                       is_operand ? i : i - new->operand_count, (char *)before->names->pdata[i],
                       (char *)after->names->pdata[i]);
        } else if (is_operand && old->operand_types[i] != new->operand_types[i]) {
            g_autofree char *what = g_strdup_printf("type of operand #%u", i);
            compare_terms(changes, what, old->operand_types[i], new->operand_types[i]);
        }
    }
}

char *history_snapshot_changes(IrTerms *terms, const HistorySnapshot *before,
                               const HistorySnapshot *after) {
    Changes changes = {terms, g_string_new(""), 0};
    const IrForm *old = before->form;
    const IrForm *new = after->form;
    compare_refs(&changes, before, after);
    for (uint32_t i = 0; i < MIN(old->result_count, new->result_count); i++) {
        g_autofree char *what = g_strdup_printf("type of result #%u", i);
        compare_terms(&changes, what, old->result_types[i], new->result_types[i]);
    }
    compare_terms(&changes, "properties", old->opaque_properties, new->opaque_properties);
    compare_entries(&changes, old->properties, old->property_count, new->properties,
                    new->property_count);
    compare_entries(&changes, old->attributes, old->attribute_count, new->attributes,
                    new->attribute_count);
    IrLocation place = after->location;
    if (place.line && (place.file != before->location.file || place.line != before->location.line))
        add_change(&changes, "its location changed to %s:%u", ir_term_start(terms, place.file),
                   place.line);
    else if (memcmp(&before->location, &place, sizeof place) != 0)
        add_change(&changes, "its location changed");
    if ((before->flags ^ after->flags) & WIRE_OP_INVALID)
        add_change(&changes, "it became %s", after->flags & WIRE_OP_INVALID ? "invalid" : "valid");
    if (changes.count > MAX_CHANGES)
        g_string_append_printf(changes.text, "\nand %u more", changes.count - MAX_CHANGES);
    return g_string_free(changes.text, FALSE);
}
