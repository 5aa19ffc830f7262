/* An answer as text: worded for people, or as one line of JSON for each row. */
#ifndef VIEWS_ANSWERS_TEXT_H
#define VIEWS_ANSWERS_TEXT_H

#include "history/report.h"
#include "views/answers/table.h"

struct ViewText {
    /* Set by the front. */
    bool json;
    FILE *file;        /* the lines go here as they are made; with NULL they stay in `report` */
    bool is_at_prompt; /* so the pane may be narrow, and a hint names the prompt's commands */
    int columns;       /* that there is room for; 0 if that is not known */
    void (*say)(void *context, const char *text); /* as in Answer */
    void *context;
    bool has_colours;

    /* What a renderer reads. */
    const ViewQuestion *question;
    const json_t *arguments, *about;
    json_t *rows;
    size_t row_count; /* with those that render_row has removed */

    /* What it makes. */
    HistoryReport *report;
    guint focus;       /* the line that the screen's cursor starts on */
    const char *title; /* in place of the table's */
    char *heading;     /* the last, for a renderer that heads groups of rows */
};

void view_text_clear(ViewText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ViewText, view_text_clear)

/* ---- For a front. ---- */

/* Asks the question, and words its answer. `answer` starts zeroed. */
bool view_text_ask(ViewText *text, const ViewQuestion *question, const QuestionScope *scope,
                   const json_t *arguments, Answer *answer, GError **error);

/* The same for data that is at hand. `about` may be NULL. */
void view_text_render(ViewText *text, ViewRenderer *render, json_t *rows, const json_t *about);

/* Adds the candidates that `about` has, if any, to the message of a failure. */
void view_text_list_candidates(GError *error, const json_t *about);

/* ---- For a renderer. Text may be raw. A line leads to `step` and `op`, if they are given. ---- */

#define VIEW_NUMBER "%" G_GINT64_FORMAT
#define view_put(text, step, op, ...) history_report_add((text)->report, step, op, __VA_ARGS__)
#define view_put_plain(text, ...) view_put(text, HISTORY_NONE, 0, __VA_ARGS__)
#define view_put_lines(text, step, op, lead, lines)                                                \
    history_report_add_lines((text)->report, step, op, lead, lines)

/* Lines that are safe for a terminal as they are, and may be many. */
void view_put_verbatim(ViewText *text, const char *lines);

/* The `location` of `holder`, and its `source` with a caret, if it has them. */
void view_put_source(ViewText *text, int64_t step, uint32_t op, int indent, const json_t *holder);
/* The `cxx` and the `reasons` of `holder`. */
void view_put_causes(ViewText *text, int64_t step, uint32_t op, const char *indent,
                     const json_t *holder);

void view_put_remark(const ViewText *text, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What is true of the kind of step that the field `key` names; NULL if it names none. */
const HistoryStepKind *view_step_kind(const json_t *holder, const char *key);
/* "fold of arith.addi", from the `title` and the kind that the field `key` names. The caller frees
 * this and the next two. */
char *view_step_title(const json_t *holder, const char *key);
/* "inline > canonicalize", or "". */
char *view_passes(const json_t *holder);
/* "op 12 in @main" */
char *view_op_place(const json_t *op);

#endif
