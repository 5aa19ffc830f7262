/* A baseline has one JSON object a line. An entry says what went wrong and which code did it, and
 * nothing of where, so it outlasts edits to the input and to the pipeline. A miscompile's message
 * does not say what went wrong, so its entry also names the function that shows it. */
#include "app/commands/baseline.h"

#include "history/ask/words.h"
#include "history/import/plain.h"
#include "history/store/findings.h"

#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

static const char *const FIELDS[] = {"kind", "severity", "pass", "name", "op", "message"};
static const char FUNCTION_FIELD[] = "miscompiled";

/* Blanks out locations, numbers, and the names of values, blocks and symbols. */
static json_t *json_general(const char *text) {
    g_autoptr(GRegex) particular = g_regex_new(
        "[^\\s(\"]+:\\d+:\\d+|(?<=[%^@])(\"[^\"]*\"|[\\w$.#-]+)|\\b(0x[[:xdigit:]]+|\\d+)\\b",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *general = g_regex_replace_literal(particular, text, -1, 0, "_", 0, NULL);
    return history_json_text(general ? general : text);
}

/* The one spelling of an entry, whatever the order of its fields and whatever else it has. */
static char *spell(const json_t *entry) {
    json_t *own = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(FIELDS); i++)
        json_object_set(own, FIELDS[i], json_object_get(entry, FIELDS[i]));
    json_object_set(own, FUNCTION_FIELD, json_object_get(entry, FUNCTION_FIELD));
    char *text = json_dumps(own, JSON_ENSURE_ASCII);
    char *copy = g_strdup(text);
    free(text);
    json_decref(own);
    return copy;
}

/* `function` is NULL, or has the facts "function" and "program". */
static char *entry_of(History *history, const HistoryFinding *finding, const json_t *function) {
    HistoryStep step;
    HistoryFrame pass;
    /* Which step of a pass that varies comes first varies too. */
    bool has_step = finding->kind != HISTORY_FINDING_NONDETERMINISM &&
                    history_step(history, finding->step, &step);
    bool has_pass = history_enclosing(history, finding->frame, WIRE_FRAME_PASS, &pass);
    /* A load's name is the input's path. */
    g_autofree char *name =
        has_step && step.rule.kind != WIRE_STEP_LOAD ? history_rule_label(&step.rule) : NULL;
    const char *op = has_step ? step.rule.op_name : finding->op_name;
    json_t *entry = json_pack(
        "{s:o, s:s, s:o, s:o, s:o, s:o}", "kind", history_json_text(finding->word), "severity",
        finding->is_error ? "error" : "warning", "pass",
        history_json_text(has_pass ? pass.name : ""), "name", history_json_text(name ? name : ""),
        "op", history_json_text(op ? op : ""), "message", json_general(finding->message));
    if (function)
        json_object_set_new(entry, FUNCTION_FIELD,
                            json_sprintf("@%s %s",
                                         json_string_value(json_object_get(function, "function")),
                                         json_string_value(json_object_get(function, "program"))));
    char *text = spell(entry);
    json_decref(entry);
    return text;
}

/* A miscompile has one for each function that differs. */
static GPtrArray *entries_of(History *history, const HistoryFinding *finding) {
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    bool has_function = history_finding_text(finding, "program") != NULL;
    g_ptr_array_add(entries, entry_of(history, finding, has_function ? finding->facts : NULL));
    const json_t *others = has_function ? json_object_get(finding->facts, "others") : NULL;
    for (size_t i = 0; i < json_array_size(others); i++)
        g_ptr_array_add(entries, entry_of(history, finding, json_array_get(others, i)));
    return entries;
}

static bool parse_entry(const char *line, GHashTable *known, GError **error) {
    json_error_t problem;
    json_t *entry = json_loads(line, 0, &problem);
    if (!entry)
        return error_fail(error, "this is no entry of a baseline: %s", problem.text);
    const char *missing = NULL;
    for (size_t i = G_N_ELEMENTS(FIELDS); i-- > 0;)
        missing = json_is_string(json_object_get(entry, FIELDS[i])) ? missing : FIELDS[i];
    if (!missing)
        g_hash_table_add(known, spell(entry));
    json_decref(entry);
    return !missing || error_fail(error, "the entry has no text for '%s'", missing);
}

/* Adds the file's entries to `known`, and returns its text. */
static char *read_entries(const char *path, GHashTable *known, GError **error) {
    g_autofree char *text = import_plain_file(path, error);
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
    for (guint i = 0; lines && lines[i]; i++) {
        const char *line = g_strchug(lines[i]);
        if (*line && *line != '#' && !parse_entry(line, known, error)) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&text);
}

static GHashTable *new_set(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

bool baseline_load(Baseline *baseline, GError **error) {
    if (baseline->to_read && baseline->to_write)
        return error_set(error, ERROR_USAGE, "give --baseline or --write-baseline, not both");
    baseline->known = new_set();
    g_autofree char *text =
        baseline->to_read ? read_entries(baseline->to_read, baseline->known, error) : NULL;
    return text || !baseline->to_read;
}

static bool add_entries(const Baseline *baseline, FILE *file, History *history,
                        const GPtrArray *findings, GError **error) {
    g_autofree char *old = read_entries(baseline->to_write, baseline->known, error);
    if (!old)
        return false;
    g_autoptr(GString) added = g_string_new("");
    for (guint i = 0; i < findings->len; i++) {
        g_autoptr(GPtrArray) entries = entries_of(history, findings->pdata[i]);
        for (guint k = 0; k < entries->len; k++)
            if (g_hash_table_add(baseline->known, g_strdup(entries->pdata[k])))
                g_string_append_printf(added, "%s\n", (char *)entries->pdata[k]);
    }
    /* The old text is written anew, since it may have had another encoding, or no last line end. */
    return added->len == 0 ||
           (ftruncate(fileno(file), 0) == 0 && fprintf(file, "%s%s", old, added->str) >= 0 &&
            fflush(file) == 0) ||
           error_fail(error, "cannot write %s: %s", baseline->to_write, g_strerror(errno));
}

/* The checks of a test suite run side by side, so each holds a lock from its read to its write. */
static bool write_entries(const Baseline *baseline, History *history, const GPtrArray *findings,
                          GError **error) {
    FILE *file = fopen(baseline->to_write, "ae");
    bool written =
        file && flock(fileno(file), LOCK_EX) == 0
            ? add_entries(baseline, file, history, findings, error)
            : error_fail(error, "cannot write %s: %s", baseline->to_write, g_strerror(errno));
    if (file)
        fclose(file);
    return written;
}

static bool is_known(const Baseline *baseline, History *history, const HistoryFinding *finding) {
    g_autoptr(GPtrArray) entries = entries_of(history, finding);
    guint count = 0;
    while (count < entries->len && g_hash_table_contains(baseline->known, entries->pdata[count]))
        count++;
    if (count == entries->len)
        return true;
    g_autofree char *general = entry_of(history, finding, NULL);
    if (!g_hash_table_contains(baseline->known, general))
        return false;
    fprintf(stderr,
            "irstep: an entry of the baseline names no function, so it hides every "
            "miscompile by its pattern. Delete that line, and use --write-baseline again\n");
    return true;
}

bool baseline_filter(const Baseline *baseline, History *history, GPtrArray *findings,
                     GError **error) {
    if (baseline->to_write && !write_entries(baseline, history, findings, error))
        return false;
    for (guint i = findings->len; g_hash_table_size(baseline->known) && i-- > 0;)
        if (is_known(baseline, history, findings->pdata[i]))
            g_ptr_array_remove_index(findings, i);
    return true;
}

bool baseline_apply(const Baseline *baseline, History *history, GPtrArray *findings,
                    GError **error) {
    guint count = findings->len;
    if (!baseline_filter(baseline, history, findings, error))
        return false;
    count -= findings->len;
    if (count)
        fprintf(stderr, "irstep: the baseline has %u finding%s of this run\n", count,
                history_plural(count));
    return true;
}

void baseline_clear(Baseline *baseline) {
    g_free(baseline->to_read);
    g_free(baseline->to_write);
    g_clear_pointer(&baseline->known, g_hash_table_unref);
}
