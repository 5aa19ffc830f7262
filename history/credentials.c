#include "history/credentials.h"

#define PLACEHOLDER "\\$\\{(\\w+):\\?hidden\\}"
#define NAME "-{0,2}[A-Za-z_][\\w.-]*+"
#define SHELL_VALUE                                                                                \
    "(?|'([^'\\n]*)'|\"((?:\\\\.|[^\"\\\\\\n])*+)\"|((?:\\\\.|[^\\s'\"\\\\;&|()<>}])++))"

/* These two match a name in the form of variable_for. An option's last word says what it takes:
 * --token-budget is no token. A variable may go on to say whose it is: API_KEY_STAGING. */
static const char CREDENTIAL[] =
    "(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(^|_|API|ACCESS|SECRET|PRIVATE)KEY|"
    "(^|_)(AUTH|AUTHORIZATION|CREDENTIALS?|COOKIE)|_PAT|_PWD|"
    "(DB|DATABASE|SQL|PG|REDIS|SMTP|MAIL|FTP|SSH|PROXY|USER|ADMIN|ROOT|LOGIN)_?PASS)\\d*";
static const char INNOCENT[] =
    "(^|_)(BOS|EOS|PAD|UNK|SEP|CLS|MASK|START|STOP|END|FIRST|LAST|NEXT|MAX|MIN|NUM|PER|ASYNC|TO|"
    "SORT|CACHE|HASH|PUBLIC|PRIMARY)_(TOKEN|KEY|SECRET)|"
    "_(FILE|PATH|DIR|SOCK|URL|NAME|TYPE|COUNT|LEN|LENGTH|SIZE|LIMIT|BUDGET|DIM)$";

/* A switch, or what lit, bisect or irstep puts a value in place of. */
static const char NO_SECRET[] =
    "^((?i)|0|1|true|false|yes|no|on|off|%[sStT]\\b.*|%\\{.*|\\{(stdout)?\\}|" PLACEHOLDER ")$";

enum { SHORTEST_SOUGHT = 4, SHORTEST_INHERITED = 8 };

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* API_KEY for --api-key and for apiKey. */
static char *variable_for(const char *name) {
    GString *variable = g_string_new("");
    for (const char *at = name + strspn(name, "-"); *at; at++) {
        if (variable->len && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(variable, '_');
        g_string_append_c(variable, g_ascii_isalnum(*at) ? g_ascii_toupper(*at) : '_');
    }
    return g_string_free(variable, FALSE);
}

/* The variable that will supply the value, or NULL if the value may be stored. */
static char *source_of(const char *name, const char *value) {
    g_autofree char *variable = variable_for(name);
    bool is_variable = g_str_equal(name, variable);
    g_autofree char *pattern = g_strconcat(CREDENTIAL, is_variable ? "(_|$)" : "$", NULL);
    if (!matches(pattern, variable) || matches(INNOCENT, variable) || matches(NO_SECRET, value))
        return NULL;
    return matches("^\\w+$", name) ? g_strdup(name) : g_steal_pointer(&variable);
}

/* An option may take no value, and be followed by another or by the input. */
static bool may_be_value(const char *word) {
    return *word != '-' && !matches("\\.mlir(bc)?$", word) &&
           !g_file_test(word, G_FILE_TEST_EXISTS);
}

/* `values` may be NULL. It maps each value to its variable. */
static void put_placeholder(GString *out, const char *variable, const char *value,
                            GHashTable *values) {
    g_string_append_printf(out, "${%s:?hidden}", variable);
    if (values)
        g_hash_table_insert(values, g_strdup(value), g_strdup(variable));
}

static const GRegex *assignments(void) {
    static GRegex *regex;
    /* Each branch has a name and then a value. The last two need no name to be credentials. */
    static const char pattern[] =
        "(?|(?<=')(?<!-c ')(" NAME ")=(?=([^'\\n]*)')|(?<=\")(?<!-c \")(" NAME
        ")=(?=([^\"\\n]*)\")|(?<![\\w.-])(" NAME ")=(?=" SHELL_VALUE ")|(?<![\\w.-])(?=-)(" NAME
        ")[ \\t]+(?=" SHELL_VALUE ")|\"(" NAME
        ")\" ?: ?\"(?=([^\"\\n]*)\")|(://)[^\\s:/@]+:(?=([^\\s/@]+)@)|"
        "(Authorization): \\w+ (?=([^\\s'\"]+)))";
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    return regex;
}

static bool may_hold_any(const char *text) {
    static const char *const signs[] = {"token", "secret", "pass", "key", "auth",
                                        "cred",  "cookie", "pat",  "pwd", "://"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strcasestr(text, signs[i]))
            return true;
    return false;
}

static char *hide_text(const char *text, GHashTable *values) {
    if (!may_hold_any(text))
        return g_strdup(text);
    GString *out = g_string_new("");
    int copied = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(assignments(), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int name_end;
        int start;
        int end;
        g_match_info_fetch_pos(match, 1, NULL, &name_end);
        g_match_info_fetch_pos(match, 2, &start, &end);
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        /* What the shell works out is not in the text. */
        bool is_computed = text[start - 1] != '\'' && (*value == '$' || *value == '`');
        if (name_end <= copied || is_computed || !may_hold_any(name) ||
            (g_ascii_isspace(text[name_end]) && !may_be_value(value)))
            continue;
        g_autofree char *variable = source_of(*name == ':' ? "URL_PASSWORD" : name, value);
        if (!variable)
            continue;
        g_string_append_len(out, text + copied, start - copied);
        put_placeholder(out, variable, value, values);
        copied = end;
    }
    return g_string_free(g_string_append(out, text + copied), FALSE);
}

char *credentials_hide_text(const char *text) {
    return hide_text(text, NULL);
}

static bool is_script(const char *previous) {
    return matches("^-[a-z]{0,4}c$|^-S$", previous);
}

static char *hide_word(const char *previous, const char *word, GHashTable *values) {
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *value = word;
    g_autofree char *variable = NULL;
    if (matches("^(?=-)" NAME "$", previous) && may_be_value(word))
        variable = source_of(previous, word);
    if (!variable && word[strlen(name)] && matches("^" NAME "$", name) && !is_script(previous)) {
        value = word + strlen(name) + 1;
        variable = source_of(name, value);
    }
    if (!variable)
        return hide_text(word, values);
    GString *out = g_string_new_len(word, value - word);
    put_placeholder(out, variable, value, values);
    return g_string_free(out, FALSE);
}

static GStrv hide_words(char *const *command, GHashTable *values) {
    GStrv words = g_new0(char *, g_strv_length((char **)command) + 1);
    for (size_t i = 0; command[i]; i++) {
        const char *previous = i ? command[i - 1] : "";
        words[i] = may_hold_any(previous) || may_hold_any(command[i])
                       ? hide_word(previous, command[i], values)
                       : g_strdup(command[i]);
    }
    return words;
}

GStrv credentials_hide(char *const *command) {
    return hide_words(command, NULL);
}

/* Hides in the rest of each line after `marker`. NULL if there is nothing to hide. */
static GString *hide_after(IrSlice text, const char *marker, bool starts_line) {
    GString *out = NULL;
    const char *copied = text.data;
    const char *end = text.data + text.size;
    for (const char *at = copied;
         at < end && (at = memmem(at, (size_t)(end - at), marker, strlen(marker)));) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        bool counts = !starts_line || at == text.data || at[-1] == '\n';
        g_autofree char *rest =
            g_strndup(at, counts ? (size_t)((line_end ? line_end : end) - at) : 0);
        g_autofree char *hidden = hide_text(rest, NULL);
        if (!g_str_equal(rest, hidden)) {
            out = g_string_append_len(out ? out : g_string_new(""), copied, at - copied);
            g_string_append(out, hidden);
            copied = at + strlen(rest);
        }
        at = line_end ? line_end : end;
    }
    return out ? g_string_append_len(out, copied, end - copied) : NULL;
}

GString *credentials_hide_comments(IrSlice source) {
    return hide_after(source, "//", false);
}

/* From each value to its variable; NULL until there is one. Like the environment, which it adds to,
 * it belongs to the process. */
static GHashTable *remembered, *inherited;
static GMutex remembered_mutex;

static gboolean is_too_short(void *value, G_GNUC_UNUSED void *variable,
                             G_GNUC_UNUSED void *context) {
    return strlen(value) < SHORTEST_INHERITED;
}

void credentials_remember(char *const *command) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&remembered_mutex);
    if (!remembered) {
        remembered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        inherited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_auto(GStrv) environment = g_get_environ();
        g_strfreev(hide_words(environment, inherited));
        g_hash_table_foreach_remove(inherited, is_too_short, NULL);
    }
    g_strfreev(hide_words(command, remembered));
}

static GString *hide_values(GHashTable *known, IrSlice output, GString *out) {
    g_autoptr(GList) values = known ? g_hash_table_get_keys(known) : NULL;
    for (const GList *each = values; each; each = each->next) {
        const char *value = each->data;
        if (strlen(value) < SHORTEST_SOUGHT ||
            !memmem(output.data, output.size, value, strlen(value)))
            continue;
        g_autoptr(GString) placeholder = g_string_new("");
        put_placeholder(placeholder, g_hash_table_lookup(known, value), value, NULL);
        out = out ? out : g_string_new_len(output.data, (gssize)output.size);
        g_string_replace(out, value, placeholder->str, 0);
    }
    return out;
}

GString *credentials_hide_output(IrSlice output) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&remembered_mutex);
    GString *in_trace = hide_after(output, "+", true);
    return hide_values(inherited, output, hide_values(remembered, output, in_trace));
}

static const char *value_of(const char *variable) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&remembered_mutex);
    g_autoptr(GList) values = remembered ? g_hash_table_get_keys(remembered) : NULL;
    for (const GList *each = values; each; each = each->next)
        if (g_str_equal(g_hash_table_lookup(remembered, each->data), variable))
            return g_intern_string(each->data);
    return g_getenv(variable);
}

/* `quote` is what stands before the value in a script. */
static void append_for_shell(GString *out, const char *value, char quote) {
    for (; *value; value++) {
        if (quote == '\'' && *value == '\'')
            g_string_append(out, "'\\'");
        else if (quote == '"' ? strchr("\"$`\\", *value) != NULL
                              : quote != '\'' && !g_ascii_isalnum(*value))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *value);
    }
}

GStrv credentials_fill(char *const *command, GError **error) {
    g_auto(GStrv) words = g_new0(char *, g_strv_length((char **)command) + 1);
    for (size_t i = 0; command[i]; i++) {
        if (!strstr(command[i], ":?hidden}")) {
            words[i] = g_strdup(command[i]);
            continue;
        }
        /* Text and variables take turns. */
        g_auto(GStrv) parts = g_regex_split_simple(PLACEHOLDER, command[i], G_REGEX_RAW, 0);
        g_autoptr(GString) word = g_string_new("");
        for (size_t k = 0; parts[k]; k++) {
            const char *text = k % 2 ? value_of(parts[k]) : parts[k];
            if (!text) {
                error_fail(error,
                           "the command needs %s, a credential that recordings do not store. Set "
                           "it in irstep's environment; it may be empty",
                           parts[k]);
                return NULL;
            }
            if (k % 2 && i && is_script(command[i - 1]))
                append_for_shell(word, text, word->len ? word->str[word->len - 1] : ' ');
            else
                g_string_append(word, text);
        }
        words[i] = g_strdup(word->str);
    }
    return g_steal_pointer(&words);
}
