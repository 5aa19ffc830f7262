/* Reads a condition. A word that fits nowhere is an error, never part of a pattern's name. */
#include "debugger/condition.h"

#include "debugger/glob.h"
#include "debugger/spelling.h"
#include "history/ask/grep.h"

enum { MAX_DEPTH = 64 };

static const char BLANKS[] = " \t";

typedef struct {
    const char *at; /* never at a blank */
    GString *long_form;
    int depth;
    GError **error;
} Parser;

const char *condition_word(ConditionKind kind) {
    static const char *const words[] = {
        [CONDITION_PATTERN] = "pattern", [CONDITION_OP] = "op",     [CONDITION_PASS] = "pass",
        [CONDITION_SYMBOL] = "symbol",   [CONDITION_LINE] = "line", [CONDITION_STEP_KIND] = "kind",
        [CONDITION_TEXT] = "text",       [CONDITION_NOT] = "not",   [CONDITION_AND] = "and",
        [CONDITION_OR] = "or",
    };
    return kind < G_N_ELEMENTS(words) ? words[kind] : NULL;
}

/* Where the quote or the bracket at `at` is closed; `at` itself if it is neither, or stays open. */
static const char *closing(const char *at) {
    const char *end = at;
    if (*at == '"' || *at == '\'')
        end = strchr(at + 1, *at);
    for (int depth = 1; (*at == '<' || *at == '(') && depth > 0 && *++end;)
        depth += (*end == *at) - (*end == (*at == '<' ? '>' : ')'));
    return end && *end ? end : at;
}

/* Quotes and brackets hold a word together, as in "(anonymous namespace)::Fold<int, 2>". */
static size_t word_length(const char *text) {
    const char *at = text;
    while (*at && !strchr(" \t)", *at))
        at = *at == '\\' && at[1] && !strchr(BLANKS, at[1]) ? at + 2 : closing(at) + 1;
    return (size_t)(at - text);
}

static char *peek(const Parser *parser) {
    return g_strndup(parser->at, *parser->at == ')' ? 1 : word_length(parser->at));
}

static void skip(Parser *parser, size_t length) {
    parser->at += length + strspn(parser->at + length, BLANKS);
}

static bool is_at(const Parser *parser, ConditionKind joint) {
    size_t length = strlen(condition_word(joint));
    return strncmp(parser->at, condition_word(joint), length) == 0 &&
           strchr(" \t(", parser->at[length]);
}

static bool is_at_end_of_test(const Parser *parser) {
    return !*parser->at || *parser->at == ')' || is_at(parser, CONDITION_AND) ||
           is_at(parser, CONDITION_OR);
}

static bool take(Parser *parser, ConditionKind joint) {
    if (!is_at(parser, joint))
        return false;
    skip(parser, strlen(condition_word(joint)));
    g_string_append_printf(parser->long_form, joint == CONDITION_NOT ? "%s " : " %s ",
                           condition_word(joint));
    return true;
}

/* `first` and `last` bound the kinds whose words may stand here. */
static bool fail_at_word(Parser *parser, const char *word, const char *fault, ConditionKind first,
                         ConditionKind last) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (ConditionKind kind = first; kind <= last; kind++)
        g_ptr_array_add(words, (void *)condition_word(kind));
    g_autofree char *advice = spelling_advice(word, words);
    return error_fail(parser->error, "%s '%s': %s", fault, word, advice);
}

static bool fail_after_test(Parser *parser) {
    g_autofree char *word = peek(parser);
    if (*word == ')')
        return error_fail(parser->error, "')' closes nothing");
    if (*word == '&' || *word == '|')
        return error_fail(parser->error, "no operator '%s': did you mean '%s'?", word,
                          condition_word(*word == '&' ? CONDITION_AND : CONDITION_OR));
    return fail_at_word(parser, word, "a test has ended before", CONDITION_AND, CONDITION_OR);
}

static char *unquote(const char *text) {
    size_t length = strlen(text);
    bool is_quoted = length > 1 && strchr("\"'", *text) && closing(text) == text + length - 1;
    return is_quoted ? g_strndup(text + 1, length - 2) : g_strdup(text);
}

static bool ends_in_number(const char *text) {
    return g_regex_match_simple("(^|:)[0-9]+$", text, G_REGEX_RAW, 0);
}

static bool parse_line(const char *argument, GStrvBuilder *globs, uint32_t *line, GError **error) {
    const char *colon = strrchr(argument, ':');
    guint64 number;
    if (!g_ascii_string_to_unsigned(colon ? colon + 1 : argument, 10, 1, UINT32_MAX, &number, NULL))
        return error_fail(error, "'%s' is no line: give LINE or FILE:LINE", argument);
    g_autofree char *file =
        colon && colon > argument ? g_strndup(argument, (size_t)(colon - argument)) : g_strdup("*");
    g_autofree char *in_folder = g_strconcat("*/", file, NULL);
    glob_add(globs, file);
    glob_add(globs, in_folder);
    *line = (uint32_t)number;
    return true;
}

static bool check_step_kind(const char *word, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (WireStepKind kind = 0; history_step_kind(kind); kind++) {
        if (g_str_equal(word, history_kind_word(kind)))
            return true;
        g_ptr_array_add(known, (void *)history_kind_word(kind));
    }
    g_autofree char *advice = spelling_advice(word, known);
    return error_fail(error, "no kind '%s': %s", word, advice);
}

static bool parse_argument(Condition *test, const char *typed, GError **error) {
    g_autofree char *text = unquote(typed);
    /* A symbol may come with its sigil, and a pass as its flag. */
    g_autofree char *name = unquote(text + strspn(text, "@-"));
    if (!*(test->kind == CONDITION_TEXT ? text : name))
        return error_fail(error, "say which %s", condition_word(test->kind));
    if (test->kind == CONDITION_TEXT)
        return (test->regex = history_grep_regex(text, error)) != NULL;
    g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
    if ((test->kind == CONDITION_LINE && !parse_line(text, globs, &test->line, error)) ||
        (test->kind == CONDITION_STEP_KIND && !check_step_kind(text, error)))
        return false;
    test->is_cxx =
        test->kind == CONDITION_LINE &&
        g_regex_match_simple("\\.([ch](pp|xx|\\+\\+)?|cc|hh|inc|inl|ipp|tpp|def):[0-9]+$", text,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0);
    if (test->is_cxx)
        test->setters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (test->kind == CONDITION_PATTERN)
        glob_add_pattern(globs, text);
    else if (test->kind != CONDITION_LINE)
        glob_add(globs, name);
    test->globs = g_strv_builder_end(globs);
    return true;
}

/* One word, but a file's name and the title of an unnamed pattern may have more. */
static char *take_argument(Parser *parser, ConditionKind kind) {
    GString *text = g_string_new("");
    for (bool goes_on = true; goes_on;) {
        size_t length = word_length(parser->at);
        g_string_append_printf(text, "%s%.*s", text->len ? " " : "", (int)length, parser->at);
        skip(parser, length);
        goes_on = !is_at_end_of_test(parser) &&
                  (kind == CONDITION_LINE
                       ? !ends_in_number(text->str)
                       : kind == CONDITION_PATTERN && g_str_has_prefix(text->str, "unnamed"));
    }
    return g_string_free(text, FALSE);
}

static bool find_kind(const char *word, ConditionKind *kind) {
    for (*kind = 0; *kind < CONDITION_NOT; ++*kind)
        if (g_str_equal(word, condition_word(*kind)) ||
            (*kind == CONDITION_SYMBOL && g_str_equal(word, "function")))
            return true;
    return false;
}

static ConditionKind kind_shown_by(const char *word) {
    g_autofree char *text = unquote(word);
    if (*text == '@')
        return CONDITION_SYMBOL;
    if (ends_in_number(text))
        return CONDITION_LINE;
    return memchr(text, '.', strcspn(text, BLANKS)) ? CONDITION_OP : CONDITION_PATTERN;
}

/* The habits of other languages, which no pattern's name shares. */
static bool check_short_form(Parser *parser, const char *word) {
    g_autofree char *start = g_strndup(word, strcspn(word, "="));
    ConditionKind kind;
    if (*word == '!')
        return error_fail(parser->error, "no condition '%s': did you mean 'not%s%s'?", word,
                          word[1] ? " " : "", word + 1);
    if (word[strlen(start)] && find_kind(start, &kind))
        return error_fail(parser->error, "no condition '%s': did you mean '%s %s'?", word, start,
                          word + strlen(start) + strspn(word + strlen(start), "="));
    if (*word && is_at_end_of_test(parser))
        return error_fail(parser->error, "a test is missing before '%s'", word);
    if (!*word && parser->long_form->len)
        return error_fail(parser->error, "a test is missing after '%s'",
                          g_strchomp(parser->long_form->str));
    return true;
}

/* Where a test has just two words and the first looks like a pattern's name, that was meant as a
 * kind. With more words, it is the joint that is wrong. */
static bool is_misspelt_kind(const Parser *parser, ConditionKind shown) {
    if (shown != CONDITION_PATTERN || is_at_end_of_test(parser) || strchr("&|", *parser->at))
        return false;
    g_autofree char *next = peek(parser);
    Parser further = *parser;
    skip(&further, strlen(next));
    return is_at_end_of_test(&further);
}

static Condition *parse_test(Parser *parser) {
    g_autoptr(Condition) test = g_new0(Condition, 1);
    g_autofree char *word = peek(parser);
    bool is_long = find_kind(word, &test->kind);
    if (is_long)
        skip(parser, strlen(word));
    else if (check_short_form(parser, word))
        test->kind = kind_shown_by(word);
    else
        return NULL;
    g_autofree char *argument = take_argument(parser, test->kind);
    bool is_whole = (is_long || !is_misspelt_kind(parser, test->kind) ||
                     fail_at_word(parser, word, "no condition", 0, CONDITION_NOT)) &&
                    parse_argument(test, argument, parser->error);
    g_string_append_printf(parser->long_form, "%s %s", condition_word(test->kind), argument);
    return is_whole ? g_steal_pointer(&test) : NULL;
}

static Condition *join(ConditionKind kind, Condition *first) {
    Condition *joined = g_new(Condition, 1);
    *joined = (Condition){.kind = kind, .parts = g_ptr_array_new_with_free_func(condition_free)};
    g_ptr_array_add(joined->parts, first);
    return joined;
}

static Condition *parse_joined(Parser *parser, ConditionKind joint);

static Condition *parse_group(Parser *parser) {
    skip(parser, 1);
    g_string_append_c(parser->long_form, '(');
    g_autoptr(Condition) inner = parse_joined(parser, CONDITION_OR);
    if (!inner ||
        (*parser->at != ')' && !(*parser->at ? fail_after_test(parser)
                                             : error_fail(parser->error, "'(' is never closed"))))
        return NULL;
    skip(parser, 1);
    g_string_append_c(parser->long_form, ')');
    return g_steal_pointer(&inner);
}

static Condition *parse_operand(Parser *parser) {
    Condition *operand = NULL;
    if (++parser->depth > MAX_DEPTH) {
        error_fail(parser->error, "the condition nests more than %d deep", MAX_DEPTH);
    } else if (take(parser, CONDITION_NOT)) {
        operand = parse_operand(parser);
        operand = operand ? join(CONDITION_NOT, operand) : NULL;
    } else if (*parser->at == '(' && !g_str_has_prefix(parser->at, "(anonymous namespace)")) {
        operand = parse_group(parser);
    } else {
        operand = parse_test(parser);
    }
    parser->depth--;
    return operand;
}

/* `and` binds more tightly than `or`. */
static Condition *parse_joined(Parser *parser, ConditionKind joint) {
    g_autoptr(Condition) joined = NULL;
    do {
        Condition *part =
            joint == CONDITION_OR ? parse_joined(parser, CONDITION_AND) : parse_operand(parser);
        if (!part || (!joined && !is_at(parser, joint)))
            return part;
        if (joined)
            g_ptr_array_add(joined->parts, part);
        else
            joined = join(joint, part);
    } while (take(parser, joint));
    return g_steal_pointer(&joined);
}

Condition *condition_parse(const char *text, GError **error) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autoptr(GString) long_form = g_string_new("");
    Parser parser = {
        .at = g_strdelimit(trimmed, "\n\r\f\v", ' '), .long_form = long_form, .error = error};
    g_autoptr(Condition) condition = parse_joined(&parser, CONDITION_OR);
    if (!condition || (*parser.at && !fail_after_test(&parser)))
        return NULL;
    condition->text = g_strdup(long_form->str);
    return g_steal_pointer(&condition);
}
