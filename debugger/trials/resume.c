#include "debugger/trials/resume.h"

#include "debugger/trials/pipeline.h"
#include "history/store/cursor.h"

/* NULL unless the compiler can tell. A pipeline that failed has more passes than ran. */
static GPtrArray *list_passes(History *history, const Tool *tool, Progress progress) {
    g_auto(GStrv) recorded = tool_recorded_command(tool);
    if (!recorded)
        return NULL;
    g_auto(GStrv) command = tool_add_flag(recorded, "--dump-pass-pipeline");
    TrialPlan plan = {
        .command = command, .placeholder = TOOL_INPUT, .seconds = trial_default_seconds(history)};
    g_autoptr(Trial) trial = trial_run(&plan, ir_slice(""), progress);
    const char *head =
        trial && !trial->error ? strstr(trial->errors->str, "Pass Manager with") : NULL;
    const char *text = head ? strchr(head, '\n') : NULL;
    return text ? pipeline_parse(text + 1) : NULL;
}

/* Matches the recorded passes, in order, with those of the pipeline. Nested passes that follow each
 * other are one nest; any other is a nest of its own. */
typedef struct {
    History *history;
    HistoryCursor *cursor;
    GPtrArray *pipeline;
    GHashTable *done;    /* "INDEX OP" for each pass that has run on an op */
    guint nest;          /* the first pass of the nest at work */
    HistoryFrame opener; /* the first frame of that nest; its id is 0 until there is one */
    bool has_one_op;     /* all its frames so far are on one op */
} Matcher;

static bool is_nested(const GPtrArray *pipeline, guint index) {
    return ((const PipelinePass *)pipeline->pdata[index])->anchors[1] != NULL;
}

static bool fits(const PipelinePass *pass, const HistoryFrame *frame) {
    const char *anchor = pass->anchors[g_strv_length(pass->anchors) - 1];
    return g_str_equal(pass->name, frame->name) &&
           (pass->anchors[1] != NULL) == (frame->op != frame->root) &&
           (g_str_equal(anchor, frame->op_name) || g_str_equal(anchor, "any"));
}

static const IrOp *op_before(const Matcher *matcher, const HistoryFrame *frame, uint32_t id) {
    const Ir *ir = history_seek(matcher->cursor, frame->first_step - 1);
    return ir ? ir_op(ir, id) : NULL;
}

/* The frame's index in the pipeline, which gains a pass that it lacks. -1 if the IR is damaged. */
static int64_t match(Matcher *matcher, const HistoryFrame *frame) {
    GPtrArray *pipeline = matcher->pipeline;
    guint index = matcher->nest;
    for (;; index++) {
        bool is_new = index == pipeline->len;
        const IrOp *anchor = is_new ? op_before(matcher, frame, frame->op) : NULL;
        if (is_new && !anchor)
            return -1;
        if (is_new)
            pipeline_add_frame(pipeline, frame, anchor);
        if ((is_new || fits(pipeline->pdata[index], frame)) &&
            g_hash_table_add(matcher->done, g_strdup_printf("%u %u", index, frame->op)))
            break;
    }
    guint nest = index;
    while (nest > 0 && is_nested(pipeline, nest) && is_nested(pipeline, nest - 1))
        nest--;
    if (nest != matcher->nest || !matcher->opener.id) {
        matcher->nest = nest;
        matcher->opener = *frame;
        matcher->has_one_op = true;
    }
    matcher->has_one_op &= frame->op == matcher->opener.op;
    return index;
}

/* Whether the passes of the nest before `index` have no other op left to run on. */
static bool can_start_at(const Matcher *matcher, const HistoryFrame *frame, guint index) {
    const PipelinePass *pass = matcher->pipeline->pdata[index];
    for (guint i = matcher->nest; i < index; i++) {
        const PipelinePass *earlier = matcher->pipeline->pdata[i];
        if (!fits(pass, frame) ||
            !g_strv_equal((const char **)earlier->anchors, (const char **)pass->anchors))
            return false;
    }
    const IrOp *root = op_before(matcher, frame, frame->root);
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (op->node.id != frame->op && g_str_equal(op->form->name, frame->op_name))
            return false;
    return matcher->has_one_op;
}

static bool is_outermost_pass(History *history, const HistoryFrame *frame) {
    HistoryFrame outer;
    return history_is_pipeline_pass(frame) && !frame->auxiliary &&
           !history_outermost(history, frame->parent, WIRE_FRAME_PASS, &outer);
}

/* The index of the pass to start from, or -1. */
static int64_t find_start(Matcher *matcher, const HistoryStep *step, Resumption *resumption) {
    int64_t start = -1;
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(matcher->history, id, &frame); id++) {
        if (frame.run != step->frame.run || !is_outermost_pass(matcher->history, &frame))
            continue;
        int64_t index = match(matcher, &frame);
        if (index < 0)
            return -1;
        if (start >= 0 || (frame.end_step != HISTORY_NONE && frame.end_step <= step->number))
            continue;
        bool is_opener = frame.id == matcher->opener.id;
        resumption->is_earlier = !is_opener && !can_start_at(matcher, &frame, (guint)index);
        resumption->pass = resumption->is_earlier ? matcher->opener : frame;
        start = is_opener || resumption->is_earlier ? matcher->nest : index;
    }
    return start;
}

/* The flags and passes that the *-opt tool beside a *-compile tool lists. NULL for any other. */
static GHashTable *list_names(History *history, const Tool *tool, Progress progress) {
    if (!g_str_has_suffix(tool->compiler[g_strv_length(tool->compiler) - 1], "-compile") ||
        !g_str_has_suffix(tool->opt[g_strv_length(tool->opt) - 1], "-opt"))
        return NULL;
    g_auto(GStrv) command = tool_add_flag(tool->opt, "--help-hidden");
    TrialPlan plan = {
        .command = command, .placeholder = TOOL_INPUT, .seconds = trial_default_seconds(history)};
    g_autoptr(Trial) trial = trial_run(&plan, ir_slice(""), progress);
    if (!trial || trial->error || trial->status)
        return NULL;
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *at = trial->output->str; (at = strstr(at, "  --"));) {
        at += strlen("  --");
        g_hash_table_add(names, g_strndup(at, strcspn(at, " =[\n")));
    }
    return names;
}

/* The passes read their target from flags, which both tools of a project share. */
static void add_known_flags(Resumption *resumption, const Tool *tool, GHashTable *names) {
    for (char **flag = tool->flags; *flag; flag++) {
        const char *start = *flag + strspn(*flag, "-");
        g_autofree char *name = g_strndup(start, strcspn(start, "="));
        if (start == *flag || !g_hash_table_contains(names, name) ||
            g_strv_contains((const char **)resumption->command, *flag))
            continue;
        bool has_value =
            !strchr(start, '=') && flag[1] && *flag[1] != '-' && !g_str_equal(flag[1], TOOL_INPUT);
        g_autofree char *word = g_strjoin("=", *flag, has_value ? flag[1] : NULL, NULL);
        g_auto(GStrv) shorter = resumption->command;
        resumption->command = tool_add_flag(shorter, word);
    }
}

bool resumption_init(Resumption *resumption, History *history, const Tool *tool, int64_t step,
                     Progress progress, GError **error) {
    g_autoptr(GPtrArray) pipeline = list_passes(history, tool, progress);
    *resumption = (Resumption){.is_whole = pipeline && pipeline->len};
    pipeline = pipeline ? pipeline : pipeline_new();
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Matcher matcher = {.history = history, .cursor = cursor, .pipeline = pipeline, .done = done};
    HistoryStep at;
    int64_t start = history_step(history, step, &at) ? find_start(&matcher, &at, resumption) : -1;
    if (start < 0)
        return history_check(history, error) &&
               error_set(error, ERROR_RANGE, "no pass runs at or after step %" G_GINT64_FORMAT,
                         step);
    g_ptr_array_remove_range(pipeline, 0, (guint)start);
    g_autoptr(GHashTable) names = list_names(history, tool, progress);
    for (guint i = 0; names && i < pipeline->len; i++) {
        const char *name = ((const PipelinePass *)pipeline->pdata[i])->name;
        if (g_hash_table_contains(names, name))
            continue;
        if (i == 0)
            return error_fail(error, "the compiler's *-opt tool lacks the pass %s", name);
        resumption->lacking = g_strdup(name);
        g_ptr_array_remove_range(pipeline, i, pipeline->len - i);
    }
    g_autofree char *text = pipeline_text(pipeline);
    resumption->command = tool_pipeline_command(tool, text);
    if (names)
        add_known_flags(resumption, tool, names);
    return true;
}

void resumption_clear(Resumption *resumption) {
    g_clear_pointer(&resumption->lacking, g_free);
    g_clear_pointer(&resumption->command, g_strfreev);
}
