#include "debugger/bisect/omissions.h"

enum { MAX_NAMES = 8 };

typedef struct {
    const char *verb;
    char *reason;
    GString *names;
    unsigned count;
} Group;

struct Omissions {
    GPtrArray *groups;
    GHashTable *by_reason;
};

static void free_group(void *data) {
    Group *group = data;
    g_free(group->reason);
    g_string_free(group->names, TRUE);
    g_free(group);
}

Omissions *omissions_new(void) {
    Omissions omissions = {g_ptr_array_new_with_free_func(free_group),
                           g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&omissions, sizeof omissions);
}

void omissions_free(Omissions *omissions) {
    g_hash_table_unref(omissions->by_reason);
    g_ptr_array_unref(omissions->groups);
    g_free(omissions);
}

void omissions_add(Omissions *omissions, const char *verb, const char *function,
                   const char *reason) {
    Group *group = g_hash_table_lookup(omissions->by_reason, reason);
    if (!group) {
        group = g_memdup2(&(Group){verb, g_strdup(reason), g_string_new(""), 0}, sizeof *group);
        g_ptr_array_add(omissions->groups, group);
        g_hash_table_insert(omissions->by_reason, group->reason, group);
    }
    if (group->count++ < MAX_NAMES)
        g_string_append_printf(group->names, "%s@%s", group->names->len ? ", " : "", function);
}

static int by_count(const void *one, const void *other) {
    return (int)(*(Group *const *)other)->count - (int)(*(Group *const *)one)->count;
}

void omissions_list(const Omissions *omissions, GPtrArray *lines) {
    g_ptr_array_sort(omissions->groups, by_count);
    for (guint i = 0; i < omissions->groups->len; i++) {
        const Group *group = omissions->groups->pdata[i];
        g_autofree char *more = group->count > MAX_NAMES
                                    ? g_strdup_printf(" and %u more", group->count - MAX_NAMES)
                                    : g_strdup("");
        g_ptr_array_add(lines, g_strdup_printf("could not %s %s%s: %s", group->verb,
                                               group->names->str, more, group->reason));
    }
}
