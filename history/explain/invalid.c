/* invalid-ir: one finding for each time that a step breaks the IR. */
#include "history/explain/explain.h"
#include "history/explain/mid_pass.h"
#include "history/store/search.h"
#include "ir/analysis/symbols.h"

/* One faulty pattern may break thousands of places. The others are only listed. */
enum { MAX_STEPS_BEFORE_DRIVER = 64, SHOWN_HEALED = 1, SHOWN_LASTING = 3, MAX_LISTED_STEPS = 10 };

/* The faults that one step brings, with those that take their place as the IR goes on changing. */
typedef struct {
    HistoryStep step;
    int64_t until; /* the first step without them; the count of steps if there is none */
    bool heals;
    int64_t invalid_since; /* an earlier episode that still held, or HISTORY_NONE */
    int64_t last_change;   /* the step that brought the latest of the faults */
    int64_t fault;         /* the diagnostic to explain; 0 for the newest at `step` */
    int64_t fault_step;
    GArray *repeats; /* int64_t: later episodes that this one stands for */
} Episode;

/* The first `cause_notes` notes never change, so they are worked out once. */
typedef struct {
    HistoryFinding *finding;
    guint cause_notes;
} Explained;

/* The first step from `number` on that has a verdict on the IR of `frame`, or begins other IR. */
static int64_t next_verdict(History *history, int64_t number, const HistoryFrame *frame) {
    HistoryStep step;
    while (history_step(history, number, &step) &&
           (step.verdict == WIRE_PENDING || (step.frame.auxiliary && !frame->auxiliary)))
        number++;
    return MIN(number, history_step_count(history));
}

static void clear_episode(void *episode) {
    g_clear_pointer(&((Episode *)episode)->repeats, g_array_unref);
}

static GArray *find_episodes(History *history) {
    GArray *episodes = g_array_new(FALSE, FALSE, sizeof(Episode));
    g_array_set_clear_func(episodes, clear_episode);
    /* By step: the episode (its index + 1) to which a fault that begins there belongs. */
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    guint longest = 0;
    g_autoptr(GArray) spans = history_fault_spans(history);
    for (guint i = 0; i < spans->len; i++) {
        HistorySpan span = g_array_index(spans, HistorySpan, i);
        HistoryStep step;
        if (!history_step(history, span.step, &step))
            continue;
        int64_t until = next_verdict(history, span.until_step, &step.frame);
        if (!history_step(history, next_verdict(history, step.number, &step.frame), &step) ||
            step.number >= until)
            continue;
        guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(owners, GSIZE_TO_POINTER(step.number)));
        if (!owner ||
            g_array_index(episodes, Episode, owner - 1).step.frame.root != step.frame.root) {
            const Episode *earlier =
                longest ? &g_array_index(episodes, Episode, longest - 1) : NULL;
            bool overlaps = earlier && earlier->until > step.number;
            Episode episode = {step,
                               .invalid_since = overlaps ? earlier->step.number : HISTORY_NONE};
            owner = g_array_append_val(episodes, episode)->len;
        }
        Episode *episode = &g_array_index(episodes, Episode, owner - 1);
        episode->until = MAX(episode->until, until);
        episode->last_change = step.number;
        if (!longest || episode->until > g_array_index(episodes, Episode, longest - 1).until)
            longest = owner;
        g_hash_table_insert(owners, GSIZE_TO_POINTER(step.number), GUINT_TO_POINTER(owner));
        if (!g_hash_table_contains(owners, GSIZE_TO_POINTER(until)))
            g_hash_table_insert(owners, GSIZE_TO_POINTER(until), GUINT_TO_POINTER(owner));
    }
    return episodes;
}

/* Of the verifier's errors, the first of those that began last. */
static const HistoryDiagnostic *newest_fault(const GArray *diagnostics) {
    const HistoryDiagnostic *newest = NULL;
    for (guint i = 0; i < diagnostics->len; i++) {
        const HistoryDiagnostic *each = &g_array_index(diagnostics, HistoryDiagnostic, i);
        if (each->from_verifier && !each->parent && (!newest || each->step > newest->step))
            newest = each;
    }
    return newest;
}

static bool is_printed(History *history, int64_t step, const GString *printed) {
    g_autoptr(GArray) faults = history_diagnostics(history, step, step);
    for (guint i = 0; i < faults->len; i++) {
        const HistoryDiagnostic *fault = &g_array_index(faults, HistoryDiagnostic, i);
        if (fault->from_verifier && !fault->parent && strstr(printed->str, fault->message))
            return true;
    }
    return false;
}

bool explain_gave_up(History *history, const HistoryFrame *pass, int64_t since) {
    if (pass->outcome != WIRE_OUTCOME_FAILURE)
        return false;
    g_autoptr(GArray) errors = explain_frame_errors(history, pass);
    if (errors->len == 0)
        return false;
    g_autoptr(GString) printed = history_stderr(history, since, pass->end_step);
    return !is_printed(history, since, printed) &&
           !is_printed(history, explain_frame_last(history, pass), printed);
}

/* MLIR does not verify what a pass or a conversion leaves behind when it gives up. */
static bool is_left_by_failure(History *history, const HistoryStep *step) {
    HistoryFrame pass;
    return (step->frame.kind == WIRE_FRAME_CONVERSION &&
            step->frame.outcome == WIRE_OUTCOME_FAILURE) ||
           (mid_pass_allows_invalid(history, step, &pass) &&
            explain_gave_up(history, &pass, step->number));
}

/* No later rewrite can mend that, as the value's memory is gone. */
static bool leaves_dangling_use(History *history, const HistoryStep *step) {
    if (step->rule.kind != WIRE_STEP_REWRITE)
        return false;
    g_autoptr(GArray) seen = history_observations(history, step->number, step->number);
    for (guint i = 0; i < seen->len; i++)
        if (g_array_index(seen, HistoryObservation, i).kind == WIRE_SAW_DANGLING_USE)
            return true;
    return false;
}

static bool is_handed_to_driver(Explainer *explainer, const Episode *episode) {
    History *history = explainer->history;
    Scene scene = {.explainer = explainer, .history = history};
    int64_t end = MIN(episode->until, episode->step.number + MAX_STEPS_BEFORE_DRIVER);
    HistoryFrame driver;
    if (!history_frame_starting(history, episode->step.frame.id, WIRE_FRAME_GREEDY,
                                episode->step.number + 1, end, &driver) ||
        driver.end_step == HISTORY_NONE || !explain_seek(&scene, driver.first_step - 1))
        return false;
    g_autoptr(GArray) faults = history_diagnostics(history, scene.step, scene.step);
    const HistoryDiagnostic *fault = newest_fault(faults);
    /* The verifier stops at one fault, so another may show once the driver has mended this. */
    return fault && (fault->until_step == HISTORY_NONE || fault->until_step >= driver.end_step) &&
           ir_op_contains(ir_op(scene.ir, driver.op), ir_op(scene.ir, fault->op));
}

static bool has_violation(Scene *scene, int64_t step, uint32_t id) {
    const IrOp *op = explain_seek(scene, step) ? ir_op(scene->ir, id) : NULL;
    if (!op)
        return false;
    g_autoptr(IrDominance) dominance = ir_dominance_new(scene->ir);
    g_autoptr(GArray) violations = g_array_new(FALSE, FALSE, sizeof(IrViolation));
    ir_find_violations(scene->ir, dominance, op, violations);
    return violations->len > 0;
}

/* Other faults may have come and gone, and MLIR's verifier stops at the first. So this starts from
 * the oldest that is left when the pass ends, and asks the mirror since when it has been there. */
static void anchor_at_survivor(Explainer *explainer, Episode *episode, int64_t last) {
    History *history = explainer->history;
    g_autoptr(GArray) faults = history_diagnostics(history, last, last);
    const HistoryDiagnostic *oldest = NULL;
    for (guint i = 0; i < faults->len; i++) {
        const HistoryDiagnostic *each = &g_array_index(faults, HistoryDiagnostic, i);
        if (each->from_verifier && !each->parent && each->step >= episode->step.number &&
            (!oldest || each->step < oldest->step))
            oldest = each;
    }
    if (!oldest)
        return;
    Scene scene = {.explainer = explainer, .history = history};
    int64_t start = oldest->step;
    int64_t low = episode->step.suspect_from == HISTORY_NONE ? episode->step.number
                                                             : episode->step.suspect_from;
    bool is_rewrite = episode->step.rule.kind == WIRE_STEP_REWRITE;
    if (!is_rewrite) {
        start = next_verdict(history, start, &episode->step.frame);
        if (start == episode->step.number || start > last)
            return;
    }
    bool is_in_mirror = is_rewrite && low < start && has_violation(&scene, start, oldest->op);
    while (is_in_mirror && low < start) {
        int64_t middle = (low + start) / 2;
        if (has_violation(&scene, middle, oldest->op))
            start = middle;
        else
            low = middle + 1;
    }
    history_step(history, start, &episode->step);
    if (is_in_mirror)
        episode->step.suspect_from = HISTORY_NONE;
    episode->fault = oldest->id;
    episode->fault_step = oldest->step;
}

/* A pass has not ended until its IR is verified, so its frame is open if the verifier dies. */
static bool reached_verifier(History *history) {
    int64_t count = history_step_count(history);
    g_autoptr(Backtrace) crash = history_backtrace(history, count - 1);
    g_autoptr(Backtrace) hang = history_backtrace(history, count);
    return (crash && crash->is_verifying) || (hang && hang->is_verifying);
}

/* Whether a pass that has not ended is sure to have had work left after this step. */
static bool has_work_left(History *history, const HistoryStep *step) {
    if (reached_verifier(history))
        return false;
    if (step->rule.kind == WIRE_STEP_PASS)
        return step->number < history_step_count(history) - 1;
    return step->rule.kind == WIRE_STEP_REWRITE || step->frame.kind == WIRE_FRAME_CONVERSION;
}

/* A pass owes valid IR only at its end, and where its own changes go to a greedy driver that is not
 * there to mend them. */
static bool is_mid_pass(Explainer *explainer, Episode *episode) {
    History *history = explainer->history;
    const HistoryStep *step = &episode->step;
    HistoryFrame pass;
    if (!mid_pass_allows_invalid(history, step, &pass) || leaves_dangling_use(history, step))
        return false;
    int64_t last = explain_frame_last(history, &pass);
    if (episode->until <= last)
        return step->frame.kind == WIRE_FRAME_CONVERSION ||
               !is_handed_to_driver(explainer, episode);
    if (pass.end_step == HISTORY_NONE)
        return has_work_left(history, step);
    anchor_at_survivor(explainer, episode, last);
    return false;
}

/* A nested pass that changes signatures leaves the parent invalid until it has run on every
 * function. MLIR verifies the parent only then. */
static bool awaits_sibling(History *history, const HistoryStep *step, const HistoryStep *healer) {
    HistoryFrame first;
    HistoryFrame last;
    return history_enclosing(history, step->frame.id, WIRE_FRAME_PASS, &first) &&
           history_enclosing(history, healer->frame.id, WIRE_FRAME_PASS, &last) &&
           first.parent == last.parent && first.op != last.op && first.op != first.root &&
           last.op != last.root && g_str_equal(first.name, last.name);
}

static void note_nested_pass(const Scene *scene, const HistoryStep *step, const IrOp *op) {
    HistoryFrame pass;
    if (!op || !history_enclosing(scene->history, step->frame.id, WIRE_FRAME_PASS, &pass) ||
        pass.op == pass.root)
        return;
    const IrOp *anchor = ir_op(scene->ir, pass.op);
    bool dangles = false;
    for (uint32_t i = 0; i < op->form->reference_count; i++)
        dangles |= !ir_symbol_resolve(scene->ir, op, op->form->references[i]);
    if (anchor && (dangles || !ir_op_contains(anchor, op)))
        explain_note(scene, anchor, "the pass %s ran on %s, and broke the IR around it", pass.name,
                     explain_op(scene, pass.op_name, pass.symbol));
}

static bool is_commit(const HistoryStep *step) {
    return step->frame.kind == WIRE_FRAME_CONVERSION && step->rule.kind == WIRE_STEP_DRIVER;
}

static void blame(const Scene *scene, const HistoryStep *step, const IrOp *op) {
    HistoryFinding *finding = scene->finding;
    if (step->suspect_from != HISTORY_NONE && step->suspect_from < step->number) {
        finding->first_step = step->suspect_from;
        explain_note_step(scene, step->number,
                          "only %s saw this, so the cause is one of steps " EXPLAIN_STEP
                          " to " EXPLAIN_STEP "\nto find the step, run again with --check=full",
                          explain_step(scene, step->number), step->suspect_from, step->number);
        return;
    }
    finding->step = step->number;
    uint32_t id = op ? op->node.id : 0;
    int64_t born = op ? (int64_t)op->stamp.born : HISTORY_NONE;
    if (op && is_commit(step)) {
        const char *deed;
        int64_t culprit = explain_conversion_culprit(scene, &step->frame, op, &deed);
        if (culprit != HISTORY_NONE) {
            finding->step = finding->first_step = culprit;
            explain_note_step(scene, step->number,
                              "a conversion's changes take effect together, so this shows at "
                              "%s\nstep " EXPLAIN_STEP " is blamed because it %s",
                              explain_step(scene, step->number), culprit, deed);
        }
    }
    if (is_commit(step) && born >= step->frame.first_step)
        explain_adaptor_slip(scene, born, id);
    if (step->rule.kind != WIRE_STEP_LOAD)
        explain_note_step(scene, finding->step, "what step " EXPLAIN_STEP " changed:%s",
                          finding->step, explain_changes(scene, finding->step));
    explain_cxx_lines(scene, finding->step);
}

/* One wrong type conversion spoils every materialization. The first that was asked for is nearest
 * to the cause. */
static const HistoryDiagnostic *first_materialization(const Scene *scene, const HistoryStep *commit,
                                                      const GArray *faults,
                                                      const HistoryDiagnostic *fault) {
    int64_t first = G_MAXINT64;
    const IrOp *op = ir_op(scene->ir, fault->op);
    if (!op || op->stamp.born != commit->number)
        return fault;
    for (guint i = 0, tried = 0; i < faults->len && tried < MAX_LISTED_STEPS; i++) {
        const HistoryDiagnostic *each = &g_array_index(faults, HistoryDiagnostic, i);
        op = each->from_verifier && !each->parent ? ir_op(scene->ir, each->op) : NULL;
        if (!op || op->stamp.born != commit->number)
            continue;
        tried++;
        const char *deed;
        int64_t asker = explain_conversion_culprit(scene, &commit->frame, op, &deed);
        if (asker != HISTORY_NONE && asker < first) {
            first = asker;
            fault = each;
        }
    }
    return fault;
}

static HistoryFinding *explain_cause(Explainer *explainer, const Episode *episode) {
    const HistoryStep *step = &episode->step;
    Scene scene = explain_begin(explainer, HISTORY_FINDING_INVALID_IR, true, step->frame.id,
                                step->number, step->number);
    int64_t shown_at = episode->fault ? episode->fault_step : step->number;
    g_autoptr(GArray) faults = history_diagnostics(scene.history, shown_at, shown_at);
    const HistoryDiagnostic *fault = newest_fault(faults);
    for (guint i = 0; i < faults->len; i++)
        if (g_array_index(faults, HistoryDiagnostic, i).id == episode->fault)
            fault = &g_array_index(faults, HistoryDiagnostic, i);
    if (!fault || !explain_seek(&scene, step->number))
        return scene.finding;
    if (is_commit(step))
        fault = first_materialization(&scene, step, faults, fault);
    const IrOp *op = ir_op(scene.ir, fault->op);
    const IrOp *scope = ir_op(scene.ir, step->frame.root);
    explain_message(&scene, "%s", fault->message);
    history_finding_set_text(scene.finding, "diagnostic", fault->message);
    explain_concern(&scene, fault->op, op ? op->form->name : "");
    /* What lies further out belongs to the earlier finding. */
    if (op && episode->invalid_since != HISTORY_NONE)
        scope = op;
    if (scope)
        explain_faults(&scene, scope, true, fault->step);
    note_nested_pass(&scene, step, op);
    blame(&scene, step, op);
    if (episode->invalid_since != HISTORY_NONE)
        explain_note_step(&scene, episode->invalid_since,
                          "the IR was already invalid since %s, so this may follow from that",
                          explain_step(&scene, episode->invalid_since));
    return scene.finding;
}

static void note_repeats(const Scene *scene, const GArray *repeats) {
    g_autoptr(GString) list = g_string_new("");
    for (guint i = 0; i < MIN(repeats->len, MAX_LISTED_STEPS); i++)
        g_string_append_printf(list, "%s" EXPLAIN_STEP, i ? ", " : "",
                               g_array_index(repeats, int64_t, i));
    explain_note_step(scene, g_array_index(repeats, int64_t, 0),
                      "the same rewrite also breaks the IR at %s: %s%s",
                      explain_count(scene, repeats->len, "later step"), list->str,
                      repeats->len > MAX_LISTED_STEPS ? ", ..." : "");
}

static void note_outcome(const Scene *scene, const Episode *episode) {
    History *history = scene->history;
    g_autoptr(GArray) faults =
        history_diagnostics(history, episode->last_change, episode->last_change);
    const HistoryDiagnostic *fault = newest_fault(faults);
    if (fault && !episode->heals && !g_str_equal(fault->message, scene->finding->message))
        explain_note_step(scene, episode->last_change, "from %s on, the verifier says: %s",
                          explain_step(scene, episode->last_change), fault->message);
    if (episode->heals)
        explain_note_step(scene, episode->until, "it heals at %s",
                          explain_step(scene, episode->until));
    else if (scene->explainer->state == HISTORY_FINISHED ||
             episode->until < history_step_count(history))
        explain_note(scene, NULL, "the IR stays invalid to the end of the run");
    else
        explain_note(scene, NULL, "the IR is still invalid at the last step recorded%s",
                     scene->explainer->state == HISTORY_GROWING ? ", and a later step may heal it"
                                                                : "");
    if (episode->repeats)
        note_repeats(scene, episode->repeats);
}

static void publish(Explainer *explainer, const Episode *episode, GHashTable *former) {
    void *key = GSIZE_TO_POINTER(episode->step.number);
    Explained *explained = NULL;
    if (!g_hash_table_steal_extended(former, key, NULL, (void **)&explained)) {
        explained = g_new(Explained, 1);
        explained->finding = explain_cause(explainer, episode);
        explained->cause_notes = explained->finding->notes->len;
    }
    g_hash_table_insert(explainer->invalid_findings, key, explained);
    HistoryFinding *finding = explained->finding;
    finding->is_error = !episode->heals;
    history_finding_set(finding, "heals_at",
                        episode->heals ? json_integer(episode->until) : json_null());
    if (episode->repeats)
        history_finding_set(finding, "count", json_integer(episode->repeats->len + 1));
    g_array_set_size(finding->notes, explained->cause_notes);
    note_outcome(&(Scene){explainer, explainer->history, finding, HISTORY_NONE, NULL}, episode);
    explainer->changed = true;
}

typedef struct {
    Episode *last_shown;
    guint shown;
} Group;

/* Returns the episodes that get a finding of their own. */
static GPtrArray *choose(Explainer *explainer, GArray *episodes) {
    History *history = explainer->history;
    GPtrArray *chosen = g_ptr_array_new();
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < episodes->len; i++) {
        Episode *episode = &g_array_index(episodes, Episode, i);
        const HistoryStep *step = &episode->step;
        if (is_left_by_failure(history, step) || is_mid_pass(explainer, episode))
            continue;
        HistoryStep end;
        episode->heals =
            history_step(history, episode->until, &end) && end.frame.root == step->frame.root;
        if (episode->heals && awaits_sibling(history, step, &end))
            continue;
        if (!g_hash_table_contains(starts, GSIZE_TO_POINTER(episode->invalid_since)))
            episode->invalid_since = HISTORY_NONE;
        if (!g_hash_table_add(starts, GSIZE_TO_POINTER(step->number)))
            continue;
        void *key = GSIZE_TO_POINTER(((gsize)step->rule.id * 2) + episode->heals);
        Group *group = g_hash_table_lookup(groups, key);
        if (!group)
            g_hash_table_insert(groups, key, group = g_new0(Group, 1));
        bool is_paused_on =
            explainer->state == HISTORY_GROWING && step->number == history_step_count(history) - 1;
        if (group->shown < (episode->heals ? SHOWN_HEALED : SHOWN_LASTING) || is_paused_on ||
            !(history_step_kind(step->rule.kind)->has_root ||
              (episode->heals && step->rule.kind == WIRE_STEP_PASS))) {
            *group = (Group){episode, group->shown + 1};
            g_ptr_array_add(chosen, episode);
            continue;
        }
        if (!group->last_shown->repeats)
            group->last_shown->repeats = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_array_append_val(group->last_shown->repeats, step->number);
    }
    return chosen;
}

void explain_invalid_ir(Explainer *explainer) {
    int64_t events = history_fault_version(explainer->history);
    if (events == explainer->fault_events)
        return;
    explainer->fault_events = events;
    g_autoptr(GArray) episodes = find_episodes(explainer->history);
    g_autoptr(GPtrArray) chosen = choose(explainer, episodes);
    g_autoptr(GHashTable) former = explainer->invalid_findings;
    explainer->invalid_findings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < chosen->len; i++)
        publish(explainer, chosen->pdata[i], former);
    GHashTableIter stale;
    g_hash_table_iter_init(&stale, former);
    for (void *explained; g_hash_table_iter_next(&stale, NULL, &explained);)
        explain_withdraw(explainer, ((Explained *)explained)->finding);
}

static const HistoryFinding *fault_before(const Explainer *explainer, const HistoryStep *step) {
    for (guint i = 0; i < explainer->findings->len; i++) {
        const HistoryFinding *each = explainer->findings->pdata[i];
        HistoryFrame frame;
        if (each->kind == HISTORY_FINDING_INVALID_IR && each->is_error &&
            each->last_step <= step->number &&
            history_frame(explainer->history, each->frame, &frame) &&
            frame.root == step->frame.root)
            return each;
    }
    return NULL;
}

static void note_earlier_fault(Explainer *explainer, HistoryFinding *finding) {
    History *history = explainer->history;
    Scene scene = {explainer, history, finding, HISTORY_NONE, NULL};
    HistoryStep last;
    if (!history_step(history, finding->last_step, &last))
        return;
    const HistoryFinding *cause = fault_before(explainer, &last);
    g_autoptr(GArray) faults = history_diagnostics(history, last.number, last.number);
    const HistoryDiagnostic *fault = newest_fault(faults);
    if (cause) {
        int64_t since = history_finding_anchor(cause);
        history_finding_set(finding, "invalid_since", json_integer(since));
        explain_note_step(&scene, since,
                          "the IR was already invalid since %s, which may be the cause:\n%s",
                          explain_step(&scene, since), cause->message);
    } else if (fault && finding->kind == HISTORY_FINDING_CRASH) {
        explain_note_step(&scene, fault->step,
                          "the IR was mid-pass, and since %s it did not verify:\n%s",
                          explain_step(&scene, fault->step), fault->message);
    }
    explainer->changed = true;
}

void explain_earlier_faults(Explainer *explainer) {
    for (guint i = 0; explainer->fault_events && i < explainer->findings->len; i++) {
        HistoryFinding *finding = explainer->findings->pdata[i];
        if (finding->is_error && finding->frame && finding->kind != HISTORY_FINDING_INVALID_IR)
            note_earlier_fault(explainer, finding);
    }
}
