#include "tests/fuzz/fuzz.h"

#include "history/change.h"
#include "views/answers/text.h"

#include <unistd.h>

enum { MAX_STEPS = 64 };

char *fuzz_scratch_file(void) {
    char *path = NULL;
    close(g_file_open_tmp("irstep-fuzz-XXXXXX", &path, NULL));
    return path;
}

static void ignore(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *text) {}

/* It takes `arguments`. */
static void ask(const QuestionScope *scope, const char *name, json_t *arguments) {
    g_auto(ViewText) text = {.say = ignore};
    g_auto(Answer) answer = {0};
    view_text_ask(&text, view_question_named(name), scope, arguments, &answer, NULL);
    json_decref(arguments);
}

static void ask_about_step(const QuestionScope *scope, HistoryChange *change, int64_t step) {
    static const char *const ON_STEP[] = {"diff", "attempts", "verify", "handles", "outline"};
    static const char *const ON_OP[] = {"blame", "became", "whynot", "info", "cfg", "dominators"};
    for (size_t i = 0; i < G_N_ELEMENTS(ON_STEP); i++)
        ask(scope, ON_STEP[i], DATA(FIELD("step", step)));
    ask(scope, "show", DATA(FIELD("step", step), FIELD("generic", json_boolean(step % 2))));
    ask(scope, "export", DATA(FIELD("format", "cfg"), FIELD("step", step)));
    g_autoptr(GHashTable) revealed = g_hash_table_new(NULL, NULL);
    IrStyle style = {.revealed = revealed, .term_limit = 40, .alias_limit = 8};
    if (step % 3 != 1 || !history_change_seek_step(change, step, &style) ||
        !ir_op(change->diff.after, change->summary.focus))
        return;
    uint32_t op = change->summary.focus;
    for (size_t i = 0; i < G_N_ELEMENTS(ON_OP); i++)
        ask(scope, ON_OP[i], DATA(FIELD("step", step), FIELD("op", op)));
    ask(scope, "blame", DATA(FIELD("step", step), FIELD("op", op), FIELD("operand", 0)));
}

bool fuzz_read_all(const char *path) {
    static const char *const ON_ALL[] = {"why",   "findings", "passes", "stats",
                                         "notes", "stderr",   "blame",  "sources"};
    g_autoptr(History) history = history_open(path, NULL);
    if (!history)
        return false;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    g_autoptr(HistoryChange) change = history_change_new(history);
    QuestionScope scope = {.history = history, .cursor = cursor};
    for (int64_t step = 0; step < MIN(history_step_count(history), MAX_STEPS); step++)
        ask_about_step(&scope, change, step);
    for (size_t i = 0; i < G_N_ELEMENTS(ON_ALL); i++)
        ask(&scope, ON_ALL[i], NULL);
    ask(&scope, "why", DATA(FIELD("markdown", json_true())));
    ask(&scope, "log", DATA(FIELD("grep", ".")));
    ask(&scope, "export", DATA(FIELD("format", "trace")));
    ask(&scope, "compare", DATA(FIELD("other", path)));
    g_strfreev(history_command(history));
    return history_check(history, NULL);
}
