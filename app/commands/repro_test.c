#include "app/commands/repro_test.h"

#include "app/attach/probes.h"
#include "app/lit/run_line.h"
#include "app/shell/run.h"
#include "history/ask/words.h"
#include "history/store/evidence.h"
#include "ir/escape.h"

#include <glib/gstdio.h>

enum { MAX_COMPLAINT_BYTES = 2000 };

static int rank_finding(const HistoryFinding *finding, int64_t step) {
    if (step == HISTORY_NONE || history_finding_anchor(finding) == step)
        return 3 + finding->is_error;
    return finding->first_step <= step && step <= finding->last_step && finding->step < 0
               ? 1 + finding->is_error
               : 0;
}

static const HistoryFinding *choose_finding(const GPtrArray *findings, int64_t step) {
    const HistoryFinding *best = NULL;
    for (guint i = 0; i < findings->len; i++)
        if (rank_finding(findings->pdata[i], step) > (best ? rank_finding(best, step) : 0))
            best = findings->pdata[i];
    return best;
}

/* The test may be run from anywhere. A name with no slash is looked for on a path. */
static char *anchor_path(const char *path, const char *directory) {
    return strchr(path, '/') && directory && g_path_is_absolute(directory)
               ? g_canonicalize_filename(path, directory)
               : g_strdup(path);
}

static GStrv copy_flags(char *const *words, const char *directory) {
    static const char *const with_path[] = {"load-dialect-plugin", "load-pass-plugin", "irdl-file"};
    static const char *const switches[] = {"allow-unregistered-dialect", "no-implicit-module",
                                           "verify-each",
                                           "mlir-very-unsafe-disable-verifier-on-parsing"};
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (; *words; words++) {
        for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
            if (run_line_flag(*words, switches[i]))
                g_strv_builder_add(flags, *words);
        for (size_t i = 0; i < G_N_ELEMENTS(with_path); i++) {
            const char *value = run_line_flag(*words, with_path[i]);
            if (!value || (!*value && !words[1]))
                continue;
            g_autofree char *path = anchor_path(*value ? value + 1 : words[1], directory);
            g_autofree char *flag = g_strdup_printf("--%s=%s", with_path[i], path);
            g_strv_builder_add(flags, flag);
        }
    }
    return g_strv_builder_end(flags);
}

static void choose_compiler(Repro *repro, char *const *command, const char *chosen) {
    g_autofree char *directory = history_meta(repro->history, "directory");
    guint tool = 0;
    while (command[tool] &&
           !g_regex_match_simple("^[^-][^=]*[-_]opt(-\\d+)?$", command[tool], G_REGEX_RAW, 0))
        tool++;
    tool = command[tool] ? tool : 0;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (guint i = 0; !chosen && i <= tool && command[i]; i++) {
        g_autofree char *word = anchor_path(command[i], i == 0 || i == tool ? directory : NULL);
        g_strv_builder_add(words, word);
    }
    if (chosen)
        g_strv_builder_add(words, chosen);
    repro->compiler = g_strv_builder_end(words);
    repro->flags = copy_flags(command + tool + 1, directory);
}

bool repro_open(Repro *repro, History *history, const char *step, const char *compiler,
                GError **error) {
    *repro = (Repro){.history = history, .findings = history_findings(history)};
    int64_t number = HISTORY_NONE;
    if (step && !history_parse_step(history, step, &number, error))
        return false;
    repro->finding = choose_finding(repro->findings, number);
    if (!step && repro->finding)
        number = history_finding_anchor(repro->finding);
    if (!history_step(history, number, &repro->step)) {
        if (history_check(history, error))
            error_set(error, ERROR_USAGE, "%s has no finding at a step, so name the STEP to repeat",
                      history_path(history));
        return false;
    }
    g_auto(GStrv) recorded = history_command(history);
    char *standard[] = {(char *)launch_default_compiler(), NULL};
    choose_compiler(repro, recorded ? recorded : standard, compiler);
    return true;
}

void repro_clear(Repro *repro) {
    g_clear_pointer(&repro->findings, g_ptr_array_unref);
    g_strfreev(repro->compiler);
    g_strfreev(repro->flags);
}

char *repro_describe(const Repro *repro) {
    g_autofree char *title = history_words_step(&repro->step);
    const HistoryFinding *finding = repro->finding;
    if (!finding)
        return g_steal_pointer(&title);
    return finding->step >= 0 ? g_strdup_printf("%s by %s", finding->word, title)
                              : g_strdup_printf("%s on %s", finding->word, finding->op_name);
}

GStrv repro_command(const Repro *repro, const HistoryExtract *extract, const char *path) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)repro->compiler);
    g_strv_builder_add(words, path);
    g_strv_builder_addv(words, (const char **)repro->flags);
    g_autofree char *pipeline = g_strconcat("--pass-pipeline=", extract->pipeline, NULL);
    g_strv_builder_add(words, pipeline);
    return g_strv_builder_end(words);
}

/* lit reads "%" before it reads quotes. Only a flag's value is quoted, as people write it. */
static void append_word(GString *line, const char *word) {
    size_t name = *word == '-' ? strspn(word, "-" G_CSET_a_2_z) : 0;
    name = word[name] == '=' ? name + 1 : 0;
    g_autofree char *safe = ir_escape(word + name);
    g_autofree char *quoted = launch_quote((char *[]){safe, NULL});
    g_autoptr(GString) text = g_string_new(quoted);
    g_string_replace(text, "%", "%%", 0);
    g_string_append_printf(line, " %.*s%s", (int)name, word, text->str);
}

/* lit puts a project's tools on its path, so the RUN line has the bare name. */
static void append_run_line(GString *test, const Repro *repro, const HistoryExtract *extract) {
    const char *path = repro->compiler[g_strv_length(repro->compiler) - 1];
    g_autofree char *tool = g_path_get_basename(path);
    g_string_append(test, "// RUN:");
    append_word(test,
                g_regex_match_simple("^mlir-opt-\\d+$", tool, G_REGEX_RAW, 0) ? "mlir-opt" : tool);
    g_string_append(test, " %s");
    for (char **flag = repro->flags; *flag; flag++)
        append_word(test, *flag);
    g_autofree char *pipeline = g_strconcat("--pass-pipeline=", extract->pipeline, NULL);
    append_word(test, pipeline);
    g_string_append_c(test, '\n');
}

static void append_comment(GString *out, const char *text) {
    g_string_append(out, "// ");
    ir_escape_append(out, (IrSlice){text, strcspn(text, "\n")});
    g_string_append_c(out, '\n');
}

GString *repro_test(const Repro *repro, const HistoryExtract *extract) {
    g_autoptr(GString) body = g_string_new("");
    g_autofree char *description = repro_describe(repro);
    append_comment(body, description);
    if (repro->finding)
        append_comment(body, repro->finding->message);
    g_string_append_c(body, '\n');
    g_string_append_len(body, extract->text->str, (gssize)extract->text->len);
    GString *test = g_string_new("");
    append_run_line(test, repro, extract);
    /* lit obeys its keywords anywhere, even inside a string of the IR. */
    if (g_regex_match_simple("(RUN|DEFINE|REQUIRES|UNSUPPORTED|XFAIL|ALLOW_RETRIES):", body->str,
                             G_REGEX_RAW, 0))
        g_string_append(test, "// END.\n");
    return g_string_append_len(test, body->str, (gssize)body->len);
}

static bool is_same_rule(const HistoryRule *a, const HistoryRule *b) {
    return a->kind == b->kind && g_str_equal(a->name, b->name) &&
           g_str_equal(a->op_name, b->op_name);
}

/* A pass that was recorded as one step may be many in the rerun. */
static bool repeats_step(const Repro *repro, History *rerun, const HistoryStep *step) {
    if (repro->step.rule.kind != WIRE_STEP_PASS)
        return is_same_rule(&step->rule, &repro->step.rule);
    g_autoptr(GPtrArray) passes = history_passes(rerun, step->frame.id);
    return g_ptr_array_find_with_equal_func(passes, repro->step.rule.name, g_str_equal, NULL);
}

static bool is_same_finding(const Repro *repro, History *rerun, const HistoryFinding *finding) {
    HistoryStep old;
    HistoryStep new;
    if (!g_str_equal(finding->word, repro->finding->word))
        return false;
    if (history_step(repro->history, repro->finding->step, &old))
        return history_step(rerun, finding->step, &new) && is_same_rule(&old.rule, &new.rule);
    return g_str_equal(finding->op_name, repro->finding->op_name);
}

static char *find_mismatch(const Repro *repro, History *rerun) {
    g_autoptr(GPtrArray) findings = history_findings(rerun);
    for (guint i = 0; repro->finding && i < findings->len; i++)
        if (is_same_finding(repro, rerun, findings->pdata[i]))
            return NULL;
    HistoryStep step;
    for (int64_t number = 0; !repro->finding && history_step(rerun, number, &step); number++)
        if (repeats_step(repro, rerun, &step))
            return NULL;
    const HistoryFinding *other = choose_finding(findings, HISTORY_NONE);
    if (other)
        return g_strdup_printf("the rerun found %s: %s", other->word, other->message);
    if (history_exit_status(rerun) == 0)
        return g_strdup(repro->finding ? "the rerun found nothing wrong"
                                       : "the rerun had no such step");
    g_autoptr(GString) complaint = history_stderr(rerun, HISTORY_NONE, G_MAXINT64);
    g_string_truncate(complaint, MAX_COMPLAINT_BYTES);
    return g_strdup_printf("the rerun failed\n%s", g_strchomp(complaint->str));
}

static bool rerun(const Repro *repro, const Launch *launch, ReproOutcome *outcome, GError **error) {
    g_autoptr(Live) live = run_to_end(launch, LIVE_DETACHED, error);
    g_autoptr(GError) failure = NULL;
    if (!live)
        return false;
    live_exit_status(live, &failure);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    History *history = live_history(live);
    *outcome = (ReproOutcome){find_mismatch(repro, history), history_step_count(history) > 1};
    return true;
}

bool repro_confirm(const Repro *repro, const HistoryExtract *extract, ReproOutcome *outcome,
                   GError **error) {
    g_autofree char *folder = g_dir_make_tmp("irstep-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "test.mlir", NULL);
    g_autofree char *check = history_meta(repro->history, "check");
    g_auto(Launch)
        launch = {.probes = &probes_for_launch,
                  .command = repro_command(repro, extract, path),
                  .recording = g_build_filename(folder, "test.irstep", NULL),
                  .check = g_strcmp0(check, "full") == 0 ? WIRE_CHECK_FULL : WIRE_CHECK_AUTO};
    /* What had to be stopped once may never end. */
    if (history_state(repro->history) != HISTORY_FINISHED && !repro->finding)
        launch.max_steps = history_step_count(repro->history);
    g_autoptr(GString) test = repro_test(repro, extract);
    bool ran = g_file_set_contents(path, test->str, (gssize)test->len, error) &&
               rerun(repro, &launch, outcome, error);
    g_remove(path);
    g_remove(launch.recording);
    g_remove(folder);
    return ran;
}
