#include "history/ask/blame.h"
#include "history/ask/words.h"

/* A longer history is shown by its two ends. */
enum { NEWEST_SHOWN = 40, OLDEST_SHOWN = 10 };

static const char INDENT[] = "                  ";

const char *history_blame_word(HistoryBlameKind kind) {
    static const char *const words[] = {"loaded",   "created", "changed", "moved",
                                        "replaced", "erased",  "incoming"};
    return words[kind];
}

static void add_event(HistoryReport *report, History *history, const HistoryBlameEvent *event,
                      bool rests_on_guess) {
    HistoryStep step;
    if (!history_step(history, event->step, &step))
        return;
    g_autofree char *title = history_words_step(&step);
    g_autofree char *passes = history_words_passes(history, step.frame.id);
    g_autoptr(GString) line = g_string_new(title);
    if (*passes && step.rule.kind != WIRE_STEP_PASS)
        g_string_append_printf(line, "  (%s)", passes);
    if (step.undone_by != HISTORY_NONE)
        g_string_append_printf(line, "  [rolled back at %" G_GINT64_FORMAT "]", step.undone_by);
    bool loaded = event->kind == HISTORY_BLAME_LOADED;
    g_autofree char *word =
        g_strconcat(history_blame_word(event->kind), rests_on_guess ? "?" : "", NULL);
    history_report_add(report, event->step, event->op, "%6" G_GINT64_FORMAT "  %-10s%s",
                       event->step, word, loaded ? event->text : line->str);
    if (event->kind == HISTORY_BLAME_CREATED || event->kind == HISTORY_BLAME_INCOMING)
        history_report_add(report, event->step, event->op, "%s%s", INDENT, event->text);
    if (*event->detail)
        history_report_add_lines(report, event->step, event->op, INDENT, event->detail);
    history_report_add_causes(report, history, event->step, event->op, INDENT);
    if (history_step(history, event->cause, &step)) {
        g_autofree char *cause = history_words_step(&step);
        history_report_add(report, step.number, step.op, "%sas step %" G_GINT64_FORMAT " asked: %s",
                           INDENT, step.number, cause);
    }
}

static void add_events(HistoryReport *report, History *history, const GArray *events) {
    const HistoryBlameEvent *event = NULL;
    for (guint i = 0; i < events->len; i++) {
        if (i == NEWEST_SHOWN && events->len > NEWEST_SHOWN + OLDEST_SHOWN + 1) {
            i = events->len - OLDEST_SHOWN;
            history_report_add(report, HISTORY_NONE, 0, "   ...  %u more", i - NEWEST_SHOWN);
        }
        event = &g_array_index(events, HistoryBlameEvent, i);
        add_event(report, history, event, event->is_guess && i > 0 && event[-1].is_guess);
    }
    if (event)
        history_report_add_source(report, event->step, event->op, (int)strlen(INDENT), history,
                                  event->location);
}

HistoryReport *history_blame_report(History *history, const HistoryBlame *blame) {
    HistoryReport *report = history_report_new();
    history_report_add(report, blame->step, blame->op, "%s", blame->title);
    if (blame->operand >= 0) {
        history_report_add(report, HISTORY_NONE, 0, "%s", "");
        history_report_add(report, blame->step, blame->op,
                           "How operand #%d came to be %s, newest step first:", blame->operand,
                           blame->value);
    }
    add_events(report, history, blame->events);
    if (blame->value) {
        history_report_add(report, HISTORY_NONE, 0, "%s", "");
        history_report_add(report, HISTORY_NONE, 0,
                           blame->definition->len ? "Where %s comes from:"
                                                  : "%s has no definition in the IR.",
                           blame->value);
        add_events(report, history, blame->definition);
    }
    return report;
}
