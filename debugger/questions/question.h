/* A question about a recording: typed arguments in, rows of data out. The shell, the prompt and
 * MCP take their parsing, help and schemas from its descriptor, and only show its answer. */
#ifndef DEBUGGER_QUESTIONS_QUESTION_H
#define DEBUGGER_QUESTIONS_QUESTION_H

#include "debugger/live/launch.h"
#include "debugger/questions/data.h"
#include "history/ask/resolve.h"

typedef enum {
    QUESTION_SWITCH,
    QUESTION_NUMBER,  /* from 0 */
    QUESTION_SECONDS, /* a real number above 0 */
    QUESTION_STEP,    /* a number or "last"; the handler gets the number */
    QUESTION_OP,      /* text for history_resolve */
    QUESTION_TEXT,
    QUESTION_FILE,
    QUESTION_FILES,   /* an array of names: all the operands that are left */
    QUESTION_CHOICE,  /* one of the words of `shown` */
    QUESTION_COMMAND, /* an array of words, which are typed after "--" */
} QuestionType;

/* How a parameter is typed. */
typedef enum {
    QUESTION_OPTION = 0,
    QUESTION_OPERAND = 1,
    QUESTION_REQUIRED = 2 | QUESTION_OPERAND, /* unless the screen's selection stands in for it */
    QUESTION_BEFORE_RECORDING = 4 | QUESTION_REQUIRED,
    QUESTION_ALSO_OPTION = 8 | QUESTION_OPERAND,
} QuestionUse;

typedef struct {
    const char *name; /* its key in the arguments, and its long option */
    QuestionType type;
    const char *shown; /* its value in the help: "FILE", "N", or "time|name" for a choice */
    const char *help;
    QuestionUse use;
    char letter; /* of its short option, or 0 */
} QuestionParameter;

// clang-format off
#define QUESTION_STEP_OPTION {"step", QUESTION_STEP, "STEP", "Look at the IR after STEP", .use = QUESTION_OPTION}
#define QUESTION_OP_OPERAND(how) {"op", QUESTION_OP, "OP", "%name, @symbol, an op's name, FILE:LINE or an op's number", .use = (how)}
#define QUESTION_SWITCH_OPTION(name, text) {(name), QUESTION_SWITCH, .help = (text)}
#define QUESTION_GENERIC_OPTION QUESTION_SWITCH_OPTION("generic", "Print every op in the generic form")
#define QUESTION_OUTPUT_OPTION {"output", QUESTION_FILE, "FILE", "Write to FILE", .letter = 'o'}
#define QUESTION_YES_OPTION {"yes", QUESTION_SWITCH, .help = "Run the recording's compiler and plugins without asking", .letter = 'y'}
#define QUESTION_TEST_OPERAND {"test", QUESTION_COMMAND, "TEST ARGS...", "A command that exits 0 if the IR in the file {} is good", .use = QUESTION_OPERAND}
// clang-format on

/* What the screen shows, which stands in for the arguments that are left out. */
typedef struct {
    int64_t step;
    HistoryTarget target;      /* under the cursor; an erased op is of the step before */
    const Ir *ir;              /* after target.step */
    int32_t operand;           /* or -1 */
    HistoryLocation line;      /* its line is 0 unless the source pane has the keys */
    const GPtrArray *findings; /* those that belong to the step */
} QuestionSelection;

/* What a question is asked about, and whom it asks back. */
typedef struct {
    History *history;
    HistoryCursor *cursor;              /* the question moves it */
    const GPtrArray *findings;          /* HistoryFinding *; NULL to have them read */
    const QuestionSelection *selection; /* NULL where there is no screen */
    const LaunchProbes *probes;
    Progress progress;
    /* Asks for the user's consent. The text is raw, and its last line is the question. */
    bool (*confirm)(void *context, const char *text);
    void *context;
} QuestionScope;

/* Where an answer goes. */
typedef struct {
    void (*row)(void *context, json_t *row);      /* it borrows the row */
    void (*say)(void *context, const char *text); /* a raw remark that is no part of the answer */
    void *context;

    /* What holds for the answer as a whole, set before the first row where it is known by then.
     * After a failure it may have the `candidates` for an op's name. */
    json_t *about;
    int status;          /* the shell's exit status */
    int64_t destination; /* the step that the screen goes to, or HISTORY_NONE */
    const History *history;
} Answer;

Answer answer_new(void (*row)(void *, json_t *), void (*say)(void *, const char *), void *context);
void answer_clear(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

enum { QUESTION_MAX_PARAMETERS = 20 };

typedef struct {
    const char *name;
    const char *summary; /* with no full stop */
    /* `arguments` has the parameters that were given, each with a value of its type. */
    bool (*answer)(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                   GError **error);
    QuestionParameter parameters[QUESTION_MAX_PARAMETERS + 1];
    /* It runs programs, so it must see an interruption itself, to stop them and keep its results.
     */
    bool runs_programs;
    const char *runs_programs_with; /* or only with this switch */
} Question;

static inline bool question_runs_programs(const Question *question, const json_t *arguments) {
    return question->runs_programs ||
           (question->runs_programs_with && data_flag(arguments, question->runs_programs_with));
}

static inline bool question_is_used(const QuestionParameter *parameter, QuestionUse use) {
    return (parameter->use & use) == use;
}

/* Checks `given`, an object in which a number may also be given as text. Returns the arguments in
 * their own types, or NULL. */
json_t *question_read_arguments(const Question *question, const QuestionScope *scope,
                                const json_t *given, GError **error);

/* Reads `arguments` in that way, and asks. It fails if the recording turns out damaged, or the user
 * interrupts. */
bool question_ask(const Question *question, const QuestionScope *scope, const json_t *arguments,
                  Answer *answer, GError **error);

/* views/answers/table.c gives each its text. */
extern const Question question_attempts, question_became, question_bisect, question_blame,
    question_cfg, question_compare, question_coverage, question_diff, question_dominators,
    question_findings, question_handles, question_info, question_log, question_notes,
    question_outline, question_passes, question_profile, question_remarks, question_repeat,
    question_reduce, question_repro, question_scrub, question_show, question_sources,
    question_stats, question_stderr, question_verify, question_why, question_whynot;

#endif
