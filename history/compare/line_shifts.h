/* Finds the lines of a source file that have moved between two compiles, as they do when a line is
 * added above them. It goes by the ops that each line gave, since the text may be gone. */
#ifndef HISTORY_COMPARE_LINE_SHIFTS_H
#define HISTORY_COMPARE_LINE_SHIFTS_H

#include <glib.h>
#include <stdint.h>

/* One op of a compile's input. */
typedef struct {
    uint32_t line;
    const char *name;
} LineOp;

/* Both hold the LineOps of one file, and are sorted here. NULL if the lines are best left as they
 * are. */
GArray *line_shifts_find(GArray *first, GArray *second);

/* The first file's number for that line of the second. A line that the first lacks gets a number
 * that no line has. `shifts` may be NULL. */
uint64_t line_shifts_apply(const GArray *shifts, uint32_t line);

#endif
