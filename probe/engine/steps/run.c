#include "probe/engine/steps/run.h"

#include "probe/engine/verify/hash.h"

enum {
    /* By default, IR of up to this size gets full checks while the budget lasts. An op costs 1 to
     * compare and more to verify; the budget is worth a few hundredths of a second. */
    LARGEST_FULLY_CHECKED_IR = 2000,
    FIRST_FULL_CHECK_BUDGET = 300000,
    FULL_VERIFICATION_COST = 8,
    /* What a pass's drivers may spend on comparing their scopes. */
    COMPARED_OPS_PER_PASS = 200000,
    COMPARISONS_PER_PASS = 32,
};

PER_THREAD Run *watched;
PER_THREAD uint64_t verified_hash;
bool run_changed_elsewhere;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `open` is the name of the loop's variable.
#define EACH_FRAME(open, run) for (Frame *open = (run)->frame; open; (open) = (open)->outer)

/* In ops of a usual width. */
static size_t size_of(const Mirror *mirror) {
    return mirror->op_count > mirror->ref_count / 4 ? mirror->op_count : mirror->ref_count / 4;
}

Run *run_new(Rules *rules, ContextState *state) {
    Run *run = NEW(Run);
    run->channel = rules->channel;
    run->control = run->channel->ring.control;
    run->rules = rules;
    run->state = state;
    run->full_check_budget = FIRST_FULL_CHECK_BUDGET;
    mirror_start(&run->mirror, &state->forms, &state->source_names);
    run->diagnostics.forms = &state->forms;
    run->diagnostics.mirror = &run->mirror;
    return run;
}

static void pop_frame(Run *run) {
    Frame *frame = run->frame;
    run->frame = frame->outer;
    free(frame);
}

void run_free(Run *run) {
    while (run->frame)
        pop_frame(run);
    while (run->verdict)
        run->verdict = verdict_free(run->verdict);
    MAP_EACH (entry, run->reasons) {
        bytes_free((Bytes *)entry->pointer);
        free(entry->pointer);
    }
    map_free(&run->reasons);
    map_free(&run->consumed_handles);
    bytes_free(&run->sent_faults);
    bytes_free(&run->declined);
    LIST_FREE(run->replacing);
    LIST_FREE(run->calls.pending);
    rewrites_free(&run->rewrites);
    mirror_free(&run->mirror);
    free(run);
}

uint32_t symbol_around(const Node *op) {
    while (op && !(op->form && op->form->symbol))
        op = node_parent(op);
    return op ? op->form->symbol : 0;
}

bool run_symbol_matches(const Run *run, const Node *op) {
    const char *globs = run->control->only_symbols;
    for (; op && *globs; op = node_parent(op))
        if (op->form->symbol && (globs_match(globs, op->form->symbol_text) ||
                                 globs_match(globs, op->form->symbol_text + 1)))
            return true;
    return !*globs;
}

static size_t new_work_limit(const Mirror *mirror) {
    return mirror->compared + COMPARED_OPS_PER_PASS + (COMPARISONS_PER_PASS * mirror->op_count);
}

static bool pass_matches(const char *globs, Text name) {
    AUTO_BYTES(string);
    bytes_append(&string, name);
    return globs_match(globs, string.items);
}

void run_begin(Run *run, WireFrameKind kind, Text name, Text detail, Node *op, uint32_t rule) {
    CLOCK_PAUSED(run->control);
    Channel *channel = run->channel;
    guard_install();
    Frame *frame = NEW(Frame);
    const Frame *outer = frame->outer = run->frame;
    run->frame = frame;
    frame->kind = kind;
    frame->op = op;
    frame->rule = rule;
    frame->first_step = frame->compared_at = frame->verified_at = run_steps(run);
    frame->started = clock_read_net(&run->control->clock);
    const char *globs = run->control->only_passes;
    frame->pass_matches = !*globs || (outer && outer->pass_matches) ||
                          (kind == WIRE_FRAME_PASS && pass_matches(globs, name));
    frame->pass_rule = kind == WIRE_FRAME_PASS ? rule : 0;
    if (outer && kind == WIRE_FRAME_TRANSFORM)
        frame->pass_rule = outer->pass_rule;
    frame->work_limit = outer && (frame_is_driver(frame) || kind == WIRE_FRAME_TRANSFORM)
                            ? outer->work_limit
                            : new_work_limit(&run->mirror);
    CHANNEL_SEND(channel, WIRE_FRAME_BEGIN, NO_TEXT, kind, channel_term(channel, name),
                 channel_term(channel, detail), op->id, channel_term(channel, kind_name(op->kind)),
                 symbol_around(op), frame->started);
}

void run_end(Run *run, bool has_succeeded) {
    CLOCK_PAUSED(run->control);
    CHANNEL_SEND(run->channel, WIRE_FRAME_END, NO_TEXT,
                 has_succeeded ? WIRE_OUTCOME_SUCCESS : WIRE_OUTCOME_FAILURE,
                 clock_read_net(&run->control->clock));
    pop_frame(run);
}

/* Work that reads the IR. If it crashes, the run is blind, and irstep's copy stays as it was. */
static void read_ir(Run *run, void (*work)(void *), void *context) {
    bool was_working = run->is_working;
    run->is_working = true;
    if (!backend_abilities().may_misread) {
        work(context);
    } else if (!guard_survives(work, context)) {
        run->is_blind = true;
        edits_clear(&run->mirror.edits);
        changes_clear(&run->mirror.changes);
        report_loss("patterns and IR from some step of a run on, where the IR could not be read");
    }
    run->is_working = was_working;
}

typedef struct {
    Mirror *mirror;
    Operation *op;
    Node *root;
} Loading;

static void add_root(void *context) {
    Loading *loading = (Loading *)context;
    loading->mirror->is_verified = verified_hash && verified_hash == hash_ir(loading->op);
    loading->root = mirror_add_root(loading->mirror, loading->op);
}

void run_load(Run *run, Operation *op) {
    guard_install();
    Loading loading = {&run->mirror, op, NULL};
    read_ir(run, add_root, &loading);
    Node *root = loading.root ? loading.root : mirror_add_root(&run->mirror, backend_stand_in());
    op = root->op;
    run->is_blind = op == backend_stand_in();
    uint32_t line = 0;
    uint32_t column = 0;
    Text file = location_file(op_location(op), &line, &column);
    Cause cause = cause_of(rules_named(run->rules, WIRE_STEP_LOAD, file, root->kind), root);
    run_begin(run, run->frame ? WIRE_FRAME_AUXILIARY : WIRE_FRAME_RUN, file, NO_TEXT, root,
              rules_of(run->rules, WIRE_STEP_PASS, "outside a pass", root->kind));
    if (!run->verdict)
        run->control->open_root = root->id;
    run->verdict = verdict_new(root, &run->diagnostics, run->verdict);
    run->verdict->is_trusted = run->mirror.is_verified && !run_checks_fully(run);
    run->mirror.is_verified = false;
    verified_hash = 0;
    cause.verifying = root;
    cause.symbol = symbol_around(root);
    run_send(run, &cause);
    run->frame->compared_at = run_steps(run);
}

void run_unload(Run *run, bool has_succeeded) {
    ring_retire(&run->channel->ring, run_root(run)->id);
    if (!run->is_blind)
        mirror_drop_root(&run->mirror, run_root(run));
    run->verdict = verdict_free(run->verdict);
    run_end(run, has_succeeded);
}

static void sync_mirror(void *mirror) {
    mirror_sync((Mirror *)mirror);
}

/* With no `blind_scope`, it goes by the hooks. */
static bool sync_within(Run *run, Node *blind_scope) {
    if (blind_scope)
        mirror_go_blindly(&run->mirror, blind_scope);
    read_ir(run, sync_mirror, &run->mirror);
    return run->mirror.edits.bytes.count > 0;
}

void run_resume(Run *run) {
    guard_install();
    Cause cause = cause_of(run->frame->rule, run_root(run));
    cause.verifying = cause.op;
    if (sync_within(run, cause.op))
        run_send(run, &cause);
    run->frame->work_limit = new_work_limit(&run->mirror);
}

bool run_checks_fully(const Run *run) {
    return run->control->check == WIRE_CHECK_FULL ||
           (run->control->check == WIRE_CHECK_AUTO && run->full_check_budget > 0 &&
            size_of(&run->mirror) <= LARGEST_FULLY_CHECKED_IR);
}

void run_compare(Run *run, Node *scope) {
    if (!scope->real)
        return;
    mirror_suspect_within(&run->mirror, scope);
    EACH_FRAME (open, run) {
        if (node_holds(scope, open->op)) {
            open->compared_at = run_steps(run);
            open->may_have_changed = false;
        }
    }
}

bool run_compare_if_affordable(Run *run, Node *scope) {
    if (run->mirror.compared > run->frame->work_limit)
        return false;
    run_compare(run, scope);
    return true;
}

void run_expect_changes(const Run *run) {
    EACH_FRAME (open, run) {
        open->may_have_changed = true;
        open->compiler_verified = false;
    }
}

/* An op that is sure to be alive, and to hold all that the compiler may be changing. */
static Node *living_scope(const Run *run) {
    const Frame *frame = run->frame;
    while (frame->outer && frame->kind != WIRE_FRAME_PASS && frame->kind != WIRE_FRAME_AUXILIARY)
        frame = frame->outer;
    return run_checks_fully(run) ? run_root(run) : frame->op;
}

bool run_sync(Run *run, Cause *cause) {
    CLOCK_PAUSED(run->control);
    Node *root = run_root(run);
    cause->symbol = symbol_around(cause->op);
    if (!root->real || run->is_blind)
        return false;
    if (__atomic_load_n(&run_changed_elsewhere, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&run_changed_elsewhere, false, __ATOMIC_SEQ_CST)) {
        cause->must_announce = false;
        cause->verifying = root;
        return sync_within(run, root);
    }
    Node *blind_scope = backend_abilities().hears_lists ? NULL : living_scope(run);
    if (run_checks_fully(run)) {
        run_compare(run, root);
        run->full_check_budget -= (int64_t)size_of(&run->mirror);
        run->frame->work_limit += run->mirror.op_count;
    }
    return sync_within(run, blind_scope);
}

typedef struct {
    Verdict *verdict;
    Node *wholly;
    bool may_put_off;
} Judgement;

static void pass_judgement(void *context) {
    const Judgement *judgement = (const Judgement *)context;
    verdict_judge(judgement->verdict, judgement->wholly, judgement->may_put_off);
}

static void judge_within(Run *run, Node *wholly, bool may_put_off) {
    Judgement judgement = {run->verdict, wholly, may_put_off};
    if (!run->is_blind)
        read_ir(run, pass_judgement, &judgement);
}

static void note_verified(const Run *run, const Node *op, uint32_t steps) {
    EACH_FRAME (open, run)
        if (node_holds(op, open->op))
            open->verified_at = steps;
}

static WireVerdict judge_step(Run *run, const Cause *cause) {
    Verdict *verdict = run->verdict;
    Mirror *mirror = &run->mirror;
    verdict_note(verdict, &mirror->changes);
    if (mirror->is_converting || run->defers_verdicts)
        return WIRE_PENDING;
    if (!verdict->root->real)
        return WIRE_UNCHECKED;
    Node *wholly = cause->verifying;
    if (cause->is_rewrite && mirror->lacks_operands && !mirror->changes.dangling.count) {
        verdict_put_off(verdict, verdict->root);
    } else if (mirror->edits.bytes.count || wholly || !verdict_is_known(verdict)) {
        if (run_checks_fully(run)) {
            wholly = verdict->root;
            run->full_check_budget -= FULL_VERIFICATION_COST * (int64_t)size_of(mirror);
        }
        judge_within(run, wholly, cause->is_rewrite && !wholly);
        if (wholly)
            note_verified(run, wholly, run_steps(run) + 1);
    }
    if (run->is_blind || !verdict_is_known(verdict))
        return WIRE_UNCHECKED;
    return verdict_is_valid(verdict) ? WIRE_VALID : WIRE_INVALID;
}

bool run_is_large_and_valid(const Run *run) {
    return size_of(&run->mirror) > LARGEST_FULLY_CHECKED_IR && !mirror_has_news(&run->mirror) &&
           verdict_is_known(run->verdict) && verdict_is_valid(run->verdict);
}

bool run_is_valid_so_far(Run *run) {
    CLOCK_PAUSED(run->control);
    judge_within(run, run_checks_fully(run) ? run_root(run) : NULL, false);
    return verdict_is_valid(run->verdict);
}

void run_explain_later(Run *run, const Node *op, Text reason) {
    MapEntry *entry = map_put(&run->reasons, (uintptr_t)op);
    entry->pointer = entry->pointer ? entry->pointer : NEW(Bytes);
    bytes_append((Bytes *)entry->pointer, reason);
    ((Bytes *)entry->pointer)->count++;
}

static void send_reasons(Run *run) {
    for (size_t i = 0; run->reasons.count && i < run->mirror.changes.touched.count; i++) {
        const Node *op = run->mirror.changes.touched.items[i];
        Bytes *reasons = (Bytes *)map_get(&run->reasons, (uintptr_t)op);
        if (!reasons)
            continue;
        for (size_t at = 0; at < reasons->count; at += strlen(reasons->items + at) + 1)
            CHANNEL_SEND(run->channel, WIRE_REASON, text_of(reasons->items + at), op->id);
        map_remove(&run->reasons, (uintptr_t)op);
        bytes_free(reasons);
        free(reasons);
    }
}

static void send_faults(Run *run) {
    const Verdict *verdict = run->verdict;
    Text faults = bytes_text(&verdict->faults);
    if (run->is_blind ||
        (run->has_sent_faults && text_equals(faults, bytes_text(&run->sent_faults))))
        return;
    run->has_sent_faults = true;
    run->sent_faults.count = 0;
    bytes_append(&run->sent_faults, faults);
    CHANNEL_SEND(run->channel, WIRE_FAULTS, faults, verdict->fault_count);
    for (size_t at = 0; at < verdict->observations.count;) {
        size_t size = 0;
        for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
            byte = (uint8_t)verdict->observations.items[at++];
            size |= (size_t)(byte & 0x7f) << shift;
        }
        channel_send(run->channel, WIRE_OBSERVATION, NULL, 0,
                     text_at(verdict->observations.items + at, size));
        at += size;
    }
}

void run_observe(const Run *run, uint32_t observation, const Node *op) {
    CHANNEL_SEND(run->channel, WIRE_OBSERVATION, NO_TEXT, observation, op->id);
}

static void send_observations(Run *run, const Cause *cause) {
    if (cause->observation)
        run_observe(run, cause->observation, cause->op);
    if (!cause->must_announce || !run->mirror.changes.silent.count ||
        !backend_abilities().hears_lists)
        return;
    uint32_t reported = mirror_new_stamp(&run->mirror);
    LIST_EACH (change, run->mirror.changes.silent)
        if (node_stamp(change.op, reported))
            run_observe(run, change.kind, change.op);
}

static void pause_if_asked(Run *run, const Cause *cause, WireVerdict verdict) {
    WireControl *control = run->control;
    bool is_invalid =
        verdict == WIRE_PENDING || cause->is_rewrite ? run->was_invalid : verdict == WIRE_INVALID;
    if (is_invalid && !run->was_invalid &&
        __atomic_load_n(&control->pause_on_invalid, __ATOMIC_RELAXED))
        __atomic_store_n(&control->step_limit, control->steps, __ATOMIC_RELAXED);
    run->was_invalid = is_invalid;
    if (control->steps >= __atomic_load_n(&control->step_limit, __ATOMIC_RELAXED))
        ring_wait(&run->channel->ring, WIRE_PAUSED_AFTER_STEP);
}

uint32_t run_send(Run *run, const Cause *cause) {
    CLOCK_PAUSED(run->control);
    WireControl *control = run->control;
    Mirror *mirror = &run->mirror;
    uint32_t number = control->steps + 1;
    WireVerdict verdict = judge_step(run, cause);
    uint32_t suspect_from =
        cause->suspect_from || verdict != WIRE_INVALID ? cause->suspect_from : run->unchecked_from;
    if (verdict != WIRE_PENDING && (verdict != WIRE_UNCHECKED || !run->unchecked_from))
        run->unchecked_from = verdict == WIRE_UNCHECKED ? number : 0;
    backend_await_stderr(&run->channel->ring);
    if (!run->defers_verdicts)
        send_faults(run);
    send_reasons(run);
    calls_send(&run->calls, run->channel);
    send_observations(run, cause);
    changes_clear(&mirror->changes);
    for (uint32_t i = 0; i < control->retired_count; i++)
        edits_start(&mirror->edits, WIRE_EDIT_OP_ERASE, control->retired_roots[i]);
    control->retired_count = 0;

    Position at = terms_position(run->state->forms.terms, cause->op->location);
    CHANNEL_SEND(run->channel, WIRE_STEP, bytes_text(&mirror->edits.bytes), cause->rule,
                 cause->op->id, cause->symbol, at.file, at.line, at.column, cause->parent, verdict,
                 cause->attempt, cause->nanoseconds, cause->undoes, suspect_from, mirror->op_count,
                 control->nodes);
    edits_clear(&mirror->edits);
    __atomic_store_n(&control->steps, number, __ATOMIC_RELAXED);
    __atomic_store_n(&control->running_rule, 0, __ATOMIC_RELAXED);
    EACH_FRAME (open, run)
        if (open->compared_at + 1 == number && !open->may_have_changed)
            open->compared_at = number;
    pause_if_asked(run, cause, verdict);
    return number;
}

void run_record_if_changed(Run *run, Cause cause) {
    CLOCK_PAUSED(run->control);
    if (run_sync(run, &cause))
        run_send(run, &cause);
}

void run_catch_up(Run *run, Node *scope) {
    CLOCK_PAUSED(run->control);
    rewrites_finish(run);
    Cause cause = cause_of(run->frame->rule, run->frame->op);
    if (scope && node_is_live(scope) && run_compare_if_affordable(run, scope))
        cause.verifying = scope;
    run_record_if_changed(run, cause);
}

void run_verify_as_backstop(Run *run) {
    CLOCK_PAUSED(run->control);
    Node *op = run->frame->op;
    if (run->frame->verified_at >= run_steps(run) || !verdict_is_valid(run->verdict) ||
        !node_is_live(op) || run->defers_verdicts)
        return;
    Cause cause =
        cause_of(rules_of(run->rules, WIRE_STEP_DRIVER, "full verification", op->kind), op);
    cause.suspect_from = run->frame->verified_at + 1;
    cause.symbol = symbol_around(op);
    judge_within(run, op, false);
    if (!verdict_is_valid(run->verdict))
        run_send(run, &cause);
    run_trust_verified(run);
}

void run_trust_verified(const Run *run) {
    note_verified(run, run->frame->op, run_steps(run));
}

typedef struct {
    Run *run;
    Diagnostic *diagnostic;
} Report;

static void send_diagnostic(void *context) {
    const Report *report = (const Report *)context;
    Run *run = report->run;
    AUTO_BYTES(bytes);
    Node *op = diagnostics_encode(&run->diagnostics, report->diagnostic, run_root(run)->op, &bytes);
    if (diagnostic_severity(report->diagnostic) == WIRE_ERROR && !run->frame->first_error)
        run->frame->first_error = op;
    if (!diagnostics_is_echo(&run->diagnostics, bytes_text(&bytes)))
        channel_send(run->channel, WIRE_DIAGNOSTIC, NULL, 0, bytes_text(&bytes));
}

void remark_hear(Uniqued location, Text message) {
    Run *run = watched;
    if (capturing || !run || !run->verdict || run->is_blind)
        return;
    CLOCK_PAUSED(run->control);
    AUTO_BYTES(bytes);
    diagnostics_encode_remark(&run->diagnostics, location, message, run_root(run)->op, &bytes);
    channel_send(run->channel, WIRE_DIAGNOSTIC, NULL, 0, bytes_text(&bytes));
}

bool diagnostic_hear(Diagnostic *diagnostic) {
    if (capturing) {
        if (capturing->sink)
            capturing->sink(capturing->listener, diagnostic);
        return true;
    }
    Report report = {watched, diagnostic};
    /* The errors of the compiler's verifier are the faults of a step, and are not sent twice. */
    if (!watched || !watched->verdict || watched->is_blind ||
        (watched->verifying && diagnostic_severity(diagnostic) == WIRE_ERROR))
        return false;
    CLOCK_PAUSED(watched->control);
    guard_survives(send_diagnostic, &report);
    return false;
}
