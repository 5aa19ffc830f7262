/* The words that Tab offers. */
#ifndef VIEWS_COMMANDS_COMPLETE_H
#define VIEWS_COMMANDS_COMPLETE_H

#include "views/commands/command.h"

/* The words (char *, owned) that may follow `before`, the text up to the word being typed. They
 * may repeat. NULL if a file's name is wanted. */
GPtrArray *view_complete(ViewContext *context, const char *before);

/* For the table. The last offers the words in lower case in the command's usage. */
ViewCompleter view_complete_command, view_complete_condition, view_complete_pattern,
    view_complete_op, view_complete_usage;

#endif
