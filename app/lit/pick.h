/* Takes a launch's command from its input file: a RUN line, one part of a split test, or the
 * pipeline of a crash reproducer. launch_parse does this for --run and --part. */
#ifndef APP_LIT_PICK_H
#define APP_LIT_PICK_H

#include "app/lit/run_line.h"
#include "debugger/live/launch.h"

/* The RUN lines (RunLine *) to offer to a user who named a file and no pass. NULL if the launch
 * has a pass, or if no RUN line has one. The caller unrefs the array. */
GPtrArray *pick_offers(const Launch *launch);

/* Makes launch->command that of the RUN line `label` (or NULL), on part `part` of the input (from
 * 1; 0 for all of it). The compilers that the line pipes into the chosen one are run now. After a
 * failure the launch is as it was. It may be called again with another choice. */
bool pick_command(Launch *launch, const char *label, int part, GError **error);

/* The program for a tool's name in a RUN line. lit would find it in the build's folder, which is
 * most often that of mlir-opt. The caller frees it. */
char *pick_find_tool(const char *name);

#endif
