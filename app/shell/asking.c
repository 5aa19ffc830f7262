#include "app/shell/asking.h"

#include "app/shell/command.h"
#include "history/change.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool asking_open(Asking *asking, const char *path, const char *step, const char *op,
                 GError **error) {
    *asking = (Asking){.history = reading_open(path, error)};
    History *history = asking->history;
    HistoryTarget *target = &asking->target;
    if (!history || !history_parse_step(history, step ? step : "last", &target->step, error))
        return false;
    asking->cursor = history_cursor_new(history);
    if (op && !history_resolve(history, asking->cursor, op, target->step, target, error))
        return false;
    asking->ir = history_seek(asking->cursor, target->step);
    asking->op = op && asking->ir ? ir_op(asking->ir, target->op)
                                  : history_root(history, asking->ir, target->step);
    return history_check(history, error);
}

void asking_clear(Asking *asking) {
    history_cursor_free(asking->cursor);
    history_close(asking->history);
}

void asking_print(History *history, HistoryReport *report, GError **error) {
    if (history_check(history, error))
        history_report_print(report, stdout);
    history_report_free(report);
}

json_t *asking_json_name(const HistoryRule *rule) {
    g_autofree char *title = history_rule_title(rule);
    return reading_json_text(rule->kind == WIRE_STEP_PATTERN ? title : rule->name);
}

bool asking_redirect(const char *path, GError **error) {
    if (!path || g_str_equal(path, "-"))
        return true;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(History) recording = history_open(path, &refusal);
    if (recording || error_is(refusal, ERROR_DAMAGED) || error_is(refusal, ERROR_RANGE)) {
        error_fail(error, "%s is a recording, and -o would overwrite it", path);
        return false;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) {
        error_fail(error, "%s: %s", path, g_strerror(errno));
        return false;
    }
    dup2(file, STDOUT_FILENO);
    close(file);
    return true;
}
