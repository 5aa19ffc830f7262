/* The findings that a recording stores. history/explain/ makes them. */
#ifndef HISTORY_STORE_FINDINGS_H
#define HISTORY_STORE_FINDINGS_H

#include "history/store/steps.h"

typedef struct {
    char *message; /* it may have several lines, which are aligned for a fixed-width font */
    int64_t step;  /* the step whose IR it describes, or HISTORY_NONE */
    uint32_t op;   /* the op that it stands under at that step, or 0 */
    HistoryLocation location;
} HistoryNote;

typedef struct {
    int64_t id;
    HistoryFindingKind kind;
    char *word; /* for its kind, such as "invalid-ir"; raw */
    bool is_error;
    int64_t step;                  /* the one to blame, or HISTORY_NONE */
    int64_t first_step, last_step; /* the steps in question */
    uint32_t frame;
    uint32_t op; /* the op concerned; `message` stands under it */
    char *op_name;
    char *message;
    GArray *notes; /* HistoryNote */
} HistoryFinding;

/* It takes `message`, and starts with no step, op or note. */
HistoryFinding *history_finding_new(HistoryFindingKind kind, bool is_error, char *message);
void history_finding_free(HistoryFinding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryFinding, history_finding_free)

/* It takes note.message, and copies note.location. */
void history_finding_add_note(HistoryFinding *finding, HistoryNote note);

/* Where the screen shows it: the step to blame, or else the last in question. */
int64_t history_finding_anchor(const HistoryFinding *finding);

/* Stores it and sets its id, or replaces the stored one that has its id. */
bool history_store_finding(History *history, HistoryFinding *finding);

/* Stores these (HistoryFinding *) in place of all that are stored, and numbers them from 1. */
bool history_replace_findings(History *history, const GPtrArray *findings);

/* In a recording that has ended, stores these in place of those of `kind`. If the file cannot be
 * written, that is no history_failure. */
bool history_amend_findings(History *history, HistoryFindingKind kind, const GPtrArray *findings,
                            GError **error);

/* All of them (HistoryFinding *), by anchor. The array owns them. */
GPtrArray *history_findings(History *history);

#endif
