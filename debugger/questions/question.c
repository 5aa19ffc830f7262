#include "debugger/questions/question.h"

enum { MAX_SECONDS = 1000000 };

Answer answer_new(void (*row)(void *, json_t *), void (*say)(void *, const char *), void *context) {
    return (Answer){row, say, context, .about = json_object(), .destination = HISTORY_NONE};
}

void answer_clear(Answer *answer) {
    json_decref(answer->about);
    answer->about = NULL;
}

static bool is_choice(const QuestionParameter *parameter, const char *word) {
    g_auto(GStrv) choices = g_strsplit(parameter->shown, "|", -1);
    return g_strv_contains((const char *const *)choices, word);
}

static bool is_command(const json_t *value) {
    bool is_words = json_is_array(value);
    DATA_EACH (word, value)
        is_words &= json_is_string(word);
    return is_words;
}

/* The value in its own type, or NULL if `word`, which is its text, gives none. */
static json_t *convert(const QuestionParameter *parameter, json_t *value, const char *word) {
    gint64 number;
    char *end;
    double seconds = g_ascii_strtod(word, &end);
    switch (parameter->type) {
    case QUESTION_SWITCH:
        return json_is_boolean(value) ? value : NULL;
    case QUESTION_FILES:
    case QUESTION_COMMAND:
        return is_command(value) ? json_incref(value) : NULL;
    case QUESTION_NUMBER:
        return g_ascii_string_to_signed(word, 10, 0, G_MAXINT, &number, NULL) ? json_integer(number)
                                                                              : NULL;
    case QUESTION_SECONDS:
        return !*end && seconds > 0 && seconds <= MAX_SECONDS ? json_real(seconds) : NULL;
    case QUESTION_CHOICE:
        return is_choice(parameter, word) ? json_string(word) : NULL;
    default:
        return json_is_string(value) || json_is_integer(value) ? json_string_nocheck(word) : NULL;
    }
}

static bool refuse(const QuestionParameter *parameter, const char *word, GError **error) {
    static const char *const wanted[] = {[QUESTION_SWITCH] = "true or false",
                                         [QUESTION_NUMBER] = "a number from 0",
                                         [QUESTION_SECONDS] = "a number of seconds",
                                         [QUESTION_OP] = "text",
                                         [QUESTION_TEXT] = "text",
                                         [QUESTION_FILE] = "a file's name",
                                         [QUESTION_FILES] = "a list of files' names",
                                         [QUESTION_COMMAND] = "a list of words"};
    bool is_option = !parameter->use || question_is_used(parameter, QUESTION_ALSO_OPTION);
    return error_set(
        error, ERROR_USAGE, "%s%s takes %s, not '%s'", is_option ? "--" : "", parameter->name,
        parameter->type == QUESTION_CHOICE ? parameter->shown : wanted[parameter->type], word);
}

static json_t *read_value(const QuestionParameter *parameter, json_t *value, History *history,
                          GError **error) {
    g_autofree char *word = json_is_string(value) ? g_strdup(json_string_value(value))
                                                  : json_dumps(value, JSON_ENCODE_ANY);
    int64_t step;
    if (parameter->type == QUESTION_STEP)
        return history_parse_step(history, word, &step, error) ? json_integer(step) : NULL;
    json_t *converted = convert(parameter, value, word);
    if (!converted)
        refuse(parameter, word, error);
    return converted;
}

json_t *question_read_arguments(const Question *question, const QuestionScope *scope,
                                const json_t *given, GError **error) {
    g_autoptr(json_t) arguments = json_object();
    g_autoptr(json_t) unknown = json_copy((json_t *)given);
    for (const QuestionParameter *each = question->parameters; each->name; each++) {
        json_t *value = data_get(given, each->name);
        bool is_selected =
            scope->selection && (each->type == QUESTION_STEP || each->type == QUESTION_OP);
        json_object_del(unknown, each->name);
        if (!value && question_is_used(each, QUESTION_REQUIRED) && !is_selected)
            error_set(error, ERROR_USAGE, "%s needs '%s'", question->name, each->name);
        else if (!value || json_object_set_new(arguments, each->name,
                                               read_value(each, value, scope->history, error)) == 0)
            continue;
        return NULL;
    }
    if (json_object_size(unknown) == 0)
        return g_steal_pointer(&arguments);
    error_set(error, ERROR_USAGE, "%s takes no '%s'", question->name,
              json_object_iter_key(json_object_iter(unknown)));
    return NULL;
}

bool question_ask(const Question *question, const QuestionScope *scope, const json_t *arguments,
                  Answer *answer, GError **error) {
    answer->history = scope->history;
    g_autoptr(json_t) typed = question_read_arguments(question, scope, arguments, error);
    if (!typed)
        return false;
    Progress reading = question_runs_programs(question, typed) ? (Progress){0} : scope->progress;
    g_autoptr(GError) cause = NULL;
    history_cursor_set_progress(scope->cursor, reading);
    question->answer(scope, typed, answer, &cause);
    history_cursor_set_progress(scope->cursor, (Progress){0});
    /* Either of these can make a handler fail for a false reason, or not at all. */
    if (!history_check(scope->history, error))
        return false;
    if (!progress_goes_on(reading))
        return error_fail(error, "interrupted");
    if (!cause)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}
