#include "history/import/stream.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };

struct ImportStream {
    int file;
    struct archive *archive;
    IrDecoder decoder;
    GString *text;
    size_t taken;       /* of `text` */
    size_t blank_lines; /* that were taken, and are yet to be given out */
    bool has_ended;
    char *problem;
};

const char *import_stream_name(const char *path) {
    return g_str_equal(path, "-") ? "standard input" : path;
}

static const char *archive_problem(struct archive *archive) {
    const char *message =
        archive_errno(archive) == EISDIR ? g_strerror(EISDIR) : archive_error_string(archive);
    return message ? message : "its compressed data is cut short or damaged";
}

/* Tar and zip are known only so that they are not taken for a log. */
static bool open_archive(ImportStream *stream, const char *name, GError **error) {
    struct archive *archive = stream->archive = archive_read_new();
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    struct archive_entry *entry;
    int status = archive_read_open_fd(archive, stream->file, BLOCK_BYTES);
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(archive, &entry);
    stream->has_ended = status == ARCHIVE_EOF;
    if (status < ARCHIVE_WARN)
        return error_set(error, ERROR_FOREIGN, "%s: %s", name, archive_problem(archive));
    if (!stream->has_ended && archive_format(archive) != ARCHIVE_FORMAT_RAW)
        return error_set(error, ERROR_FOREIGN, "%s is a zip or tar archive: unpack it first", name);
    return true;
}

ImportStream *import_stream_open(const char *path, GError **error) {
    int file = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        error_set(error, ERROR_FILE, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(ImportStream) stream = g_new(ImportStream, 1);
    *stream = (ImportStream){.file = file, .text = g_string_new("")};
    return open_archive(stream, import_stream_name(path), error) ? g_steal_pointer(&stream) : NULL;
}

void import_stream_free(ImportStream *stream) {
    if (!stream)
        return;
    archive_read_free(stream->archive);
    close(stream->file);
    ir_decoder_clear(&stream->decoder);
    g_string_free(stream->text, TRUE);
    g_free(stream->problem);
    g_free(stream);
}

const char *import_stream_problem(const ImportStream *stream) {
    return stream->problem;
}

const IrDecoder *import_stream_decoder(const ImportStream *stream) {
    return &stream->decoder;
}

static bool refill(ImportStream *stream) {
    g_string_truncate(stream->text, 0);
    stream->taken = 0;
    while (!stream->text->len && !stream->has_ended) {
        const void *block;
        size_t size;
        la_int64_t offset;
        int status = archive_read_data_block(stream->archive, &block, &size, &offset);
        stream->has_ended = status != ARCHIVE_OK;
        if (stream->has_ended && status != ARCHIVE_EOF)
            stream->problem = g_strdup(archive_problem(stream->archive));
        ir_decode(&stream->decoder, stream->has_ended ? ir_slice("") : (IrSlice){block, size},
                  stream->has_ended, stream->text);
    }
    return stream->text->len > 0;
}

static bool has_text(ImportStream *stream) {
    return stream->taken < stream->text->len || refill(stream);
}

/* A terminal may have added its own CR to a CRLF. */
static void skip_line_end(ImportStream *stream) {
    size_t returns = 0;
    for (; has_text(stream) && stream->text->str[stream->taken] == '\r'; stream->taken++)
        returns++;
    if (has_text(stream) && stream->text->str[stream->taken] == '\n')
        stream->taken++;
    else
        stream->blank_lines = returns - 1;
}

bool import_stream_line(ImportStream *stream, GString *line) {
    g_string_assign(line, stream->blank_lines ? "\n" : "");
    if (stream->blank_lines) {
        stream->blank_lines--;
        return true;
    }
    while (has_text(stream)) {
        const char *at = stream->text->str + stream->taken;
        size_t size = MAX(strcspn(at, "\r\n"), *at == '\0');
        if (size == 0) {
            skip_line_end(stream);
            g_string_append_c(line, '\n');
            break;
        }
        g_string_append_len(line, at, (gssize)size);
        stream->taken += size;
    }
    return line->len > 0;
}
