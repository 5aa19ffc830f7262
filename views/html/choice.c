#include "views/html/choice.h"

enum {
    CLOSE_STEPS = 8,
    MOST_STEPS = 40000, /* more than can fit */
};

typedef struct {
    int64_t step_count;
    GArray *steps;
    GHashTable *taken;
} Chooser;

static void take(Chooser *chooser, int64_t step) {
    if (step >= 0 && step < chooser->step_count && chooser->steps->len < MOST_STEPS &&
        g_hash_table_add(chooser->taken, GSIZE_TO_POINTER(step)))
        g_array_append_val(chooser->steps, step);
}

static void take_findings(Chooser *chooser, const json_t *findings, const char *severity) {
    DATA_EACH (finding, findings) {
        if (!data_is(finding, "severity", severity))
            continue;
        take(chooser, data_number(finding, "step"));
        take(chooser, data_number(finding, "shown_at"));
        DATA_EACH (note, data_get(finding, "notes"))
            take(chooser, data_number(note, "step"));
        DATA_EACH (end, data_get(finding, "range"))
            take(chooser, json_integer_value(end));
    }
}

/* Takes the steps from `least` to `most` away from each of the first `count`, the nearest first. */
static void take_around(Chooser *chooser, guint count, int64_t least, int64_t most) {
    guint wanted = (guint)MIN(chooser->step_count, MOST_STEPS);
    for (int64_t distance = least; distance <= most && chooser->steps->len < wanted; distance++) {
        for (guint i = 0; i < count; i++) {
            take(chooser, g_array_index(chooser->steps, int64_t, i) - distance);
            take(chooser, g_array_index(chooser->steps, int64_t, i) + distance);
        }
    }
}

HtmlChoice html_choose_steps(int64_t step_count, const json_t *findings, const json_t *notes,
                             const json_t *passes) {
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    Chooser chooser = {step_count, g_array_new(FALSE, FALSE, sizeof(int64_t)), taken};
    take_findings(&chooser, findings, "error");
    DATA_EACH (note, notes)
        take(&chooser, data_number(note, "step"));
    take_findings(&chooser, findings, "warning");
    guint named = chooser.steps->len;
    take(&chooser, 0);
    take(&chooser, step_count - 1);
    guint key_count = chooser.steps->len;
    take_around(&chooser, named, 1, CLOSE_STEPS);
    DATA_EACH (pass, passes)
        if (data_flag(pass, "changed"))
            take(&chooser, data_number(pass, "first_change"));
    take_around(&chooser, named ? named : key_count, 1, MOST_STEPS);
    return (HtmlChoice){chooser.steps, key_count};
}
