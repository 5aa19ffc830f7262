#include "views/listing/names.h"

char *view_short_name(const char *name) {
    GString *shorter = g_string_new(name);
    g_string_replace(shorter, "(anonymous namespace)::", "", 0);
    g_string_replace(shorter, "{anonymous}::", "", 0);
    for (const char *colons = shorter->str; (colons = strstr(colons, "::"));) {
        const char *start = colons;
        while (start > shorter->str && (g_ascii_isalnum(start[-1]) || start[-1] == '_'))
            start--;
        bool is_class = g_ascii_isupper(*start) && g_ascii_islower(colons[2]);
        if (!is_class)
            g_string_erase(shorter, start - shorter->str, colons + 2 - start);
        colons = is_class ? colons + 2 : start;
    }
    return g_string_free(shorter, FALSE);
}

const char *view_name_end(const char *name, size_t bytes) {
    size_t length = strlen(name);
    if (length <= bytes)
        return name;
    const char *end = name + length - bytes;
    const char *dash = strchr(end - 1, '-');
    return dash && strlen(dash) > bytes / 2 ? dash + 1 : end;
}
