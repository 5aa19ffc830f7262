/* Looks for a compiler's bugs by mutating its tests, and writes a reduced test for each culprit. */
#ifndef DEBUGGER_FUZZ_FUZZ_H
#define DEBUGGER_FUZZ_FUZZ_H

#include "debugger/live/launch.h"
#include "ir/progress.h"

/* One command of a test. Those of a file stand together. */
typedef struct {
    const char *path; /* absolute */
    GStrv command;    /* of an *-opt tool, with the flags of any that are piped into it */
    guint tool;       /* the program's index in `command` */
} FuzzTest;

typedef struct {
    const GArray *tests;
    const char *folder;
    guint32 seed;
    double seconds;        /* for the search, with the reading of the tests */
    guint64 most_mutants;  /* 0 for no limit */
    double reduce_seconds; /* for one culprit */
    bool keeps_to_suite;   /* no pass is tried that no test runs */
    unsigned jobs;
    guint64 memory_bytes; /* for one process */
    guint64 disk_bytes;
    const LaunchProbes *probes;
    Progress progress;
} FuzzOptions;

typedef struct {
    guint seeds, files; /* what the tests gave, and how many of them gave anything */
    guint64 mutants, valid, executed;
    guint kept, features;
    guint suspects;    /* culprits that the search met, and the folder had no test for */
    guint confirmed;   /* those that have one now */
    guint unconfirmed; /* those that did not show again, by themselves */
    bool is_disk_full; /* that ended the search */
} FuzzCounts;

typedef struct {
    FuzzCounts counts;
    GPtrArray *rows; /* json_t *: as fuzz_folder_rows gives them */
} FuzzResult;

void fuzz_result_clear(FuzzResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FuzzResult, fuzz_result_clear)

/* It goes on from what the folder holds. If `progress` interrupts, what has not been reduced waits
 * there for the next run, and that is no failure. Call it before any other thread starts. */
bool fuzz_run(const FuzzOptions *options, FuzzResult *result, GError **error);

#endif
