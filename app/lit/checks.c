#include "app/lit/checks.h"

#include "ir/escape.h"

#include <stdbool.h>

enum { MAX_EXPECTED_BYTES = 200 };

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

/* It may stop short, since a part of the message is enough. A path, an address or the text of
 * an op may differ in the next run. */
static char *expected_text(const char *message) {
    g_auto(GStrv) parts = g_regex_split_simple(": (?=%|\\w+\\.\\w|\")|}}|loc\\(|0x[[:xdigit:]]{8}",
                                               message, G_REGEX_RAW, 0);
    char *text = ir_escape(parts[0] ? parts[0] : "");
    if (strlen(text) > MAX_EXPECTED_BYTES) {
        const char *end;
        g_utf8_validate_len(text, MAX_EXPECTED_BYTES, &end);
        text[end - text] = '\0';
    }
    g_strchomp(text);
    while (g_str_has_suffix(text, "}"))
        text[strlen(text) - 1] = '\0';
    return text;
}

/* The verifier of diagnostics turns off the note that prints the op. */
static bool append_expectations(GString *out, const GRegex *diagnostic, const char *errors,
                                guint64 line, int indent) {
    bool has_error = false;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(diagnostic, errors, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        if (g_ascii_strtoull(parts[1], NULL, 10) != line ||
            g_str_has_prefix(parts[3], "see current operation"))
            continue;
        g_autofree char *text = expected_text(parts[3]);
        g_string_append_printf(out, "%*s// expected-%s @%s {{%s}}\n", indent, "", parts[2],
                               line ? "below" : "unknown", text);
        has_error |= g_str_equal(parts[2], "error");
    }
    return has_error;
}

GString *lit_expect_diagnostics(const char *ir, const char *file, const char *errors) {
    g_autofree char *name = g_regex_escape_string(file, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^(?|.*?%s:(\\d+):\\d+|<unknown>:(0)): (error|warning|remark|note): (.+)", name);
    g_autoptr(GRegex) diagnostic = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(ir, "\n", -1);
    g_autoptr(GString) out = g_string_new("");
    bool has_error = append_expectations(out, diagnostic, errors, 0, 0);
    for (size_t i = 0; lines[i] && (lines[i + 1] || *lines[i]); i++) {
        has_error |=
            append_expectations(out, diagnostic, errors, i + 1, (int)strspn(lines[i], " "));
        g_string_append_printf(out, "%s\n", lines[i]);
    }
    return has_error ? g_steal_pointer(&out) : NULL;
}
