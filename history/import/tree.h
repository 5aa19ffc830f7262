/* The IR of a dump, as far as its layout shows it. A tree is parsed, matched with the one that it
 * replaces, and recorded as the edits between the two. */
#ifndef HISTORY_IMPORT_TREE_H
#define HISTORY_IMPORT_TREE_H

#include "history/import/text.h"

#define IMPORT_MODULE "builtin.module"

typedef struct ImportOp ImportOp;
typedef struct ImportBlock ImportBlock;
typedef struct ImportValue ImportValue;
typedef struct ImportPass ImportPass;

/* A result, an argument, or a block's label. */
struct ImportValue {
    const char *name; /* the log's, until recording gives it one for life; without "#1" */
    uint64_t stem;    /* a hash of the part of the name that is no counter */
    uint32_t id, type;
    uint64_t type_digest;
    uint32_t part, parts; /* its place in a group such as %r:2; no parts for a lone value */
    ImportOp *op;         /* for a result */
    ImportBlock *block;   /* for the others */
    ImportValue *twin;

    ImportValue *shadowed; /* while parsing: what the name means after `last_line` */
    uint32_t last_line;
};

struct ImportBlock {
    ImportValue label;
    ImportOp *parent, *first, *last;
    ImportBlock *next; /* in this region or the next; each region has at least one */
    ImportBlock *entry;
    uint32_t region, position;
    bool has_label;
    ImportValue **arguments;
    uint32_t argument_count;
    uint32_t last_line; /* of its region; set for an entry block */
};

typedef struct ImportPiece ImportPiece;

/* One line of an op's own text. */
struct ImportPiece {
    const ImportLine *line;
    const char *start;
    ImportPiece *next;
};

struct ImportOp {
    ImportBlock *block, *first_block;
    ImportOp *previous, *next;
    const char *name, *symbol; /* "" for no symbol */
    bool is_quoted;
    ImportValue *results;
    ImportValue **refs; /* operands, then successors */
    uint32_t result_count, operand_count, successor_count, region_count;
    IrSlice syntax; /* a NUL follows it */
    IrLocation location;
    uint64_t shape;     /* a hash of all its text but the names of values and blocks */
    uint64_t line_hash; /* of its first line as the log has it */
    uint32_t first_line, last_line;
    ImportPiece *pieces, *last_piece; /* they last as long as the dump */

    ImportOp *twin;
    uint32_t position; /* for whoever is walking it */
    uint32_t id, form;

    IrArena arena;       /* at the top of a dump: the memory of its tree */
    ImportPass *running; /* the pass that began on it, and whose result has not been seen */
    const char *folder;  /* of its last dump, in a tree of dumps */
    uint64_t last_dump;
};

/* Parses lines [first, last] of the dump, which hold one op. */
ImportOp *import_parse(ImportText *text, const ImportDump *dump, uint32_t first, uint32_t last);
/* The second half of import_parse: sets each op's syntax, refs, symbol, location and shape. */
void import_read_syntax(ImportText *text, ImportOp *top);
ImportValue *import_value_init(ImportValue *value, IrArena *arena, IrSlice name);
ImportValue **import_copy_values(IrArena *arena, const GPtrArray *values);
void import_tree_free(ImportOp *top);

/* Sets the twins of what `now` has kept of `old`. */
void import_match(ImportOp *old, ImportOp *now);
/* The share of their ops that read the same, from 0 to 1. */
double import_similarity(ImportOp *old, ImportOp *now);

/* Writes the edits that turn `old`, or nothing if that is NULL, into `now`. `now` must have been
 * matched with it and have taken its place. False if only locations changed. */
bool import_record(ImportSink *sink, ImportOp *old, ImportOp *now);
/* The first half of import_record: gives out nodes and names. */
void import_number(ImportSink *sink, ImportOp *now);

static inline ImportOp *import_parent(const ImportOp *op) {
    return op->block ? op->block->parent : NULL;
}

static inline bool import_is_module(const ImportOp *op) {
    return strcmp(op->name, IMPORT_MODULE) == 0;
}

/* Values are matched and named within the nearest such op. */
static inline bool import_is_scope(const ImportOp *op) {
    return *op->symbol || import_is_module(op);
}

/* The op after `op` in a pre-order walk of `top`, which goes into `op` if `enter`. */
ImportOp *import_walk(const ImportOp *top, const ImportOp *op, bool enter);

/* The ops inside `scope`, but not those inside another scope. */
GPtrArray *import_scope_ops(const ImportOp *scope);

#endif
