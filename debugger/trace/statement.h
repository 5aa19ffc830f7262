/* The C++ around a line, as far as its punctuation tells. Optimized code has lost much of what the
 * source says plainly: what is only a closing brace, and what returns a constant. */
#ifndef DEBUGGER_TRACE_STATEMENT_H
#define DEBUGGER_TRACE_STATEMENT_H

#include "history/store/source_files.h"

typedef enum {
    STATEMENT_OTHER, /* or the source is not there */
    STATEMENT_SCOPE_END,
    STATEMENT_PLAIN_RETURN, /* of a constant, or with a message */
    STATEMENT_RETURN,       /* of what an expression gives */
} StatementKind;

/* An `if` with no braces includes the statement that it guards. */
typedef struct {
    uint32_t first_line, last_line;
    StatementKind kind;
    char *text; /* its lines without their common margin; "" if the source is not there */
} Statement;

Statement statement_at(const HistorySourceFile *file, uint32_t line);
void statement_clear(Statement *statement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Statement, statement_clear)

/* Whether `user` names the variable that `setter` assigns. */
bool statement_feeds(const Statement *setter, const Statement *user);

#endif
