#include "views/html/page.h"

#include "debugger/questions/answer.h"
#include "debugger/questions/shorten.h"
#include "views/html/choice.h"
#include "views/html/steps.h"

/* These leave room for the page's own files, and for the step that passes its limit. */
enum {
    MOST_BYTES = 4300000,
    MOST_FINDINGS_BYTES = 700000,
    MOST_PASSES_BYTES = 500000,
    MOST_NOTES_BYTES = 100000,
    MOST_ROW_BYTES = 30000,
    MOST_COMMAND_BYTES = 8000,
    MOST_KEY_STEPS = 60,
    FIRST_BATCH_STEPS = 4,
    BATCH_GROWTH = 4,
};

extern const char view_page_html[], view_page_css[], view_page_js[];

static void take_row(void *rows, json_t *row) {
    json_array_append_new(rows, data_shorten(json_incref(row), MOST_ROW_BYTES));
}

static void take_remark(void *remarks, const char *text) {
    json_array_append_new(remarks, history_json_text(text));
}

static void ignore_remark(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *text) {}

static json_t *ask(const QuestionScope *scope, const Question *question, GError **error) {
    g_autoptr(json_t) rows = json_array();
    g_autoptr(json_t) arguments = json_object();
    g_auto(Answer) answer = answer_new(take_row, ignore_remark, rows);
    return question_ask(question, scope, arguments, &answer, error) ? g_steal_pointer(&rows) : NULL;
}

static size_t bytes_of(const json_t *value) {
    g_autofree char *text = html_json(value);
    return strlen(text) + 1;
}

enum { RANKS = 3 };

/* 0 is the most needed. */
static int rank_of(const json_t *row) {
    if (data_is(row, "severity", "error") || data_flag(row, "failed") ||
        data_number(row, "findings") > 0)
        return 0;
    return data_flag(row, "changed") ? 1 : 2;
}

/* Gives `page` those of the rows that fit, in their order, and the count of the others. */
static void put_rows(json_t *page, const char *key, const json_t *rows, size_t room) {
    g_autofree bool *is_kept = g_new0(bool, json_array_size(rows));
    for (int rank = 0; rank < RANKS; rank++) {
        DATA_EACH (row, rows) {
            size_t bytes = rank_of(row) == rank && room ? bytes_of(row) : 0;
            is_kept[row_at] |= bytes && bytes <= room;
            room -= MIN(bytes, room);
        }
    }
    json_t *kept = json_array();
    DATA_EACH (row, rows)
        if (is_kept[row_at])
            json_array_append(kept, (json_t *)row);
    json_object_set_new(data_get(page, "left_out"), key,
                        data_of_number((int64_t)(json_array_size(rows) - json_array_size(kept))));
    json_object_set_new(page, key, kept);
}

static bool put_answer(const QuestionScope *scope, const Question *question, json_t *page,
                       const char *key, size_t room, GError **error) {
    g_autoptr(json_t) rows = ask(scope, question, error);
    if (rows)
        put_rows(page, key, rows, room);
    return rows != NULL;
}

static int compare_steps(const void *left, const void *right) {
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

/* Seeking is cheap forwards, so each batch is taken in the order of the run. Batches grow, so
 * that the most needed steps are in before the room ends. */
static bool put_steps(const QuestionScope *scope, json_t *page, GError **error) {
    g_autoptr(HtmlSteps) steps = html_steps_new(scope, error);
    if (!steps)
        return false;
    size_t room = MOST_BYTES - bytes_of(page);
    for (size_t i = 0; i < MOST_KEY_STEPS; i++) {
        const json_t *finding = json_array_get(data_get(page, "findings"), i);
        html_steps_add_source(steps, data_get(finding, "location"));
        html_steps_add_source(steps, data_get(finding, "cxx"));
    }
    HtmlChoice choice =
        html_choose_steps(history_step_count(scope->history), data_get(page, "findings"),
                          data_get(page, "notes"), data_get(page, "passes"));
    g_autoptr(GArray) chosen = choice.steps;
    int64_t *numbers = (void *)chosen->data;
    guint key_end = MIN(choice.key_count, MOST_KEY_STEPS);
    for (guint at = 0, end = 0; at < chosen->len && !html_steps_are_full(steps, room); at++) {
        if (at == end) {
            end = MIN(MAX(BATCH_GROWTH * at, FIRST_BATCH_STEPS),
                      at < key_end ? key_end : chosen->len);
            qsort(numbers + at, end - at, sizeof *numbers, compare_steps);
        }
        if (!progress_at_step(scope->progress, numbers[at]))
            return error_fail(error, "interrupted");
        if (!html_steps_add(steps, numbers[at], at < key_end, error))
            return false;
    }
    html_steps_put(steps, page);
    return true;
}

static json_t *describe_recording(History *history) {
    json_t *remarks = json_array();
    answer_say_gaps(&(Answer){.say = take_remark, .context = remarks}, history);
    json_t *recording =
        DATA(FIELD("name", data_take_text(g_path_get_basename(history_path(history)))),
             FIELD("command", data_take_text(history_meta(history, "command"))),
             FIELD("exit_status", history_exit_status(history)),
             FIELD("steps", history_step_count(history)), FIELD("irstep_version", PACKAGE_VERSION),
             FIELD("remarks", remarks));
    return data_shorten(recording, MOST_COMMAND_BYTES);
}

/* By this, the page's policy lets its own style and script run, and nothing else. */
static char *policy_hash(const char *text) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

GString *html_page(const QuestionScope *scope, int64_t *left_out, GError **error) {
    QuestionScope whole = *scope;
    whole.selection = NULL;
    g_autoptr(json_t) page = DATA(FIELD("recording", describe_recording(scope->history)),
                                  FIELD("left_out", json_object()));
    if (!put_answer(&whole, &question_why, page, "findings", MOST_FINDINGS_BYTES, error) ||
        !put_answer(&whole, &question_passes, page, "passes", MOST_PASSES_BYTES, error) ||
        !put_answer(&whole, &question_notes, page, "notes", MOST_NOTES_BYTES, error) ||
        !put_steps(&whole, page, error))
        return NULL;
    *left_out =
        history_step_count(scope->history) - (int64_t)json_array_size(data_get(page, "steps"));

    g_autofree char *style_hash = policy_hash(view_page_css);
    g_autofree char *script_hash = policy_hash(view_page_js);
    g_autofree char *data = html_json(page);
    GString *text = g_string_new(view_page_html);
    g_string_replace(text, "@STYLE_HASH@", style_hash, 1);
    g_string_replace(text, "@SCRIPT_HASH@", script_hash, 1);
    g_string_replace(text, "@STYLE@", view_page_css, 1);
    g_string_replace(text, "@SCRIPT@", view_page_js, 1);
    /* Last, since it may hold any of these words. */
    g_string_replace(text, "@DATA@", data, 1);
    return text;
}
