#include "ir/error.h"

static GQuark domain(void) {
    return g_quark_from_static_string("irstep");
}

bool error_set(GError **error, ErrorKind kind, const char *format, ...) {
    if (!error || *error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    *error = g_error_new_valist(domain(), (int)kind, format, arguments);
    va_end(arguments);
    return false;
}

bool error_is(const GError *error, ErrorKind kind) {
    return g_error_matches(error, domain(), (int)kind);
}
