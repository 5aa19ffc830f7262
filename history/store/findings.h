/* The findings that a recording stores. history/explain/ makes them. */
#ifndef HISTORY_STORE_FINDINGS_H
#define HISTORY_STORE_FINDINGS_H

#include "history/store/calls.h"

#include <jansson.h>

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
    /* What the message and the notes say, for programs: docs/findings.md lists the keys. Always an
     * object, and empty in a recording of format 1 or 2. */
    json_t *facts;
} HistoryFinding;

/* It takes `message`, and starts with no step, op, note or fact. */
HistoryFinding *history_finding_new(HistoryFindingKind kind, bool is_error, char *message);
void history_finding_free(HistoryFinding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryFinding, history_finding_free)

/* It takes note.message, and copies note.location. */
void history_finding_add_note(HistoryFinding *finding, HistoryNote note);

/* Raw text as a JSON string, in which bytes that are not UTF-8 become U+FFFD; null for NULL. */
json_t *history_json_text(const char *text);

/* Sets a fact, and takes `value`. */
void history_finding_set(HistoryFinding *finding, const char *key, json_t *value);
/* The same for raw text. NULL or "" sets nothing. */
void history_finding_set_text(HistoryFinding *finding, const char *key, const char *text);
/* A fact that is text, or else NULL. It is the finding's. */
const char *history_finding_text(const HistoryFinding *finding, const char *key);

/* The pattern, fold or pass to blame, or NULL. A pattern that declined made no step, so a finding
 * may have a name and no step. Raw; the caller frees it. */
char *history_finding_name(History *history, const HistoryFinding *finding);
/* Where the blamed step's root op is, or else the op concerned, or else the first note.
 * `file` is "" if nowhere. */
HistoryLocation history_finding_location(History *history, const HistoryFinding *finding);
/* The C++ line from which the blamed step changed the op concerned, or else any op. */
bool history_finding_cxx(History *history, const HistoryFinding *finding, HistoryCxxLine *line);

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

/* All of them (HistoryFinding *), in the order of history_rank_findings. The array owns them. */
GPtrArray *history_findings(History *history);
/* The same, by anchor. */
GPtrArray *history_findings_by_step(History *history);

/* The order in which every front lists findings. What ended the process comes first. The other
 * errors follow run by run, each run's failure before the invalid IR that came earlier in it.
 * Warnings come last. */
void history_rank_findings(History *history, GPtrArray *findings);

#endif
