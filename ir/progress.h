/* How long work shows that it goes on, and learns that the user wants it to stop. */
#ifndef IR_PROGRESS_H
#define IR_PROGRESS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* With no `show`, nothing is shown and nothing is interrupted. */
typedef struct {
    /* `text` is raw, or NULL to keep the last. It is called often, so it must be quick. Once it has
     * returned false it does so until the work has ended. */
    bool (*show)(void *context, const char *text);
    void *context;
} Progress;

/* Both are false once the work is to stop. The second has nothing new to say. */
bool progress_report(Progress progress, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool progress_goes_on(Progress progress);

/* The same for work that reads the steps of a recording. It looks only now and then, so
 * ask progress_goes_on whether the work was cut short. */
bool progress_at_step(Progress progress, int64_t step);

#endif
