#include "debugger/reduce/lit_write.h"

#include "history/credentials.h"
#include "ir/escape.h"

#define HIDDEN(name) "\\$\\{" name ":\\?hidden\\}"

/* lit reads "%" before it reads quotes. Only a flag's value is quoted, as people write it. */
static void append_word(GString *line, const char *word) {
    size_t name = *word == '-' ? strspn(word, "-" G_CSET_a_2_z) : 0;
    name = word[name] == '=' ? name + 1 : 0;
    g_autofree char *safe = ir_escape(word + name);
    g_autofree char *quoted = launch_quote((char *[]){safe, NULL});
    /* A shell is to fill in a credential. */
    g_autoptr(GRegex) hidden = g_regex_new(HIDDEN("\\w+"), G_REGEX_RAW, 0, NULL);
    g_autofree char *opened = g_regex_replace(hidden, quoted, -1, 0, "'\"\\0\"'", 0, NULL);
    g_autoptr(GString) text = g_string_new(opened);
    g_string_replace(text, "%", "%%", 0);
    g_string_replace(text, TOOL_OUTPUT, "%t", 0);
    g_string_replace(text, TOOL_INPUT, "%s", 0);
    g_string_append_printf(line, "%s%.*s%s", line->len ? " " : "", (int)name, word, text->str);
}

/* A distribution adds MLIR's version to the names of its tools. */
static char *bare_name(const char *program) {
    char *name = g_path_get_basename(program);
    if (g_regex_match_simple("^mlir-[a-z]+-\\d+$", name, G_REGEX_RAW, 0))
        *strrchr(name, '-') = '\0';
    return name;
}

char *lit_spell_command(char *const *command, const char *const *tools) {
    GString *line = g_string_new("");
    g_auto(GStrv) words = credentials_hide(command);
    bool is_in_env = false;
    for (char **word = words; *word; word++) {
        is_in_env = g_str_equal(*word, "env") || (is_in_env && strchr(*word, '='));
        g_autofree char *name = g_strv_contains(tools, *word) ? bare_name(*word) : NULL;
        /* Such a variable is inherited just as well, and lit's own shell expands none. */
        if (!is_in_env ||
            !g_regex_match_simple("^(\\w+)=" HIDDEN("\\1") "$", *word, G_REGEX_RAW, 0))
            append_word(line, name ? name : *word);
    }
    return g_string_free(line, FALSE);
}

GString *lit_write_test(const char *run, char *const *comments, IrSlice body) {
    g_autoptr(GString) rest = g_string_new("");
    for (; *comments; comments++) {
        g_string_append(rest, "// ");
        ir_escape_append(rest, (IrSlice){*comments, strcspn(*comments, "\n")});
        g_string_append_c(rest, '\n');
    }
    g_string_append_c(rest, '\n');
    g_string_append_len(rest, body.data, (gssize)body.size);
    GString *test = g_string_new("");
    g_string_printf(test, "// RUN: %s\n", run);
    /* lit obeys its keywords anywhere, even inside a string of the IR. */
    if (g_regex_match_simple("(RUN|DEFINE|REQUIRES|UNSUPPORTED|XFAIL|ALLOW_RETRIES):", rest->str,
                             G_REGEX_RAW, 0))
        g_string_append(test, "// END.\n");
    return g_string_append_len(test, rest->str, (gssize)rest->len);
}
