/* Large constants travel as bytes. In what MLIR prints for the probe, a mark stands for each. */
#ifndef PROBE_PATCHED_PRINT_WEIGHTS_H
#define PROBE_PATCHED_PRINT_WEIGHTS_H

#include "probe/engine/base/channel.h"

#include <glib.h>

/* Hooks MLIR's printer, to write the marks. */
void weights_hook(void);
bool weights_are_in(const char *text);
/* Puts a hole for each mark. */
void weights_make_holes(Channel *channel, GString *text);
/* The term for an attribute's text, which it may change. */
uint32_t weights_term(Channel *channel, GString *text);
/* The term for a resource's entry, which MLIR has printed as KEY: "0xALIGNMENTBYTES". */
uint32_t weights_resource(Channel *channel, Text entry);

#endif
