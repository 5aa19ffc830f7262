#include "debugger/native/names.h"

#include <stdlib.h>

char *demangle(const char *symbol, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle");

/* The length of "operator<<" or the like at `text`, whose brackets pair with none. */
static size_t operator_length(const char *text) {
    size_t word = strlen("operator");
    if (strncmp(text, "operator", word) != 0)
        return 0;
    if (g_str_has_prefix(text + word, "()"))
        return word + 2;
    return word + (text[word] == ' ' ? 1 : strspn(text + word, "<>=-"));
}

/* The end of the parentheses that open at `text`, and of a method's qualifier. */
static const char *after_parameters(const char *text) {
    int depth = 0;
    do
        depth += (*text == '(') - (*text == ')');
    while (*++text && depth > 0);
    return g_str_has_prefix(text, " const") ? text + strlen(" const") : text;
}

char *native_readable_name(const char *symbol) {
    char *demangled = g_str_has_prefix(symbol, "_Z") ? demangle(symbol, NULL, NULL, NULL) : NULL;
    g_autoptr(GString) full = g_string_new(demangled ? demangled : symbol);
    free(demangled);
    g_string_replace(full, "(anonymous namespace)::", "", 0);
    if (!g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_ZT"))
        return g_strdup(full->str);
    GString *name = g_string_new("");
    int depth = 0;
    for (const char *at = full->str; *at && !g_str_has_prefix(at, " [clone ");) {
        size_t length = operator_length(at);
        if (length) {
            g_string_append_len(name, at, (gssize)length);
            at += length;
        } else if (*at == '(' && depth == 0) {
            at = after_parameters(at);
        } else if (*at == ' ' && depth == 0 && at[1] != '<' && at[1] != '&') {
            g_string_truncate(name, 0);
            at++;
        } else {
            depth += (*at == '<') - (*at == '>');
            g_string_append_c(name, *at++);
        }
    }
    return g_string_free(name, FALSE);
}

/* "create" for "mlir::OpBuilder::create<mlir::arith::AddIOp>", and in `owner` what comes before. */
static char *last_part(const char *function, GString *owner) {
    int depth = 0;
    for (const char *at = function; *at; at++) {
        depth += *at == '<';
        if (depth == 0)
            g_string_append_c(owner, *at);
        depth -= *at == '>' && depth > 0;
    }
    const char *colons = g_strrstr(owner->str, "::");
    char *part = g_strdup(colons ? colons + 2 : owner->str);
    g_string_truncate(owner, colons ? (gsize)(colons - owner->str) : 0);
    return part;
}

bool native_is_builder(const BacktraceFrame *frame) {
    static const char *const FOLDERS[] = {"/include/mlir/IR/",
                                          "/include/mlir/Parser/",
                                          "/include/mlir/Pass/",
                                          "/include/mlir/Support/",
                                          "/include/mlir/Transforms/",
                                          "/mlir/lib/IR/",
                                          "/mlir/lib/CAPI/",
                                          "/mlir/lib/Transforms/Utils/DialectConversion.cpp",
                                          "/llvm/ADT/",
                                          "/llvm/Support/",
                                          "/include/c++/"};
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++)
        if (strstr(frame->file, FOLDERS[i]))
            return true;
    g_autoptr(GString) owner = g_string_new("");
    g_autofree char *part = last_part(frame->function, owner);
    /* TableGen also writes whole patterns. */
    if (g_str_has_suffix(frame->file, ".inc"))
        return !g_str_equal(part, "matchAndRewrite");
    return (g_str_equal(part, "create") || g_str_equal(part, "build")) &&
           (g_str_has_suffix(owner->str, "Op") || strstr(frame->function, "Op>::"));
}

bool native_is_library(const BacktraceFrame *frame) {
    return native_is_builder(frame) || strstr(frame->file, "/include/mlir/") ||
           strstr(frame->file, "/include/llvm/") || g_str_has_prefix(frame->file, "/usr/include/");
}

char *native_last_name(const char *function) {
    g_autoptr(GString) owner = g_string_new("");
    return last_part(function, owner);
}

bool native_is_matcher(const char *function) {
    g_autofree char *name = native_last_name(function);
    return g_str_equal(name, "matchAndRewrite") || g_str_equal(name, "match");
}

bool native_is_probe_binary(const char *path) {
    const char *name = basename(path);
    return g_str_has_prefix(name, "irstep-pr") && g_str_has_suffix(name, ".so");
}

bool native_is_probe(const BacktraceFrame *frame) {
    return native_is_probe_binary(frame->binary) || strstr(frame->function, "irstep::") ||
           g_str_has_prefix(frame->function, "__wrap_");
}
