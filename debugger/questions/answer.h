/* What the handlers of questions share: finding the step and the op that are meant, and giving the
 * answer. */
#ifndef DEBUGGER_QUESTIONS_ANSWER_H
#define DEBUGGER_QUESTIONS_ANSWER_H

#include "debugger/questions/question.h"

/* It takes `row`. Once the recording has turned out damaged, no more rows are given. */
void answer_row(Answer *answer, json_t *row);

/* The arguments may be raw. */
void answer_say(const Answer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The argument `step`, or else the step on show, or else the last. */
int64_t answer_step(const QuestionScope *scope, const json_t *arguments);

/* The findings, in the order of their numbers. The caller unrefs them. */
GPtrArray *answer_findings(const QuestionScope *scope);

typedef struct {
    HistoryTarget target;
    const Ir *ir; /* after target.step, until the scope's cursor moves */
    const IrOp *op;
} AnswerOp;

/* The op that `word` names, looked for after `step` first. With NULL, the top of that step's IR. */
bool answer_find_op(const QuestionScope *scope, const char *word, int64_t step, Answer *answer,
                    AnswerOp *found, GError **error);

/* That of the arguments `op` and `step`. With no `op`, the one under the screen's cursor. */
bool answer_op(const QuestionScope *scope, const json_t *arguments, Answer *answer, AnswerOp *found,
               GError **error);

/* Says so if the command did work that the probe could not see. */
void answer_say_unseen(const Answer *answer, History *history);
/* Says that too, and whether the recording is unfinished or scrubbed. */
void answer_say_gaps(const Answer *answer, History *history);
/* history_open, and then answer_say_gaps. */
History *answer_open(const Answer *answer, const char *path, GError **error);

/* Sets `*path` to the argument `output`, or to NULL for none or "-". It fails if that is a
 * recording or cannot be written, and on the screen asks before a file is replaced. Call it before
 * long work. */
bool answer_output(const QuestionScope *scope, const json_t *arguments, const char **path,
                   GError **error);
bool answer_write(const char *path, const char *text, size_t size, GError **error);

#endif
