/* The tools `record` and `check`. Each runs the command of that name in a process of its own, so
 * that the compiler shares no stream with the server. */
#ifndef APP_MCP_COMPILE_H
#define APP_MCP_COMPILE_H

#include "debugger/questions/question.h"

/* Their scope has no recording. */
extern const Question mcp_record, mcp_check;

#endif
