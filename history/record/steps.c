/* Stores frames, rules, failed attempts and steps. */
#include "history/record/writer.h"
#include "history/store/cursor.h"

static uint32_t read_name(HistoryRecorder *recorder, IrReader *reader) {
    return writer_name(recorder, ir_read(reader));
}

static int64_t read_step(IrReader *reader) {
    return (int64_t)ir_read(reader) - 1;
}

static uint32_t add_rule(HistoryRecorder *recorder, HistoryRuleRow row) {
    row.id = recorder->rules->len;
    g_array_append_vals(recorder->rules, &(WriterRule){.row = row}, 1);
    history_put_rule(recorder->history, &row);
    return row.id;
}

void writer_add_rule(HistoryRecorder *recorder, IrReader *reader) {
    HistoryRuleRow row = {.kind = ir_read(reader)};
    row.name = read_name(recorder, reader);
    row.op_name = read_name(recorder, reader);
    row.benefit = ir_read(reader);
    row.cxx_symbol = read_name(recorder, reader);
    row.action = ir_reader_left(reader) ? read_name(recorder, reader) : 0;
    if (!history_step_kind(row.kind))
        ir_reader_fail(reader);
    add_rule(recorder, row);
}

/* The rule's counters, which the next commit saves. Rule 0 takes what is out of range. */
static HistoryRuleRow *count_for(HistoryRecorder *recorder, uint32_t id) {
    id = id < recorder->rules->len ? id : 0;
    WriterRule *rule = &g_array_index(recorder->rules, WriterRule, id);
    if (!rule->unsaved)
        g_array_append_val(recorder->unsaved_rules, id);
    rule->unsaved = true;
    return &rule->row;
}

void writer_save_rules(HistoryRecorder *recorder) {
    for (guint i = 0; i < recorder->unsaved_rules->len; i++) {
        uint32_t id = g_array_index(recorder->unsaved_rules, uint32_t, i);
        WriterRule *rule = &g_array_index(recorder->rules, WriterRule, id);
        rule->unsaved = false;
        history_update_rule_totals(recorder->history, &rule->row);
    }
    g_array_set_size(recorder->unsaved_rules, 0);
}

static int64_t read_time(IrReader *reader, int64_t fallback) {
    return ir_reader_left(reader) ? (int64_t)(ir_read_long(reader) & INT64_MAX) : fallback;
}

static void add_inner_time(HistoryRecorder *recorder, int64_t nanoseconds) {
    HistoryFrameRow *frame = writer_frame(recorder);
    if (frame && nanoseconds > 0)
        frame->inner_nanoseconds += MIN(nanoseconds, INT64_MAX - frame->inner_nanoseconds);
}

/* `open_inside` is the time of a frame in it that has not ended. */
static HistoryFrameTimes times_until(const HistoryRecorder *recorder, const HistoryFrameRow *frame,
                                     int64_t time, int64_t open_inside) {
    int64_t run_began_at = g_array_index(recorder->frames, HistoryFrameRow, 0).began_at;
    if (run_began_at == HISTORY_NONE || frame->began_at < run_began_at || time < frame->began_at)
        return (HistoryFrameTimes){HISTORY_NONE, HISTORY_NONE, HISTORY_NONE};
    int64_t length = time - frame->began_at;
    return (HistoryFrameTimes){frame->began_at - run_began_at, length,
                               MAX(MAX(length - frame->inner_nanoseconds, 0) - open_inside, 0)};
}

void writer_time_open_frames(HistoryRecorder *recorder, int64_t time) {
    HistoryFrameTimes times = {0};
    for (guint i = recorder->frames->len; i-- > 0;) {
        const HistoryFrameRow *frame = &g_array_index(recorder->frames, HistoryFrameRow, i);
        times = times_until(recorder, frame, time, MAX(times.nanoseconds, 0));
        history_end_frame(recorder->history, frame->id, HISTORY_NONE, WIRE_OUTCOME_OPEN, times);
    }
}

void writer_begin_frame(HistoryRecorder *recorder, IrReader *reader) {
    HistoryFrameRow frame = {.id = ++recorder->frame_count, .first_step = recorder->steps};
    frame.kind = (WireFrameKind)ir_read(reader);
    frame.name = read_name(recorder, reader);
    frame.detail = read_name(recorder, reader);
    frame.op = ir_read(reader);
    frame.op_name = read_name(recorder, reader);
    frame.symbol = read_name(recorder, reader);
    frame.began_at = recorder->time = read_time(reader, HISTORY_NONE);
    if (frame.kind == WIRE_FRAME_RUN) {
        /* A tool that died, or ended without a word, leaves its frames open. */
        g_array_set_size(recorder->frames, 0);
        recorder->run_count++;
    }
    const HistoryFrameRow *parent = writer_frame(recorder);
    if (!history_frame_kind(frame.kind) || (!parent && frame.kind != WIRE_FRAME_RUN)) {
        ir_reader_fail(reader);
        return;
    }
    frame.root = parent && frame.kind != WIRE_FRAME_AUXILIARY ? parent->root : frame.op;
    frame.auxiliary = frame.kind == WIRE_FRAME_AUXILIARY || (parent && parent->auxiliary);
    frame.parent = parent ? parent->id : 0;
    frame.run = recorder->run_count - 1;
    history_put_frame(recorder->history, &frame);
    g_array_append_val(recorder->frames, frame);
}

void writer_end_frame(HistoryRecorder *recorder, IrReader *reader) {
    const HistoryFrameRow *frame = writer_frame(recorder);
    if (!frame) {
        ir_reader_fail(reader);
        return;
    }
    if (!history_frame_kind(frame->kind)->is_driver)
        writer_place_diagnostics(recorder, recorder->steps - 1);
    WireOutcome outcome = ir_read(reader);
    /* A run is known to be over only later, so it ends with the last frame in it. */
    recorder->time = read_time(reader, recorder->time);
    HistoryFrameTimes times = times_until(recorder, frame, recorder->time, 0);
    history_end_frame(recorder->history, frame->id, recorder->steps, outcome, times);
    g_array_set_size(recorder->frames, recorder->frames->len - 1);
    add_inner_time(recorder, times.nanoseconds);
}

/* The same patterns decline for the same reasons on op after op, so each list is stored once. */
static uint32_t intern_trial(HistoryRecorder *recorder) {
    const GString *trial = recorder->trial;
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->trials, trial));
    if (id || trial->len == 0)
        return id;
    id = g_hash_table_size(recorder->trials) + 1;
    g_hash_table_insert(recorder->trials, g_string_new_len(trial->str, (gssize)trial->len),
                        GUINT_TO_POINTER(id));
    IrReader reader = ir_reader(trial->str, trial->len);
    for (uint32_t position = 0; ir_reader_left(&reader); position++) {
        uint32_t rule = ir_read(&reader);
        uint32_t reason = read_name(recorder, &reader);
        history_put_attempt(recorder->history, id, position, rule, reason);
    }
    return id;
}

void writer_add_visit(HistoryRecorder *recorder, IrReader *reader) {
    uint32_t op = ir_read(reader);
    int64_t parent = read_step(reader);
    uint32_t exhausted = ir_read(reader);
    g_string_truncate(recorder->trial, 0);
    for (uint32_t left = ir_read_count(reader); left > 0; left--) {
        uint32_t id = ir_read(reader);
        ir_write(recorder->trial, id);
        ir_write(recorder->trial, ir_read(reader));
        HistoryRuleRow *rule = count_for(recorder, id);
        rule->attempts++;
        uint32_t nanoseconds = ir_read(reader);
        rule->nanoseconds += nanoseconds;
        add_inner_time(recorder, nanoseconds);
    }
    const HistoryFrameRow *frame = writer_frame(recorder);
    HistoryVisit visit = {.after_step = recorder->steps - 1,
                          .op = op,
                          .frame = frame ? frame->id : 0,
                          .parent = parent,
                          .exhausted = exhausted,
                          .trial = intern_trial(recorder)};
    history_put_visit(recorder->history, &recorder->visits, &visit);
}

static uint32_t caller_of_drivers(const HistoryRecorder *recorder) {
    const HistoryFrameRow *frame = writer_frame(recorder);
    while (history_frame_kind(frame->kind)->is_driver)
        frame--;
    return frame->id;
}

void writer_save_steps(HistoryRecorder *recorder) {
    history_put_steps(recorder->history, recorder->unsaved_steps, recorder->unsaved_step_count);
    recorder->unsaved_step_count = 0;
}

static void store_step(HistoryRecorder *recorder, const HistoryFrameRow *frame,
                       HistoryStepRow *step, IrSlice edits, uint32_t last_node) {
    step->number = recorder->steps;
    step->frame = frame->id;
    writer_add_edits(recorder, edits);
    recorder->unsaved_steps[recorder->unsaved_step_count++] = *step;
    if (recorder->unsaved_step_count == HISTORY_STEP_BATCH)
        writer_save_steps(recorder);
    writer_place_diagnostics(recorder, recorder->steps);
    if (recorder->watcher && !history_failure(recorder->history))
        recorder->watcher(recorder->watcher_context,
                          &(HistoryNewStep){.number = recorder->steps,
                                            .frame = frame->id,
                                            .frame_kind = frame->kind,
                                            .frame_detail = ir_term_start(
                                                history_terms(recorder->history), frame->detail),
                                            .caller = caller_of_drivers(recorder),
                                            .rule = step->rule,
                                            .kind = count_for(recorder, step->rule)->kind,
                                            .op = step->op,
                                            .verdict = step->verdict,
                                            .edits = edits,
                                            .terms = history_terms(recorder->history),
                                            .op_count = recorder->op_count,
                                            .last_node = last_node});
    recorder->steps++;
}

static void undo_steps(HistoryRecorder *recorder, int64_t first) {
    g_autoptr(GArray) rules = history_roll_back_steps(recorder->history, first, recorder->steps);
    for (guint i = 0; i < rules->len; i++)
        count_for(recorder, g_array_index(rules, uint32_t, i))->rolled_back++;
}

void writer_add_step(HistoryRecorder *recorder, IrReader *reader) {
    HistoryStepRow step = {.result = HISTORY_APPLIED};
    step.rule = ir_read(reader);
    step.op = ir_read(reader);
    step.symbol = read_name(recorder, reader);
    step.location.file = read_name(recorder, reader);
    step.location.line = ir_read(reader);
    step.location.column = ir_read(reader);
    step.parent = read_step(reader);
    step.verdict = (WireVerdict)ir_read(reader);
    uint64_t attempt = ir_read_long(reader);
    step.attempt = attempt ? (int64_t)attempt : HISTORY_NONE;
    HistoryRuleRow *rule = count_for(recorder, step.rule);
    bool is_part = rule->action && history_step_kind(rule->kind)->is_attempt;
    rule->attempts += !is_part;
    rule->applied += !is_part;
    step.nanoseconds = (int64_t)ir_read_long(reader);
    rule->nanoseconds += step.nanoseconds;
    if (history_step_kind(rule->kind)->is_attempt)
        add_inner_time(recorder, step.nanoseconds);
    int64_t undoes = read_step(reader);
    step.suspect_from = read_step(reader);
    recorder->op_count = ir_read(reader);
    uint32_t last_node = ir_read(reader);
    IrSlice edits = ir_read_rest(reader);
    if (!writer_frame(recorder) || reader->failed) {
        ir_reader_fail(reader);
        return;
    }
    if (undoes != HISTORY_NONE || step.suspect_from != HISTORY_NONE)
        writer_save_steps(recorder);
    if (undoes != HISTORY_NONE)
        undo_steps(recorder, undoes);
    if (step.suspect_from != HISTORY_NONE && step.verdict == WIRE_INVALID)
        history_withdraw_verdicts(recorder->history, step.suspect_from);
    store_step(recorder, writer_frame(recorder), &step, edits, last_node);
}

static uint32_t add_name(HistoryRecorder *recorder, const char *text) {
    return writer_name(recorder, writer_add_term(recorder, ir_slice(text)));
}

void writer_add_crash(HistoryRecorder *recorder, const HistoryDeath *death) {
    const HistoryFrameRow *frame = writer_frame(recorder);
    if (death->backtrace) {
        history_put_backtrace(recorder->history, recorder->steps, death->backtrace);
        writer_time_open_frames(recorder, death->backtrace->time);
    }
    if (!frame || (frame->kind == WIRE_FRAME_RUN && death->status <= HISTORY_SIGNAL_STATUS))
        return;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(recorder->history);
    const Ir *ir = history_seek(cursor, recorder->steps - 1);
    if (!ir || !ir_op(ir, frame->root))
        return;
    HistoryStepRow step = {.rule = death->rule < recorder->rules->len ? death->rule : 0,
                           .op = death->op,
                           .symbol = frame->symbol,
                           .parent = (int64_t)death->parent - 1,
                           .attempt = (int64_t)death->attempt,
                           .suspect_from = HISTORY_NONE,
                           .verdict = WIRE_UNCHECKED,
                           .result = HISTORY_CRASHED};
    if (!step.rule) {
        bool in_driver = history_frame_kind(frame->kind)->is_driver;
        bool has_own_step =
            frame->kind == WIRE_FRAME_TRANSFORM || frame->kind == WIRE_FRAME_TRANSLATION;
        const BacktraceOp *suspect = death->backtrace && death->backtrace->ops->len
                                         ? &g_array_index(death->backtrace->ops, BacktraceOp, 0)
                                         : NULL;
        HistoryRuleRow rule = {.kind =
                                   in_driver || has_own_step ? WIRE_STEP_DRIVER : WIRE_STEP_PASS,
                               .name = frame->name};
        if (frame->kind != WIRE_FRAME_PASS && !has_own_step)
            rule.name = add_name(recorder, in_driver ? "between rewrites" : "outside a pass");
        rule.op_name = suspect ? add_name(recorder, suspect->name) : frame->op_name;
        step.rule = add_rule(recorder, rule);
        step.op = suspect && ir_op(ir, suspect->id) ? suspect->id : frame->op;
        step.parent = step.attempt = HISTORY_NONE;
    }
    const IrOp *root = ir_op(ir, step.op);
    if (root) {
        step.location = root->location;
        writer_name(recorder, step.location.file);
    }
    while (root && !*root->form->symbol)
        root = ir_op_parent(root);
    if (root)
        step.symbol = add_name(recorder, root->form->symbol);
    count_for(recorder, step.rule)->attempts++;
    g_autoptr(GString) details = g_string_new("");
    ir_write(details, death->status == HISTORY_UNKNOWN_STATUS ? 0 : (uint32_t)death->status + 1);
    ir_write(details, death->on_other_thread);
    ir_write(details, death->is_by_exception);
    history_put_observation(recorder->history, recorder->steps, WIRE_SAW_DEATH, step.op,
                            (IrSlice){details->str, details->len});
    store_step(recorder, frame, &step, ir_slice(""), 0);
}
