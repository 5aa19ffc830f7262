/* Where ops come from, and where they go: `blame`, `became` and `sources`. */
#include "views/answers/renderers.h"

#include "history/ask/passes.h"
#include "ir/escape.h"

/* A longer history is shown by its two ends. */
enum { NEWEST_SHOWN = 40, OLDEST_SHOWN = 10, NAME_COLUMNS = 24, MOST_UNSUMMED = 12 };

static const char INDENT[] = "                  ";

static void put_event(ViewText *text, const json_t *event, bool rests_on_guess) {
    int64_t step = data_number(event, "step");
    uint32_t op = data_id(event, "op_id");
    g_autofree char *title = view_step_title(event, "step_kind");
    g_autofree char *passes = view_passes(event);
    g_autoptr(GString) line = g_string_new(title);
    if (*passes && !data_is(event, "step_kind", "pass"))
        g_string_append_printf(line, "  (%s)", passes);
    if (data_get(event, "undone_by"))
        g_string_append_printf(line, "  [rolled back at " VIEW_NUMBER "]",
                               data_number(event, "undone_by"));
    g_autofree char *word = g_strconcat(data_text(event, "event"), rests_on_guess ? "?" : "", NULL);
    view_put(text, step, op, "%6" G_GINT64_FORMAT "  %-10s%s", step, word,
             data_is(event, "event", "loaded") ? data_text(event, "text") : line->str);
    if (data_is(event, "event", "created") || data_is(event, "event", "incoming"))
        view_put(text, step, op, "%s%s", INDENT, data_text(event, "text"));
    if (*data_text(event, "detail"))
        view_put_lines(text, step, op, INDENT, data_text(event, "detail"));
    view_put_causes(text, step, op, INDENT, event);
    const json_t *cause = data_get(event, "cause_step");
    g_autofree char *asker = view_step_title(cause, "kind");
    if (cause)
        view_put(text, data_number(cause, "step"), data_id(cause, "op_id"),
                 "%sas step " VIEW_NUMBER " asked: %s", INDENT, data_number(cause, "step"), asker);
}

/* The rows in [first, end). */
static void put_events(ViewText *text, size_t first, size_t end) {
    const json_t *event = NULL;
    for (size_t i = first; i < end; i++) {
        if (i == first + NEWEST_SHOWN && end - i > OLDEST_SHOWN + 1) {
            view_put_plain(text, "   ...  %zu more", end - OLDEST_SHOWN - i);
            i = end - OLDEST_SHOWN;
        }
        event = json_array_get(text->rows, i);
        put_event(text, event,
                  data_flag(event, "guess") && i > first &&
                      data_flag(json_array_get(text->rows, i - 1), "guess"));
    }
    view_put_source(text, data_number(event, "step"), data_id(event, "op_id"), (int)strlen(INDENT),
                    event);
}

/* The pattern's or pass's name with no namespace or template arguments, in ASCII. */
static char *gutter_name(const json_t *row) {
    const char *name = data_text(row, *data_text(row, "cxx_symbol") ? "cxx_symbol" : "name");
    if (!*name || data_is(row, "step_kind", "load"))
        name = data_text(row, "step_kind");
    g_autofree char *bare = g_strndup(name, *name ? strcspn(name + 1, "<") + 1 : 0);
    const char *scope = g_strrstr(bare, "::");
    g_autofree char *safe = ir_escape(scope && scope[2] ? scope + 2 : bare);
    return g_str_to_ascii(safe, "C");
}

void view_render_blame_row(ViewText *text) {
    if (data_get(text->about, "title"))
        return;
    const json_t *row = json_array_get(text->rows, 0);
    int digits = snprintf(NULL, 0, VIEW_NUMBER, data_number(text->about, "step"));
    g_autofree char *name = gutter_name(row);
    g_autofree char *gutter = g_strdup_printf("%*u %-*.*s", digits, data_id(row, "step"),
                                              NAME_COLUMNS, NAME_COLUMNS, name);
    g_auto(GStrv) lines = g_strsplit(data_text(row, "lines"), "\n", -1);
    for (size_t i = 0; lines[i] && lines[i + 1]; i++)
        view_put_plain(text, "%*s | %s", (int)strlen(gutter), i ? "" : gutter, lines[i]);
    json_array_clear(text->rows);
}

void view_render_blame(ViewText *text) {
    const json_t *about = text->about;
    const char *value = data_given(about, "value");
    if (!data_get(about, "title"))
        return;
    size_t own = 0;
    while (own < text->row_count && !data_is(json_array_get(text->rows, own), "subject", "value"))
        own++;
    int64_t step = data_number(about, "step");
    view_put(text, step, data_id(about, "op_id"), "%s", data_text(about, "title"));
    if (data_get(about, "operand")) {
        view_put_plain(text, "%s", "");
        view_put(text, step, data_id(about, "op_id"),
                 "How operand #%u came to be %s, newest step first:", data_id(about, "operand"),
                 value);
    }
    put_events(text, 0, own);
    if (!value)
        return;
    view_put_plain(text, "%s", "");
    view_put_plain(
        text, own < text->row_count ? "Where %s comes from:" : "%s has no definition in the IR.",
        value);
    put_events(text, own, text->row_count);
}

static void put_tally(ViewText *text) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    DATA_EACH (op, text->rows)
        history_dialect_add(counts, data_text(op, "op"), 1);
    g_autoptr(GPtrArray) names = history_dialects_by_count(counts);
    g_autoptr(GString) tally = g_string_new("");
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(tally, "%s%d %s", i ? ", " : "",
                               history_dialect_count(counts, names->pdata[i]),
                               (const char *)names->pdata[i]);
    view_put_plain(text, "  %s", tally->str);
    view_put_plain(text, "%7s %-9s  %s", "step", "kinship", "op");
}

static void put_descendants(ViewText *text) {
    int64_t step = data_number(json_array_get(text->rows, 0), "step");
    view_put(text, step, 0, "became %zu op%s by step " VIEW_NUMBER "%s:", text->row_count,
             history_plural((int64_t)text->row_count), step,
             data_flag(text->about, "growing") ? ", the last so far" : "");
    if (text->row_count > MOST_UNSUMMED)
        put_tally(text);
    const char *symbol = "";
    bool has_guess = false;
    DATA_EACH (op, text->rows) {
        if (!data_is(op, "symbol", symbol)) {
            symbol = data_text(op, "symbol");
            view_put_plain(text, "%s%s", *symbol ? "in @" : "at the top", symbol);
        }
        view_put(text, step, data_id(op, "op_id"), "%7" G_GINT64_FORMAT " %-9s%c %s",
                 data_number(op, "since"), data_text(op, "kinship"),
                 data_flag(op, "guess") ? '?' : ' ', data_text(op, "text"));
        has_guess |= data_flag(op, "guess");
    }
    if (has_guess)
        view_put_plain(text, "? marks an op that is listed by a guess");
}

void view_render_became(ViewText *text) {
    const json_t *about = text->about;
    view_put(text, data_number(about, "step"), data_id(about, "op_id"), "%s",
             data_text(about, "subject"));
    if (text->row_count) {
        put_descendants(text);
        return;
    }
    view_put_plain(text, "became nothing: no op of it is left");
    const json_t *end = data_get(about, "end");
    if (!end)
        return;
    int64_t step = data_number(end, "step");
    g_autofree char *title = view_step_title(end, "kind");
    view_put(text, step, data_id(end, "op_id"), "  the last: %s", data_text(end, "text"));
    view_put(text, step, data_id(end, "op_id"), "  %s%s at step " VIEW_NUMBER ", %s",
             data_get(end, "replacements") ? "replaced by " : "erased",
             data_text(end, "replacements"), step, title);
}

void view_render_sources(ViewText *text) {
    bool is_one_file = data_get(text->about, "file");
    DATA_EACH (row, text->rows) {
        g_autofree char *line = g_strdup(data_text(row, "text"));
        if (is_one_file)
            view_put_plain(text, "%5u | %s", data_id(row, "line"), g_strdelimit(line, "\t", ' '));
        else
            view_put_plain(text, "%-8s %s", data_text(row, "origin"), data_text(row, "file"));
        DATA_EACH (op, data_get(row, "ops"))
            view_put(text, data_number(text->about, "step"), data_id(op, "op_id"), "%12s%s", "",
                     data_text(op, "text"));
    }
    if (!text->row_count && !is_one_file)
        view_put_plain(text, "no op's location names a file");
}
