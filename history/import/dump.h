/* One dump of the IR, and what the log says before it. */
#ifndef HISTORY_IMPORT_DUMP_H
#define HISTORY_IMPORT_DUMP_H

#include "ir/arena.h"
#include "ir/wire.h"

typedef struct {
    IrSlice text; /* without indentation and comment; a NUL follows it */
    uint32_t indent;
    bool closes, opens; /* it starts with a region's "}", it ends with a region's "{" */
} ImportLine;

typedef struct {
    const char *name, *text;
} ImportAlias;

typedef struct {
    const char *dialect, *entry;
} ImportResource;

typedef struct {
    WireSeverity severity;
    char *message, *file;
    uint32_t line, column;
} ImportDiagnostic;

/* What a log says between two dumps. */
typedef struct {
    GArray *diagnostics; /* ImportDiagnostic; notes follow what they belong to */
    GString *text;       /* all of it, the diagnostics too */
} ImportOutput;

typedef enum {
    IMPORT_BEFORE,
    IMPORT_AFTER,
    IMPORT_FAILED,
    IMPORT_RESULT, /* a module with no heading: the compiler's own output */
} ImportMoment;

typedef struct {
    ImportMoment moment;
    const char *pass;             /* its flag, or else its name */
    const char *op_name, *symbol; /* what the pass ran on, if the heading says; else NULL */
    bool is_top_level;            /* it bears the marks of an op that has no parent */
    const char *folder;           /* in a tree of dumps; else NULL */
    GArray *lines, *aliases, *resources;
    ImportOutput output; /* what came before it */
    IrArena arena;
} ImportDump;

ImportDump *import_dump_new(ImportMoment moment);
void import_dump_free(ImportDump *dump);

void import_output_init(ImportOutput *output);
void import_output_clear(ImportOutput *output);
/* Moves all of `from` to the end of `to`. */
void import_output_move(ImportOutput *to, ImportOutput *from);

/* The end of the string literal that starts at `quote`, in text that ends with a NUL. */
const char *import_skip_string(const char *quote);

#endif
