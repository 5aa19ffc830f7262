#include "history/scrub/messages.h"

#include "history/credentials.h"
#include "history/store/evidence.h"
#include "history/store/findings.h"

static const char HIDDEN[] = "hidden";
static const char LEFT_OUT[] = "[left out by scrub]";

struct ScrubMessages {
    const ScrubLiterals *literals;
    GRegex *variable;   /* its assignment, as a shell has it */
    GStrv printed;      /* the lines of stderr, and those about a test of `bisect` */
    GHashTable *quoted; /* those of them that no finding may keep */
};

static bool is_assignment(const char *word) {
    size_t name = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    return name && word[name] == '=';
}

/* Past a leading `env`, with its options and variables. */
static char **program_of(char **words) {
    g_autofree char *first = g_path_get_basename(words[0]);
    char **word = words + g_str_equal(first, "env");
    while (*word && (is_assignment(*word) || **word == '-')) {
        bool takes_value =
            g_regex_match_simple("^(-[uCSa]|--unset|--chdir)$", *word, G_REGEX_RAW, 0);
        word += 1 + (takes_value && word[1]);
    }
    return word;
}

/* Unless irstep itself ran a function, a miscompile's notes quote the user's test and its output.
 */
static void add_test_output(const HistoryFinding *finding, GString *printed) {
    if (finding->kind != HISTORY_FINDING_MISCOMPILE || history_finding_text(finding, "function"))
        return;
    const char *test = history_finding_text(finding, "test");
    g_string_append_printf(printed, "\n%s", test ? test : "");
    for (guint i = 0; i < finding->notes->len; i++)
        g_string_append_printf(printed, "\n%s",
                               g_array_index(finding->notes, HistoryNote, i).message);
}

/* Output may echo source lines, the environment or anything else. The line that a finding leads
 * with is the cause of the failure, and an op's line is in the IR anyway. */
static void find_quotations(ScrubMessages *messages, History *history) {
    g_autoptr(GString) printed = history_stderr(history, HISTORY_NONE, G_MAXINT64);
    g_autoptr(GPtrArray) findings = history_findings(history);
    for (guint i = 0; i < findings->len; i++)
        add_test_output(findings->pdata[i], printed);
    messages->printed = g_strsplit(g_strdelimit(printed->str, "\r", ' '), "\n", -1);
    for (char **line = messages->printed; *line; line++)
        if (*g_strstrip(*line) && (**line != '%' || strstr(*line, "//")))
            g_hash_table_add(messages->quoted, *line);
    for (guint i = 0; i < findings->len; i++) {
        const char *message = ((const HistoryFinding *)findings->pdata[i])->message;
        g_autofree char *first = g_strndup(message, strcspn(message, "\n"));
        for (const char *at = g_strchomp(first); at; at = strchr(at, ' '))
            g_hash_table_remove(messages->quoted, at += *at == ' ');
    }
}

ScrubMessages *scrub_messages_new(History *history, const ScrubLiterals *literals) {
    ScrubMessages *messages = g_new(ScrubMessages, 1);
    *messages = (ScrubMessages){
        .literals = literals,
        .variable = g_regex_new("(?:(?<=')[A-Z][A-Z\\d_]{2,}=\\K[^'\\n]+(?=')|(?<![\\w.])[A-Z]"
                                "[A-Z\\d_]{2,}=\\K(?!=)(?:'[^'\\n]*'|\"[^\"\\n]*\"|[^\\s'\"`]+))",
                                G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL),
        .quoted = g_hash_table_new(g_str_hash, g_str_equal)};
    find_quotations(messages, history);
    g_autoptr(GPtrArray) files = history_file_names(history);
    for (guint i = 0; i < files->len; i++)
        scrub_paths_add_file(literals->paths, files->pdata[i]);
    g_autofree char *directory = history_meta(history, "directory");
    scrub_paths_add_folder(literals->paths, directory ? directory : "");
    g_auto(GStrv) command = history_command(history);
    for (char **word = command; word && *word; word++) {
        const char *path = strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        if (g_path_is_absolute(path))
            scrub_paths_add_folder(literals->paths, path);
    }
    return messages;
}

void scrub_messages_free(ScrubMessages *messages) {
    g_regex_unref(messages->variable);
    g_hash_table_unref(messages->quoted);
    g_strfreev(messages->printed);
    g_free(messages);
}

static char *scrub_prose(const ScrubMessages *messages, const char *text) {
    const char *file = scrub_paths_file(messages->literals->paths, text);
    if (file)
        return g_strdup(file);
    GString *out = g_string_new("");
    scrub_literals_append(messages->literals, ir_slice(text), true, out);
    g_autofree char *scrubbed = g_string_free(out, FALSE);
    g_autofree char *plain =
        g_regex_replace_literal(messages->variable, scrubbed, -1, 0, HIDDEN, 0, NULL);
    return credentials_hide_text(plain ? plain : "");
}

static char *scrub_finding(const ScrubMessages *messages, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) kept = g_string_new("");
    bool was_quoted = false;
    for (char **line = lines; *line; line++) {
        g_autofree char *stripped = g_strstrip(g_strdup(*line));
        bool is_quoted = g_hash_table_contains(messages->quoted, stripped);
        if (!is_quoted || !was_quoted)
            g_string_append_printf(kept, "%s%s", line == lines ? "" : "\n",
                                   is_quoted ? LEFT_OUT : *line);
        was_quoted = is_quoted;
    }
    return scrub_prose(messages, kept->str);
}

/* A long list of numbers is a tensor's values. */
static void scrub_json(const ScrubMessages *messages, json_t *value) {
    if (json_is_string(value)) {
        g_autofree char *text = scrub_finding(messages, json_string_value(value));
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        json_string_set_nocheck(value, valid);
    }
    if (json_array_size(value) > SCRUB_MOST_INTEGERS && json_is_real(json_array_get(value, 0)))
        json_array_clear(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        scrub_json(messages, json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        scrub_json(messages, json_object_iter_value(at));
}

static char *scrub_facts(const ScrubMessages *messages, const char *text) {
    json_auto_t *facts = json_loads(text, 0, NULL);
    scrub_json(messages, facts);
    return facts ? json_dumps(facts, JSON_COMPACT) : NULL;
}

static char *scrub_files(const ScrubMessages *messages, const char *text) {
    ScrubPaths *paths = messages->literals->paths;
    if (scrub_paths_file(paths, text))
        return g_strdup(scrub_paths_file(paths, text));
    g_auto(GStrv) files = g_strsplit(text, "\n", -1);
    for (char **file = files; *file; file++) {
        g_autofree char *path = *file;
        *file = g_strdup(scrub_paths_add_file(paths, path));
    }
    return g_strjoinv("\n", files);
}

/* The program's name and its options stay, so that `repro` works where that program is installed.
 * Any other word may be a script. */
static char *scrub_command(const ScrubMessages *messages, const char *text) {
    g_auto(GStrv) given = NULL;
    if (!g_shell_parse_argv(text, NULL, &given, NULL) || !*program_of(given))
        return NULL;
    g_auto(GStrv) words = credentials_hide(program_of(given));
    GString *line = g_string_new("");
    for (char **word = words; *word; word++) {
        g_autofree char *kept = NULL;
        if (word == words)
            kept = g_path_get_basename(*word);
        else if (**word == '-' || scrub_paths_file(messages->literals->paths, *word))
            kept = scrub_prose(messages, *word);
        g_autofree char *quoted = g_shell_quote(kept ? kept : HIDDEN);
        bool is_plain = g_regex_match_simple("^'[\\w@%+=:,./-]+'$", quoted, G_REGEX_RAW, 0);
        g_string_append_printf(line, "%s%s", line->len ? " " : "",
                               is_plain ? (kept ? kept : HIDDEN) : quoted);
    }
    return g_string_free(line, FALSE);
}

char *scrub_message(void *messages, HistoryTextKind kind, const char *text) {
    static char *(*const scrubbers[])(const ScrubMessages *, const char *) = {
        [HISTORY_TEXT_FILES] = scrub_files,     [HISTORY_TEXT_MESSAGE] = scrub_prose,
        [HISTORY_TEXT_FINDING] = scrub_finding, [HISTORY_TEXT_FACTS] = scrub_facts,
        [HISTORY_TEXT_COMMAND] = scrub_command,
    };
    return scrubbers[kind](messages, text);
}
