#include "app/mcp/pager.h"

#include "debugger/questions/shorten.h"

enum { MOST_OTHER_BYTES = MCP_PAGE_BYTES / 4 };

static const char *longest_text(json_t *row) {
    const char *longest = NULL;
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at))
        if (!longest || json_string_length(json_object_iter_value(at)) >
                            json_string_length(json_object_get(row, longest)))
            longest = json_object_iter_key(at);
    return longest;
}

/* Where the part of `text` ends that takes `room` bytes as JSON: after a line, if it has one. */
static const char *end_of_part(const char *text, size_t room) {
    const char *line_end = NULL;
    const char *at = text;
    for (size_t bytes = 0; *at && bytes < room; at = g_utf8_next_char(at)) {
        if (strchr("\"\\\n", *at))
            bytes += strlen("\\n");
        else
            bytes += g_ascii_iscntrl(*at) ? strlen("\\u0000") : (size_t)(g_utf8_next_char(at) - at);
        line_end = *at == '\n' ? at + 1 : line_end;
    }
    return *at && line_end ? line_end : at;
}

static void end_page(McpPager *pager, int64_t offset, int64_t byte) {
    pager->next = DATA(FIELD("offset", offset));
    if (byte)
        DATA_ADD(pager->next, FIELD("byte", byte));
}

/* The page is empty, and gets nothing else. */
static void add_part(McpPager *pager, json_t *row, const char *key, int64_t number) {
    const json_t *whole = json_object_get(row, key);
    const char *text = json_string_value(whole);
    const char *start = text + MIN((size_t)pager->byte, json_string_length(whole));
    while ((*start & 0xC0) == 0x80)
        start++;
    json_t *others = json_copy(row);
    json_object_del(others, key);
    json_t *part = data_shorten(others, MOST_OTHER_BYTES);
    const char *end = end_of_part(start, MCP_PAGE_BYTES - MOST_OTHER_BYTES);
    json_object_set_new(part, key, json_stringn_nocheck(start, (size_t)(end - start)));
    if (*end) {
        DATA_ADD(part, FIELD("continues", key));
        end_page(pager, number, end - text);
    }
    json_array_append_new(pager->rows, part);
    pager->bytes = MCP_PAGE_BYTES;
}

void mcp_pager_add(McpPager *pager, json_t *row) {
    int64_t number = pager->seen++;
    if (number < pager->offset || pager->next)
        return;
    size_t bytes = data_bytes(row);
    int64_t count = (int64_t)json_array_size(pager->rows);
    const char *key = longest_text(row);
    if (count && (count == pager->limit || pager->bytes + bytes > MCP_PAGE_BYTES)) {
        end_page(pager, number, 0);
    } else if (bytes > MCP_PAGE_BYTES &&
               json_string_length(json_object_get(row, key)) > MOST_OTHER_BYTES / 4) {
        add_part(pager, row, key, number);
    } else {
        json_array_append_new(pager->rows, data_shorten(json_incref(row), MCP_PAGE_BYTES));
        pager->bytes += bytes + 1;
    }
}
