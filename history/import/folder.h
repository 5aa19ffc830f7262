/* The files that --mlir-print-ir-tree-dir writes. */
#ifndef HISTORY_IMPORT_FOLDER_H
#define HISTORY_IMPORT_FOLDER_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    const char *folder; /* from that of the top-level op on; it lasts for ever */
    bool is_top_level;
    char *order;
} ImportFile;

/* Those under `top` (ImportFile), in an order in which the passes could have run. NULL if a folder
 * cannot be read. */
GArray *import_folder_files(const char *top, GError **error);

#endif
