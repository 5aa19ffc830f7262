#include "history/ask/passes.h"

#include "history/store/findings.h"

typedef struct {
    History *history;
    HistoryCursor *cursor;
    const GPtrArray *findings;
    GPtrArray *passes;
    GHashTable *dialect_of; /* by IrForm * */

    GHashTable *totals; /* by dialect, after the rows before `settled` */
    guint settled;      /* the rows from here on may still run on another op */
    uint32_t op;        /* that the last pass ran on */
    GPtrArray *ran;     /* the rows that have run on it, in order */
} Survey;

static void free_pass(void *element) {
    HistoryPass *pass = element;
    g_hash_table_unref(pass->dialects);
    g_hash_table_unref(pass->shift);
    g_free(pass);
}

static const char *dialect_of(Survey *survey, const IrForm *form) {
    const char *dialect = g_hash_table_lookup(survey->dialect_of, form);
    if (!dialect) {
        g_autofree char *prefix = g_strndup(form->name, strcspn(form->name, "."));
        /* An imported log has an op's name only as it was printed, which may lack the dialect. */
        dialect = g_intern_string(strchr(form->name, '.') ? prefix : "unknown");
        g_hash_table_insert(survey->dialect_of, (void *)form, (void *)dialect);
    }
    return dialect;
}

/* FNV-1a, a number at a time. */
static void mix(uint64_t *print, uint32_t number) {
    *print = (*print ^ number) * UINT64_C(0x100000001B3);
}

static void mix_op(uint64_t *print, const IrOp *op) {
    const uint32_t fields[] = {op->node.id,
                               op->form->term,
                               op->location.file,
                               op->location.line,
                               op->location.column,
                               op->location.text,
                               op->block ? op->block->node.id : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        mix(print, fields[i]);
    for (uint32_t i = 0; i < op->form->operand_count + op->form->successor_count; i++)
        mix(print, op->refs[i]);
    for (uint32_t region = 0; region < op->form->region_count; region++) {
        for (const IrBlock *block = op->regions[region].first; block; block = block->next) {
            mix(print, block->node.id);
            for (uint32_t i = 0; i < block->argument_count; i++)
                mix(print, block->arguments[i]->type);
        }
    }
}

/* Adds `sign` to `counts` for each op in `top`, which may be NULL. Returns a fingerprint of them,
 * which tells a change from one that was rolled back. */
static uint64_t count_ops(Survey *survey, const IrOp *top, int sign, GHashTable *counts) {
    uint64_t print = 1;
    for (const IrOp *op = top; op; op = ir_op_walk(top, op)) {
        history_dialect_add(counts, dialect_of(survey, op->form), sign);
        mix_op(&print, op);
    }
    return print;
}

static int64_t add_counts(GHashTable *sum, GHashTable *counts) {
    int64_t total = 0;
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (void *dialect, *count; g_hash_table_iter_next(&each, &dialect, &count);) {
        history_dialect_add(sum, dialect, GPOINTER_TO_INT(count));
        total += GPOINTER_TO_INT(count);
    }
    return total;
}

static void settle(Survey *survey) {
    for (; survey->settled < survey->passes->len; survey->settled++) {
        HistoryPass *pass = survey->passes->pdata[survey->settled];
        int64_t growth = add_counts(survey->totals, pass->shift);
        pass->ops_after = add_counts(pass->dialects, survey->totals);
        pass->ops_before = pass->ops_after - growth;
    }
    survey->op = 0;
}

/* Pipelines on ops of different kinds may share some passes, and each keeps its order. */
static void keep_order(Survey *survey, guint index) {
    guint previous;
    if (survey->ran->len &&
        g_ptr_array_find(survey->passes, survey->ran->pdata[survey->ran->len - 1], &previous) &&
        previous > index)
        g_ptr_array_insert(survey->passes, (gint)previous,
                           g_ptr_array_steal_index(survey->passes, index));
}

static HistoryPass *row_for(Survey *survey, const HistoryFrame *frame) {
    if (frame->op != survey->op)
        g_ptr_array_set_size(survey->ran, 0);
    survey->op = frame->op;
    for (guint i = survey->settled; i < survey->passes->len; i++) {
        HistoryPass *pass = survey->passes->pdata[i];
        if (g_str_equal(pass->name, frame->name) && !g_ptr_array_find(survey->ran, pass, NULL)) {
            keep_order(survey, i);
            return pass;
        }
    }
    HistoryFrame run;
    HistoryPass *pass = g_new(HistoryPass, 1);
    *pass = (HistoryPass){
        .name = frame->name,
        .run_symbol =
            history_enclosing(survey->history, frame->id, WIRE_FRAME_RUN, &run) ? run.symbol : "",
        .run = frame->run,
        .first_step = frame->first_step,
        .first_change = HISTORY_NONE,
        .dialects = g_hash_table_new(NULL, NULL),
        .shift = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(survey->passes, pass);
    return pass;
}

static bool find_change(void *found, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    *(bool *)found = ir_edit_is_change(edit->kind);
    return !*(bool *)found;
}

/* A pass changes only the op that it runs on, so only that is counted, and only if it has edits. */
static bool measure(Survey *survey, const HistoryFrame *frame, HistoryPass *pass) {
    bool has_edits = false;
    if (!history_scan_edits(survey->cursor, frame->first_step, pass->last_step, find_change,
                            &has_edits))
        return false;
    if (!has_edits)
        return true;
    const Ir *ir = history_seek(survey->cursor, frame->first_step - 1);
    if (!ir)
        return false;
    uint32_t top = ir_op(ir, frame->op) ? frame->op : frame->root;
    uint64_t before = count_ops(survey, ir_op(ir, top), -1, pass->shift);
    ir = history_seek(survey->cursor, pass->last_step);
    if (ir && count_ops(survey, ir_op(ir, top), 1, pass->shift) != before &&
        pass->first_change == HISTORY_NONE)
        pass->first_change = frame->first_step;
    return ir != NULL;
}

static void count_findings(const Survey *survey, const HistoryFrame *frame, HistoryPass *pass) {
    for (guint i = 0; i < survey->findings->len; i++) {
        const HistoryFinding *finding = survey->findings->pdata[i];
        int64_t anchor = history_finding_anchor(finding);
        if (finding->step == HISTORY_NONE && finding->frame
                ? history_frame_holds(survey->history, frame->id, finding->frame)
                : anchor >= frame->first_step && anchor <= pass->last_step)
            ++*(finding->is_error ? &pass->errors : &pass->warnings);
    }
}

static bool add_pass(Survey *survey, const HistoryFrame *frame) {
    if (frame->op == frame->root)
        settle(survey);
    HistoryPass *pass = row_for(survey, frame);
    g_ptr_array_add(survey->ran, pass);
    int64_t count = history_step_count(survey->history);
    pass->last_step = (frame->end_step == HISTORY_NONE ? count : MIN(frame->end_step, count)) - 1;
    pass->times++;
    pass->failed |= frame->outcome == WIRE_OUTCOME_FAILURE;
    HistoryStep step;
    for (int64_t number = frame->first_step;
         number <= pass->last_step && history_step(survey->history, number, &step); number++) {
        pass->steps += !step.frame.auxiliary;
        pass->nanoseconds += MIN(step.nanoseconds, INT64_MAX - pass->nanoseconds);
    }
    count_findings(survey, frame, pass);
    if (!measure(survey, frame, pass))
        return false;
    if (frame->op == frame->root)
        settle(survey);
    return true;
}

static bool begin_run(Survey *survey, const HistoryFrame *first_pass) {
    settle(survey);
    g_hash_table_remove_all(survey->totals);
    const Ir *ir = history_seek(survey->cursor, first_pass->first_step - 1);
    if (ir)
        count_ops(survey, ir_op(ir, first_pass->root), 1, survey->totals);
    return ir != NULL;
}

static bool is_pass(History *history, const HistoryFrame *frame) {
    return frame->kind == WIRE_FRAME_PASS && !frame->auxiliary && frame->first_step >= 0 &&
           frame->first_step <= history_step_count(history);
}

/* Whether it changed the IR, and only through other passes, which then get the rows. */
static bool only_runs_passes(History *history, HistoryCursor *cursor, const HistoryFrame *frame) {
    bool has_inner_edits = false;
    bool has_edits = false;
    HistoryStep step;
    HistoryFrame pass;
    for (int64_t number = frame->first_step;
         !has_edits && number < frame->end_step && history_step(history, number, &step); number++) {
        if (step.frame.auxiliary ||
            !history_enclosing(history, step.frame.id, WIRE_FRAME_PASS, &pass))
            continue;
        bool *found = pass.id == frame->id ? &has_edits : &has_inner_edits;
        if (!*found)
            history_scan_edits(cursor, number, number, find_change, found);
    }
    return has_inner_edits && !has_edits;
}

GPtrArray *history_pipeline(History *history, HistoryCursor *cursor, const GPtrArray *findings) {
    g_autoptr(GPtrArray) passes = g_ptr_array_new_with_free_func(free_pass);
    g_autoptr(GHashTable) dialects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) totals = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) ran = g_ptr_array_new();
    Survey survey = {history, cursor, findings, passes, dialects, totals, .ran = ran};
    int64_t run = -1;
    HistoryFrame frame;
    for (uint32_t id = 1, row = 0; history_frame(history, id, &frame); id++) {
        if (!is_pass(history, &frame) || (row && history_frame_holds(history, row, id)) ||
            only_runs_passes(history, cursor, &frame))
            continue;
        row = id;
        if ((frame.run != run && !begin_run(&survey, &frame)) || !add_pass(&survey, &frame))
            return NULL;
        run = frame.run;
    }
    settle(&survey);
    return g_steal_pointer(&passes);
}

bool history_has_passes(History *history, guint count) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    HistoryFrame frame;
    for (uint32_t id = 1; g_hash_table_size(names) < count && history_frame(history, id, &frame);
         id++)
        if (is_pass(history, &frame))
            g_hash_table_add(names, (void *)frame.name);
    return g_hash_table_size(names) >= count;
}

bool history_step_has_changes(HistoryCursor *cursor, int64_t step) {
    bool has_edits = false;
    return !history_scan_edits(cursor, step, step, find_change, &has_edits) || has_edits;
}

bool history_step_is_idle(HistoryCursor *cursor, const HistoryStep *step) {
    return step->rule.kind == WIRE_STEP_PASS && step->frame.first_step == step->number &&
           step->frame.outcome == WIRE_OUTCOME_SUCCESS && step->verdict != WIRE_INVALID &&
           !history_step_has_changes(cursor, step->number);
}

static int compare_counts(const void *left, const void *right, void *counts) {
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int more = history_dialect_count(counts, b) - history_dialect_count(counts, a);
    return more ? more : strcmp(a, b);
}

GPtrArray *history_dialects_by_count(GHashTable *counts) {
    GPtrArray *dialects = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (void *dialect, *count; g_hash_table_iter_next(&each, &dialect, &count);)
        if (count)
            g_ptr_array_add(dialects, dialect);
    g_ptr_array_sort_with_data(dialects, compare_counts, counts);
    return dialects;
}
