#include "app/attach/prototype.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* From the C++ ABI, whose header is C++. */
char *demangle(const char *symbol, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle");

char *prototype_demangle(const char *symbol) {
    return demangle(symbol, NULL, NULL, NULL);
}

/* libc++ has std::__1::, libstdc++ has std::__cxx11:: and [abi:cxx11]. */
static const char *after_noise(const char *start, const char *at) {
    for (;;) {
        size_t word = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        if (*at == ' ')
            at++;
        else if (g_str_has_prefix(at, "[abi:"))
            at += strcspn(at, "]") + 1;
        else if (at >= start + strlen("std::") &&
                 g_str_has_prefix(at - strlen("std::"), "std::__") &&
                 g_str_has_prefix(at + word, "::"))
            at += word + strlen("::");
        else
            return at;
    }
}

static const char *after_template_arguments(const char *at) {
    int depth = 0;
    do
        depth += (*at == '<') - (*at == '>');
    while (*++at && depth > 0);
    return at;
}

PrototypeLikeness prototype_compare(const char *function, const char *demangled) {
    PrototypeLikeness so_far = PROTOTYPE_OTHER;
    for (const char *at = demangled;;) {
        at = after_noise(demangled, at);
        function += strspn(function, " ");
        if (g_str_has_prefix(function, "...)") || g_str_has_prefix(function, ", ...)")) {
            function = strchr(function, ')');
            at = MAX(at, strrchr(demangled, ')'));
        }
        if (*at != *function)
            return so_far;
        if (!*at)
            return PROTOTYPE_SAME;
        so_far = *at == '(' ? PROTOTYPE_SAME_NAME : so_far;
        bool is_wild = g_str_has_prefix(function, "<...>");
        function += is_wild ? strlen("<...>") : 1;
        at = is_wild ? after_template_arguments(at) : at + 1;
    }
}
