/* What the stages of a campaign share. */
#ifndef DEBUGGER_FUZZ_CAMPAIGN_H
#define DEBUGGER_FUZZ_CAMPAIGN_H

#include "debugger/fuzz/folder.h"
#include "debugger/fuzz/fuzz.h"
#include "debugger/fuzz/schedule.h"
#include "debugger/fuzz/to_execute.h"
#include "debugger/fuzz/workers.h"

/* A mutant with its command, as the log has it. */
typedef struct {
    SeedFile *file;
    FuzzCommand *command;
    char *text;
} Sample;

void sample_free(void *sample);

/* A culprit that the search has met. */
typedef struct {
    char *culprit;
    GPtrArray *samples; /* the few that showed it, and are yet to be reduced */
    bool has_test;
} Suspect;

typedef struct {
    const FuzzOptions *options;
    FuzzFolder *folder;
    GPtrArray *compilers;
    Corpus *corpus;
    GRand *chance;
    Schedule *schedule;
    ToExecute *to_execute;
    GPtrArray *kept; /* Sample *: of earlier campaigns, until they are loaded */
    GPtrArray *suspects;
    GHashTable *suspects_named;
    FuzzCounts counts;
    gint64 deadline;
    GError *error; /* it ends the campaign */
} Campaign;

/* NULL after a failure. */
Workers *campaign_workers(Campaign *campaign, WorkersRun run, double seconds);

/* log.c: each also writes a line of the log. */
void campaign_read_folder(Campaign *campaign);
void campaign_keep(Campaign *campaign, const Sample *sample, const GArray *features);
/* Whether the culprit is new. */
bool campaign_suspect(Campaign *campaign, const char *culprit, const Sample *sample);
void campaign_acquit(Campaign *campaign, const Suspect *suspect);

/* The stages, each in the file of its name. The first two end when `progress` interrupts. */
void campaign_load(Campaign *campaign, Progress progress);
void campaign_search(Campaign *campaign, Progress progress);
void campaign_confirm(Campaign *campaign);

#endif
