#include "history/explain/explain.h"

static void free_finding(void *finding) {
    history_finding_free(finding);
}

Explainer *explainer_new(History *history) {
    Explainer *explainer = g_new(Explainer, 1);
    *explainer =
        (Explainer){.history = history,
                    .findings = g_ptr_array_new_with_free_func(free_finding),
                    .state = HISTORY_GROWING,
                    .texts = g_ptr_array_new_with_free_func(g_free),
                    .invalid_findings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    .firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .open_frames = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                    .undecided = g_ptr_array_new()};
    return explainer;
}

static void drop_scratch(Explainer *explainer) {
    g_clear_pointer(&explainer->cursor, history_cursor_free);
    g_clear_pointer(&explainer->second_cursor, history_cursor_free);
    g_ptr_array_set_size(explainer->texts, 0);
}

void explainer_free(Explainer *explainer) {
    if (!explainer)
        return;
    drop_scratch(explainer);
    g_ptr_array_unref(explainer->findings);
    g_ptr_array_unref(explainer->texts);
    g_hash_table_unref(explainer->invalid_findings);
    g_hash_table_unref(explainer->firsts);
    g_array_unref(explainer->open_frames);
    g_ptr_array_unref(explainer->undecided);
    g_free(explainer);
}

void explainer_add_loop(Explainer *explainer, ExplainerLoop loop) {
    explainer->loop = loop;
}

void explainer_note_failed_process(Explainer *explainer) {
    g_autofree char *command = history_meta(explainer->history, "command");
    /* lit's `not` and the shell's `!` ask for a failure. */
    explainer->hides_failure =
        !command || !g_regex_match_simple("(^|[\\s;|&('\"/])(not|!)\\s", command, G_REGEX_RAW, 0);
}

/* For a finding whose op was not looked up in the IR. */
static void name_function(History *history, HistoryFinding *finding) {
    HistoryStep step = {0};
    HistoryFrame frame = {0};
    if (history_finding_text(finding, "function"))
        return;
    if (history_step(history, finding->step, &step))
        history_finding_set_text(finding, "function", step.symbol);
    else if (history_frame(history, finding->frame, &frame))
        history_finding_set_text(finding, "function", frame.symbol);
}

/* A failure that was an error until the compiler got over it may have recurred meanwhile. */
static void fold_warnings(Explainer *explainer) {
    g_autoptr(GPtrArray) all = g_ptr_array_copy(explainer->findings, NULL, NULL);
    g_ptr_array_set_free_func(all, NULL);
    for (guint i = 0; i < all->len; i++) {
        HistoryFinding *finding = all->pdata[i];
        HistoryFrame pass;
        if (finding->is_error || !history_finding_traits(finding->kind)->ends_run ||
            json_object_get(finding->facts, "count") ||
            !history_enclosing(explainer->history, finding->frame, WIRE_FRAME_PASS, &pass))
            continue;
        g_autofree char *key = g_strjoin("\n", finding->word, pass.name, finding->message, NULL);
        if (explain_repeats(explainer, key, finding->last_step))
            explain_withdraw(explainer, finding);
        else
            explain_first(explainer, key, finding);
    }
}

/* Each kind may rely on those before it: a failed pass is reported only if nothing explains it. */
static void explain(Explainer *explainer) {
    explain_invalid_ir(explainer);
    explain_misuse(explainer);
    explain_loop(explainer);
    explain_failures(explainer);
    explain_deaths(explainer);
    if (explainer->state == HISTORY_STOPPED && !explainer->loop_finding)
        explain_stop(explainer);
    if (explainer->state == HISTORY_FINISHED) {
        explain_last_signal(explainer);
        explain_exit_status(explainer);
    }
    if (explainer->state != HISTORY_GROWING) {
        explain_earlier_faults(explainer);
        fold_warnings(explainer);
    }
    for (guint i = 0; explainer->changed && i < explainer->findings->len; i++)
        name_function(explainer->history, explainer->findings->pdata[i]);
    drop_scratch(explainer);
}

void explainer_update(Explainer *explainer) {
    explain(explainer);
    if (!explainer->changed)
        return;
    explainer->changed = false;
    history_rank_findings(explainer->history, explainer->findings);
    history_replace_findings(explainer->history, explainer->findings);
}

void explainer_finish(Explainer *explainer, HistoryState state, int exit_status) {
    explainer->state = state;
    explainer->exit_status = exit_status;
    explainer->fault_events = 0;
    explainer_update(explainer);
}

GPtrArray *explainer_findings(History *history) {
    GPtrArray *stored = history_findings(history);
    HistoryState state = history_state(history);
    if (state == HISTORY_FINISHED || state == HISTORY_STOPPED)
        return stored;
    g_autoptr(Explainer) explainer = explainer_new(history);
    explainer->state = state;
    explain(explainer);
    for (guint i = stored->len; i-- > 0;)
        if (!history_finding_traits(((HistoryFinding *)stored->pdata[i])->kind)->is_derived)
            g_ptr_array_add(explainer->findings, g_ptr_array_steal_index(stored, i));
    g_ptr_array_unref(stored);
    history_rank_findings(history, explainer->findings);
    return g_ptr_array_ref(explainer->findings);
}

static bool lacks_facts(const HistoryFinding *finding) {
    return json_object_size(finding->facts) == 0 &&
           history_finding_traits(finding->kind)->is_derived;
}

void explainer_recover_facts(History *history, const GPtrArray *findings) {
    g_autoptr(Explainer) explainer = NULL;
    for (guint i = 0; i < findings->len; i++) {
        HistoryFinding *old = findings->pdata[i];
        if (!lacks_facts(old))
            continue;
        if (!explainer) {
            explainer = explainer_new(history);
            explainer->state = history_state(history);
            explainer->exit_status = history_exit_status(history);
            explain(explainer);
        }
        for (guint k = 0; lacks_facts(old) && k < explainer->findings->len; k++) {
            const HistoryFinding *fresh = explainer->findings->pdata[k];
            if (fresh->kind == old->kind && fresh->frame == old->frame &&
                fresh->last_step == old->last_step && fresh->op == old->op)
                json_object_update(old->facts, fresh->facts);
        }
    }
}
