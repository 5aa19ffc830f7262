#include "debugger/questions/words.h"

#include "ir/options.h"

static const QuestionParameter JSON =
    QUESTION_SWITCH_OPTION("json", "Print one JSON object a line");

void question_words_clear(QuestionWords *parsed) {
    g_free(parsed->recording);
    json_decref(parsed->arguments);
}

GPtrArray *question_options(const Question *question) {
    GPtrArray *options = g_ptr_array_new();
    g_ptr_array_add(options, (void *)&JSON);
    for (const QuestionParameter *each = question->parameters; each->name; each++)
        if (!each->use || question_is_used(each, QUESTION_ALSO_OPTION))
            g_ptr_array_add(options, (void *)each);
    return options;
}

static bool is_required(const QuestionParameter *operand, bool at_prompt) {
    return question_is_used(operand, QUESTION_REQUIRED) &&
           !(at_prompt && (operand->type == QUESTION_STEP || operand->type == QUESTION_OP));
}

static void append_options(GString *usage, const Question *question) {
    g_autoptr(GPtrArray) options = question_options(question);
    for (guint i = 0; i < options->len; i++) {
        const QuestionParameter *option = options->pdata[i];
        if (option->letter && option->shown)
            g_string_append_printf(usage, "[-%c %s] ", option->letter, option->shown);
        else if (option->shown)
            g_string_append_printf(usage, "[--%s %s] ", option->name,
                                   option->type == QUESTION_CHOICE ? "KEY" : option->shown);
        else
            g_string_append_printf(usage, "[--%s] ", option->name);
    }
}

char *question_usage(const Question *question, bool at_prompt) {
    GString *usage = g_string_new("");
    const QuestionParameter *each = question->parameters;
    if (!at_prompt)
        append_options(usage, question);
    if (question_is_used(each, QUESTION_BEFORE_RECORDING))
        g_string_append_printf(usage, "%s ", each++->shown);
    g_string_append(usage, at_prompt ? "" : "REC ");
    int optional = 0;
    const QuestionParameter *command = NULL;
    for (; each->name; each++) {
        if (each->type == QUESTION_COMMAND) {
            command = each;
        } else if (each->use) {
            optional += !is_required(each, at_prompt);
            g_string_append_printf(usage, "%s%s ", optional ? "[" : "", each->shown);
        }
    }
    g_string_truncate(usage, usage->len ? usage->len - 1 : 0);
    while (optional--)
        g_string_append_c(usage, ']');
    if (command)
        g_string_append_printf(usage, "%s[-- %s]", usage->len ? " " : "", command->shown);
    return g_string_free(usage, FALSE);
}

/* The words before "--". GOption refuses "-j4", so that becomes two words. */
static GStrv option_words(const Question *question, char *const *words) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *words && !g_str_equal(*words, "--"); words++) {
        const char *word = *words;
        for (const QuestionParameter *each = question->parameters; each->name; each++) {
            if (each->shown && each->letter && word == *words && word[0] == '-' &&
                word[1] == each->letter && word[2]) {
                g_strv_builder_add(builder, (char[]){'-', each->letter, '\0'});
                word += 2;
            }
        }
        g_strv_builder_add(builder, word);
    }
    return g_strv_builder_end(builder);
}

/* Returns the other words, or NULL. */
static GStrv parse_options(const Question *question, char *const *words, bool at_prompt,
                           json_t *arguments, GError **error) {
    g_autoptr(GPtrArray) options = question_options(question);
    GOptionEntry entries[QUESTION_MAX_PARAMETERS + 2] = {0};
    char *values[QUESTION_MAX_PARAMETERS + 1] = {0};
    gboolean switches[QUESTION_MAX_PARAMETERS + 1] = {0};
    for (guint i = 0; i < options->len; i++) {
        const QuestionParameter *option = options->pdata[i];
        entries[i] =
            (GOptionEntry){.long_name = option->name,
                           .short_name = option->letter,
                           .arg = option->shown ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
                           .arg_data = option->shown ? (void *)&values[i] : &switches[i],
                           .description = option->help,
                           .arg_description = option->shown};
    }
    g_autofree char *usage = question_usage(question, at_prompt);
    g_autofree char *summary = g_strconcat(question->summary, ".", NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    g_option_context_set_help_enabled(context, !at_prompt);
    g_option_context_add_main_entries(context, entries, NULL);
    GStrv operands = options_parse(context, words, error);
    for (guint i = 0; i < options->len; i++) {
        if (values[i] || switches[i])
            json_object_set_new(arguments, entries[i].long_name,
                                values[i] ? json_string_nocheck(values[i]) : json_true());
        g_free(values[i]);
    }
    return operands;
}

static json_t *take_rest(char *const **words) {
    json_t *list = json_array();
    for (; **words; ++*words)
        json_array_append_new(list, json_string_nocheck(**words));
    return list;
}

static bool take_operands(const Question *question, char *const *given, bool at_prompt,
                          QuestionWords *parsed, GError **error) {
    const QuestionParameter *each = question->parameters;
    if (question_is_used(each, QUESTION_BEFORE_RECORDING) && *given)
        json_object_set_new(parsed->arguments, each++->name, json_string_nocheck(*given++));
    if (!at_prompt && !*given)
        return error_set(error, ERROR_USAGE, "too few arguments");
    if (!at_prompt)
        parsed->recording = g_strdup(*given++);
    g_autofree char *usage = question_usage(question, at_prompt);
    if (*given && g_str_equal(usage, "[OP]")) {
        /* At the prompt, a file's or a symbol's name in a lone OP needs no quotes. */
        g_autofree char *whole = g_strjoinv(" ", (char **)given);
        return json_object_set_new(parsed->arguments, "op", json_string_nocheck(whole)) == 0;
    }
    for (; each->name; each++) {
        if (each->type == QUESTION_FILES && *given)
            json_object_set_new(parsed->arguments, each->name, take_rest(&given));
        else if (each->use && each->type != QUESTION_COMMAND && *given)
            json_object_set_new(parsed->arguments, each->name, json_string_nocheck(*given++));
        else if (is_required(each, at_prompt))
            return error_set(error, ERROR_USAGE, "too few arguments");
    }
    return !*given || error_set(error, ERROR_USAGE, "too many arguments");
}

bool question_parse(const Question *question, char *const *words, bool at_prompt,
                    QuestionWords *parsed, GError **error) {
    *parsed = (QuestionWords){.arguments = json_object()};
    g_auto(GStrv) before = option_words(question, words);
    g_auto(GStrv) first = parse_options(question, before, at_prompt, parsed->arguments, error);
    if (!first)
        return false;
    parsed->json = json_object_del(parsed->arguments, JSON.name) == 0;
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    g_strv_builder_addv(operands, (const char **)first);
    while (*words && !g_str_equal(*words, "--"))
        words++;
    const QuestionParameter *command = question->parameters;
    while (command->name && command->type != QUESTION_COMMAND)
        command++;
    if (*words && command->name) {
        words++;
        json_object_set_new(parsed->arguments, command->name, take_rest(&words));
    } else if (*words) {
        g_strv_builder_addv(operands, (const char **)words + 1);
    }
    g_auto(GStrv) given = g_strv_builder_end(operands);
    return take_operands(question, given, at_prompt, parsed, error);
}
