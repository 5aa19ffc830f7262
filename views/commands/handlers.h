/* What the command table points to, by the file that has it. */
#ifndef VIEWS_COMMANDS_HANDLERS_H
#define VIEWS_COMMANDS_HANDLERS_H

#include "views/commands/commands.h"

/* do_travel.c */
ViewHandler view_do_step, view_do_next, view_do_finish, view_do_continue, view_do_goto,
    view_do_diff;

/* do_break.c */
ViewHandler view_do_break, view_do_watch, view_do_breakpoints, view_do_delete, view_do_enable;

/* do_rerun.c */
ViewHandler view_do_skip, view_do_rerun, view_do_run, view_do_gdb;
/* Disables a pattern in the next run, or enables it again. */
bool view_choose_pattern(ViewSession *session, const char *glob, bool enabled, GError **error);
/* Reruns a live compiler if choices are waiting for that. */
bool view_apply_choices(ViewSession *session, GError **error);

/* do_ask.c */
ViewHandler view_do_why, view_do_findings, view_do_verify, view_do_blame, view_do_whynot,
    view_do_stats, view_do_details, view_do_flow, view_do_attempts, view_do_stderr, view_do_outline;

/* do_browse.c */
ViewHandler view_do_select, view_do_definition, view_do_use, view_do_change, view_do_jump,
    view_do_fold, view_do_expand;

/* do_panes.c */
ViewHandler view_do_move, view_do_shift, view_do_page, view_do_edge, view_do_open, view_do_focus,
    view_do_close, view_do_search, view_do_search_again, view_do_filter;

/* do_session.c */
ViewHandler view_do_write, view_do_note, view_do_notes, view_do_print, view_do_screen,
    view_do_source, view_do_prompt, view_do_help, view_do_quit;

/* config.c */
ViewHandler view_do_set, view_do_toggle, view_do_bind, view_do_color;
ViewCompleter view_complete_option, view_complete_color;

/* complete.c */
ViewCompleter view_complete_command, view_complete_match, view_complete_pattern, view_complete_op,
    view_complete_usage;

#endif
