#include "debugger/live/deaths.h"

static HistoryDeath last_position(const WireControl *control) {
    return (HistoryDeath){.on_other_thread = control->died_on_other_thread,
                          .rule = control->running_rule,
                          .op = control->running_op,
                          .parent = control->running_parent,
                          .attempt = control->attempts};
}

static void record_crash(Deaths *deaths, int status) {
    WireControl *control = deaths->control;
    bool has_sample = control->sample.process && control->sample.is_fatal;
    g_autoptr(Backtrace) backtrace =
        has_sample ? native_backtrace(deaths->native, &control->sample, 1) : NULL;
    if (has_sample)
        native_record_halt(deaths->native, &control->sample, control->running_op);
    control->sample.process = 0;
    HistoryDeath death = last_position(control);
    death.status = status;
    death.backtrace = backtrace;
    history_recorder_crash(deaths->recorder, &death);
    deaths->is_last = true;
}

static unsigned *count_of_cuts(const Deaths *deaths) {
    return deaths->cut == CUT_BY_EXCEPTION ? &deaths->unseen->thrown : &deaths->unseen->killed;
}

void deaths_add(Deaths *deaths, int status) {
    const WireControl *control = deaths->control;
    /* A crash gives notice. A host that exits well has only left a thread behind. */
    bool is_from_outside = !control->leaving && (status == HISTORY_UNKNOWN_STATUS ||
                                                 (status == 0 && control->died_on_other_thread));
    if (!is_from_outside && control->leaving != WIRE_LEFT_BY_EXCEPTION) {
        record_crash(deaths, status);
        return;
    }
    deaths->cut = is_from_outside ? CUT_FROM_OUTSIDE : CUT_BY_EXCEPTION;
    deaths->cut_at = last_position(control);
    deaths->cut_at.is_by_exception = !is_from_outside;
    ++*count_of_cuts(deaths);
}

void deaths_note_progress(Deaths *deaths) {
    deaths->is_last = false;
    deaths->cut = CUT_NONE;
}

void deaths_finish(Deaths *deaths, const Child *command) {
    /* An exception that no one caught gives a failure, and a shell passes on its child's signal. */
    if (deaths->cut && command->status &&
        deaths->cut_at.is_by_exception != (command->status > HISTORY_SIGNAL_STATUS)) {
        --*count_of_cuts(deaths);
        deaths->cut_at.status = command->status;
        history_recorder_crash(deaths->recorder, &deaths->cut_at);
    } else if (command->signalled && !deaths->is_last && !deaths->cut) {
        record_crash(deaths, command->status);
    }
}
