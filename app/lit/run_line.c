#include "app/lit/run_line.h"

#include "app/lit/script.h"
#include "app/lit/substitute.h"

enum { MAX_WORDS = 10000, MAX_EXPORTS = 100 };

typedef struct {
    const char *path;
    char *absolute_path;
    char *const *substitutions;
    GRegex *token, *compiler, *assignment;
    GPtrArray *exported; /* "NAME=VALUE", still quoted; lit's shell keeps them from line to line */
    bool has_changed_folder;
    GPtrArray *lines;
    unsigned number;
    char *unknown; /* the first substitution in the current command that has no value */
} Reader;

/* One command of a line. Its words are still quoted. */
typedef struct {
    GPtrArray *words;
    const char *input;     /* after "<", or what `cat` pipes into it */
    bool piped;            /* into it, from the command before */
    const RunLine *source; /* the compiler whose output that is, or NULL */
    bool may_fail;         /* "||" follows its pipe */
} Command;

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
    g_free(line->note);
    g_strfreev(line->command);
    g_free(line);
}

static RunLine *add_line(Reader *reader, const char *text, const char *problem) {
    RunLine *line = g_new0(RunLine, 1);
    line->number = reader->number;
    line->text = g_strdup(text);
    line->problem = g_strdup(problem);
    g_ptr_array_add(reader->lines, line);
    return line;
}

static const char *word_at(const Command *command, guint index) {
    return index < command->words->len ? command->words->pdata[index] : "";
}

/* However a word spells the test's own path, it becomes the one that the user gave. */
static char *read_word(Reader *reader, const char *quoted) {
    g_autofree char *bare = g_shell_unquote(quoted, NULL);
    g_autofree char *word = substitute_word(bare ? bare : quoted, reader->path,
                                            reader->substitutions, &reader->unknown);
    g_autofree char *absolute = strchr(word, '/') ? g_canonicalize_filename(word, NULL) : NULL;
    return g_strdup(g_strcmp0(absolute, reader->absolute_path) == 0 ? reader->path : word);
}

/* What stands before a command's program. */
typedef struct {
    GPtrArray *unset, *set; /* NAME, and NAME=VALUE */
    bool clears;
    bool negates, expects_crash;
} Environment;

static void unset_variable(Environment *environment, char *name) {
    g_autofree char *prefix = g_strconcat(name, "=", NULL);
    for (guint i = environment->set->len; i-- > 0;)
        if (g_str_has_prefix(environment->set->pdata[i], prefix))
            g_ptr_array_remove_index(environment->set, i);
    g_ptr_array_add(environment->unset, name);
}

/* The index of the last word of an `irstep check ... --` at `first`, as a reduced test has it. */
static guint skip_check(const Command *command, guint first) {
    while (*word_at(command, first) && !g_str_equal(word_at(command, first), "--"))
        first++;
    return first;
}

/* Reads `not`, `env`, assignments and the like. Returns the index of the program. */
static guint read_prefixes(Reader *reader, const Command *command, Environment *environment) {
    static const char *const skipped[] = {"not", "!", "--crash", "env", NULL};
    for (guint i = 0; i < reader->exported->len; i++)
        g_ptr_array_add(environment->set, read_word(reader, reader->exported->pdata[i]));
    for (guint i = 0;; i++) {
        const char *word = word_at(command, i);
        environment->negates ^= g_str_equal(word, "not") || g_str_equal(word, "!");
        environment->expects_crash |= g_str_equal(word, "--crash");
        if (g_regex_match(reader->assignment, word, 0, NULL))
            g_ptr_array_add(environment->set, read_word(reader, word));
        else if (g_str_equal(word, "-u") || g_str_equal(word, "--unset"))
            unset_variable(environment, read_word(reader, word_at(command, ++i)));
        else if (g_str_has_prefix(word, "--unset="))
            unset_variable(environment, read_word(reader, strchr(word, '=') + 1));
        else if (g_str_equal(word, "timeout") || g_str_equal(word, "setarch"))
            i++;
        else if (g_str_equal(word, "irstep") && g_str_equal(word_at(command, i + 1), "check"))
            i = skip_check(command, i);
        else if (g_str_equal(word, "-i"))
            environment->clears = true;
        else if (!g_strv_contains(skipped, word))
            return i;
    }
}

/* env(1) takes its options before any variable. Returns the number of words. */
static guint add_environment(const Environment *environment, GStrvBuilder *builder) {
    guint count = (2 * environment->unset->len) + environment->set->len;
    if (count == 0)
        return 0;
    g_strv_builder_add(builder, "env");
    for (guint i = 0; i < environment->unset->len; i++)
        g_strv_builder_add_many(builder, "-u", environment->unset->pdata[i], NULL);
    for (guint i = 0; i < environment->set->len; i++)
        g_strv_builder_add(builder, environment->set->pdata[i]);
    return count + 1;
}

static char *find_problem(const Reader *reader, const RunLine *line, bool reads_file, bool piped) {
    if (reader->unknown &&
        g_regex_match_simple("^%{?[/:]?[tT](\\b|[\\d_])", reader->unknown, G_REGEX_RAW, 0))
        return g_strdup("it needs %t, which an earlier command of the test makes");
    if (reader->unknown)
        return g_strdup_printf("it needs a value for %.200s: add --subst '%.200s=VALUE'",
                               reader->unknown, reader->unknown);
    if (line->source)
        return g_strdup(line->source->problem);
    if (!reads_file)
        return g_strdup(piped ? "its input is piped from a program that is no MLIR tool"
                              : "it does not read this file");
    return NULL;
}

/* A substitution may stand for no word at all. Returns whether the word is the test's path. */
static bool add_word(Reader *reader, GStrvBuilder *builder, const char *quoted) {
    g_autofree char *word = read_word(reader, quoted);
    if (*word || *quoted != '%')
        g_strv_builder_add(builder, word);
    return g_str_equal(word, reader->path);
}

/* `first` is the index of the compiler's name. */
static RunLine *add_compiler(Reader *reader, const Command *command, guint first,
                             const Environment *environment) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    guint tool = add_environment(environment, builder);
    const char *name = word_at(command, first);
    const char *given = substitute_given(name, reader->substitutions);
    g_autofree char *program = given ? g_strdup(given) : read_word(reader, name);
    g_strv_builder_add(builder, program);
    bool reads_file = command->input && add_word(reader, builder, command->input);
    g_autoptr(GString) text = g_string_new(name);
    if (command->input)
        g_string_append_printf(text, " < %s", command->input);
    for (guint i = first + 1; i < command->words->len; i++) {
        const char *word = word_at(command, i);
        const char *output = run_line_flag(word, "o");
        if (output || g_str_equal(word, "-")) {
            i += output && !*output;
            continue;
        }
        reads_file |= add_word(reader, builder, word);
        g_string_append_printf(text, " %s", word);
    }
    RunLine *line = add_line(reader, text->str, NULL);
    line->command = g_strv_builder_end(builder);
    line->tool = tool;
    line->expects_failure = environment->negates || command->may_fail;
    line->expects_crash = environment->expects_crash;
    line->source = command->input || reads_file ? NULL : command->source;
    line->has_pass = run_line_has_pass(line->command + tool);
    line->problem = environment->clears
                        ? g_strdup("its 'env -i' would keep the probe out of the compiler")
                        : find_problem(reader, line, reads_file, command->piped);
    if (reader->has_changed_folder)
        line->note = g_strdup("the test's 'cd' is not followed");
    return line;
}

/* Returns the command that a pipe would lead into, with what is known of its input. */
static Command add_command(Reader *reader, const Command *command) {
    g_clear_pointer(&reader->unknown, g_free);
    g_autoptr(GPtrArray) unset = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) set = g_ptr_array_new_with_free_func(g_free);
    Environment environment = {.unset = unset, .set = set};
    guint first = read_prefixes(reader, command, &environment);
    const char *name = word_at(command, first);
    const char *operand = word_at(command, first + 1);
    bool is_cat = g_str_equal(name, "cat") && command->words->len <= first + 2;
    Command next = {.words = command->words, .piped = true};
    if (substitute_given(name, reader->substitutions) ||
        g_regex_match(reader->compiler, name, 0, NULL)) {
        next.source = add_compiler(reader, command, first, &environment);
    } else if (is_cat && *operand && *operand != '-') {
        next.input = operand;
    } else if (g_str_equal(name, "tee") || (is_cat && strlen(operand) <= 1)) {
        next.input = command->input;
        next.source = command->source;
    } else if (g_str_equal(name, "export")) {
        for (guint i = first + 1; i < command->words->len; i++)
            if (g_regex_match(reader->assignment, word_at(command, i), 0, NULL))
                g_ptr_array_add(reader->exported, g_strdup(word_at(command, i)));
    }
    reader->has_changed_folder |= g_str_equal(name, "cd") || g_str_equal(name, "pushd");
    return next;
}

/* False if a quote is left open. */
static bool split_words(const Reader *reader, const char *text, GPtrArray *tokens) {
    int size = (int)strlen(text);
    for (int at = (int)strspn(text, " \t"); at < size; at += (int)strspn(text + at, " \t")) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match_full(reader->token, text, size, at, 0, &match, NULL))
            return false;
        g_ptr_array_add(tokens, g_match_info_fetch(match, 0));
        g_match_info_fetch_pos(match, 0, NULL, &at);
    }
    return true;
}

static bool is_in_excused_pipe(const GPtrArray *tokens, guint from) {
    for (; from < tokens->len; from++)
        if (g_strv_contains((const char *[]){"||", "&&", ";", NULL}, tokens->pdata[from]))
            return g_str_equal(tokens->pdata[from], "||");
    return false;
}

static void add_commands(Reader *reader, const GPtrArray *tokens) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    Command command = {.words = words};
    for (guint i = 0; i <= tokens->len; i++) {
        char *token = i < tokens->len ? tokens->pdata[i] : ";";
        char sign = token[strspn(token, G_CSET_DIGITS "&")];
        if (sign == '<' || sign == '>') {
            if (i + 1 < tokens->len && sign == '<')
                command.input = tokens->pdata[i + 1];
            i += i + 1 < tokens->len;
        } else if (strchr("|&;", *token)) {
            command.may_fail = is_in_excused_pipe(tokens, i);
            Command next = add_command(reader, &command);
            g_ptr_array_set_size(words, 0);
            command = token[0] == '|' && token[1] != '|' ? next : (Command){.words = words};
        } else {
            g_ptr_array_add(words, token);
        }
    }
}

static void add_run(Reader *reader, const ScriptLine *run) {
    reader->number++;
    guint first = reader->lines->len;
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(g_free);
    if (run->problem)
        add_line(reader, run->text, run->problem);
    else if (!split_words(reader, run->text, tokens))
        add_line(reader, run->text, "a quote is never closed");
    else if (tokens->len > MAX_WORDS)
        add_line(reader, run->text, "it has more than 10,000 words");
    else if (reader->exported->len > MAX_EXPORTS)
        add_line(reader, run->text, "the lines before it export more than 100 variables");
    else
        add_commands(reader, tokens);
    if (reader->lines->len == first)
        add_line(reader, run->text, "it starts no *-opt, *-translate or *-compile tool")
            ->has_no_compiler = true;
    guint count = reader->lines->len - first;
    for (guint i = 0; i < count; i++) {
        RunLine *line = reader->lines->pdata[first + i];
        line->label = count == 1 ? g_strdup_printf("%u", reader->number)
                                 : g_strdup_printf("%u.%u", reader->number, i + 1);
        if (!line->note)
            line->note = g_strdup(run->note);
    }
}

static GRegex *compile(const char *pattern, GRegexCompileFlags flags) {
    return g_regex_new(pattern, flags | G_REGEX_RAW, 0, NULL);
}

GPtrArray *run_lines_parse(const char *path, IrSlice text, char *const *substitutions) {
    g_autoptr(GRegex) token =
        compile("\\d*(>>|>&|<&|<|>)|&>>?|\\|[|&]?|&&?|;|"
                "([^ \\t|&;<>'\"\\\\]++|\\\\.|'[^']*+'|\"([^\"\\\\]++|\\\\.)*+\")++",
                G_REGEX_ANCHORED);
    g_autoptr(GRegex) compiler = compile("[-_](opt|translate|compile)(-\\d+)?['\"}]?$", 0);
    g_autoptr(GRegex) assignment = compile("^['\"]?[A-Za-z_]\\w*=", 0);
    g_autoptr(GPtrArray) exported = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *absolute_path = g_canonicalize_filename(path, NULL);
    Reader reader = {.path = path,
                     .absolute_path = absolute_path,
                     .substitutions = substitutions,
                     .token = token,
                     .compiler = compiler,
                     .assignment = assignment,
                     .exported = exported,
                     .lines = g_ptr_array_new_with_free_func(free_line)};
    g_autoptr(GArray) script = script_read(text, substitutions);
    for (guint i = 0; i < script->len; i++)
        add_run(&reader, &g_array_index(script, ScriptLine, i));
    g_free(reader.unknown);
    return reader.lines;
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
        if (line->problem || line->note)
            g_string_append_printf(out, "\n       (%s)",
                                   line->problem ? line->problem : line->note);
    }
    return g_string_free(out, FALSE);
}
