/* The compiler's remarks, by pass and source line. */
#include "views/answers/renderers.h"

/* The remarks of one pass that read alike, at one place. */
typedef struct {
    const json_t *first;
    guint pass, count; /* passes are numbered as they first speak */
} Group;

static int compare_groups(const void *left, const void *right) {
    const Group *a = left;
    const Group *b = right;
    if (a->pass != b->pass)
        return a->pass < b->pass ? -1 : 1;
    const json_t *here = data_get(a->first, "location");
    const json_t *there = data_get(b->first, "location");
    int order = strcmp(data_text(here, "file"), data_text(there, "file"));
    int64_t lines = data_number(here, "line") - data_number(there, "line");
    int64_t after = lines ? lines : data_number(here, "column") - data_number(there, "column");
    return order ? order : (after > 0) - (after < 0);
}

/* The count of keys before this one was added. It takes `key`. */
static guint number_of(GHashTable *numbers, char *key) {
    void *number;
    if (!g_hash_table_lookup_extended(numbers, key, NULL, &number))
        number = GUINT_TO_POINTER(g_hash_table_size(numbers));
    g_hash_table_insert(numbers, key, number);
    return GPOINTER_TO_UINT(number);
}

static GArray *group_remarks(const json_t *remarks) {
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_autoptr(GHashTable) passes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    DATA_EACH (remark, remarks) {
        guint pass = number_of(passes, view_passes(remark));
        g_autofree char *location = data_line(json_object_get(remark, "location"));
        guint place = number_of(places, g_strdup_printf("%u %s %s %s", pass, location,
                                                        data_text(remark, "severity"),
                                                        data_text(remark, "message")));
        if (place == groups->len)
            g_array_append_vals(groups, &(Group){remark, pass, 0}, 1);
        g_array_index(groups, Group, place).count++;
    }
    g_array_sort(groups, compare_groups);
    return groups;
}

static void put_group(ViewText *text, const Group *group) {
    const json_t *remark = group->first;
    int64_t step = data_number(remark, "step");
    uint32_t op = data_id(remark, "op_id");
    g_autofree char *times = g_strdup_printf(", %u times from", group->count);
    g_autofree char *lead =
        g_strdup_printf("    %s%s step " VIEW_NUMBER ": ", data_text(remark, "severity"),
                        group->count > 1 ? times : " at", step);
    view_put_lines(text, step, op, lead, data_text(remark, "message"));
    DATA_EACH (note, data_get(remark, "notes"))
        view_put_lines(text, step, data_id(note, "op_id"),
                       "      note: ", data_text(note, "message"));
}

void view_put_remarks(ViewText *text, const json_t *remarks, guint most) {
    g_autoptr(GArray) groups = group_remarks(remarks);
    for (guint i = 0; i < MIN(groups->len, most); i++) {
        const Group *group = &g_array_index(groups, Group, i);
        int64_t step = data_number(group->first, "step");
        g_autofree char *passes = view_passes(group->first);
        if (i == 0 || group[-1].pass != group->pass)
            view_put(text, step, 0, "%s", *passes ? passes : "outside any pass");
        if (i == 0 || compare_groups(group - 1, group))
            view_put_source(text, step, data_id(group->first, "op_id"), 2, group->first);
        put_group(text, group);
    }
    if (groups->len > most)
        view_put_plain(text, "  and %u more, which 'remarks' lists", groups->len - most);
}

void view_render_remarks(ViewText *text) {
    view_put_remarks(text, text->rows, G_MAXUINT);
    if (text->row_count)
        return;
    view_put_plain(text, "The compiler made no remark and gave no warning%s.",
                   data_get(text->arguments, "op") ? " there" : "");
    view_put_plain(text,
                   "Some make remarks only if asked, as by mlir-opt's --remarks-filter='.*'.");
}
