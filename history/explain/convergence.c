/* no-convergence: a greedy driver that hit its cap, in a cycle or while it was still progressing.
 */
#include "history/explain/explain.h"
#include "history/explain/loop_watch.h"

#include <xxhash.h>

/* The search for a repeated state hashes at most this many ops, over at most so many steps. */
enum { HASH_BUDGET = 5000000, MAX_PERIOD = 4096, TAIL_STEPS = 4 };

static void feed(uint64_t *hash, uint32_t number) {
    *hash = XXH3_64bits_withSeed(&number, sizeof number, *hash);
}

/* Numbers nodes in the order in which the walk meets them. */
static void feed_node(uint64_t *hash, GHashTable *numbers, uint32_t node) {
    void *number = g_hash_table_lookup(numbers, GUINT_TO_POINTER(node));
    if (!number) {
        number = GUINT_TO_POINTER(g_hash_table_size(numbers) + 1);
        g_hash_table_insert(numbers, GUINT_TO_POINTER(node), number);
    }
    feed(hash, GPOINTER_TO_UINT(number));
}

/* Equal for IR that differs only in the numbers and names of its nodes. */
static uint64_t state_hash(const IrOp *scope, int64_t *budget) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    uint64_t hash = 0;
    for (const IrOp *op = scope; op; op = ir_op_walk(scope, op), --*budget) {
        feed(&hash, op->form->term);
        feed_node(&hash, numbers, op->block ? op->block->node.id : 0);
        for (uint32_t i = 0; op->block && !op->previous && i < op->block->argument_count; i++)
            feed_node(&hash, numbers, op->block->arguments[i]->node.id);
        for (uint32_t i = 0; i < op->form->result_count; i++)
            feed_node(&hash, numbers, op->results[i].node.id);
        for (uint32_t i = 0; i < op->form->operand_count + op->form->successor_count; i++)
            feed_node(&hash, numbers, op->refs[i]);
    }
    return hash;
}

/* A root that outlives its step must be the same op: two ops may be rewritten alike in one sweep.
 */
static uint32_t lasting_root(const Scene *scene, const HistoryStep *step) {
    const IrOp *op = ir_op(scene->ir, step->op);
    return op && op->stamp.born < step->frame.first_step ? step->op : 0;
}

/* The steps since the same rewrite last left the IR as it is at the end; 0 if it never did, and
 * HISTORY_NONE if the search gave up. */
static int64_t find_period(Scene *scene, const HistoryFrame *frame, const HistoryStep *last) {
    if (!explain_seek(scene, last->number))
        return HISTORY_NONE;
    int64_t budget = HASH_BUDGET;
    uint64_t hash = state_hash(ir_op(scene->ir, frame->op), &budget);
    size_t op_count = ir_op_count(scene->ir);
    uint32_t root = lasting_root(scene, last);
    HistoryStep step;
    for (int64_t at = last->number - 1; at >= frame->first_step; at--) {
        if (budget < 0 || last->number - at > MAX_PERIOD ||
            !history_step(scene->history, at, &step))
            return HISTORY_NONE;
        if (step.rule.id == last->rule.id && explain_seek(scene, at) &&
            ir_op_count(scene->ir) == op_count && lasting_root(scene, &step) == root &&
            state_hash(ir_op(scene->ir, frame->op), &budget) == hash)
            return last->number - at;
    }
    return 0;
}

static void note_progress(Scene *scene, const HistoryFrame *frame, int64_t last, bool is_sure) {
    const Ir *start = explain_peek(scene, frame->first_step - 1);
    size_t before = start ? ir_op_count(start) : 0;
    const Ir *end = explain_peek(scene, last);
    int64_t count = last - frame->first_step + 1;
    explain_note(scene, NULL,
                 "%s, so more iterations may finish the job\n"
                 "in %s it went from %zu to %zu ops; the last steps follow",
                 is_sure ? "the IR does not return to an earlier state"
                         : "the IR does not repeat itself in the last steps",
                 explain_count(scene, count, "step"), before, end ? ir_op_count(end) : 0);
    explain_cycle(scene, last - MIN(count, TAIL_STEPS) + 1, MIN(count, TAIL_STEPS));
}

HistoryFinding *explain_no_convergence(Explainer *explainer, const HistoryFrame *frame) {
    History *history = explainer->history;
    int64_t end = explain_frame_last(history, frame);
    Scene scene = explain_begin(explainer, HISTORY_FINDING_NO_CONVERGENCE, false, frame->id,
                                frame->first_step, end);
    explain_concern(&scene, frame->op, frame->op_name);
    int64_t iterations = loop_watch_limit(frame->detail, "max-iterations");
    int64_t rewrites = loop_watch_limit(frame->detail, "max-num-rewrites");
    if (iterations >= 0)
        history_finding_set(scene.finding, "max_iterations", json_integer(iterations));
    if (rewrites >= 0)
        history_finding_set(scene.finding, "max_rewrites", json_integer(rewrites));
    const char *cap = explain_count(&scene, iterations, "iteration");
    if (rewrites >= 0)
        cap =
            explain_text(&scene, "%s%s%s", iterations < 0 ? "" : cap, iterations < 0 ? "" : " of ",
                         explain_count(&scene, rewrites, "rewrite"));
    if (iterations < 0 && rewrites < 0)
        explain_message(&scene, "the greedy driver hit its cap");
    else
        explain_message(&scene, "the greedy driver hit its cap of %s", cap);
    /* A backstop comes after the last iteration, and is no part of a cycle. */
    HistoryStep last = {.number = end + 1};
    do {
        if (last.number <= frame->first_step || !history_step(history, last.number - 1, &last))
            return scene.finding;
    } while (last.suspect_from != HISTORY_NONE);
    int64_t period = find_period(&scene, frame, &last);
    if (period <= 0) {
        explain_message(&scene, "%s while it was still making progress", scene.finding->message);
        note_progress(&scene, frame, last.number, period == 0);
        return scene.finding;
    }
    int64_t cycle = last.number - period + 1;
    explain_message(&scene, "%s in a cycle of %s", scene.finding->message,
                    explain_rules(&scene, cycle, last.number));
    explain_cycle_facts(&scene, cycle, last.number);
    explain_note_step(&scene, cycle - 1,
                      "the IR after step " EXPLAIN_STEP " is the same as after step " EXPLAIN_STEP
                      ", so more iterations will not help; one cycle follows",
                      last.number, cycle - 1);
    explain_cycle(&scene, cycle, period);
    return scene.finding;
}
