/* Where a compile's time went, and where its ops came from. */
#ifndef HISTORY_PROFILE_PROFILE_H
#define HISTORY_PROFILE_PROFILE_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

/* The ops that some steps made, less those that they removed. An op that a conversion has marked is
 * removed then, and what was rolled back does not count. */
typedef struct {
    int64_t ops;
    int64_t most_ops, step; /* the step that added most, or else the first, or HISTORY_NONE */
} ProfileGrowth;

typedef struct {
    uint32_t function; /* for history_function_name */
    /* The samples that it was on the stack in, and those in which it was the innermost. */
    int64_t samples, own_samples;
} ProfileFunction;

/* All the calls of one pass, or of one translation. */
typedef struct {
    const char *name;
    int64_t times, nanoseconds;
    int64_t own_nanoseconds; /* without the passes that it ran; so are the rest */
    bool is_partly_timed;    /* as in HistoryPass */
    ProfileGrowth growth;
    int64_t samples;
    GArray *functions; /* ProfileFunction, the hottest first; NULL if it has too few samples */
} ProfilePass;

/* A pattern or a fold, or with the kind WIRE_STEP_PASS all else that a pass did. */
typedef struct {
    HistoryRule rule;
    ProfileGrowth growth;
} ProfileRule;

/* What a rule did in the steps that gave a line more ops than it had ever had. */
typedef struct {
    const ProfileRule *rule;
    int64_t ops, first_step;
    double factor; /* by which those steps multiplied that count */
} ProfileCause;

enum { PROFILE_CAUSES = 3 };

/* The ops whose location is on one line of source. */
typedef struct {
    HistoryLocation location; /* it has no column */
    int64_t nanoseconds;      /* of the steps whose root was one of them */
    int64_t ops;              /* at the end */
    int64_t most_ops, step;   /* that there were at once, and when */
    int64_t loaded_ops;       /* how many of that most came with an input */
    /* The rule that added most of the others, and those that multiplied them most, in the order of
     * their first steps. An unrolling before a lowering adds few ops, and is as much their cause.
     */
    ProfileCause causes[PROFILE_CAUSES];
    guint cause_count;
} ProfileLine;

/* Each array owns its elements, which are in no order. */
typedef struct {
    GPtrArray *passes, *rules, *lines;
} Profile;

/* It moves `cursor`, and gives NULL if a seek gave up. */
Profile *profile_new(History *history, HistoryCursor *cursor);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

#endif
