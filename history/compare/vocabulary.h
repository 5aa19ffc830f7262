/* Names ops, their details and source lines alike in two recordings, which may come from different
 * releases of a compiler. A side is 0 for the first recording and 1 for the second. */
#ifndef HISTORY_COMPARE_VOCABULARY_H
#define HISTORY_COMPARE_VOCABULARY_H

#include "history/compare/align.h"
#include "history/store/cursor.h"
#include "history/store/steps.h"

typedef struct Vocabulary Vocabulary;

/* It reads the edits of both, and moves neither cursor. */
Vocabulary *vocabulary_new(History *const histories[2], HistoryCursor *const cursors[2]);
void vocabulary_free(Vocabulary *vocabulary);

typedef struct {
    /* Interned. An op that the second recording has under another dialect's name goes by that. */
    const char *name;
    AlignKey key;       /* the detail covers types and attributes, but for the next function's */
    uint64_t full_hash; /* with those too */
} VocabularyOp;

const VocabularyOp *vocabulary_op(Vocabulary *vocabulary, int side, const IrForm *form);
/* VocabularyOp.name for the ops that this side calls `name`. */
const char *vocabulary_name(Vocabulary *vocabulary, int side, const char *name);

/* Whether that property is part of a release's syntax: on this side every such op has it, with one
 * value, and on the other side none does. */
bool vocabulary_is_syntax(Vocabulary *vocabulary, int side, const IrForm *form, uint32_t property);

/* Equal for equal text, with aliases written out. */
uint64_t vocabulary_term(Vocabulary *vocabulary, int side, uint32_t term);

/* Source lines are numbered from 0, which stands for no line. A line that has moved in its file has
 * one number. IR that was stripped of its locations keeps its lines. Another op with no location is
 * on the line of the op around it, or else on a line that stands for its function. */
uint32_t vocabulary_line(Vocabulary *vocabulary, int side, const IrOp *op);
uint32_t vocabulary_line_at(Vocabulary *vocabulary, int side, HistoryLocation location);
/* Its `file` is "" if it is no line of a file. */
HistoryLocation vocabulary_location(const Vocabulary *vocabulary, uint32_t line);

/* Parts of a line have numbers among the lines too: its ops of one name, and its ties to another
 * line, where an op stands after, inside or on an operand from an op of that one. */
uint32_t vocabulary_ops_on(Vocabulary *vocabulary, uint32_t line, const char *name);
const char *vocabulary_ops_name(const Vocabulary *vocabulary, uint32_t ops);
uint32_t vocabulary_tie(Vocabulary *vocabulary, uint32_t line, uint32_t other);
uint32_t vocabulary_count(const Vocabulary *vocabulary);

typedef struct {
    enum { PART_LINE, PART_OPS, PART_TIE } kind;
    uint32_t line, other;
} VocabularyPart;

VocabularyPart vocabulary_part(const Vocabulary *vocabulary, uint32_t number);

static inline uint64_t vocabulary_mix(uint64_t hash, uint64_t number) {
    enum { ROTATION = 29 };
    hash = (hash ^ number) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> ROTATION);
}

#endif
