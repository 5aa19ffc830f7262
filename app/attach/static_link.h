/* Adds the probe to a link of MLIR's static archives, with no change to the project. */
#ifndef APP_ATTACH_STATIC_LINK_H
#define APP_ATTACH_STATIC_LINK_H

#include "ir/error.h"

/* `command` is a compiler's command line that links. Returns it with the probe for the very
 * archives that it names, or as it is if it has no use for one. `includes` may be NULL. */
GStrv static_link_add_probe(char *const *command, char *const *includes, GError **error);

#endif
