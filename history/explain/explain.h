/* The inside of an explainer, shared by the files that make each kind of finding. */
#ifndef HISTORY_EXPLAIN_EXPLAIN_H
#define HISTORY_EXPLAIN_EXPLAIN_H

#include "history/explain/explainer.h"
#include "history/store/backtraces.h"
#include "history/store/cursor.h"
#include "history/store/evidence.h"
#include "ir/analysis/violations.h"

#define EXPLAIN_STEP "%" G_GINT64_FORMAT

struct Explainer {
    History *history;
    GPtrArray *findings;
    bool changed; /* since they were stored */
    HistoryState state;
    int exit_status;
    bool hides_failure; /* a compiler failed, and a pipe or a script may have gone on */

    /* Dropped after each update. */
    HistoryCursor *cursor, *second_cursor;
    GPtrArray *texts;

    int64_t fault_events;         /* invalid.c */
    GHashTable *invalid_findings; /* invalid.c: by the step that turned the IR invalid */
    int64_t last_observation;     /* misuse.c */
    GHashTable *firsts;           /* notes.c */
    uint32_t last_frame;          /* failure.c */
    GArray *open_frames;          /* failure.c */
    GPtrArray *undecided;         /* failure.c: findings whose severity waits for a pass to end */
    int64_t last_death_observation, steps_at_death; /* crash.c */
    HistoryFinding *unexplained_death; /* crash.c: the last, if its status is not known */
    ExplainerLoop loop;                /* loop.c */
    HistoryFinding *loop_finding;      /* loop.c */
};

/* A finding that is being written, and the IR that its next notes describe. */
typedef struct {
    Explainer *explainer;
    History *history;
    HistoryFinding *finding;
    int64_t step;
    const Ir *ir; /* NULL until explain_seek succeeds */
} Scene;

/* ---- notes.c. The strings that these return last until the end of the update. ---- */

/* Adds a finding that concerns the steps in [first, last]. */
Scene explain_begin(Explainer *explainer, HistoryFindingKind kind, bool is_error, uint32_t frame,
                    int64_t first, int64_t last);
void explain_withdraw(Explainer *explainer, HistoryFinding *finding);
/* A warning that recurs is given once. explain_repeats counts it on the finding that was first
 * under `key`, and is false if there is none yet. */
void explain_first(Explainer *explainer, const char *key, HistoryFinding *finding);
bool explain_repeats(Explainer *explainer, const char *key, int64_t step);
void explain_message(const Scene *scene, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* It also sets the facts about that op, from the scene's IR if that holds it. */
void explain_concern(const Scene *scene, uint32_t op, const char *op_name);

/* Moves the scene. Pointers into its former IR die. False after a failure. */
bool explain_seek(Scene *scene, int64_t step);
/* The IR after another step, until the next call, with the scene left alone. NULL on failure. */
const Ir *explain_peek(const Scene *scene, int64_t step);

/* A note under `op` of the scene, or about the whole finding if that is NULL. */
void explain_note(const Scene *scene, const IrOp *op, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A note that leads to `step`. */
void explain_note_step(const Scene *scene, int64_t step, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void explain_note_diagnostic(const Scene *scene, const HistoryDiagnostic *diagnostic);

const char *explain_text(const Scene *scene, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "pattern AToB on faulty.a". The caller frees this one. */
char *explain_step_title(const HistoryStep *step);
/* "step 3 (pattern AToB on faulty.a)" */
const char *explain_step(const Scene *scene, int64_t step);
/* "%x" or "^bb1" */
const char *explain_name(const Scene *scene, uint32_t node);
const char *explain_type(const Scene *scene, uint32_t term);
/* Those terms as an array of JSON strings. */
json_t *explain_type_facts(const Scene *scene, const uint32_t *types, uint32_t count);
/* "func.func @main", or "arith.addi" */
const char *explain_op(const Scene *scene, const char *op_name, const char *symbol);
/* "1 op" or "2 ops" */
const char *explain_count(const Scene *scene, int64_t count, const char *noun);
/* A new line such as "SUBJECT was created by step 3 (...)"; "" in IR as loaded. It peeks. */
const char *explain_origin(const Scene *scene, const char *subject, const IrOp *op);
/* The ops that `step` erased, created, changed or moved, each on a new line. It peeks. */
const char *explain_changes(const Scene *scene, int64_t step);
/* A note with the C++ lines that made those changes, if they are known. It peeks. */
void explain_cxx_lines(const Scene *scene, int64_t step);

/* The last step of a frame so far; one before its first if it has none. */
int64_t explain_frame_last(History *history, const HistoryFrame *frame);
/* The errors (HistoryDiagnostic) that the compiler emitted in a frame, each with its notes. */
GArray *explain_frame_errors(History *history, const HistoryFrame *frame);

/* ---- authors.c ---- */

/* By node: the last pattern or fold of `frame` that edited it, replaced it or erased it, and was
 * not rolled back. */
GHashTable *explain_authors(const Scene *scene, const HistoryFrame *frame);
int64_t explain_author(GHashTable *authors, uint32_t node);
/* The author of a value, or else of the op or the block that it belongs to. */
int64_t explain_value_author(GHashTable *authors, const IrValue *value);
/* The pattern to blame for a fault of `op` that shows at the scene, the commit of `frame`; and in
 * `deed` what it did. */
int64_t explain_conversion_culprit(const Scene *scene, const HistoryFrame *frame, const IrOp *op,
                                   const char **deed);

/* adaptor.c: whether the pattern of step `born` gave `op`, which it made, an operand of the old op
 * that the adaptor had converted. If so, it adds a note. */
bool explain_adaptor_slip(const Scene *scene, int64_t born, uint32_t op);

/* ---- What is wrong with the scene's IR. ---- */

/* faults.c: all that is invalid about `scope`, and with `nested` inside it. It leaves out the
 * verifier's diagnostics that began before step `since`. */
void explain_faults(const Scene *scene, const IrOp *scope, bool nested, int64_t since);
/* dominance.c and structure.c */
void explain_undominated(const Scene *scene, IrDominance *dominance, const IrViolation *violation,
                         bool in_full);
void explain_structure(const Scene *scene, IrDominance *dominance, const IrViolation *violation);
/* edges.c */
void explain_edges(const Scene *scene, const IrOp *op, int64_t since);
/* symbols.c. `message` is the verifier's, on `op`. `seen` holds the references already done. */
void explain_symbols(const Scene *scene, const IrOp *op, const char *message, GHashTable *seen);
/* The step since which a reference dangles; HISTORY_NONE if it does not, or always did. It peeks.
 */
int64_t explain_symbol_loss(const Scene *scene, const IrOp *user, uint32_t reference);

/* backtrace.c: notes for its frames, and for its ops in the scene's IR, if that is set. The second
 * makes the likeliest op the finding's, and returns its name or NULL. */
void explain_frames(const Scene *scene, const Backtrace *backtrace);
const char *explain_suspects(const Scene *scene, const Backtrace *backtrace);
/* A loop finding, whose message is `lead` and the place. */
HistoryFinding *explain_hang(Explainer *explainer, const Backtrace *backtrace, const char *lead);

/* assertion.c: the one that failed in `step`. Both are NULL if the probe saw none. It sets the
 * scene's facts about it. */
typedef struct {
    const char *cause, *function;
} ExplainAssertion;
ExplainAssertion explain_assertion(const Scene *scene, int64_t step);

/* traceback.c: the last exception that Python printed. `text` is NULL if there is none. */
typedef struct {
    const char *summary;      /* one line */
    const char *text;         /* each of its lines, on a new line */
    HistoryLocation location; /* the innermost call in the user's own code */
} ExplainException;
ExplainException explain_exception(const Scene *scene, const char *printed);
void explain_note_exception(const Scene *scene, const ExplainException *exception);

/* ---- The kinds of finding. ---- */

void explain_invalid_ir(Explainer *explainer);
/* invalid.c: whether a pass failed with an error of its own, and not because the verifier rejected
 * what it had made from step `since` on. */
bool explain_gave_up(History *history, const HistoryFrame *pass, int64_t since);
/* invalid.c: tells each crash or failure of the invalid IR that it met. For the last update. */
void explain_earlier_faults(Explainer *explainer);
void explain_misuse(Explainer *explainer);
void explain_loop(Explainer *explainer);
void explain_stop(Explainer *explainer);
/* crash.c: each compiler that died in a step, and in the end a signal that those do not explain. */
void explain_deaths(Explainer *explainer);
void explain_last_signal(Explainer *explainer);

/* failure.c: the drivers and passes that have failed, and in the end the exit status. */
void explain_failures(Explainer *explainer);
void explain_exit_status(Explainer *explainer);
/* failure.c: a note for each error that the compiler emitted in `frame`. */
void explain_note_errors(const Scene *scene, const HistoryFrame *frame);

/* These return NULL if they have nothing to say. `error` is the driver's, or NULL. */
HistoryFinding *explain_legalization(Explainer *explainer, const HistoryFrame *frame,
                                     const HistoryDiagnostic *error);
HistoryFinding *explain_live_uses(Explainer *explainer, const HistoryFrame *frame,
                                  const HistoryDiagnostic *error);
HistoryFinding *explain_no_convergence(Explainer *explainer, const HistoryFrame *frame);

/* legalization.c: what the conversion `frame` tried on `op`, as lines of a tree. It peeks. */
const char *explain_attempts(const Scene *scene, const HistoryFrame *frame, uint32_t op);

/* legalization.c: a note with the patterns that declined `op` in the passes before `frame`. */
void explain_earlier_declines(const Scene *scene, const HistoryFrame *frame, const IrOp *op);

/* loop.c: sets the facts of a cycle, whose steps are [first, last]. */
void explain_cycle_facts(const Scene *scene, int64_t first, int64_t last);
/* loop.c: a note for each of the steps in [first, first + period). */
void explain_cycle(Scene *scene, int64_t first, int64_t period);
/* loop.c: "AToB on faulty.a and BToA on faulty.b", for the steps in [first, last]. */
const char *explain_rules(const Scene *scene, int64_t first, int64_t last);

#endif
