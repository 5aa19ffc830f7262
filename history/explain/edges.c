/* A region control-flow edge whose source operands do not fit its target's inputs. */
#include "history/explain/explain.h"

enum { MAX_FITTING_PAIRS = 16 };

typedef struct {
    const uint32_t *at;
    uint32_t count;
} Numbers;

static uint32_t take(Numbers *rest) {
    if (rest->count == 0)
        return 0;
    rest->count--;
    return *rest->at++;
}

static Numbers take_list(Numbers *rest) {
    uint32_t count = take(rest);
    Numbers list = {rest->at, MIN(count, rest->count)};
    rest->at += list.count;
    rest->count -= list.count;
    return list;
}

static const char *cell(const Scene *scene, Numbers values, uint32_t index) {
    if (index >= values.count)
        return "(none)";
    const IrValue *value = ir_referenced_value(scene->ir, values.at[index]);
    return value ? explain_text(scene, "%s : %s", explain_name(scene, value->node.id),
                                explain_type(scene, value->type))
                 : "(null)";
}

static const char *table(const Scene *scene, Numbers sources, Numbers targets, Numbers bad) {
    uint32_t count = MAX(sources.count, targets.count);
    g_autofree bool *is_bad = g_new0(bool, count + 1);
    for (uint32_t i = 0; i < bad.count; i++)
        is_bad[MIN(bad.at[i], count)] = true;
    int left = (int)strlen("source operand");
    int right = (int)strlen("target input");
    for (uint32_t i = 0; i < count; i++) {
        left = MAX(left, (int)strlen(cell(scene, sources, i)));
        right = MAX(right, (int)strlen(cell(scene, targets, i)));
    }
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "     %-*s  target input", left, "source operand");
    for (uint32_t i = 0; i < count; i++) {
        bool unpaired = i >= MIN(sources.count, targets.count);
        if (!unpaired && !is_bad[i] && i >= MAX_FITTING_PAIRS)
            continue;
        g_string_append_printf(text, "\n#%-3u %-*s  ", i, left, cell(scene, sources, i));
        if (unpaired || is_bad[i])
            g_string_append_printf(text, "%-*s  <-- %s", right, cell(scene, targets, i),
                                   unpaired ? "unpaired" : "the types differ");
        else
            g_string_append(text, cell(scene, targets, i));
    }
    return explain_text(scene, "%s", text->str);
}

static void note_edge(const Scene *scene, const IrOp *op, const GArray *details) {
    Numbers rest = {(const uint32_t *)(const void *)details->data, details->len};
    const IrOp *source = ir_op(scene->ir, take(&rest));
    uint32_t region = take(&rest);
    Numbers sources = take_list(&rest);
    Numbers targets = take_list(&rest);
    Numbers bad = take_list(&rest);
    if (!source)
        return;
    const char *from = source == op ? "its operands" : source->form->name;
    const char *to =
        region ? explain_text(scene, "the arguments of region #%u", region - 1) : "the results";
    explain_note(scene, source, "the edge starts here: from %s to %s of %s\n%s%s", from, to,
                 op->form->name, table(scene, sources, targets, bad),
                 explain_origin(scene, source->form->name, source));
    explain_note(scene, op, "the edge ends here, at %s%s", to,
                 explain_origin(scene, op->form->name, op));
}

void explain_edges(const Scene *scene, const IrOp *op, int64_t since) {
    g_autoptr(GArray) seen = history_observations(scene->history, since, since);
    for (guint i = 0; i < seen->len; i++) {
        const HistoryObservation *edge = &g_array_index(seen, HistoryObservation, i);
        if (edge->kind == WIRE_SAW_BAD_EDGE && edge->op == op->node.id && edge->details->len)
            note_edge(scene, op, edge->details);
    }
}
