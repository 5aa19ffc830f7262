/* Runs functions of a snapshot: mlir-opt lowers them, and mlir-runner compiles and calls them. */
#ifndef DEBUGGER_EXECUTE_RUNNER_H
#define DEBUGGER_EXECUTE_RUNNER_H

#include "debugger/trials/tool.h"

/* The command, from the recording, that runs the user's lowering. */
GStrv runner_lowering_command(const Tool *tool, const char *lowering, GError **error);

#endif
