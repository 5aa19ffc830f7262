/* A question about a recording, described once for every front: `irstep NAME REC ...` in the shell,
 * and `NAME ...` at the prompt. Parsing, help, completion and the man page come from the
 * descriptor. app/commands/questions.def lists them all. */
#ifndef DEBUGGER_QUESTIONS_QUESTION_H
#define DEBUGGER_QUESTIONS_QUESTION_H

#include "debugger/debugger.h"
#include "history/ask/resolve.h"
#include "history/report.h"

typedef struct {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* "FILE", "N"; NULL for a switch */
    const char *help;
} QuestionOption;

// clang-format off
#define QUESTION_JSON_OPTION {"json", 0, NULL, "Print one JSON object a line"}
#define QUESTION_STEP_OPTION {"step", 0, "STEP", "Look at the IR after STEP"}
#define QUESTION_OUTPUT_OPTION {"output", 'o', "FILE", "Write to FILE"}
#define QUESTION_GENERIC_OPTION {"generic", 0, NULL, "Print every op in the generic form"}
#define QUESTION_YES_OPTION {"yes", 'y', NULL, "Run the recording's compiler and plugins without asking"}
// clang-format on

enum { QUESTION_MAX_OPTIONS = 10 };

/* How the screen treats it. */
typedef enum {
    QUESTION_NEEDS_PROBE = 1, /* it is refused for an imported log */
    QUESTION_WIDE = 2,        /* a table or a drawing, which must not wrap */
    QUESTION_FOLLOWS = 4,     /* it is asked again when the step or the cursor moves */
    QUESTION_IN_IR_PANE = 8,  /* the prompt's own command of that name draws it in the IR pane */
} QuestionFlag;

typedef struct QuestionCall QuestionCall;

typedef struct {
    const char *name;
    const char *alias; /* a second name, which the screen's help and keys use; or NULL */
    /* What follows REC, as help shows it: "STEP [OP]", "[N|all]", "[-- TEST ARGS...]". It also
     * says how many there may be, and how they complete. The prompt lets a STEP or an OP be left
     * out. */
    const char *operands;
    const char *summary; /* with no full stop */
    bool (*answer)(QuestionCall *call, GError **error);
    QuestionOption options[QUESTION_MAX_OPTIONS];
    unsigned flags;
    const char *verbs; /* "trace|cfg": the first operand is one of these, and comes before REC */
    const char *title; /* of the screen's pane; NULL for the name */
} Question;

/* What only the shell or the screen can do. Texts are raw. */
typedef struct {
    void (*say)(void *context, const char *text); /* beside the answer, not in it */
    bool (*confirm)(void *context, const char *question);
    /* Shows that long work goes on. False once the user has interrupted it. */
    bool (*pulse)(void *context, const char *progress);
    void *context;
    char *(*shorten)(const char *text); /* the C++ names in it, for a narrow pane; or NULL */
    /* Progress that leaves Ctrl-C to end irstep; NULL at the prompt. */
    void (*show)(void *context, const char *progress);
} QuestionFront;

struct QuestionCall {
    const Question *question;
    bool at_prompt;

    /* Set by question_parse. */
    char *path;     /* REC; NULL at the prompt */
    GStrv operands; /* the others. Each that the descriptor names may be read, and is NULL if absent
                     */
    GStrv command;  /* the words after "--" if the descriptor has that; else NULL */
    char *values[QUESTION_MAX_OPTIONS];
    gboolean switches[QUESTION_MAX_OPTIONS];

    /* Set by the front. */
    QuestionFront front;
    const Debugger *debugger; /* NULL in the shell */
    History *history;
    HistoryCursor *cursor;    /* the handler may move it */
    int64_t step;             /* the one on show; in the shell, the last */
    HistoryTarget selected;   /* what is under the screen's cursor; its op is 0 in the shell */
    const Ir *selected_ir;    /* the IR after selected.step if the screen has it at hand, or NULL */
    int32_t selected_operand; /* or -1 */
    HistoryLocation selected_line; /* its line is 0 unless the source pane has the keys */

    /* The answer. debugger/questions/answer.h fills these in. */
    FILE *out; /* text that is safe for a terminal may be written here directly */
    struct QuestionAnswer *answer;

    /* The handler may set these. */
    int status;          /* the shell's exit status */
    guint focus;         /* the line of the answer that the screen's cursor starts on */
    const char *title;   /* in place of the descriptor's */
    int64_t destination; /* the step that the screen goes to, or HISTORY_NONE */
};

/* Reads the words that follow the name. In the shell, --help prints its text and exits. Clear the
 * call even after a failure. */
bool question_parse(QuestionCall *call, const Question *question, char *const *words,
                    bool at_prompt, GError **error);
void question_call_clear(QuestionCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QuestionCall, question_call_clear)

/* Whether that option was given, and its value or NULL. */
bool question_has(const QuestionCall *call, const char *option);
const char *question_value(const QuestionCall *call, const char *option);

/* What follows the name, with or without the options. The caller frees it. */
char *question_usage(const Question *question, bool at_prompt, bool with_options);

#endif
