#include "views/html/steps.h"

#include "debugger/questions/shorten.h"
#include "history/ask/words.h"
#include "history/change.h"
#include "history/store/source_files.h"
#include "views/html/hunks.h"

enum {
    TERM_LIMIT = 140,
    ALIAS_LIMIT = 60,
    MOST_ERASED_ROWS = 100,
    MOST_ROW_BYTES = 1000,
    MOST_SOURCE_BYTES = 200,
    MOST_HEADING_BYTES = 4000,
    MOST_REMARKS = 20,
    MOST_STEP_BYTES = 400000,
    /* An op may have megabytes of text, all of which is printed before it is cut. */
    MOST_CUT_BYTES = 20 << 20,
    SOURCE_CONTEXT = 3,
    /* IR of this many ops is shown whole, at any step and at a key step. */
    FEW_OPS = 150,
    FEW_OPS_AT_KEY = 1200,
};

static const HtmlHunkLimits LIMITS = {3, 250}, KEY_LIMITS = {25, 1500};

struct HtmlSteps {
    Compiler compiler;
    Debugger *debugger;
    History *history;
    HistoryChange *change;
    IrStyle style;
    ViewDiagnostics diagnostics;
    ViewDocument document;

    json_t *steps, *shared, *sources;
    GHashTable *indices; /* into `shared`, by JSON text */
    size_t bytes, cut_bytes;
};

char *html_json(const json_t *value) {
    g_autofree char *plain = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_ESCAPE_SLASH);
    GString *text = g_string_sized_new(strlen(plain));
    for (const char *at = plain; *at; at++) {
        if (*at == '<')
            g_string_append(text, "\\u003c");
        else
            g_string_append_c(text, *at);
    }
    return g_string_free(text, FALSE);
}

HtmlSteps *html_steps_new(const QuestionScope *scope, GError **error) {
    g_autoptr(HtmlSteps) steps = g_new(HtmlSteps, 1);
    *steps = (HtmlSteps){.style = {.term_limit = TERM_LIMIT,
                                   .alias_limit = ALIAS_LIMIT,
                                   .revealed = g_hash_table_new(NULL, NULL)},
                         .steps = json_array(),
                         .shared = json_array(),
                         .sources = json_object(),
                         .indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    view_document_init(&steps->document);
    steps->debugger = debugger_new(&steps->compiler, (DebuggerObserver){.wake_file = -1});
    if (!debugger_open(steps->debugger, history_path(scope->history), error))
        return NULL;
    steps->history = debugger_history(steps->debugger);
    steps->change = history_change_new(steps->history);
    return g_steal_pointer(&steps);
}

void html_steps_free(HtmlSteps *steps) {
    view_document_clear(&steps->document);
    view_diagnostics_clear(&steps->diagnostics);
    g_hash_table_unref(steps->style.revealed);
    history_change_free(steps->change);
    debugger_free(steps->debugger);
    compiler_clear(&steps->compiler);
    json_decref(steps->steps);
    json_decref(steps->shared);
    json_decref(steps->sources);
    g_hash_table_unref(steps->indices);
    g_free(steps);
}

static json_t *counted(HtmlSteps *steps, json_t *value) {
    g_autofree char *text = html_json(value);
    steps->bytes += strlen(text) + 1;
    return value;
}

/* Neighbouring steps have most of their rows and words in common. It takes `value`, and returns its
 * index in `shared`. */
static json_t *share(HtmlSteps *steps, json_t *value) {
    char *text = html_json(value);
    void *index;
    if (g_hash_table_lookup_extended(steps->indices, text, NULL, &index)) {
        g_free(text);
        json_decref(value);
    } else {
        steps->bytes += strlen(text) + 1;
        index = GSIZE_TO_POINTER(json_array_size(steps->shared));
        g_hash_table_insert(steps->indices, text, index);
        json_array_append_new(steps->shared, value);
    }
    return json_integer((json_int_t)GPOINTER_TO_SIZE(index));
}

static json_t *cut_text(IrSlice text, size_t most) {
    if (text.size <= most)
        return data_take_text(g_strndup(text.data, text.size));
    while (most && (text.data[most] & 0xC0) == 0x80)
        most--;
    return data_take_text(g_strdup_printf("%.*s…", (int)most, text.data));
}

static void add_lines(HtmlSteps *steps, const char *name, int64_t line, int context) {
    const HistorySourceFile *file = *name ? history_source_file(steps->history, name) : NULL;
    if (!file || line < 1 || line > file->lines->len)
        return;
    g_autofree char *key = g_utf8_make_valid(name, -1);
    json_t *lines = json_object_get(steps->sources, key);
    if (!lines) {
        json_decref(counted(steps, json_string(key)));
        lines = counted(steps, DATA(FIELD("newer", (bool)(file->origin == HISTORY_SOURCE_NEWER))));
        json_object_set_new(steps->sources, key, lines);
    }
    for (int64_t at = MAX(line - context, 1); at <= MIN(line + context, file->lines->len); at++) {
        g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, at);
        if (json_object_get(lines, number))
            continue;
        steps->bytes += strlen(number) + strlen("\"\":");
        IrSlice text = g_array_index(file->lines, IrSlice, at - 1);
        json_object_set_new(lines, number, counted(steps, cut_text(text, MOST_SOURCE_BYTES)));
    }
}

void html_steps_add_source(HtmlSteps *steps, const json_t *place) {
    add_lines(steps, data_text(place, "file"), data_number(place, "line"), SOURCE_CONTEXT);
}

/* One letter for a role, in upper case where the text differs from its twin's or is pointed at. */
static char letter_at(const ViewRow *row, size_t at) {
    static const char letters[VIEW_ROLE_COUNT] = {
        [VIEW_OP] = 'o',     [VIEW_VALUE] = 'v',     [VIEW_BLOCK] = 'b', [VIEW_TYPE] = 't',
        [VIEW_SYMBOL] = 's', [VIEW_ATTRIBUTE] = 'a', [VIEW_DIM] = 'd',   [VIEW_MARKED] = 'm',
        [VIEW_ERROR] = 'e',  [VIEW_WARNING] = 'w',   [VIEW_NOTE] = 'n'};
    if (at >= row->caret_start && at < row->caret_end)
        return 'x';
    char letter = letters[(int)row->text->roles->str[at]];
    letter = letter ? letter : 'p';
    return row->text->accents->str[at] == VIEW_CHANGED ? g_ascii_toupper(letter) : letter;
}

/* "3v2p": runs of characters, each with its letter. */
static json_t *runs_of(const ViewRow *row) {
    const GString *text = row->text->text;
    GString *runs = g_string_new("");
    size_t end = MIN(text->len, MOST_ROW_BYTES);
    for (size_t start = 0, at; start < end; start = at) {
        for (at = start; at < end && letter_at(row, at) == letter_at(row, start);)
            at++;
        g_string_append_printf(runs, "%ld%c",
                               g_utf8_strlen(text->str + start, (gssize)(at - start)),
                               letter_at(row, start));
    }
    return data_take_text(g_string_free(runs, FALSE));
}

/* `calls` maps an op to the line of C++ from which this step first changed it. */
static json_t *describe_row(HtmlSteps *steps, const ViewRow *row, GHashTable *calls) {
    char change[] = {row->change_sign, '\0'};
    const char *sign = row->is_marked && row->change_sign == '~' ? "×" : change;
    json_t *fields =
        json_pack("[s, i, o, o]", row->sign ? row->sign : sign, row->indent,
                  cut_text(ir_string_slice(row->text->text), MOST_ROW_BYTES), runs_of(row));
    steps->cut_bytes += row->text->text->len - MIN(row->text->text->len, MOST_ROW_BYTES);
    HistoryLocation location = history_op_location(history_terms(steps->history), row->location);
    json_array_append_new(fields, share(steps, cut_text(ir_slice(location.file), PATH_MAX)));
    json_array_append_new(fields, json_integer(location.line));
    add_lines(steps, location.file, location.line, row->change == IR_SAME ? 0 : SOURCE_CONTEXT);
    g_auto(HistoryCxxLine) cxx = {0};
    guint call = GPOINTER_TO_UINT(g_hash_table_lookup(calls, GUINT_TO_POINTER(row->node)));
    if (call && row->change != IR_SAME && history_cxx_line(steps->history, call, &cxx)) {
        json_t *place = data_of_cxx_line(&cxx);
        place = data_shorten(place, MOST_HEADING_BYTES);
        html_steps_add_source(steps, place);
        json_array_append_new(fields, share(steps, place));
    }
    return share(steps, fields);
}

static json_t *describe_hunks(HtmlSteps *steps, const HistoryStep *step, bool is_key,
                              bool *is_cut) {
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) made = history_calls(steps->history, step->number);
    for (guint i = made->len; i-- > 0;)
        g_hash_table_insert(calls, GUINT_TO_POINTER(g_array_index(made, HistoryCall, i).op),
                            GUINT_TO_POINTER(g_array_index(made, HistoryCall, i).line));
    HtmlHunkLimits limits = is_key ? KEY_LIMITS : LIMITS;
    if (ir_op_count(steps->change->diff.after) <= (is_key ? FEW_OPS_AT_KEY : FEW_OPS))
        limits =
            (HtmlHunkLimits){G_MAXUINT, is_key ? 2 * KEY_LIMITS.most_rows : KEY_LIMITS.most_rows};
    g_autoptr(GArray) hunks =
        html_hunks(&steps->document, steps->change->nodes, step->op, limits, is_cut);
    json_t *all = json_array();
    size_t most_bytes = steps->bytes + MOST_STEP_BYTES;
    for (guint i = 0; i < hunks->len && steps->bytes < most_bytes; i++) {
        const HtmlHunk *hunk = &g_array_index(hunks, HtmlHunk, i);
        json_t *rows = json_array();
        for (guint j = 0; j < hunk->rows->len && steps->bytes < most_bytes; j++)
            json_array_append_new(rows, describe_row(steps, hunk->rows->pdata[j], calls));
        bool is_whole = json_array_size(rows) == hunk->rows->len;
        *is_cut |= !is_whole;
        json_t *symbol = share(steps, cut_text(ir_slice(hunk->symbol), MOST_SOURCE_BYTES));
        json_array_append_new(all, json_pack("[o, i, i, o]", symbol, hunk->is_first,
                                             hunk->is_last && is_whole, rows));
    }
    return all;
}

/* The diagnostics that stand under no op. */
static json_t *describe_remarks(const HtmlSteps *steps) {
    const GArray *found = view_diagnostics_of(&steps->diagnostics, 0);
    json_t *remarks = json_array();
    for (guint i = 0; found && i < MIN(found->len, MOST_REMARKS); i++) {
        const ViewDiagnostic *remark = &g_array_index(found, ViewDiagnostic, i);
        json_array_append_new(remarks, json_pack("[s, o]", remark->sign,
                                                 cut_text(ir_slice(remark->text), MOST_ROW_BYTES)));
    }
    return remarks;
}

static bool go_to(HtmlSteps *steps, int64_t number) {
    view_document_forget(&steps->document);
    g_hash_table_remove_all(steps->style.revealed);
    if (!debugger_seek(steps->debugger, number, HISTORY_NONE) ||
        !history_change_seek_step(steps->change, number, &steps->style))
        return false;
    view_diagnostics_gather(&steps->diagnostics, steps->debugger, steps->change->diff.after,
                            &steps->style);
    steps->document.root = steps->change->root;
    steps->document.display = (ViewDisplay){.diff = steps->change->diff,
                                            .style = &steps->style,
                                            .diagnostics = &steps->diagnostics,
                                            .width = MOST_ROW_BYTES};
    steps->document.display.diff.max_erased_rows = MOST_ERASED_ROWS;
    return true;
}

bool html_steps_add(HtmlSteps *steps, int64_t number, bool is_key, GError **error) {
    History *history = steps->history;
    if (!go_to(steps, number))
        return history_check(history, error);
    const HistoryStep *step = debugger_step(steps->debugger);
    json_t *heading = DATA_ADD(data_of_step(history, step), FIELD("run", step->frame.run),
                               FIELD("cxx", data_of_cxx(history, number, 0)),
                               FIELD("transform", data_of_transform(history, step->frame.id)),
                               FIELD("remarks", describe_remarks(steps)));
    json_object_del(heading, "step");
    json_object_del(heading, "op_id");
    heading = data_shorten(heading, MOST_HEADING_BYTES);
    html_steps_add_source(steps, data_get(heading, "cxx"));
    html_steps_add_source(steps, data_get(data_get(heading, "transform"), "location"));
    add_lines(steps, step->location.file, step->location.line, SOURCE_CONTEXT);
    bool is_cut;
    json_t *hunks = describe_hunks(steps, step, is_key, &is_cut);
    IrDiffSummary sum = steps->change->summary;
    json_t *file = share(steps, cut_text(ir_slice(step->location.file), PATH_MAX));
    json_array_append_new(
        steps->steps,
        counted(steps, json_pack("[I, o, o, i, [I, I, I, I], i, o]", (json_int_t)number,
                                 share(steps, heading), file, (int)step->location.line,
                                 (json_int_t)sum.inserted, (json_int_t)sum.erased,
                                 (json_int_t)sum.changed, (json_int_t)sum.moved, is_cut, hunks)));
    return history_check(history, error);
}

bool html_steps_are_full(const HtmlSteps *steps, size_t most_bytes) {
    return steps->bytes >= most_bytes || steps->cut_bytes >= MOST_CUT_BYTES;
}

void html_steps_put(const HtmlSteps *steps, json_t *page) {
    json_object_set(page, "steps", steps->steps);
    json_object_set(page, "shared", steps->shared);
    json_object_set(page, "sources", steps->sources);
}
