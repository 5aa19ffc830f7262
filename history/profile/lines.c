#include "history/profile/lines.h"

#include <stdlib.h>

/* A rule that multiplies a line's ops by less is no cause of them. */
static const double LEAST_FACTOR = 1.2;

typedef struct {
    ProfileLine *row;
    GHashTable *shares; /* ProfileCause *, by ProfileRule * */
    int64_t change;     /* in the present step */
} Line;

struct LineCounter {
    History *history;
    HistoryCursor *cursor;
    GPtrArray *rows;
    GHashTable *files;   /* by name: a table of Line *, by number */
    GHashTable *by_term; /* the same tables, by the name's term */
    Line nowhere;        /* for the ops that have no line */
    GHashTable *line_of; /* Line *, by each op that is counted */
    GHashTable *undoers; /* the steps that roll others back */
    GArray *touched, *erased;
    GPtrArray *changed; /* Line *, in the present step; one may stand twice */
};

static void free_line(void *element) {
    Line *line = element;
    g_hash_table_unref(line->shares);
    g_free(line);
}

static void unref_table(void *table) {
    g_hash_table_unref(table);
}

LineCounter *line_counter_new(History *history, HistoryCursor *cursor, GPtrArray *lines) {
    LineCounter *counter = g_new(LineCounter, 1);
    *counter =
        (LineCounter){.history = history,
                      .cursor = cursor,
                      .rows = lines,
                      .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, unref_table),
                      .by_term = g_hash_table_new(NULL, NULL),
                      .line_of = g_hash_table_new(NULL, NULL),
                      .undoers = g_hash_table_new(NULL, NULL),
                      .touched = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                      .erased = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                      .changed = g_ptr_array_new()};
    return counter;
}

static int by_first_step(const void *left, const void *right) {
    int64_t a = ((const ProfileCause *)left)->first_step;
    int64_t b = ((const ProfileCause *)right)->first_step;
    return (a > b) - (a < b);
}

static int by_factor(const void *left, const void *right) {
    double a = ((const ProfileCause *)left)->factor;
    double b = ((const ProfileCause *)right)->factor;
    return a == b ? by_first_step(left, right) : (a < b) - (a > b);
}

static void choose_causes(G_GNUC_UNUSED void *number, void *element, G_GNUC_UNUSED void *context) {
    const Line *line = element;
    ProfileLine *row = line->row;
    g_autoptr(GList) causes = g_list_sort(g_hash_table_get_values(line->shares), by_factor);
    if (!causes)
        return;
    const GList *largest = causes;
    for (const GList *each = causes; each; each = each->next)
        if (((const ProfileCause *)each->data)->ops > ((const ProfileCause *)largest->data)->ops)
            largest = each;
    row->causes[row->cause_count++] = *(const ProfileCause *)largest->data;
    for (const GList *each = causes; each && row->cause_count < PROFILE_CAUSES; each = each->next) {
        const ProfileCause *cause = each->data;
        if (each != largest && cause->factor >= LEAST_FACTOR)
            row->causes[row->cause_count++] = *cause;
    }
    qsort(row->causes, row->cause_count, sizeof *row->causes, by_first_step);
}

void line_counter_finish(LineCounter *counter) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, counter->files);
    for (void *lines; g_hash_table_iter_next(&each, NULL, &lines);)
        g_hash_table_foreach(lines, choose_causes, NULL);
    g_hash_table_unref(counter->files);
    g_hash_table_unref(counter->by_term);
    g_hash_table_unref(counter->line_of);
    g_hash_table_unref(counter->undoers);
    g_array_unref(counter->touched);
    g_array_unref(counter->erased);
    g_ptr_array_unref(counter->changed);
    g_free(counter);
}

static GHashTable *lines_of_file(LineCounter *counter, const char *file) {
    GHashTable *lines = g_hash_table_lookup(counter->files, file);
    if (!lines) {
        lines = g_hash_table_new_full(NULL, NULL, NULL, free_line);
        g_hash_table_insert(counter->files, (void *)file, lines);
    }
    return lines;
}

/* NULL if the location names no line. `file` must last as long as the history. */
static Line *line_at(LineCounter *counter, GHashTable *lines, const char *file, uint32_t number) {
    if (!*file || !number)
        return NULL;
    Line *line = g_hash_table_lookup(lines, GUINT_TO_POINTER(number));
    if (line)
        return line;
    line = g_new(Line, 1);
    *line = (Line){g_new(ProfileLine, 1), g_hash_table_new_full(NULL, NULL, NULL, g_free), 0};
    *line->row = (ProfileLine){.location = {file, number, 0}, .step = HISTORY_NONE};
    g_ptr_array_add(counter->rows, line->row);
    g_hash_table_insert(lines, GUINT_TO_POINTER(number), line);
    return line;
}

static Line *line_of_op(LineCounter *counter, const IrOp *op) {
    void *term = GUINT_TO_POINTER(op->location.file);
    const char *file = ir_term_start(history_terms(counter->history), op->location.file);
    GHashTable *lines = g_hash_table_lookup(counter->by_term, term);
    if (!lines) {
        lines = lines_of_file(counter, file);
        g_hash_table_insert(counter->by_term, term, lines);
    }
    return line_at(counter, lines, file, op->location.line);
}

static bool note_edit(void *context, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    const LineCounter *counter = context;
    if (edit->kind == WIRE_EDIT_OP_ERASE || edit->kind == WIRE_EDIT_BLOCK_ERASE)
        g_array_append_val(counter->erased, edit->node);
    else if (ir_edit_kind(edit->kind)->has_state)
        g_array_append_val(counter->touched, edit->node);
    return true;
}

static void touch_all(const LineCounter *counter, const IrOp *top) {
    for (const IrOp *op = top; op; op = ir_op_walk(top, op))
        g_array_append_val(counter->touched, op->node.id);
}

/* Lists the ops that the step may have made, moved to another line or removed. An erasure takes
 * along what the op or the block holds. */
static bool find_touched(LineCounter *counter, int64_t step) {
    g_array_set_size(counter->touched, 0);
    g_array_set_size(counter->erased, 0);
    const Ir *ir = history_scan_edits(counter->cursor, step, step, note_edit, counter)
                       ? history_seek(counter->cursor, step - 1)
                       : NULL;
    for (guint i = 0; ir && i < counter->erased->len; i++) {
        uint32_t node = g_array_index(counter->erased, uint32_t, i);
        const IrBlock *block = ir_block(ir, node);
        touch_all(counter, ir_op(ir, node));
        for (const IrOp *op = block ? block->first : NULL; op; op = op->next)
            touch_all(counter, op);
    }
    return ir != NULL;
}

static void shift(const LineCounter *counter, Line *line, int ops) {
    if (line && !line->change)
        g_ptr_array_add(counter->changed, line);
    if (line)
        line->change += ops;
}

/* An op with no location keeps the line that it had, or takes that of the step's root. */
static void recount(LineCounter *counter, const Ir *ir, uint32_t id, Line *root, bool may_add) {
    const IrOp *op = ir_op(ir, id);
    Line *old = g_hash_table_lookup(counter->line_of, GUINT_TO_POINTER(id));
    Line *new = NULL;
    if (op && !(op->flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED)) && (old || may_add)) {
        new = line_of_op(counter, op);
        new = new ? new : old ? old : root ? root : &counter->nowhere;
    }
    if (new == old)
        return;
    shift(counter, old, -1);
    shift(counter, new, 1);
    if (new)
        g_hash_table_insert(counter->line_of, GUINT_TO_POINTER(id), new);
    else
        g_hash_table_remove(counter->line_of, GUINT_TO_POINTER(id));
}

static void raise_most(const Line *line, const ProfileRule *rule, int64_t step) {
    ProfileLine *row = line->row;
    ProfileCause *cause = g_hash_table_lookup(line->shares, rule);
    if (rule && !cause) {
        cause = g_memdup2(&(ProfileCause){rule, 0, step, 1}, sizeof *cause);
        g_hash_table_insert(line->shares, (void *)rule, cause);
    }
    *(cause ? &cause->ops : &row->loaded_ops) += row->ops - row->most_ops;
    if (cause)
        cause->factor *= (double)row->ops / (double)MAX(row->most_ops, 1);
    row->most_ops = row->ops;
    row->step = step;
}

bool line_counter_follow(LineCounter *counter, const HistoryStep *step, const ProfileRule *rule,
                         int64_t *added) {
    const Ir *ir =
        find_touched(counter, step->number) ? history_seek(counter->cursor, step->number) : NULL;
    if (!ir)
        return false;
    HistoryLocation at = step->location;
    Line *root = history_step_kind(step->rule.kind)->has_root && !step->frame.auxiliary
                     ? line_at(counter, lines_of_file(counter, at.file), at.file, at.line)
                     : NULL;
    if (root)
        root->row->nanoseconds += CLAMP(step->nanoseconds, 0, INT64_MAX - root->row->nanoseconds);
    for (guint i = 0; i < counter->touched->len; i++)
        recount(counter, ir, g_array_index(counter->touched, uint32_t, i), root,
                !step->frame.auxiliary);
    if (step->undone_by != HISTORY_NONE)
        g_hash_table_add(counter->undoers, GSIZE_TO_POINTER(step->undone_by));
    bool stays = step->undone_by == HISTORY_NONE &&
                 !g_hash_table_remove(counter->undoers, GSIZE_TO_POINTER(step->number));
    *added = 0;
    for (guint i = 0; i < counter->changed->len; i++) {
        Line *line = counter->changed->pdata[i];
        ProfileLine *row = line->row;
        *added += stays ? line->change : 0;
        if (row)
            row->ops += line->change;
        if (row && stays && row->ops > row->most_ops)
            raise_most(line, rule, step->number);
        line->change = 0;
    }
    g_ptr_array_set_size(counter->changed, 0);
    return true;
}
