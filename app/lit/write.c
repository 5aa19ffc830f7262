#include "app/lit/write.h"

#include "ir/escape.h"

/* lit reads "%" before it reads quotes. Only a flag's value is quoted, as people write it. */
static void append_word(GString *line, const char *word) {
    size_t name = *word == '-' ? strspn(word, "-" G_CSET_a_2_z) : 0;
    name = word[name] == '=' ? name + 1 : 0;
    g_autofree char *safe = ir_escape(word + name);
    g_autofree char *quoted = launch_quote((char *[]){safe, NULL});
    g_autoptr(GString) text = g_string_new(quoted);
    g_string_replace(text, "%", "%%", 0);
    g_string_append_printf(line, " %.*s%s", (int)name, word, text->str);
}

/* lit puts a project's tools on its path, so the line has the bare name, and no wrapper. */
static void append_run_line(GString *test, char *const *command) {
    g_autofree char *name = g_path_get_basename(*command);
    g_string_append(test, "// RUN:");
    append_word(test,
                g_regex_match_simple("^mlir-opt-\\d+$", name, G_REGEX_RAW, 0) ? "mlir-opt" : name);
    for (char *const *word = command + 1; *word; word++) {
        if (g_str_equal(*word, TOOL_INPUT))
            g_string_append(test, " %s");
        else
            append_word(test, *word);
    }
}

GString *lit_write_test(const Tool *tool, char *const *command, bool checks,
                        const char *const *comments, IrSlice ir) {
    g_autoptr(GString) body = g_string_new("");
    for (; *comments; comments++) {
        g_string_append(body, "// ");
        ir_escape_append(body, (IrSlice){*comments, strcspn(*comments, "\n")});
        g_string_append_c(body, '\n');
    }
    g_string_append_c(body, '\n');
    g_string_append_len(body, ir.data, (gssize)ir.size);
    GString *test = g_string_new("");
    append_run_line(test, command + g_strv_length(tool->compiler) - 1);
    g_string_append(test, checks ? " | FileCheck %s\n" : "\n");
    /* lit obeys its keywords anywhere, even inside a string of the IR. */
    if (g_regex_match_simple("(RUN|DEFINE|REQUIRES|UNSUPPORTED|XFAIL|ALLOW_RETRIES):", body->str,
                             G_REGEX_RAW, 0))
        g_string_append(test, "// END.\n");
    return g_string_append_len(test, body->str, (gssize)body->len);
}
