#include "app/lit/run_line.h"

/* A definition may use the ones before it, so a few lines could ask for any amount of text. */
enum { MAX_LINE_BYTES = 1 << 20, MAX_DEFINITIONS = 1000 };

typedef struct {
    const char *path;
    char *const *substitutions;
    GPtrArray *names, *values; /* of DEFINE lines, oldest first */
    GRegex *token, *compiler, *condition, *percent;
    GPtrArray *lines;
    unsigned number;
    char *unknown; /* the first substitution in the current command that has no value */
} Script;

const char *run_line_flag(const char *word, const char *name) {
    if (word[0] != '-')
        return NULL;
    word += 1 + (word[1] == '-');
    size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && (!word[length] || word[length] == '=')
               ? word + length
               : NULL;
}

bool run_line_has_pass(char *const *words) {
    for (; *words; words++)
        if (**words == '-' &&
            !g_regex_match_simple("^--?($|o$|o=|mlir-|load-(pass|dialect)-plugin|split-input-file|"
                                  "allow-unregistered-dialect|no-implicit-module|emit-bytecode|"
                                  "verify-(diagnostics|each|roundtrip))",
                                  *words, G_REGEX_RAW, 0))
            return true;
    return false;
}

static void free_line(void *element) {
    RunLine *line = element;
    g_free(line->label);
    g_free(line->text);
    g_free(line->problem);
    g_strfreev(line->command);
    g_free(line);
}

static RunLine *add_line(Script *script, const char *text, const char *problem) {
    RunLine *line = g_new0(RunLine, 1);
    line->number = script->number;
    line->text = g_strstrip(g_strdup(text));
    line->problem = g_strdup(problem);
    g_ptr_array_add(script->lines, line);
    return line;
}

/* The user's value for the longest name that `text` starts with. */
static const char *given_value(const Script *script, const char *text, size_t *length) {
    const char *value = NULL;
    *length = 0;
    for (char *const *given = script->substitutions; given && *given; given++) {
        size_t size = strcspn(*given, "=");
        if ((*given)[size] && size >= *length && strncmp(text, *given, size) == 0) {
            value = *given + size + 1;
            *length = size;
        }
    }
    return value;
}

static char *builtin_value(const Script *script, const char *name) {
    if (g_str_equal(name, "%%"))
        return g_strdup("%");
    if (g_str_equal(name, "%shlibext"))
        return g_strdup(".so");
    if (g_str_equal(name, "%{pathsep}"))
        return g_strdup(":");
    if (g_str_equal(name, "%{fs-sep}"))
        return g_strdup("/");
    if (g_str_equal(name, "%{s:basename}"))
        return g_path_get_basename(script->path);
    if (g_regex_match_simple("^%(/?s|{/?s:real})$", name, 0, 0))
        return g_strdup(script->path);
    if (g_regex_match_simple("^%(/?[Sp]|{/?[Sp]:real})$", name, 0, 0))
        return g_path_get_dirname(script->path);
    return NULL;
}

/* Done to each word after the line is split, so a path with spaces stays one word. */
static char *substitute(Script *script, const char *word) {
    GString *out = g_string_new("");
    while (*word) {
        size_t length = 0;
        const char *given = *word == '%' ? given_value(script, word, &length) : NULL;
        g_autoptr(GMatchInfo) match = NULL;
        if (given) {
            g_string_append(out, given);
            word += length;
        } else if (*word == '%' && g_regex_match(script->percent, word, 0, &match)) {
            g_autofree char *name = g_match_info_fetch(match, 0);
            g_autofree char *value = builtin_value(script, name);
            g_string_append(out, value ? value : name);
            word += strlen(name);
            if (!value && !script->unknown)
                script->unknown = g_steal_pointer(&name);
        } else {
            g_string_append_c(out, *word++);
        }
    }
    return g_string_free(out, FALSE);
}

/* One command of a line. Its words are still quoted. */
typedef struct {
    GPtrArray *words;
    char *input; /* after "<" */
    bool piped;  /* into it, from the command before */
} Stage;

static const char *stage_word(const Stage *stage, guint index) {
    return index < stage->words->len ? stage->words->pdata[index] : "";
}

static void add_word(Script *script, GStrvBuilder *builder, const char *quoted, bool *reads_file) {
    g_autofree char *bare = g_shell_unquote(quoted, NULL);
    g_autofree char *word = substitute(script, bare ? bare : quoted);
    *reads_file |= g_str_equal(word, script->path);
    g_strv_builder_add(builder, word);
}

/* Skips `not` and `env`, whose variables go to `builder`. Returns the index of the program. */
static guint skip_prefixes(Script *script, const Stage *stage, GStrvBuilder *builder, guint *kept) {
    bool unused = false;
    for (guint i = 0;; i++) {
        const char *word = stage_word(stage, i);
        if (g_regex_match_simple("^[A-Za-z_]\\w*=", word, G_REGEX_RAW, 0)) {
            if (*kept == 0) {
                g_strv_builder_add(builder, "env");
                ++*kept;
            }
            add_word(script, builder, word, &unused);
            ++*kept;
        } else if (!g_str_equal(word, "not") && !g_str_equal(word, "--crash") &&
                   !g_str_equal(word, "env")) {
            return i;
        }
    }
}

static char *find_problem(const Script *script, const RunLine *line, bool reads_file, bool piped) {
    if (script->unknown && g_regex_match_simple("^%{?/?t\\b", script->unknown, 0, 0))
        return g_strdup("it needs %t, which an earlier command of the test makes");
    if (script->unknown)
        return g_strdup_printf("it needs a value for %s: add --subst '%s=VALUE'", script->unknown,
                               script->unknown);
    if (line->source)
        return g_strdup(line->source->problem);
    if (!reads_file)
        return g_strdup(piped ? "its input is piped from a program that is no MLIR tool"
                              : "it does not read this file");
    return NULL;
}

/* NULL unless the stage is a compiler. */
static RunLine *add_stage(Script *script, const Stage *stage, const RunLine *source) {
    g_clear_pointer(&script->unknown, g_free);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    guint tool = 0;
    guint first = skip_prefixes(script, stage, builder, &tool);
    const char *name = stage_word(stage, first);
    size_t length;
    const char *given = given_value(script, name, &length);
    given = given && !name[length] ? given : NULL;
    if (!given && !g_regex_match(script->compiler, name, 0, NULL))
        return NULL;
    bool reads_file = false;
    if (given)
        g_strv_builder_add(builder, given);
    else
        add_word(script, builder, name, &reads_file);
    if (stage->input)
        add_word(script, builder, stage->input, &reads_file);
    g_autoptr(GString) text = g_string_new(name);
    if (stage->input)
        g_string_append_printf(text, " < %s", stage->input);
    for (guint i = first + 1; i < stage->words->len; i++) {
        const char *word = stage_word(stage, i);
        const char *output = run_line_flag(word, "o");
        if (output || g_str_equal(word, "-")) {
            i += output && !*output;
            continue;
        }
        add_word(script, builder, word, &reads_file);
        g_string_append_printf(text, " %s", word);
    }
    RunLine *line = add_line(script, text->str, NULL);
    line->command = g_strv_builder_end(builder);
    line->tool = tool;
    line->source = stage->piped && !reads_file ? source : NULL;
    line->has_pass = run_line_has_pass(line->command + tool);
    line->problem = find_problem(script, line, reads_file, stage->piped);
    return line;
}

/* False if a quote is left open. */
static bool split_words(const Script *script, const char *text, GPtrArray *tokens) {
    int size = (int)strlen(text);
    for (int at = (int)strspn(text, " \t"); at < size; at += (int)strspn(text + at, " \t")) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(script->token, text, size, at, 0, &match, NULL))
            return false;
        g_ptr_array_add(tokens, g_match_info_fetch(match, 0));
        g_match_info_fetch_pos(match, 0, NULL, &at);
    }
    return true;
}

static void add_stages(Script *script, const GPtrArray *tokens) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    Stage stage = {.words = words};
    const RunLine *source = NULL;
    for (guint i = 0; i <= tokens->len; i++) {
        char *token = i < tokens->len ? tokens->pdata[i] : ";";
        char sign = token[strspn(token, G_CSET_DIGITS "&")];
        if (sign == '<' || sign == '>') {
            if (i + 1 < tokens->len && sign == '<')
                stage.input = tokens->pdata[i + 1];
            i += i + 1 < tokens->len;
        } else if (strchr("|&;", *token)) {
            source = add_stage(script, &stage, source);
            g_ptr_array_set_size(words, 0);
            stage = (Stage){.words = words, .piped = token[0] == '|' && token[1] != '|'};
        } else {
            g_ptr_array_add(words, token);
        }
    }
}

/* lit's features are unknown here. A condition around a whole line is taken to hold, as the user
 * asks for that line, and one that adds words to a command is taken not to. */
static gboolean choose_branch(const GMatchInfo *match, GString *out, void *context) {
    (void)context;
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    bool whole = (int)strspn(g_match_info_get_string(match), " \t") == start;
    g_autofree char *branch = g_match_info_fetch(match, whole ? 1 : 2);
    g_string_append(out, branch ? branch : "");
    return FALSE;
}

/* NULL if the result is too long. */
static char *expand(const Script *script, const char *written) {
    g_autoptr(GString) text = g_string_new(written);
    for (guint i = script->names->len; i-- > 0 && text->len <= MAX_LINE_BYTES;) {
        g_auto(GStrv) pieces = g_strsplit(text->str, script->names->pdata[i], -1);
        const char *value = script->values->pdata[i];
        if (g_strv_length(pieces) > 1 + (MAX_LINE_BYTES / (strlen(value) + 1)))
            return NULL;
        g_autofree char *joined = g_strjoinv(value, pieces);
        g_string_assign(text, joined);
    }
    return text->len > MAX_LINE_BYTES ? NULL
                                      : g_regex_replace_eval(script->condition, text->str, -1, 0, 0,
                                                             choose_branch, NULL, NULL);
}

static void add_run(Script *script, const char *written) {
    script->number++;
    guint first = script->lines->len;
    g_autofree char *text = expand(script, written);
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);
    if (!text)
        add_line(script, "...", "it is longer than 1 MiB");
    else if (!split_words(script, text, tokens))
        add_line(script, written, "a quote is never closed");
    else
        add_stages(script, tokens);
    if (script->lines->len == first)
        add_line(script, written, "it starts no *-opt, *-translate or *-compile tool");
    guint count = script->lines->len - first;
    for (guint i = 0; i < count; i++)
        ((RunLine *)script->lines->pdata[first + i])->label =
            count == 1 ? g_strdup_printf("%u", script->number)
                       : g_strdup_printf("%u.%u", script->number, i + 1);
}

static void add_definition(Script *script, const char *written) {
    g_auto(GStrv) sides = g_strsplit(written, "=", 2);
    if (g_strv_length(sides) != 2 || !g_str_has_prefix(g_strstrip(sides[0]), "%{"))
        return;
    guint index;
    if (g_ptr_array_find_with_equal_func(script->names, sides[0], g_str_equal, &index)) {
        g_free(script->values->pdata[index]);
        script->values->pdata[index] = g_strdup(g_strstrip(sides[1]));
    } else if (script->names->len < MAX_DEFINITIONS) {
        g_ptr_array_add(script->names, g_strdup(sides[0]));
        g_ptr_array_add(script->values, g_strdup(g_strstrip(sides[1])));
    }
}

static void read_directives(Script *script, IrSlice text) {
    g_autoptr(GRegex) directive =
        g_regex_new("(RUN:|DEFINE:|END\\.(?=\\s*$))([^\\r\\n]*)",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GString) pending = g_string_new("");
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(directive, text.data, (gssize)MIN(text.size, G_MAXINT), 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *keyword = g_match_info_fetch(match, 1);
        g_autofree char *rest = g_match_info_fetch(match, 2);
        if (*keyword == 'E')
            break;
        g_string_append(pending, g_strchomp(rest));
        if (g_str_has_suffix(rest, "\\")) {
            g_string_truncate(pending, pending->len - 1);
            continue;
        }
        (*keyword == 'R' ? add_run : add_definition)(script, pending->str);
        g_string_truncate(pending, 0);
    }
    if (pending->len) {
        script->number++;
        add_line(script, pending->str, "it ends with '\\', and no line continues it")->label =
            g_strdup_printf("%u", script->number);
    }
}

static GRegex *compile(const char *pattern, GRegexCompileFlags flags) {
    return g_regex_new(pattern, flags | G_REGEX_RAW, 0, NULL);
}

GPtrArray *run_lines_parse(const char *path, IrSlice text, char *const *substitutions) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) token =
        compile("\\d*(>>|>&|<&|<|>)|&>>?|\\|[|&]?|&&?|;|"
                "([^ \\t|&;<>'\"\\\\]++|\\\\.|'[^']*+'|\"([^\"\\\\]++|\\\\.)*+\")++",
                G_REGEX_ANCHORED);
    g_autoptr(GRegex) compiler = compile("[-_](opt|translate|compile)(-\\d+)?['\"}]?$", 0);
    g_autoptr(GRegex) condition = compile("%if .*?%{(.*?)%}(?:\\s*%else\\s*%{(.*?)%})?", 0);
    g_autoptr(GRegex) percent = compile("%(%|{[^}]*}|/?[A-Za-z_]\\w*)", G_REGEX_ANCHORED);
    Script script = {.path = path,
                     .substitutions = substitutions,
                     .names = names,
                     .values = values,
                     .token = token,
                     .compiler = compiler,
                     .condition = condition,
                     .percent = percent,
                     .lines = g_ptr_array_new_with_free_func(free_line)};
    if (text.size)
        read_directives(&script, text);
    g_free(script.unknown);
    return script.lines;
}

const RunLine *run_lines_find(const GPtrArray *lines, const char *label) {
    const RunLine *found = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const RunLine *line = lines->pdata[i];
        g_autofree char *number = g_strdup_printf("%u", line->number);
        if (g_str_equal(line->label, label))
            return line;
        if (g_str_equal(number, label) && (!found || (line->has_pass && !found->has_pass)))
            found = line;
    }
    return found;
}

char *run_lines_describe(const GPtrArray *lines) {
    GString *out = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        const RunLine *line = lines->pdata[i];
        g_string_append_printf(out, "%s  %-4s %s%s", i ? "\n" : "", line->label,
                               line->source ? "| " : "", line->text);
        if (line->problem)
            g_string_append_printf(out, "\n       (%s)", line->problem);
    }
    return g_string_free(out, FALSE);
}
