/* The compiler's remarks as data, for the answers that show them. */
#ifndef DEBUGGER_QUESTIONS_REMARKS_H
#define DEBUGGER_QUESTIONS_REMARKS_H

#include "debugger/questions/answer.h"
#include "history/ask/remarks.h"

json_t *data_of_remark(History *history, const HistoryRemark *remark);

/* Those near an op: see history_remarks_keep_near. */
json_t *data_of_remarks_near(const QuestionScope *scope, const AnswerOp *found);

#endif
