/* The files of a folder of dumps: the tree of --mlir-print-ir-tree-dir, or whole logs, such as the
 * one that XLA writes for each kernel. */
#ifndef HISTORY_IMPORT_FOLDER_H
#define HISTORY_IMPORT_FOLDER_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    const char
        *folder; /* in a tree: from that of the top-level op on; it lasts for ever. Else NULL */
    bool is_top_level;
    char *order;
} ImportFile;

/* Those under `top` (ImportFile), but for hidden ones. A tree's come first, in an order in which
 * the passes could have run, and then the others by name. NULL if a folder cannot be read. */
GArray *import_folder_files(const char *top, GError **error);

#endif
