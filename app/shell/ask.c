#include "app/shell/ask.h"

#include "app/attach/probes.h"
#include "app/shell/shell.h"
#include "debugger/questions/answer.h"
#include "debugger/questions/words.h"
#include "views/answers/text.h"

int ask_in_shell(const ViewQuestion *question, char **words, Answer *answer, GError **error) {
    g_auto(QuestionWords) parsed = {0};
    if (!question_parse(question->question, words, false, &parsed, error))
        return 0;
    g_autoptr(History) history = answer_open(&(Answer){.say = shell_say}, parsed.recording, error);
    if (!history)
        return 0;
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    Shell *shell = shell_open(question_runs_programs(question->question, parsed.arguments));
    QuestionScope scope = {.history = history,
                           .cursor = cursor,
                           .probes = &probes_for_launch,
                           .progress = shell_progress(shell),
                           .confirm = shell_confirm,
                           .context = shell};
    g_auto(ViewText)
        text = {.json = parsed.json, .file = stdout, .say = shell_say, .context = shell};
    view_text_ask(&text, question, &scope, parsed.arguments, answer, error);
    shell_close(shell);
    return answer->status;
}

void ask_print_json(json_t *row) {
    g_autofree char *line = data_line(row);
    puts(line);
    json_decref(row);
}
