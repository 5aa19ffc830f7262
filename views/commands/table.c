#include "views/commands/table.h"

GPtrArray *view_table_new(void) {
    static const ViewCommand *const parts[] = {
        view_move_commands,   view_break_commands,   view_rerun_commands,  view_gdb_commands,
        view_ask_commands,    view_pane_commands,    view_browse_commands, view_keep_commands,
        view_config_commands, view_session_commands,
    };
    GPtrArray *commands = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (const ViewCommand *command = parts[i]; command->name; command++)
            g_ptr_array_add(commands, (void *)command);
    return commands;
}
