/* Puts into words what the debugger returns. */
#ifndef VIEWS_COMMANDS_WORDING_H
#define VIEWS_COMMANDS_WORDING_H

#include "debugger/move.h"
#include "views/term/console.h"

/* Raw; the caller frees it. */
char *view_breakpoint_text(const Breakpoint *breakpoint);

const char *view_when_choices_apply(const Debugger *debugger);

/* Says why a move ended, unless it simply arrived. */
void view_say_stop(ViewConsole *console, Debugger *debugger, DebuggerMotion motion,
                   const DebuggerStop *stop);

/* It names the pattern that a live compiler is still in. */
void view_say_interrupted(ViewConsole *console, const Debugger *debugger);

/* A skip that changed nothing would otherwise pass for proof that a pattern is innocent. */
void view_say_missed_skips(ViewConsole *console, Debugger *debugger);

/* Helps with a condition on a line of C++ that no step has met. */
void view_say_near_lines(ViewConsole *console, History *history, const Condition *condition);

#endif
