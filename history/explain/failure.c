/* Drivers and passes that fail, and the exit status: they decide what is an error. A failure that
 * nothing else explains is a pass-failure. */
#include "history/explain/explain.h"
#include "history/explain/loop_watch.h"
#include "history/store/search.h"
#include "history/store/transforms.h"

enum { MAX_DIAGNOSTICS = 100, MAX_STDERR_LINES = 20 };

static const char FAILED_TO_LEGALIZE[] = "failed to legalize ";

static const HistoryDiagnostic *last_error(const GArray *errors, const char *prefix) {
    for (guint i = errors->len; i-- > 0;) {
        const HistoryDiagnostic *error = &g_array_index(errors, HistoryDiagnostic, i);
        if (!error->parent && g_str_has_prefix(error->message, prefix))
            return error;
    }
    return NULL;
}

/* `known` is the start of the errors that the finding already explains, or NULL. A pattern that is
 * tried again emits its error again, which is given once. */
static void note_errors(const Scene *scene, const GArray *errors, const char *known) {
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool wanted = true;
    for (guint i = 0, shown = 0; i < errors->len && shown < MAX_DIAGNOSTICS; i++) {
        const HistoryDiagnostic *error = &g_array_index(errors, HistoryDiagnostic, i);
        const HistoryLocation *place = &error->location;
        if (!error->parent)
            wanted = (!known || !g_str_has_prefix(error->message, known)) &&
                     g_hash_table_add(said, g_strdup_printf("%s:%u:%u %s", place->file, place->line,
                                                            place->column, error->message));
        Scene at = *scene;
        at.step = error->step < history_step_count(scene->history) ? error->step : HISTORY_NONE;
        shown += wanted;
        if (wanted)
            explain_note_diagnostic(&at, error);
    }
}

void explain_note_errors(const Scene *scene, const HistoryFrame *frame) {
    g_autoptr(GArray) errors = explain_frame_errors(scene->history, frame);
    note_errors(scene, errors, NULL);
}

/* Ends the message with the first line of the compiler's own words. */
static void quote(const Scene *scene, const char *lead, const char *words) {
    history_finding_set_text(scene->finding, "diagnostic", words);
    explain_message(scene, "%s%s%.*s", scene->finding->message, lead, (int)strcspn(words, "\n"),
                    words);
}

/* What a pattern said of the op comes before MLIR's own verdict, and says more. */
static void quote_pattern(const Scene *scene, const GArray *errors) {
    for (guint i = 0; i < errors->len; i++) {
        const HistoryDiagnostic *error = &g_array_index(errors, HistoryDiagnostic, i);
        if (!error->parent && !g_str_has_prefix(error->message, FAILED_TO_LEGALIZE) &&
            (!error->op || error->op == scene->finding->op)) {
            quote(scene, "; the compiler said: ", error->message);
            return;
        }
    }
}

static Scene scene_of(Explainer *explainer, HistoryFinding *finding) {
    explainer->changed = true;
    return (Scene){explainer, explainer->history, finding, finding->last_step, NULL};
}

static HistoryFinding *explain_conversion(Explainer *explainer, const HistoryFrame *frame) {
    g_autoptr(GArray) errors = explain_frame_errors(explainer->history, frame);
    const HistoryDiagnostic *error = last_error(errors, FAILED_TO_LEGALIZE);
    HistoryFinding *finding = NULL;
    if (error && g_str_has_prefix(error->message, "failed to legalize unresolved"))
        finding = explain_live_uses(explainer, frame, error);
    else
        finding = explain_legalization(explainer, frame, error);
    if (finding) {
        Scene scene = scene_of(explainer, finding);
        quote_pattern(&scene, errors);
        note_errors(&scene, errors, FAILED_TO_LEGALIZE);
    }
    return finding;
}

/* A driver's failure is the pass's if the pass fails before it makes another rewrite. */
static bool ends_pass(History *history, const HistoryFrame *driver, const HistoryFrame *pass) {
    return pass->outcome == WIRE_OUTCOME_FAILURE &&
           (driver->kind == WIRE_FRAME_CONVERSION ||
            explain_frame_last(history, pass) - explain_frame_last(history, driver) <= 1);
}

static void explain_greedy(Explainer *explainer, const HistoryFrame *frame,
                           const HistoryFrame *pass) {
    /* If a pattern said what is wrong, that is why the pass fails. */
    g_autoptr(GArray) refusals = explain_frame_errors(explainer->history, frame);
    bool fails = ends_pass(explainer->history, frame, pass);
    bool is_error = fails && refusals->len == 0;
    /* A single sweep reports any change as a failure to converge, and its callers ignore that. */
    if (!is_error && loop_watch_limit(frame->detail, "max-iterations") == 1)
        return;
    HistoryStep last = {0};
    history_step(explainer->history, explain_frame_last(explainer->history, frame), &last);
    g_autofree char *key = g_strdup_printf("no-convergence %u %s", last.rule.id, pass->name);
    if (!is_error && explain_repeats(explainer, key, last.number))
        return;
    HistoryFinding *finding = explain_no_convergence(explainer, frame);
    Scene scene = scene_of(explainer, finding);
    finding->is_error = is_error;
    if (is_error) {
        g_autoptr(GArray) errors = explain_frame_errors(explainer->history, pass);
        explain_note(&scene, NULL, "the pass %s then fails", pass->name);
        if (errors->len)
            quote(&scene,
                  "; the compiler said: ", g_array_index(errors, HistoryDiagnostic, 0).message);
        note_errors(&scene, errors, NULL);
    } else if (!fails && pass->outcome != WIRE_OUTCOME_OPEN) {
        explain_note(&scene, NULL, "the pass %s ignores this", pass->name);
    }
    if (!is_error)
        explain_first(explainer, key, finding);
}

/* Invalid IR explains a failure only if the verifier is what failed. */
static bool is_explained(const Explainer *explainer, const HistoryFrame *pass) {
    bool has_own_reason = explain_gave_up(explainer->history, pass, pass->first_step);
    for (guint i = 0; i < explainer->findings->len; i++) {
        const HistoryFinding *finding = explainer->findings->pdata[i];
        if (finding->is_error &&
            history_frame_holds(explainer->history, pass->id, finding->frame) &&
            !(has_own_reason && finding->kind == HISTORY_FINDING_INVALID_IR))
            return true;
    }
    return false;
}

/* A failure passes outward through the ops of a script, so the innermost of the last is its cause.
 */
static void note_failed_transform(const Scene *scene, const HistoryFrame *pass, int64_t last) {
    HistoryStep step;
    HistoryTransform transform;
    for (int64_t number = last;
         number >= pass->first_step && history_step(scene->history, number, &step); number--) {
        if (step.frame.id == pass->id && number == last)
            continue;
        if (step.frame.kind != WIRE_FRAME_TRANSFORM || step.frame.end_step != number + 1 ||
            !history_frame_holds(scene->history, scene->finding->frame, step.frame.id) ||
            !history_transform(scene->history, step.frame.id, &transform) ||
            (step.frame.outcome != WIRE_OUTCOME_FAILURE && !*transform.silenceable_failure))
            return;
        scene->finding->step = number;
        scene->finding->frame = step.frame.id;
    }
}

static void explain_pass(Explainer *explainer, const HistoryFrame *pass) {
    if (is_explained(explainer, pass))
        return;
    History *history = explainer->history;
    int64_t last = explain_frame_last(history, pass);
    Scene scene = explain_begin(explainer, HISTORY_FINDING_PASS_FAILURE, true, pass->id,
                                pass->first_step, last);
    HistoryStep step;
    if (history_step(history, last, &step) && step.frame.id == pass->id)
        scene.finding->step = last;
    note_failed_transform(&scene, pass, last);
    explain_concern(&scene, pass->op, pass->op_name);
    g_autoptr(GArray) errors = explain_frame_errors(history, pass);
    const char *op = explain_op(&scene, pass->op_name, pass->symbol);
    history_finding_set_text(scene.finding, "stage", "pass");
    explain_message(&scene, "the pass %s failed on %s%s", pass->name, op,
                    errors->len ? "" : ", with no diagnostic");
    if (errors->len)
        quote(&scene, ": ", g_array_index(errors, HistoryDiagnostic, 0).message);
    note_errors(&scene, errors, NULL);
}

static void quote_stderr(const Scene *scene, GString *printed);

/* Its step is on the op that failed. LLVM's verifier emits no diagnostic, and only prints. */
static void explain_translation(Explainer *explainer, const HistoryFrame *frame) {
    History *history = explainer->history;
    int64_t last = explain_frame_last(history, frame);
    Scene scene =
        explain_begin(explainer, HISTORY_FINDING_PASS_FAILURE, true, frame->id, last, last);
    scene.finding->step = last;
    g_autoptr(GArray) errors = explain_frame_errors(history, frame);
    HistoryStep step;
    if (history_step(history, last, &step) && explain_seek(&scene, last))
        explain_concern(&scene, step.op, step.rule.op_name);
    explain_message(&scene, "the %s failed on %s", frame->name, scene.finding->op_name);
    if (errors->len) {
        quote(&scene, ": ", g_array_index(errors, HistoryDiagnostic, 0).message);
        note_errors(&scene, errors, NULL);
    } else {
        g_autoptr(GString) printed = history_stderr(history, last, last);
        quote_stderr(&scene, printed);
    }
}

/* A run with no IR is input that did not parse. */
static void explain_unparsed(Explainer *explainer, const HistoryFrame *run) {
    g_autoptr(GArray) errors = explain_frame_errors(explainer->history, run);
    if (errors->len == 0)
        return;
    Scene scene = explain_begin(explainer, HISTORY_FINDING_PASS_FAILURE, true, run->id,
                                HISTORY_NONE, HISTORY_NONE);
    history_finding_set_text(scene.finding, "stage", "parse");
    explain_message(&scene, "the input does not parse");
    quote(&scene, ": ", g_array_index(errors, HistoryDiagnostic, 0).message);
    for (guint i = 0; i < MIN(errors->len, MAX_DIAGNOSTICS); i++)
        explain_note_diagnostic(&scene, &g_array_index(errors, HistoryDiagnostic, i));
}

static void decide_conversions(Explainer *explainer) {
    for (guint i = explainer->undecided->len; i-- > 0;) {
        HistoryFinding *finding = explainer->undecided->pdata[i];
        HistoryFrame pass;
        if (!history_enclosing(explainer->history, finding->frame, WIRE_FRAME_PASS, &pass) ||
            pass.outcome == WIRE_OUTCOME_OPEN)
            continue;
        g_ptr_array_remove_index(explainer->undecided, i);
        if (pass.outcome == WIRE_OUTCOME_SUCCESS) {
            Scene scene = scene_of(explainer, finding);
            finding->is_error = false;
            explain_note(&scene, NULL, "the pass %s ignores this", pass.name);
        }
    }
}

/* False if it has to wait: for the frame's end, or for the end of the pass around a driver. */
static bool explain_frame(Explainer *explainer, const HistoryFrame *frame) {
    if (frame->outcome != WIRE_OUTCOME_FAILURE)
        return frame->outcome == WIRE_OUTCOME_SUCCESS;
    if (frame->kind == WIRE_FRAME_GREEDY) {
        HistoryFrame pass;
        if (!history_enclosing(explainer->history, frame->id, WIRE_FRAME_PASS, &pass))
            pass = (HistoryFrame){.name = "", .outcome = WIRE_OUTCOME_OPEN};
        else if (pass.outcome == WIRE_OUTCOME_OPEN && explainer->state == HISTORY_GROWING)
            return false;
        explain_greedy(explainer, frame, &pass);
    } else if (frame->kind == WIRE_FRAME_CONVERSION) {
        HistoryFinding *finding = explain_conversion(explainer, frame);
        if (finding)
            g_ptr_array_add(explainer->undecided, finding);
    } else if (frame->kind == WIRE_FRAME_PASS) {
        decide_conversions(explainer);
        explain_pass(explainer, frame);
    } else if (frame->kind == WIRE_FRAME_TRANSLATION) {
        explain_translation(explainer, frame);
    } else if (frame->kind == WIRE_FRAME_RUN && frame->first_step == frame->end_step) {
        explain_unparsed(explainer, frame);
    }
    return true;
}

/* Frames are taken in the order in which they end, so a pass comes after its drivers. */
static int by_end(const void *left, const void *right) {
    const HistoryFrame *one = left;
    const HistoryFrame *other = right;
    if (one->end_step != other->end_step)
        return (uint64_t)one->end_step < (uint64_t)other->end_step ? -1 : 1;
    return one->id > other->id ? -1 : 1;
}

void explain_failures(Explainer *explainer) {
    History *history = explainer->history;
    GArray *open = explainer->open_frames;
    g_autoptr(GArray) fresh = history_unsuccessful_frames(history, &explainer->last_frame);
    g_array_append_vals(open, fresh->data, fresh->len);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HistoryFrame));
    HistoryFrame frame;
    for (guint i = 0; i < open->len; i++)
        if (history_frame(history, g_array_index(open, uint32_t, i), &frame))
            g_array_append_val(frames, frame);
    g_array_sort(frames, by_end);
    g_array_set_size(open, 0);
    for (guint i = 0; i < frames->len; i++) {
        frame = g_array_index(frames, HistoryFrame, i);
        if (!explain_frame(explainer, &frame))
            g_array_append_val(open, frame.id);
    }
    decide_conversions(explainer);
}

static bool was_unexpected(const char *message, const GString *printed) {
    g_autofree char *complaint = g_strconcat("unexpected error: ", message, NULL);
    return strstr(printed->str, complaint) != NULL;
}

/* --verify-diagnostics swallows the errors that a test expects, and prints the others. */
static bool was_expected(History *history, const HistoryFinding *finding, const HistoryFrame *run,
                         const GString *printed) {
    if (finding->kind == HISTORY_FINDING_INVALID_IR)
        return run->outcome == WIRE_OUTCOME_FAILURE && !was_unexpected(finding->message, printed);
    g_autoptr(GArray) errors = explain_frame_errors(history, run);
    for (guint i = 0; i < errors->len; i++) {
        const HistoryDiagnostic *error = &g_array_index(errors, HistoryDiagnostic, i);
        if (!error->parent && was_unexpected(error->message, printed))
            return false;
    }
    return errors->len > 0;
}

/* An error that the compiler got over is a warning. If a test asked for it and MLIR's message says
 * it all, it is no finding. */
static void tolerate(Explainer *explainer, HistoryFinding *finding, bool expects_errors,
                     const GString *printed) {
    HistoryFrame run;
    HistoryFrame frame;
    if (!history_enclosing(explainer->history, finding->frame, WIRE_FRAME_RUN, &run) ||
        !history_frame(explainer->history, finding->frame, &frame))
        return;
    bool expected = expects_errors && was_expected(explainer->history, finding, &run, printed);
    bool ends_invalid = finding->kind == HISTORY_FINDING_INVALID_IR &&
                        run.outcome != WIRE_OUTCOME_FAILURE && !frame.auxiliary;
    if (!expected && (explainer->exit_status != 0 || explainer->hides_failure || ends_invalid))
        return;
    HistoryStep step;
    if (expected && (finding->kind == HISTORY_FINDING_PASS_FAILURE ||
                     (history_step(explainer->history, finding->step, &step) &&
                      step.rule.kind == WIRE_STEP_LOAD))) {
        explain_withdraw(explainer, finding);
        return;
    }
    Scene scene = scene_of(explainer, finding);
    finding->is_error = false;
    if (expected)
        history_finding_set(finding, "expected", json_true());
    explain_note(&scene, NULL, "%s",
                 expected ? "the test expects this error"
                          : "the compiler still exits with status 0");
}

static void quote_stderr(const Scene *scene, GString *printed) {
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printed->str), "\n", -1);
    guint count = g_strv_length(lines);
    guint first = 0;
    while (first < count && !strstr(lines[first], "error: "))
        first++;
    if (first == count)
        first = count - MIN(count, MAX_STDERR_LINES);
    if (count)
        quote(scene, ": ", lines[first]);
    else
        explain_message(scene, "%s and no message", scene->finding->message);
    g_autoptr(GString) words = g_string_new("");
    for (guint i = first; i < MIN(count, first + MAX_STDERR_LINES); i++)
        g_string_append_printf(words, "\n%s", lines[i]);
    if (count > 1)
        explain_note(scene, NULL, "it printed:%s%s", words->str,
                     count > first + MAX_STDERR_LINES ? "\n..." : "");
}

static void explain_failed_compile(Explainer *explainer, GString *printed,
                                   const ExplainException *exception) {
    int64_t last = history_step_count(explainer->history) - 1;
    Scene scene = explain_begin(explainer, HISTORY_FINDING_PASS_FAILURE, true, 0, last, last);
    history_finding_set_text(scene.finding, "stage", "outside");
    history_finding_set(scene.finding, "exit_status", json_integer(explainer->exit_status));
    history_finding_set(scene.finding, "ends_process", json_true());
    explain_message(&scene, "the compiler failed outside any pass, with status %d",
                    explainer->exit_status);
    if (exception->text) {
        quote(&scene, ": ", exception->summary);
        explain_note_exception(&scene, exception);
    } else {
        quote_stderr(&scene, printed);
    }
}

/* Whether the program went on to compile something else, as one that catches a failure does. */
static bool was_outlived(History *history, const HistoryFinding *finding) {
    HistoryFrame frame;
    HistoryStep last;
    return history_frame(history, finding->frame, &frame) &&
           history_step(history, history_step_count(history) - 1, &last) &&
           last.frame.run > frame.run;
}

void explain_exit_status(Explainer *explainer) {
    GPtrArray *findings = explainer->findings;
    if (findings->len == 0 && explainer->exit_status == 0)
        return;
    g_autofree char *command = history_meta(explainer->history, "command");
    g_autoptr(GString) printed = history_stderr(explainer->history, 0, G_MAXINT64);
    bool expects_errors = command && strstr(command, "-verify-diagnostics");
    for (guint i = findings->len; i-- > 0;) {
        HistoryFinding *finding = findings->pdata[i];
        if (finding->is_error && history_finding_traits(finding->kind)->is_tolerable)
            tolerate(explainer, finding, expects_errors, printed);
    }
    if (explainer->exit_status == 0)
        return;
    ExplainException exception = explain_exception(
        &(Scene){.explainer = explainer, .history = explainer->history}, printed->str);
    for (guint i = 0; i < findings->len; i++) {
        const HistoryFinding *finding = findings->pdata[i];
        if (finding->is_error && finding->kind != HISTORY_FINDING_UNPARSABLE &&
            !(exception.text && was_outlived(explainer->history, finding)))
            return;
    }
    explain_failed_compile(explainer, printed, &exception);
}
