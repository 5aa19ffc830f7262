/* Takes the lines of one dump's IR from a log, and notices those that are wrapped or cut. */
#ifndef HISTORY_IMPORT_CODE_H
#define HISTORY_IMPORT_CODE_H

#include "history/import/section.h"

typedef struct {
    uint64_t count, first_line;
} ImportFlaw;

static inline void import_flaw_add(ImportFlaw *flaw, const ImportLogLine *line) {
    if (flaw->count++ == 0)
        flaw->first_line = line->number;
}

typedef struct {
    ImportFlaw cut_short; /* the headings of dumps that end early, and are left out */
    ImportFlaw stray;     /* lines inside an op that are no IR, and are kept as output */
    ImportFlaw broken;    /* lines that seem wrapped, cut or written over */
    ImportFlaw headless;  /* the first line, if it lies inside a dump */
    ImportFlaw cut_end;   /* where a dump ends, inside a line or inside its resources */
} ImportFlaws;

/* Fills `dump` from the lines to come. Other lines among them go to `output`. False if the section
 * ends before the op does. */
bool import_code_take(ImportSection *section, ImportDump *dump, ImportOutput *output,
                      ImportFlaws *flaws);

/* Whether `line` may be the first of a module that has no heading. */
bool import_code_starts_module(const char *line);

#endif
