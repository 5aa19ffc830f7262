#include "debugger/reduce/lit_checks.h"

#include "ir/escape.h"

#include <stdbool.h>

typedef struct {
    GHashTable *variables; /* by the name with its sigil */
    GHashTable *taken;     /* the variables' names */
    const char *line;
} Captures;

static char *new_variable(Captures *captures, const char *name) {
    GString *variable = g_string_new(strchr("#!", *name) ? "$" : "");
    g_string_append(variable, g_ascii_isalpha(name[1]) ? "" : "VAL_");
    for (const char *at = name + 1; *at; at++)
        g_string_append_c(variable, g_ascii_isalnum(*at) ? g_ascii_toupper(*at) : '_');
    while (g_hash_table_contains(captures->taken, variable->str))
        g_string_append_c(variable, '_');
    g_hash_table_add(captures->taken, variable->str);
    g_hash_table_insert(captures->variables, g_strdup(name), variable->str);
    return g_string_free(variable, FALSE);
}

static gboolean replace_token(const GMatchInfo *match, GString *out, void *context) {
    Captures *captures = context;
    g_autofree char *token = g_match_info_fetch(match, 0);
    const char *variable = g_hash_table_lookup(captures->variables, token);
    if (strchr("[{", *token)) {
        g_autofree char *literal = g_regex_escape_string(token, -1);
        g_string_append_printf(out, "{{%s}}", literal);
    } else if (variable) {
        g_string_append_printf(out, "%c[[%s]]", *token, variable);
    } else if (strchr("%^", *token) || g_str_has_prefix(captures->line, token)) {
        g_string_append_printf(out, "%c[[%s:.*]]", *token, new_variable(captures, token));
    } else {
        g_string_append(out, token);
    }
    return FALSE;
}

/* A variable of one function is gone in the next, but an alias's lasts. */
static gboolean is_local(void *name, void *variable, void *captures) {
    (void)name;
    return *(char *)variable != '$' && g_hash_table_remove(((Captures *)captures)->taken, variable);
}

static void append_check(GString *checks, const char *directive, const char *text,
                         const GRegex *tokens, Captures *captures) {
    captures->line = text;
    g_autofree char *pattern =
        g_regex_replace_eval(tokens, text, -1, 0, 0, replace_token, captures, NULL);
    g_string_append_printf(checks, "// %-13s", directive);
    ir_escape_append(checks, ir_slice(pattern ? pattern : text));
    g_string_append_c(checks, '\n');
}

GString *lit_check_lines(const char *output) {
    /* A name, or brackets that FileCheck would take for its own. */
    g_autoptr(GRegex) tokens =
        g_regex_new("[%^][\\w$.-]+|[#!][A-Za-z_]\\w*+(?![.<])|[\\[{]{2,}", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) head =
        g_regex_new("^( *[\\w.]+ [\\w ]*@[\\w$.]+\\()(.*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) variables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    Captures captures = {.variables = variables, .taken = taken};
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    GString *checks = g_string_new("");
    bool in_module = false;
    const char *directive = "CHECK:";
    for (char **each = lines; *each && !g_str_equal(*each, "{-#"); each++) {
        char *comment = strstr(*each, "  // ");
        if (comment)
            *comment = '\0';
        bool is_wrapper = g_str_equal(*each, in_module ? "}" : "module {");
        in_module ^= is_wrapper;
        if (is_wrapper || !**each) {
            directive = "CHECK:";
            continue;
        }
        const char *line = *each + (in_module && g_str_has_prefix(*each, "  ") ? 2 : 0);
        g_auto(GStrv) parts = g_regex_split(head, line, 0);
        if (parts[1] && g_str_has_suffix(line, "{") && !strstr(line, "call ")) {
            g_hash_table_foreach_remove(variables, is_local, &captures);
            append_check(checks, "CHECK-LABEL:", parts[1], tokens, &captures);
            g_autofree char *rest = g_strconcat("    ", parts[2], NULL);
            append_check(checks, "CHECK-SAME:", rest, tokens, &captures);
        } else {
            append_check(checks, directive, line, tokens, &captures);
        }
        directive = "CHECK-NEXT:";
    }
    return checks;
}
