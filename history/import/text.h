/* Turns the types, attributes and locations of one dump into terms, with no dialect's help. */
#ifndef HISTORY_IMPORT_TEXT_H
#define HISTORY_IMPORT_TEXT_H

#include "history/import/dump.h"
#include "history/import/sink.h"

/* A polynomial hash, so that an alias can add that of its definition without being written out.
 * Text then has one digest whether it uses aliases, as a module's dump does, or not. */
typedef struct {
    uint64_t value, power;
} ImportDigest;

#define IMPORT_EMPTY_DIGEST ((ImportDigest){0, 1})

void import_digest_add(ImportDigest *digest, IrSlice text);

typedef struct ImportText ImportText;

/* `dump` must outlive the result. */
ImportText *import_text_new(ImportSink *sink, const ImportDump *dump);
void import_text_free(ImportText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportText, import_text_free)

/* The term of a type or an attribute, whose text it adds to `digest`. */
uint32_t import_text_term(ImportText *text, IrSlice source, ImportDigest *digest);

/* A term that prints as nothing and refers to all of the dump's resources, or 0. */
uint32_t import_text_resources(const ImportText *text);

/* The first file, line and column that `source`, a loc(...), names. */
IrLocation import_text_location(ImportText *text, IrSlice source);

/* These take text that ends with a NUL. */
const char *import_skip_word(const char *at);
/* The end of the brackets that open at `at`, or NULL if they hold a value or never close. */
const char *import_skip_brackets(const char *at);

#endif
