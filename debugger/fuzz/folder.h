/* A campaign's folder:
 *
 *   NAME.mlir             the test of one culprit
 *   state/NAME.json       its row
 *   state/seed-N.jsonl    the log of the campaigns with one seed: a line for each mutant that was
 *                         kept, each suspect, and each suspect that did not stand up
 *   tmp/                  the files of running compiles
 *
 * A NAME comes from the culprit alone, so folders merge by being copied into one. */
#ifndef DEBUGGER_FUZZ_FOLDER_H
#define DEBUGGER_FUZZ_FOLDER_H

#include "debugger/questions/data.h"

typedef struct FuzzFolder FuzzFolder;

/* Makes it if need be. From now on it holds irstep's temporary files, and its programs'. It fails
 * if another campaign with this seed is at work in it. */
FuzzFolder *fuzz_folder_open(const char *path, guint32 seed, GError **error);
void fuzz_folder_close(FuzzFolder *folder);

/* Shows each line of every log. One that is damaged is passed over. */
void fuzz_folder_read_logs(const FuzzFolder *folder,
                           void (*show)(void *context, const json_t *line), void *context);
/* The size of this seed's log, which differs at each start of a campaign. */
guint64 fuzz_folder_log_bytes(const FuzzFolder *folder);
/* It takes `line`. */
bool fuzz_folder_log(FuzzFolder *folder, json_t *line, GError **error);

/* `row` has the culprit. */
bool fuzz_folder_add_test(const FuzzFolder *folder, const json_t *row, const GString *test,
                          GError **error);
/* The rows (json_t *) of all the culprits, the most harmful first. Each has its `rank`, and its
 * `file`, which is null if the user has moved the test away. */
GPtrArray *fuzz_folder_rows(const FuzzFolder *folder);

/* Of all its files. */
guint64 fuzz_folder_bytes(const FuzzFolder *folder);

#endif
