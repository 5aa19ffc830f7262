#include "app/lit/substitute.h"

/* The user's value for the longest name that `text` starts with. */
static const char *given_value(char *const *substitutions, const char *text, size_t *length) {
    const char *value = NULL;
    *length = 0;
    for (char *const *given = substitutions; given && *given; given++) {
        size_t size = strcspn(*given, "=");
        if ((*given)[size] && size >= *length && strncmp(text, *given, size) == 0) {
            value = *given + size + 1;
            *length = size;
        }
    }
    return value;
}

const char *substitute_given(const char *word, char *const *substitutions) {
    size_t length;
    const char *value = given_value(substitutions, word, &length);
    return word[length] ? NULL : value;
}

static char *stem_of(const char *path) {
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name + strspn(name, "."), '.');
    if (dot)
        *dot = '\0';
    return name;
}

static char *without_root(const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_strdup(g_path_skip_root(absolute));
}

static char *folder_without_root(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);
    return without_root(folder);
}

static const struct {
    const char *names[9];
    const char *value;
    char *(*from_path)(const char *path);
} BUILTINS[] = {
    {{"%%"}, .value = "%"},
    {{"%shlibext", "%pluginext"}, .value = ".so"},
    {{"%exeext"}, .value = ""},
    {{"%{pathsep}"}, .value = ":"},
    {{"%{fs-sep}", "%{fs-src-root}", "%{fs-tmp-root}"}, .value = "/"},
    {{"%s", "%/s", "%{s:real}", "%{/s:real}"}, .from_path = g_strdup},
    {{"%S", "%/S", "%{S:real}", "%{/S:real}", "%p", "%/p", "%{p:real}", "%{/p:real}"},
     .from_path = g_path_get_dirname},
    {{"%{s:basename}", "%{t:stem}", "%basename_t"}, .from_path = g_path_get_basename},
    {{"%{s:stem}"}, .from_path = stem_of},
    {{"%:s"}, .from_path = without_root},
    {{"%:S", "%:p"}, .from_path = folder_without_root},
};

static char *builtin_value(const char *name, const char *path) {
    for (size_t i = 0; i < G_N_ELEMENTS(BUILTINS); i++)
        if (g_strv_contains(BUILTINS[i].names, name))
            return BUILTINS[i].value ? g_strdup(BUILTINS[i].value) : BUILTINS[i].from_path(path);
    return NULL;
}

/* Of the name that starts at `percent`; 0 if none does, as in "%0" or "50%". */
static size_t name_length(const char *percent) {
    if (percent[1] == '%')
        return 2;
    size_t length = 1 + strcspn(percent + 1, "%}");
    if (percent[1] == '{')
        return percent[length] == '}' ? length + 1 : 0;
    length = percent[1] == '/' || percent[1] == ':' ? 2 : 1;
    if (!g_ascii_isalpha(percent[length]) && percent[length] != '_')
        return 0;
    return length + strspn(percent + length, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
}

char *substitute_word(const char *word, const char *path, char *const *substitutions,
                      char **unknown) {
    GString *out = g_string_new("");
    while (*word) {
        size_t length = 0;
        const char *given = *word == '%' ? given_value(substitutions, word, &length) : NULL;
        if (!given && *word == '%')
            length = name_length(word);
        if (given) {
            g_string_append(out, given);
        } else if (length) {
            g_autofree char *name = g_strndup(word, length);
            g_autofree char *value = builtin_value(name, path);
            g_string_append(out, value ? value : name);
            if (!value && !*unknown)
                *unknown = g_steal_pointer(&name);
        } else {
            g_string_append_c(out, *word++);
        }
        word += length;
    }
    return g_string_free(out, FALSE);
}
