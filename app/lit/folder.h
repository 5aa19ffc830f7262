/* The commands of a folder of lit tests. Nothing here runs a program. */
#ifndef APP_LIT_FOLDER_H
#define APP_LIT_FOLDER_H

#include "app/lit/conditions.h"
#include "app/lit/run_line.h"
#include "debugger/live/launch.h"

typedef struct {
    char *path;
    char *problem; /* why the file cannot be read, or NULL. Raw */
    /* RunLine *: each compiler that it starts. One that cannot be found has a problem. A file with
     * no RUN line has none, and is no test: lit takes it for another test's input. */
    GPtrArray *lines;
    LitConditions conditions;
} LitTest;

/* A LitTest for each file that `paths` name, and for each *.mlir under a folder that they name, in
 * the order of their names and once each. It does not look into a hidden folder, or one that lit
 * keeps for itself (Inputs, Output). It fails if one of `paths` does not exist. `substitutions` are
 * as for run_lines_parse. The array owns its elements. */
GPtrArray *lit_folder_read(char *const *paths, char *const *substitutions, GError **error);

/* The words of a line that has no problem, with the compiler where lit would find it. If the line
 * has a source, none of them is its input. The caller frees it. */
GStrv lit_line_command(const RunLine *line);

#endif
