/* Names a step by what it is, so that a rerun finds it even if its compiles come in another order.
 *
 * A stage is a pass or a driver that no other holds, on one op. The compiler does the same in a
 * stage whenever it starts from the same IR. So a stage is named by a hash of that IR, and a step
 * by its place in its stage. */
#ifndef DEBUGGER_STEP_NAME_H
#define DEBUGGER_STEP_NAME_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

/* A name always covers the pass, the symbol and the kinds of op. These may differ from run to run:
 * a file may be temporary, and an attribute may hold an address. */
typedef enum { STAGE_BY_FILE = 1, STAGE_BY_ATTRIBUTES = 2 } StageDetail;

/* The stage around a frame. For what is in no pass or driver, that is the run. */
bool stage_around(History *history, uint32_t frame, HistoryFrame *stage);

/* What every name of the stage starts with; it reads no IR. Raw; the caller frees it. */
char *stage_title(const HistoryFrame *stage);

/* `cursor` is on the stage's recording, and moves. `details` are StageDetail. The caller frees it.
 */
char *stage_name(History *history, HistoryCursor *cursor, const HistoryFrame *stage,
                 unsigned details);

/* The attempt that made a pattern's or a fold's step. */
typedef struct {
    char *stage;
    unsigned details;
    int64_t copy;   /* how many earlier stages have the same name */
    int64_t offset; /* how many steps the stage had made */
    int64_t op;     /* its root's place in a walk of the IR, or HISTORY_NONE */
    char *rule;
} StepName;

StepName step_name_of(History *history, const HistoryStep *step);
/* The start of a stage, for step_name_is_in. */
StepName step_name_of_stage(History *history, HistoryCursor *cursor, const HistoryFrame *stage);
StepName step_name_copy(const StepName *name);
void step_name_clear(StepName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepName, step_name_clear)

/* These three find it in another recording. */
bool step_name_is_in(const StepName *name, History *history, HistoryCursor *cursor,
                     const HistoryFrame *stage);
/* The op of the IR under `root` that it names, or 0. `stage` must have come to its offset. */
uint32_t step_name_find_op(const StepName *name, HistoryCursor *cursor, const HistoryFrame *stage,
                           uint32_t root);
bool step_name_has_rule(const StepName *name, const HistoryRule *rule);

#endif
