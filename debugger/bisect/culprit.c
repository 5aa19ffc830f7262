#include "debugger/bisect/culprit.h"

#include "history/ask/words.h"
#include "history/change.h"
#include "ir/print/hunks.h"

enum { TERM_LIMIT = 200, CONTEXT_LINES = 2, MAX_DIFF_LINES = 60, MAX_LISTED_RULES = 12 };

static void add_note(HistoryFinding *finding, int64_t step, GString *text) {
    history_finding_add_note(
        finding, (HistoryNote){.message = g_strchomp(g_string_free(text, FALSE)), .step = step});
}

static void add_diff(History *history, HistoryFinding *finding) {
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.term_limit = TERM_LIMIT, .revealed = revealed};
    g_autoptr(HistoryChange) change = history_change_new(history);
    if (!history_change_seek(change, finding->first_step - 1, finding->last_step, &style))
        return;
    GString *text = g_string_new("the change:\n");
    ir_hunks(&change->diff, &style, change->root, CONTEXT_LINES, text);
    const char *rest = text->str;
    for (int i = 0; i <= MAX_DIFF_LINES && strchr(rest, '\n'); i++)
        rest = strchr(rest, '\n') + 1;
    if (*rest)
        g_string_append_printf(g_string_truncate(text, (gsize)(rest - text->str)),
                               "... 'diff %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "' has the rest",
                               finding->first_step - 1, finding->last_step);
    add_note(finding, finding->last_step, text);
    if (ir_op(change->diff.after, change->summary.focus))
        finding->op = change->summary.focus;
}

static void list_suspects(History *history, HistoryFinding *finding, const GArray *suspects) {
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    GString *text =
        g_string_new("the steps between could not be tested. They are of these kinds:\n");
    HistoryStep step;
    for (guint i = 0;
         i < suspects->len && history_step(history, g_array_index(suspects, int64_t, i), &step);
         i++) {
        if (!g_hash_table_add(listed, GUINT_TO_POINTER(step.rule.id)) ||
            g_hash_table_size(listed) > MAX_LISTED_RULES)
            continue;
        g_autofree char *title = history_words_step(&step);
        g_string_append_printf(text, "step %" G_GINT64_FORMAT ", %s\n", step.number, title);
    }
    if (g_hash_table_size(listed) > MAX_LISTED_RULES)
        g_string_append_printf(text, "and %u more", g_hash_table_size(listed) - MAX_LISTED_RULES);
    add_note(finding, finding->first_step, text);
}

static uint32_t common_frame(History *history, uint32_t one, uint32_t other) {
    HistoryFrame frame;
    while (!history_frame_holds(history, one, other) && history_frame(history, one, &frame))
        one = frame.parent;
    return one;
}

/* A change that takes several rewrites leaves the IR invalid until its last. */
static bool is_one_change(History *history, const GArray *suspects, HistoryStep *last) {
    uint32_t frame = 0;
    for (guint i = 0; i < suspects->len; i++) {
        if ((i && last->verdict != WIRE_INVALID) ||
            !history_step(history, g_array_index(suspects, int64_t, i), last) ||
            (suspects->len > 1 && last->rule.kind != WIRE_STEP_REWRITE) ||
            (i && last->frame.id != frame))
            return false;
        frame = last->frame.id;
    }
    return suspects->len > 0;
}

/* A commit only carries out what the patterns have asked for. */
static bool is_one_pattern(History *history, const GArray *suspects, HistoryStep *last) {
    uint32_t rule = 0;
    HistoryStep step;
    for (guint i = 0; i < suspects->len; i++) {
        if (!history_step(history, g_array_index(suspects, int64_t, i), &step))
            return false;
        if (step.rule.kind == WIRE_STEP_DRIVER && rule && last->verdict == WIRE_PENDING)
            continue;
        if (step.rule.kind != WIRE_STEP_PATTERN || (rule && step.rule.id != rule))
            return false;
        rule = step.rule.id;
        *last = step;
    }
    return rule != 0;
}

bool culprit_step(History *history, const GArray *suspects, HistoryStep *culprit) {
    return is_one_change(history, suspects, culprit) || is_one_pattern(history, suspects, culprit);
}

HistoryFinding *culprit_finding(History *history, const GArray *suspects, const char *effect,
                                const char *const *evidence) {
    HistoryStep first = {0};
    HistoryStep last = {0};
    HistoryStep blamed = {0};
    bool is_known =
        history_step(history, g_array_index(suspects, int64_t, 0), &first) &&
        history_step(history, g_array_index(suspects, int64_t, suspects->len - 1), &last) &&
        culprit_step(history, suspects, &blamed);
    g_autofree char *culprit =
        is_known ? history_words_step(&blamed) : g_strdup_printf("one of %u steps", suspects->len);
    HistoryFinding *finding = history_finding_new(HISTORY_FINDING_MISCOMPILE, true,
                                                  g_strjoin(" ", culprit, effect, NULL));
    finding->step = is_known ? blamed.number : HISTORY_NONE;
    finding->first_step = first.number;
    finding->last_step = last.number;
    finding->frame = common_frame(history, first.frame.id, last.frame.id);
    finding->op_name = g_strdup(is_known ? blamed.rule.op_name : "");
    for (; *evidence; evidence++)
        add_note(finding, last.number, g_string_new(*evidence));
    if (!is_known)
        list_suspects(history, finding, suspects);
    add_diff(history, finding);
    g_auto(HistoryCxxLine) line = {0};
    if (history_finding_cxx(history, finding, &line)) {
        g_autofree char *place = history_cxx_line_text(&line);
        add_note(finding, last.number,
                 g_string_append(g_string_new("the C++ behind it is at "), place));
    }
    return finding;
}
