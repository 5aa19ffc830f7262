/* `edit`: change the IR before a pass, and run the rest of the pipeline on it. */
#ifndef VIEWS_COMMANDS_EDIT_H
#define VIEWS_COMMANDS_EDIT_H

#include "views/commands/command.h"

ViewHandler view_do_edit;

#endif
