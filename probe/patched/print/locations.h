/* The positions of one context's locations. */
#ifndef PROBE_PATCHED_PRINT_LOCATIONS_H
#define PROBE_PATCHED_PRINT_LOCATIONS_H

#include "probe/engine/base/channel.h"

typedef struct {
    Map positions;
    Arena arena;
    const void *plain_kind; /* that of FILE:LINE:COLUMN, once one has been met */
    Uniqued last_file;
    uint32_t last_file_term;
} Locations;

Position locations_position(Locations *locations, Channel *channel, Uniqued location);

#endif
