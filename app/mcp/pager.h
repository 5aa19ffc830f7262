/* Takes the rows of an answer, and keeps one page of them. */
#ifndef APP_MCP_PAGER_H
#define APP_MCP_PAGER_H

#include "debugger/questions/data.h"

enum { MCP_PAGE_BYTES = 16000 };

typedef struct {
    int64_t offset; /* the page's first row */
    int64_t byte;   /* where that row's long text goes on */
    int64_t limit;  /* the most rows; 0 for as many as fit */

    json_t *rows;
    json_t *next; /* {offset, byte} of the next page. Once it is set, no more rows are wanted. */
    int64_t seen;
    size_t bytes;
} McpPager;

/* A row that is larger than a page has its longest text divided among pages, and all but the last
 * part name that field in `continues`. If that is not enough, the row is shortened. */
void mcp_pager_add(McpPager *pager, json_t *row);

#endif
