/* Every question, with the way that its answer is shown to people. */
#ifndef VIEWS_ANSWERS_TABLE_H
#define VIEWS_ANSWERS_TABLE_H

#include "debugger/questions/question.h"

/* How the screen treats it. */
typedef enum {
    VIEW_ASK_NEEDS_PROBE = 1, /* it is refused for an imported log */
    VIEW_ASK_WIDE = 2,        /* a table or a drawing, which must not wrap */
    VIEW_ASK_FOLLOWS = 4,     /* it is asked again when the step or the cursor moves */
    VIEW_ASK_IN_IR_PANE = 8,  /* the prompt's own command of that name draws it in the IR pane */
} ViewAskFlag;

typedef struct ViewText ViewText;

/* Words an answer. It reads only the data: text->rows, text->about and text->arguments. */
typedef void ViewRenderer(ViewText *text);

typedef struct {
    const Question *question;
    ViewRenderer *render;
    unsigned flags;
    const char *title; /* of the screen's pane; NULL for the name */
    const char *alias; /* a second name, which the screen's help and keys use; or NULL */
    /* For an answer of any length: called with each new row last in text->rows, from which it
     * removes the rows that it has worded. */
    ViewRenderer *render_row;
} ViewQuestion;

/* In the order of the help, up to one with no question. */
extern const ViewQuestion view_questions[];

/* By name or alias, or NULL. */
const ViewQuestion *view_question_named(const char *name);

#endif
