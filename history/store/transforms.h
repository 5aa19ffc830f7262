/* The ops of a transform script that ran, and their handles. */
#ifndef HISTORY_STORE_TRANSFORMS_H
#define HISTORY_STORE_TRANSFORMS_H

#include "history/store/steps.h"

typedef struct {
    HistoryFrame frame; /* its name is the op's */
    HistoryLocation location;
    const char *silenceable_failure; /* "" for none */
} HistoryTransform;

/* The innermost one from `frame` outwards. False if there is none. */
bool history_transform(History *history, uint32_t frame, HistoryTransform *transform);

typedef struct {
    uint32_t frame;
    WireHandleRole role;
    uint32_t position; /* among the op's operands, or its results */
    uint32_t handle;   /* the same for each use of one handle */
    const char *name;  /* with its "%"; "" if the script is not part of the recorded IR */
    const char *text;  /* a parameter's values; else "" */
    uint32_t count;    /* of its ops or values */
    GArray *nodes;     /* uint32_t: the first of those, with 0 for one that no step holds */
} HistoryHandle;

/* Those (HistoryHandle) of the frames in [first, last], operands before results. The caller unrefs.
 */
GArray *history_handles(History *history, uint32_t first, uint32_t last);

/* ---- For the recorder. ---- */

void history_put_transform(History *history, uint32_t frame, HistoryLocation location);
void history_put_silenceable_failure(History *history, uint32_t frame, IrSlice text);
/* `nodes` takes the place of handle->nodes. */
void history_put_handle(History *history, const HistoryHandle *handle, IrSlice nodes);

#endif
