/* The commands that run a recording's compiler on other IR, from any directory. They come from the
 * recording, so they are untrusted: ask the user before running one. */
#ifndef DEBUGGER_TRIALS_TOOL_H
#define DEBUGGER_TRIALS_TOOL_H

#include "debugger/live/launch.h"
#include "history/store/history.h"

/* The word of a command that stands for the IR: a TrialPlan's placeholder. */
#define TOOL_INPUT "TEST.mlir"

/* In a RUN line: a file for what the compiler prints. */
#define TOOL_OUTPUT TOOL_INPUT ".out"

typedef struct {
    GStrv compiler;  /* after its wrappers, if it has any */
    GStrv opt;       /* what runs a pipeline: the same, its project's *-opt tool, or library_opt */
    GStrv flags;     /* the recorded words that follow it, less those that only make output */
    bool has_input;  /* `flags` has TOOL_INPUT, and suits `compiler` */
    bool reads_mlir; /* as far as its name and its input tell */
    Launch launch;   /* how the recording was made, for a TrialPlan */
} Tool;

/* `compiler` replaces the recorded one, unless it is NULL. */
void tool_init(Tool *tool, History *history, const char *compiler, const LaunchProbes *probes);
void tool_clear(Tool *tool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tool, tool_clear)

/* The command that loads the recorded dialects and plugins, and runs `pipeline` unless that is
 * NULL. */
GStrv tool_pipeline_command(const Tool *tool, const char *pipeline);

/* The command with all the recorded flags, or NULL if it is not known which word is the input. */
GStrv tool_recorded_command(const Tool *tool);

/* The words of one of those commands that follow the compiler or `opt`. */
char *const *tool_flags_of(const Tool *tool, char *const *command);

/* A command of the user's, with the whole path of each file that it names, so that it runs from any
 * directory. The second reads one that is quoted as for a shell. */
GStrv tool_anchor_command(char *const *command);
GStrv tool_parse_command(const char *text, GError **error);

/* `command` with `flag` at its end, unless that is NULL. The caller frees it. */
GStrv tool_add_flag(char *const *command, const char *flag);

#endif
