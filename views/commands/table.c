#include "views/commands/table.h"

#include "views/commands/ask.h"

static void add_part(GPtrArray *commands, const ViewCommand *part) {
    for (; part->name; part++)
        g_ptr_array_add(commands, g_memdup2(part, sizeof *part));
}

static void add_questions(GPtrArray *commands) {
    const char *group = "Ask";
    for (const ViewQuestion *each = view_questions; each->question; each++) {
        if (each->flags & VIEW_ASK_IN_IR_PANE)
            continue;
        ViewCommand command = view_ask_command(each);
        command.group = g_steal_pointer(&group);
        g_ptr_array_add(commands, g_memdup2(&command, sizeof command));
    }
}

GPtrArray *view_table_new(void) {
    GPtrArray *commands = g_ptr_array_new_with_free_func(g_free);
    add_part(commands, view_move_commands);
    add_part(commands, view_break_commands);
    add_part(commands, view_rerun_commands);
    add_part(commands, view_gdb_commands);
    add_questions(commands);
    add_part(commands, view_beside_commands);
    add_part(commands, view_pane_commands);
    add_part(commands, view_browse_commands);
    add_part(commands, view_keep_commands);
    add_part(commands, view_config_commands);
    add_part(commands, view_session_commands);
    return commands;
}
