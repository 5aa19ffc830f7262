/* All that a log has shown of the IR so far: one module, whose parts dumps replace.
 *
 * Until a dump shows the top-level op, the module is a placeholder that holds the functions seen.
 */
#ifndef HISTORY_IMPORT_MODULE_H
#define HISTORY_IMPORT_MODULE_H

#include "history/import/tree.h"

typedef struct {
    ImportSink *sink;
    ImportOp *root;
    bool is_placeholder;
    bool marks_top_level;  /* the log has shown that it keeps the marks of a top-level dump */
    GHashTable *outer_ops; /* those that a pass may run on: sets, by name and symbol */
    uint64_t dump_count;
} ImportModule;

/* Writes the edits that make the placeholder. */
void import_module_init(ImportModule *module, ImportSink *sink);
void import_module_clear(ImportModule *module);

/* The op that `tree` is a later state of, or NULL if the log has not shown it before. */
ImportOp *import_module_find(ImportModule *module, const ImportDump *dump, ImportOp *tree);

/* Puts `tree` in the place of `old`, which it frees, or at the module's end if that is NULL.
 * Writes the edits, and returns whether more than locations changed. */
bool import_module_replace(ImportModule *module, ImportOp *old, ImportOp *tree);

#endif
