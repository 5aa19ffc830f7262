/* How the options of a pass differ between two compiles. */
#ifndef HISTORY_COMPARE_OPTIONS_H
#define HISTORY_COMPARE_OPTIONS_H

#include <glib.h>

typedef struct {
    char *name;
    char *values[2]; /* NULL where that side lacks the option */
} CompareOption;

/* Both texts are passes as --pass-pipeline takes them. A switch or a number that only one side has
 * is an option of one release alone, and is left out. MLIR prints no option that is an empty list.
 */
GArray *compare_options(const char *first, const char *second);

#endif
