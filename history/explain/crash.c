/* crash: the step that the compiler died in, and its last words. */
#include "history/explain/explain.h"

#include <signal.h>

enum { MAX_WORD_LINES = 20, MAX_BACKTRACE_LINES = 32, DEEP_NESTING = 100 };

typedef struct {
    GString *words, *backtrace;
    const char *cause; /* the line of an assertion or a fatal error, or NULL */
    ExplainException exception;
} LastWords;

/* LLVM prints frames as "#3 0x..." with a symbolizer, and as "3  libMLIR.so 0x..." without. */
static bool is_frame(const char *line) {
    line += strspn(line, " #");
    return g_ascii_isdigit(*line) && line[strspn(line, "0123456789")] == ' ' && strstr(line, " 0x");
}

static bool is_boilerplate(const char *line) {
    return !*line || g_str_has_prefix(line, "PLEASE submit a bug report") ||
           g_str_has_prefix(line, "Stack dump") || strstr(line, "Program arguments: ");
}

static guint64 frame_address(const char *line) {
    return g_ascii_strtoull(strstr(line, " 0x"), NULL, 16);
}

/* The probe's frames and the signal handler's are noise. Inlined calls share their caller's
 * address, and come before it. */
static void read_backtrace(char **lines, GString *backtrace) {
    size_t count = 0;
    for (char **line = lines; *line; line++) {
        if (!is_frame(*line))
            continue;
        bool is_noise = strstr(*line, "llvm::sys::PrintStackTrace") ||
                        strstr(*line, "llvm::sys::RunSignalHandlers");
        for (char **same = line;
             *same && is_frame(*same) && frame_address(*same) == frame_address(*line); same++)
            is_noise |= strstr(*same, "irstep::") || strstr(*same, "__wrap__ZN") ||
                        strstr(*same, "irstep-probe");
        if (!is_noise && ++count <= MAX_BACKTRACE_LINES)
            g_string_append_printf(backtrace, "\n%s", *line + strspn(*line, " "));
    }
    if (count > MAX_BACKTRACE_LINES)
        g_string_append_printf(backtrace, "\nand %zu more", count - MAX_BACKTRACE_LINES);
}

static void read_last_words(const Scene *scene, int64_t step, LastWords *last) {
    g_autoptr(GString) text = history_stderr(scene->history, step, step);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    read_backtrace(lines, last->backtrace);
    last->exception = explain_exception(scene, text->str);
    size_t words = 0;
    for (char **line = lines; *line; line++)
        words += !is_frame(*line) && !is_boilerplate(*line);
    for (char **line = lines; *line; line++) {
        if (is_frame(*line) || is_boilerplate(*line))
            continue;
        if (words-- <= MAX_WORD_LINES)
            g_string_append_printf(last->words, "\n%s", *line);
        if (strstr(*line, "LLVM ERROR: ") || strstr(*line, ": Assertion ") ||
            strstr(*line, "UNREACHABLE executed"))
            last->cause = explain_text(scene, "%s", *line);
    }
}

/* It also sets the fact. */
static const char *manner(const Scene *scene, int status) {
    if (status == HISTORY_UNKNOWN_STATUS)
        return "died";
    int number = status - HISTORY_SIGNAL_STATUS;
    const char *name = number > 0 ? sigabbrev_np(number) : NULL;
    if (!name) {
        history_finding_set(scene->finding, "exit_status", json_integer(status));
        return explain_text(scene, "exited with status %d", status);
    }
    history_finding_set_text(scene->finding, "signal", explain_text(scene, "SIG%s", name));
    bool from_outside =
        number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGKILL;
    return explain_text(scene, "%s by SIG%s", from_outside ? "was stopped" : "died", name);
}

static const char *place(const Scene *scene, const HistoryStep *step) {
    if (step->rule.kind == WIRE_STEP_FOLD)
        return explain_text(scene, "in the folder of %s", step->rule.op_name);
    if (step->frame.kind == WIRE_FRAME_TRANSFORM && step->rule.kind == WIRE_STEP_DRIVER)
        return explain_text(scene, "in %s", step->frame.name);
    if (step->frame.kind == WIRE_FRAME_TRANSLATION)
        return explain_text(scene, "in the %s", step->frame.name);
    if (step->rule.kind == WIRE_STEP_DRIVER)
        return "in the driver, between rewrites";
    if (step->frame.kind == WIRE_FRAME_RUN)
        return "outside any pass";
    g_autofree char *title = history_rule_label(&step->rule);
    return explain_text(scene, "in %s%s", step->rule.kind == WIRE_STEP_PASS ? "the pass " : "",
                        title);
}

static void note_step(Scene *scene, const HistoryStep *step, const Backtrace *backtrace) {
    scene->finding->step = step->number;
    bool has_ir = explain_seek(scene, step->number);
    explain_concern(scene, step->op, step->rule.op_name);
    bool has_suspect = backtrace && !history_step_kind(step->rule.kind)->is_attempt &&
                       explain_suspects(scene, backtrace);
    if (!has_suspect && step->rule.kind != WIRE_STEP_DRIVER && has_ir)
        explain_note(scene, ir_op(scene->ir, step->op),
                     "it was working on this op; step " EXPLAIN_STEP
                     " holds the IR from just before",
                     step->number);
    if (step->rule.kind == WIRE_STEP_DRIVER && step->number > step->frame.first_step)
        explain_note_step(scene, step->number - 1, "the last rewrite was %s:%s",
                          explain_step(scene, step->number - 1),
                          explain_changes(scene, step->number - 1));
    if (step->frame.kind == WIRE_FRAME_TRANSLATION)
        explain_note_errors(scene, &step->frame);
    explain_cxx_lines(scene, step->number);
    int64_t depth = 0;
    HistoryStep outer = *step;
    if (step->rule.kind == WIRE_STEP_DRIVER)
        outer.parent = step->number - 1;
    while (history_step(scene->history, outer.parent, &outer))
        depth++;
    if (depth >= DEEP_NESTING)
        explain_note_step(scene, step->number - 1,
                          "the conversion had recursed through %s, which may have overflowed the "
                          "stack: %s",
                          explain_count(scene, depth, "pattern"),
                          explain_rules(scene, step->number - DEEP_NESTING, step->number - 1));
}

/* `number` is the step that it died in, or else the last one. */
static void report(Explainer *explainer, int64_t number, int status, bool on_other_thread,
                   bool is_by_exception) {
    History *history = explainer->history;
    HistoryStep step = {0};
    bool has_step = history_step(history, number, &step) && step.result == HISTORY_CRASHED;
    g_autoptr(GString) words = g_string_new("");
    g_autoptr(GString) backtrace = g_string_new("");
    LastWords said = {.words = words, .backtrace = backtrace};
    read_last_words(&(Scene){.explainer = explainer, .history = history}, MAX(number, 0), &said);
    bool is_refusal = has_step && step.frame.kind == WIRE_FRAME_CONVERSION && said.cause &&
                      strstr(said.cause, "could not be legalized");
    HistoryFinding *refusal =
        is_refusal ? explain_legalization(explainer, &step.frame, NULL) : NULL;
    if (refusal)
        history_finding_set(refusal, "ends_process", json_true());
    Scene scene = explain_begin(explainer, HISTORY_FINDING_CRASH, true,
                                has_step ? step.frame.id : 0, number, number);
    g_autoptr(Backtrace) sampled = history_backtrace(history, has_step ? number : number + 1);
    const char *where = has_step ? place(&scene, &step) : "outside any pass";
    if (sampled && sampled->is_verifying)
        where = explain_text(&scene, "in the verifier, %s", where);
    if (is_by_exception)
        where = explain_text(&scene, "some time after an exception %s", where);
    ExplainAssertion assertion = explain_assertion(&scene, number);
    history_finding_set_text(scene.finding, "diagnostic", assertion.cause ? NULL : said.cause);
    history_finding_set(scene.finding, "in_verifier",
                        json_boolean(sampled && sampled->is_verifying));
    said.cause = assertion.cause ? assertion.cause : said.cause;
    explain_message(&scene, "the compiler %s %s%s%s%s", manner(&scene, status),
                    on_other_thread ? "on another thread, while the watched one was " : "", where,
                    said.cause ? ": " : "", said.cause ? said.cause : "");
    if (is_by_exception)
        explain_note(&scene, NULL,
                     "irstep cannot tell whether the program died of that exception, or caught it "
                     "and failed of something else");
    if (assertion.function)
        explain_note(&scene, NULL, "the assertion is in %s", assertion.function);
    if (has_step && !on_other_thread)
        note_step(&scene, &step, sampled);
    else if (sampled)
        explain_suspects(&scene, sampled);
    if (said.exception.text)
        explain_note_exception(&scene, &said.exception);
    else if (words->len)
        explain_note(&scene, NULL, "its last words:%s", words->str);
    if (sampled && sampled->frames->len > 1)
        explain_frames(&scene, sampled);
    else if (backtrace->len)
        explain_note(&scene, NULL, "its backtrace:%s", backtrace->str);
    explainer->steps_at_death = number + 1;
}

void explain_deaths(Explainer *explainer) {
    g_autoptr(GArray) seen =
        history_new_observations(explainer->history, &explainer->last_death_observation);
    for (guint i = 0; i < seen->len; i++) {
        const HistoryObservation *each = &g_array_index(seen, HistoryObservation, i);
        if (each->kind != WIRE_SAW_DEATH || each->details->len < 2)
            continue;
        const uint32_t *details = &g_array_index(each->details, uint32_t, 0);
        report(explainer, each->step, details[0] ? (int)(details[0] - 1) : HISTORY_UNKNOWN_STATUS,
               details[1], each->details->len > 2 && details[2]);
        explainer->unexplained_death =
            details[0] ? NULL : explainer->findings->pdata[explainer->findings->len - 1];
    }
}

/* A process that is killed has no time to say so. A shell that waited for it passes the signal on
 * in its own status. */
void explain_last_signal(Explainer *explainer) {
    int64_t steps = history_step_count(explainer->history);
    bool ends_with_death = steps > 0 && explainer->steps_at_death == steps;
    if (explainer->exit_status <= HISTORY_SIGNAL_STATUS ||
        (ends_with_death && !explainer->unexplained_death))
        return;
    if (ends_with_death)
        explain_withdraw(explainer, g_steal_pointer(&explainer->unexplained_death));
    report(explainer, steps - 1, explainer->exit_status, false, false);
}
