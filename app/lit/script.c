#include "app/lit/script.h"

#include "app/lit/features.h"

/* A definition may use others, so a few lines could ask for any amount of text. */
enum { MAX_LINE_BYTES = 1 << 20, MAX_SCRIPT_BYTES = 4 << 20, MAX_DEPTH = 200 };

typedef struct {
    char *const *settings;
    GHashTable *definitions;
    char *bad_definition; /* the problem of every line after one */
    size_t line_bytes, script_bytes;
    GArray *lines;
} Script;

static void fail(ScriptLine *line, const char *problem) {
    if (!line->problem)
        line->problem = g_strdup(problem);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Copies up to the next "%" that is no half of "%%", and returns where that is. */
static const char *copy_plain(const char *at, GString *out) {
    const char *end = at + strcspn(at, "%");
    while (end[0] && end[1] == '%')
        end += 2 + strcspn(end + 2, "%");
    g_string_append_len(out, at, end - at);
    return end;
}

static void expand_definitions(Script *script, ScriptLine *line, const char *at, unsigned depth,
                               GString *out) {
    script->line_bytes += strlen(at);
    script->script_bytes += strlen(at);
    if (depth > MAX_DEPTH)
        fail(line, "a definition that it uses is made of itself");
    else if (script->line_bytes > MAX_LINE_BYTES)
        fail(line, "it is longer than 1 MiB");
    else if (script->script_bytes > MAX_SCRIPT_BYTES)
        fail(line, "the RUN lines up to it are longer than 4 MiB");
    while (!line->problem && *(at = copy_plain(at, out))) {
        size_t size = 1 + strcspn(at + 1, "%}");
        g_autofree char *name = g_strndup(at, size + 1);
        const char *value = g_hash_table_lookup(script->definitions, name);
        if (value)
            expand_definitions(script, line, value, depth + 1, out);
        else
            g_string_append_c(out, '%');
        at += value ? size + 1 : 1;
    }
}

static const char *expand_conditions(const Script *script, ScriptLine *line, const char *at,
                                     unsigned depth, GString *out);

static bool is_blank(const GString *text) {
    return !text->str[strspn(text->str, " \t")];
}

/* `at` is past a "%{". Returns what follows its "%}". */
static const char *read_branch(const Script *script, ScriptLine *line, const char *at,
                               unsigned depth, GString *out) {
    at = expand_conditions(script, line, at, depth + 1, out);
    if (starts_with(at, "%}"))
        return at + 2;
    fail(line, "a '%{' of its %if has no '%}'");
    return "";
}

/* An unknown feature is taken to be absent. But a condition that opens the line is then taken to
 * hold, since the user asks for that line. */
static bool choose_branch(const Script *script, ScriptLine *line, const char *condition,
                          bool opens_line) {
    FeatureTest test;
    if (!features_test(condition, script->settings, &test))
        fail(line, "the condition of its %if does not parse");
    g_autofree char *unknown = test.unknown;
    bool holds = test.holds || (unknown && opens_line);
    if (unknown && !line->note)
        line->note = g_strdup_printf("'%.200s' is taken to be %s: to choose, add "
                                     "--subst '%.200s=true' or '=false'",
                                     condition, holds ? "true" : "false", unknown);
    return holds;
}

/* `at` is past a "%if ". Returns what follows the last branch. */
static const char *expand_if(const Script *script, ScriptLine *line, const char *at, unsigned depth,
                             GString *out) {
    const char *open = strstr(at, "%{");
    if (!open || depth > MAX_DEPTH) {
        fail(line, open ? "its %if is nested too deeply" : "its %if has no '%{'");
        return "";
    }
    g_autofree char *condition = g_strstrip(g_strndup(at, (gsize)(open - at)));
    bool holds = choose_branch(script, line, condition, is_blank(out));
    g_autoptr(GString) other = g_string_new("");
    at = read_branch(script, line, open + 2, depth, holds ? out : other);
    const char *rest = at + strspn(at, " \t");
    if (!starts_with(rest, "%else"))
        return at;
    rest += strlen("%else");
    rest += strspn(rest, " \t");
    if (starts_with(rest, "%{"))
        return read_branch(script, line, rest + 2, depth, holds ? other : out);
    fail(line, "its %else has no '%{'");
    return "";
}

/* Stops at the end of the text, or of the branch that it is in. */
static const char *expand_conditions(const Script *script, ScriptLine *line, const char *at,
                                     unsigned depth, GString *out) {
    while (!line->problem && *(at = copy_plain(at, out)) && !(depth && starts_with(at, "%}"))) {
        if (starts_with(at, "%if "))
            at = expand_if(script, line, at + strlen("%if "), depth, out);
        else
            g_string_append_c(out, *at++);
    }
    return at;
}

static void add_run(Script *script, const char *written, bool is_whole) {
    ScriptLine line = {.problem = g_strdup(script->bad_definition)};
    if (!is_whole)
        fail(&line, "it ends with '\\', and no line continues it");
    g_autoptr(GString) defined = g_string_new("");
    g_autoptr(GString) chosen = g_string_new("");
    script->line_bytes = 0;
    expand_definitions(script, &line, written, 0, defined);
    expand_conditions(script, &line, defined->str, 0, chosen);
    if (is_blank(chosen) && *written)
        fail(&line, "nothing is left of it on this system");
    line.text = g_strstrip(g_strdup(line.problem ? written : chosen->str));
    g_array_append_val(script->lines, line);
}

/* Prose may hold the word "DEFINE:", so only what starts with "%" counts. */
static void add_definition(Script *script, const char *written, bool is_whole) {
    g_auto(GStrv) sides = g_strsplit(written, "=", 2);
    if (!sides[0] || *g_strstrip(sides[0]) != '%')
        return;
    if (is_whole && sides[1] && g_regex_match_simple("^%{[^%}\\s]+}$", sides[0], G_REGEX_RAW, 0))
        g_hash_table_insert(script->definitions, g_strdup(sides[0]),
                            g_strdup(g_strstrip(sides[1])));
    else if (!script->bad_definition)
        script->bad_definition = g_strdup_printf(
            "the definition of '%.80s' %s", sides[0],
            is_whole ? "is not '%{NAME} = VALUE'" : "ends with '\\', and no line continues it");
}

static gboolean put_line_number(const GMatchInfo *match, GString *out, void *number) {
    g_autofree char *sign = g_match_info_fetch(match, 1);
    g_autofree char *digits = g_match_info_fetch(match, 2);
    gint64 offset = digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
    g_string_append_printf(out, "%" G_GINT64_FORMAT,
                           *(gint64 *)number + (g_strcmp0(sign, "-") == 0 ? -offset : offset));
    return FALSE;
}

/* A directive, which may go on over several lines. */
typedef struct {
    enum DirectiveKind { NONE, RUN, DEFINITION } kind;
    GString *text;
} Directive;

static void end_directive(Script *script, Directive *directive, bool is_whole) {
    if (directive->kind != NONE)
        (directive->kind == RUN ? add_run : add_definition)(script, directive->text->str, is_whole);
    directive->kind = NONE;
    g_string_truncate(directive->text, 0);
}

/* A RUN line keeps the white space around a line break, and a definition has one space for it. */
static void add_to_directive(Script *script, Directive *directive, enum DirectiveKind kind,
                             char *rest) {
    if (directive->kind != kind)
        end_directive(script, directive, false);
    directive->kind = kind;
    bool goes_on = g_str_has_suffix(g_strchomp(rest), "\\");
    if (goes_on)
        rest[strlen(rest) - 1] = '\0';
    g_string_append(directive->text, kind == RUN ? rest : g_strstrip(rest));
    if (!goes_on)
        end_directive(script, directive, true);
    else if (kind != RUN)
        g_string_append_c(directive->text, ' ');
}

static void read_directives(Script *script, IrSlice text) {
    g_autoptr(GRegex) keywords =
        g_regex_new("(?:(RUN|(?:RE)?DEFINE):|(END)\\.|(?:XFAIL|REQUIRES|UNSUPPORTED):)([^\\r\\n]*)",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GRegex) line_number =
        g_regex_new("%\\(line(?: *([-+]) *(\\d{1,9}))?\\)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) pending = g_string_new("");
    Directive directive = {.text = pending};
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(keywords, text.data, (gssize)MIN(text.size, G_MAXINT), 0, 0, &match, NULL);
    gint64 number = 1;
    for (int at = 0, start; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        for (g_match_info_fetch_pos(match, 0, &start, NULL); at < start; at++)
            number += text.data[at] == '\n';
        g_autofree char *keyword = g_match_info_fetch(match, 1);
        g_autofree char *end = g_match_info_fetch(match, 2);
        g_autofree char *written = g_match_info_fetch(match, 3);
        /* Python, and so lit, takes a no-break space for white space. */
        g_auto(GStrv) pieces = g_strsplit(written, "\u00A0", -1);
        g_autofree char *spaced = g_strdelimit(g_strjoinv(" ", pieces), "\f\v", ' ');
        g_autofree char *rest =
            g_regex_replace_eval(line_number, spaced, -1, 0, 0, put_line_number, &number, NULL);
        if (*keyword)
            add_to_directive(script, &directive, g_str_equal(keyword, "RUN") ? RUN : DEFINITION,
                             rest);
        else if (*end && !*g_strstrip(rest))
            break;
    }
    end_directive(script, &directive, false);
}

static void clear_line(void *element) {
    ScriptLine *line = element;
    g_free(line->text);
    g_free(line->problem);
    g_free(line->note);
}

GArray *script_read(IrSlice text, char *const *settings) {
    g_autoptr(GHashTable) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Script script = {.settings = settings,
                     .definitions = definitions,
                     .lines = g_array_new(FALSE, FALSE, sizeof(ScriptLine))};
    g_array_set_clear_func(script.lines, clear_line);
    if (text.size)
        read_directives(&script, text);
    g_free(script.bad_definition);
    return script.lines;
}
