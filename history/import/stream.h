/* A file's lines in UTF-8, whether or not it is compressed or in UTF-16. */
#ifndef HISTORY_IMPORT_STREAM_H
#define HISTORY_IMPORT_STREAM_H

#include "ir/decode.h"

typedef struct ImportStream ImportStream;

/* "-" is standard input. `path` must outlive the result. */
ImportStream *import_stream_open(const char *path, GError **error);
void import_stream_free(ImportStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportStream, import_stream_free)

/* Sets `line` to the next one, with "\n" for its LF, CRLF or CR. False at the end. */
bool import_stream_line(ImportStream *stream, GString *line);

/* Why the lines ended before the file did, or NULL. */
const char *import_stream_problem(const ImportStream *stream);

/* It knows the encoding, and what was not valid in it so far. */
const IrDecoder *import_stream_decoder(const ImportStream *stream);

/* `path` as a message names it. */
const char *import_stream_name(const char *path);

#endif
