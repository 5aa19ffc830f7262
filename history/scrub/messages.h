/* Scrubs the text that is no IR: names, diagnostics, findings and the command. */
#ifndef HISTORY_SCRUB_MESSAGES_H
#define HISTORY_SCRUB_MESSAGES_H

#include "history/scrub/literals.h"
#include "history/store/copy.h"

typedef struct ScrubMessages ScrubMessages;

/* Adds the paths of the recording's tables and command to literals->paths, which must outlive it.
 */
ScrubMessages *scrub_messages_new(History *history, const ScrubLiterals *literals);
void scrub_messages_free(ScrubMessages *messages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScrubMessages, scrub_messages_free)

/* A HistoryTextFilter. */
char *scrub_message(void *messages, HistoryTextKind kind, const char *text);

#endif
