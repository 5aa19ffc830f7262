/* What-if choices: what the compiler is to do without. They take effect in a new run. */
#ifndef DEBUGGER_CHOICES_H
#define DEBUGGER_CHOICES_H

#include "debugger/step_name.h"

typedef struct {
    int64_t attempt; /* its serial in the run where it was chosen */
    StepName name;   /* all 0 in a recording of format 1 or 2, whose reruns go by the serial */
} Skip;

typedef struct {
    GArray *skips;       /* Skip, in order */
    GPtrArray *disabled; /* globs for patterns, as the user gave them */
    bool is_edited;      /* the command reads IR from `edit` */
    bool check_full;
    bool pending; /* the recording was made with other choices */
} Choices;

void choices_init(Choices *choices);
void choices_clear(Choices *choices);

bool choices_alter_run(const Choices *choices);

/* It takes skip.name. That rests on all that came before, so this drops the later skips, and
 * choices_set_enabled drops all. */
void choices_skip(Choices *choices, Skip skip);
void choices_skip_none(Choices *choices);

/* It fails if the glob is in that state already. */
bool choices_set_enabled(Choices *choices, const char *glob, bool enabled, GError **error);

/* Every spelling of the disabled patterns, for the probe. The caller frees it. */
GStrv choices_disabled_globs(const Choices *choices);

/* A recording keeps its choices, so that a rerun of a rerun repeats them. */
void choices_store(const Choices *choices, History *history);
void choices_load(Choices *choices, History *history);

/* The skips (StepName *) that a run never came to, because it did other things. */
void choices_store_missed(const GPtrArray *names, History *history);
/* Their patterns and folds. The caller frees it. */
GStrv choices_missed(History *history);

#endif
