/* The questions, `record` and `check` as tools of MCP. */
#ifndef APP_MCP_TOOLS_H
#define APP_MCP_TOOLS_H

#include "debugger/questions/question.h"

/* The result of tools/list. */
json_t *mcp_list_tools(void);

/* NULL if there is none of that name. */
const Question *mcp_tool_named(const char *name);

/* The last answer for which programs were run, whose later pages must not run them again. It starts
 * zeroed. */
typedef struct {
    const Question *tool;
    json_t *arguments, *rows, *result;
} McpLastRun;

void mcp_last_run_clear(McpLastRun *last);

/* The result of tools/call, for a failure too. `given` may be NULL. */
json_t *mcp_call_tool(const Question *tool, const json_t *given, Progress progress,
                      McpLastRun *last);

#endif
