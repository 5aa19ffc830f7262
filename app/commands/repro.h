/* What `reduce` shares with `repro`, whose test it starts from. */
#ifndef APP_COMMANDS_REPRO_H
#define APP_COMMANDS_REPRO_H

#include "debugger/questions/question.h"
#include "debugger/reduce/repro.h"

enum { REPRO_EXIT_NOT_CONFIRMED = 1 };

// clang-format off
#define REPRO_TOOL_OPTION {"tool", 0, "TOOL", "Use this *-opt tool, not the recorded compiler"}
#define REPRO_TIMEOUT_OPTION {"timeout", 0, "SECONDS", "Give up a run after this long"}
// clang-format on

/* Reads STEP, --tool, --timeout and --yes, and checks --output. */
bool repro_read_options(QuestionCall *call, ReproOptions *options, GError **error);

/* Says whether the test is confirmed, and writes it. `size` is what it keeps, or NULL. */
void repro_show(QuestionCall *call, const ReproResult *result, const char *size);

#endif
