/* The table of commands. Each file of this folder that has commands ends with its part of it, up
 * to a NULL name. */
#ifndef VIEWS_COMMANDS_TABLE_H
#define VIEWS_COMMANDS_TABLE_H

#include "views/commands/command.h"

extern const ViewCommand view_move_commands[];
extern const ViewCommand view_break_commands[];
extern const ViewCommand view_rerun_commands[];
extern const ViewCommand view_gdb_commands[];
extern const ViewCommand view_beside_commands[];
extern const ViewCommand view_pane_commands[];
extern const ViewCommand view_browse_commands[];
extern const ViewCommand view_keep_commands[];
extern const ViewCommand view_config_commands[];
extern const ViewCommand view_session_commands[];

/* For the part in gdb.c. */
ViewHandler view_do_where;

/* All of them and the questions, for ViewContext.commands. The caller unrefs the array. */
GPtrArray *view_table_new(void);

#endif
