#include "debugger/questions/question.h"

static int find_option(const Question *question, const char *name) {
    for (int i = 0; i < QUESTION_MAX_OPTIONS && question->options[i].name; i++)
        if (g_str_equal(question->options[i].name, name))
            return i;
    return -1;
}

const char *question_value(const QuestionCall *call, const char *option) {
    int index = find_option(call->question, option);
    return index < 0 ? NULL : call->values[index];
}

bool question_has(const QuestionCall *call, const char *option) {
    int index = find_option(call->question, option);
    return index >= 0 && (call->switches[index] || call->values[index]);
}

/* The cursor gives a STEP or an OP that is left out. */
static char *operands_for(const Question *question, bool at_prompt) {
    bool is_implied = g_regex_match_simple("^(STEP|OP)\\b", question->operands, G_REGEX_RAW, 0);
    return g_strdup_printf(at_prompt && is_implied ? "[%s]" : "%s", question->operands);
}

char *question_usage(const Question *question, bool at_prompt, bool with_options) {
    GString *usage = g_string_new("");
    for (int i = 0; with_options && i < QUESTION_MAX_OPTIONS && question->options[i].name; i++) {
        const QuestionOption *option = &question->options[i];
        if (option->letter && option->value)
            g_string_append_printf(usage, "[-%c", option->letter);
        else
            g_string_append_printf(usage, "[--%s", option->name);
        if (option->value)
            g_string_append_printf(usage, " %s", option->value);
        g_string_append(usage, "] ");
    }
    if (question->verbs)
        g_string_append_printf(usage, "%s ", question->verbs);
    g_autofree char *operands = operands_for(question, at_prompt);
    g_string_append_printf(usage, "%s%s", at_prompt ? "" : "REC ", operands);
    return g_strchomp(g_string_free(usage, FALSE));
}

/* Takes the options out of `words`, whose first is the name. */
static bool parse_options(QuestionCall *call, GStrv *words, GError **error) {
    const Question *question = call->question;
    GOptionEntry entries[QUESTION_MAX_OPTIONS + 1] = {0};
    for (int i = 0; i < QUESTION_MAX_OPTIONS && question->options[i].name; i++) {
        const QuestionOption *option = &question->options[i];
        entries[i] = (GOptionEntry){
            .long_name = option->name,
            .short_name = option->letter,
            .arg = option->value ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
            .arg_data = option->value ? (void *)&call->values[i] : &call->switches[i],
            .description = option->help,
            .arg_description = option->value};
    }
    g_autofree char *usage = question_usage(question, call->at_prompt, true);
    g_autofree char *summary = g_strconcat(question->summary, ".", NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    g_option_context_set_help_enabled(context, !call->at_prompt);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, words, &cause) ||
           error_set(error, ERROR_USAGE, "%s", cause->message);
}

static bool check_verb(const Question *question, const char *word, GError **error) {
    g_auto(GStrv) verbs = g_strsplit(question->verbs, "|", -1);
    if (word && g_strv_contains((const char *const *)verbs, word))
        return true;
    g_autofree char *choices = g_strjoinv("' or '", verbs);
    return error_set(error, ERROR_USAGE, "%s takes '%s' first", question->name, choices);
}

/* At the prompt, a file's or a symbol's name in a lone OP needs no quotes. */
static void join_words(GPtrArray *words) {
    while (words->len > 1) {
        g_autofree char *last = g_ptr_array_steal_index(words, words->len - 1);
        g_autofree char *before = g_ptr_array_steal_index(words, words->len - 1);
        g_ptr_array_add(words, g_strjoin(" ", before, last, NULL));
    }
}

static bool take_operands(QuestionCall *call, GPtrArray *given, GError **error) {
    const Question *question = call->question;
    guint before = question->verbs != NULL;
    if (before && !check_verb(question, given->len ? given->pdata[0] : NULL, error))
        return false;
    g_autofree char *usage = operands_for(question, call->at_prompt);
    g_auto(GStrv) names = g_strsplit(usage, " ", -1);
    guint least = before + !call->at_prompt;
    guint most = least;
    for (char **name = names; *name && !g_str_has_suffix(*name, "--"); name++, most++)
        least += least == most && **name != '[';
    if (call->at_prompt && g_str_equal(usage, "[OP]"))
        join_words(given);
    if (given->len < least || given->len > most)
        return error_set(error, ERROR_USAGE, "too %s arguments",
                         given->len < least ? "few" : "many");
    if (!call->at_prompt)
        call->path = g_ptr_array_steal_index(given, before);
    call->operands = g_new0(char *, most + 1);
    for (guint i = 0; i < given->len; i++)
        call->operands[i] = g_strdup(given->pdata[i]);
    return true;
}

bool question_parse(QuestionCall *call, const Question *question, char *const *words,
                    bool at_prompt, GError **error) {
    *call = (QuestionCall){.question = question,
                           .at_prompt = at_prompt,
                           .selected_operand = -1,
                           .destination = HISTORY_NONE};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, question->name);
    for (; *words && !g_str_equal(*words, "--"); words++)
        g_strv_builder_add(builder, *words);
    g_auto(GStrv) first = g_strv_builder_end(builder);
    if (!parse_options(call, &first, error))
        return false;
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(g_free);
    for (char **word = first + 1; *word; word++)
        g_ptr_array_add(given, g_strdup(*word));
    if (*words && strstr(question->operands, "-- "))
        call->command = g_strdupv((char **)words + 1);
    else if (*words)
        for (words++; *words; words++)
            g_ptr_array_add(given, g_strdup(*words));
    return take_operands(call, given, error);
}

void question_call_clear(QuestionCall *call) {
    g_free(call->path);
    g_strfreev(call->operands);
    g_strfreev(call->command);
    for (int i = 0; i < QUESTION_MAX_OPTIONS; i++)
        g_free(call->values[i]);
}
