/* The compilers that a lit test's RUN lines start. Nothing here runs, and no shell ever reads a
 * line: it is taken apart as lit would, and only the words of one compiler are kept. */
#ifndef APP_LIT_RUN_LINE_H
#define APP_LIT_RUN_LINE_H

#include "ir/bytes.h"

typedef struct RunLine RunLine;

struct RunLine {
    unsigned number; /* of the RUN line, from 1; a continued line counts once */
    char *label;     /* what --run takes: "2", or "2.1" where the line starts several compilers */
    char *text;      /* for showing: the compiler's words as written. Raw */
    char *problem;   /* why it cannot be run, or NULL. Raw */
    char *note;      /* what was assumed in reading it, or NULL. Raw */

    GStrv command;         /* with substitutions made, and with no -o or redirection */
    guint tool;            /* the compiler's index in `command`, past any `env A=B` */
    const RunLine *source; /* the compiler that is piped into this one, or NULL */
    bool has_pass;
    bool expects_failure, expects_crash; /* it has `not` or "||", or `not --crash` */
    bool has_no_compiler;                /* which is then its problem */
};

/* One RunLine for each compiler in `text`, the contents of `path`, and one with a problem for each
 * line that has none. `substitutions` (or NULL) are "%NAME=VALUE", "TOOL=PATH" or "FEATURE=true",
 * as a lit.cfg would give them. The array owns its elements. */
GPtrArray *run_lines_parse(const char *path, IrSlice text, char *const *substitutions);

/* The one that `label` names. A bare number means the line's first compiler that has a pass. */
const RunLine *run_lines_find(const GPtrArray *lines, const char *label);

/* One raw line of text for each: its label, its words, and its problem or note. */
char *run_lines_describe(const GPtrArray *lines);

/* The text after the name of the flag in `word`, with one dash or two: "" or "=VALUE". NULL if
 * `word` is not that flag. */
const char *run_line_flag(const char *word, const char *name);

/* Whether any of `words` is a flag that may ask for a pass, not just for a way to parse or print.
 */
bool run_line_has_pass(char *const *words);

#endif
