#include "history/scrub/scrub.h"
#include "debugger/questions/answer.h"

static bool answer_scrub(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                         GError **error) {
    const char *path = data_given(arguments, "output");
    if (!path || g_str_equal(path, "-"))
        return error_set(error, ERROR_USAGE, "name the copy with -o OUT.irstep");
    json_t *left = scrub_recording(scope->history, path, error);
    if (left)
        answer_row(answer, left);
    return left != NULL;
}

const Question question_scrub = {
    "scrub", "Copy it without weights, source, paths and variables", answer_scrub,
    .parameters = {{"output", QUESTION_FILE, "OUT", "Write the copy to OUT", .letter = 'o'}}};
