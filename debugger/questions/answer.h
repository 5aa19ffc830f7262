/* Runs a question, and what its handler uses to read its operands and to give its answer. The
 * answer is the same whichever front asked. */
#ifndef DEBUGGER_QUESTIONS_ANSWER_H
#define DEBUGGER_QUESTIONS_ANSWER_H

#include "debugger/questions/question.h"

/* For a front. The answer is appended to `report`, or with NULL goes to standard output. It applies
 * --step, and fails if the recording turns out damaged. */
bool answer_question(QuestionCall *call, HistoryReport *report, GError **error);

typedef struct {
    HistoryTarget target;
    const Ir *ir; /* after target.step, until call->cursor moves */
    const IrOp *op;
} AnswerOp;

/* Sets call->step to `word`, unless that is NULL. */
bool answer_choose_step(QuestionCall *call, const char *word, GError **error);

/* The op that `word` names. With NULL, the one under the screen's cursor, or else the root. */
bool answer_find_op(QuestionCall *call, const char *word, AnswerOp *found, GError **error);

/* Adds lines that may lead to a step and an op. The first frees `report`; the second escapes. */
void answer_report(QuestionCall *call, HistoryReport *report);
void answer_line(QuestionCall *call, int64_t step, uint32_t op, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Sends the rest of the answer to the file of --output, if that was given. It never overwrites a
 * recording, and at the prompt it asks before it overwrites anything. Call it last before writing,
 * so that a failure leaves the file as it was. */
bool answer_redirect(QuestionCall *call, GError **error);

/* Fails now, before long work, if the file of --output is sure to be refused. */
bool answer_check_output(const QuestionCall *call, GError **error);

/* As answer_redirect, for a whole text that took work to make. If it cannot go to the file, it is
 * the answer all the same, and the result is false. */
bool answer_save(QuestionCall *call, const GString *text, GError **error);

/* For work that starts nothing and keeps nothing. In the shell, Ctrl-C simply ends irstep. */
Progress answer_progress(QuestionCall *call);

/* Sets `number` to `word`, unless that is NULL. `what` names it in the error. */
bool answer_number(const char *word, const char *what, int *number, GError **error);

/* Tells the user something that is no part of the answer. The arguments may be raw. */
void answer_say(const QuestionCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
