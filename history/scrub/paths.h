/* Takes local paths out of text. A file that the recording names keeps its base name, as in
 * "folder2/kernel.py". Any other path becomes "path1". One path always gives the same text. */
#ifndef HISTORY_SCRUB_PATHS_H
#define HISTORY_SCRUB_PATHS_H

#include "ir/bytes.h"

typedef struct ScrubPaths ScrubPaths;

ScrubPaths *scrub_paths_new(void);
void scrub_paths_free(ScrubPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScrubPaths, scrub_paths_free)

/* A path that was added is found in text whatever it holds, spaces too, and so is any below its
 * folders. The first returns what the file becomes, which lasts as long as `paths`. */
const char *scrub_paths_add_file(ScrubPaths *paths, const char *file);
void scrub_paths_add_folder(ScrubPaths *paths, const char *folder);

/* What the added file became, or NULL. */
const char *scrub_paths_file(const ScrubPaths *paths, const char *text);
/* What all of them became, in order. */
GStrv scrub_paths_files(const ScrubPaths *paths);

/* Appends `text` with its paths replaced. If `is_whole`, it is a string or a word of a command,
 * so a path that starts it runs to its end. Returns whether it had a path. */
bool scrub_paths_append(ScrubPaths *paths, IrSlice text, bool is_whole, GString *out);

#endif
