/* A log in sections, each from one dump's heading to the next, in plain lines with no margin. */
#ifndef HISTORY_IMPORT_SECTION_H
#define HISTORY_IMPORT_SECTION_H

#include "history/import/dump.h"
#include "history/import/stream.h"

typedef struct {
    const char *text;
    uint64_t number;
    size_t width; /* in the file, with its margin */
    bool is_heading;
} ImportLogLine;

typedef struct {
    ImportStream *stream;
    GArray *lines; /* ImportLogLine; the first section also has those before its heading */
    guint next;    /* of `lines` */
    IrArena arena;
    GString *raw, *plain; /* the last line that was read */
    uint64_t line_count;
    size_t widest;
    bool has_next_heading, ends_inside_line;
} ImportSection;

void import_section_init(ImportSection *section, ImportStream *stream);
void import_section_clear(ImportSection *section);

/* Moves on to the next section. False at the log's end. */
bool import_section_read(ImportSection *section);

/* A line to come, or NULL past the section's end. */
const ImportLogLine *import_section_line(const ImportSection *section, guint ahead);
/* Its text, but NULL for a heading too. */
const char *import_section_peek(const ImportSection *section, guint ahead);

/* Whether nothing follows the lines that were taken, not even a new line. */
bool import_section_is_cut_short(const ImportSection *section);

/* Moves the next line to `output`, or all the lines of the diagnostic that it starts. */
void import_section_take_output(ImportSection *section, ImportOutput *output);
bool import_is_diagnostic(const char *line);

#endif
