/* Reads the options of a command, in the shell or at the prompt. */
#ifndef IR_OPTIONS_H
#define IR_OPTIONS_H

#include "ir/error.h"

/* `words` follow the command's name. Returns those that are no options, without the "--" that ends
 * the options; or NULL with an ERROR_USAGE. */
GStrv options_parse(GOptionContext *context, char *const *words, GError **error);

#endif
