/* Reads and writes the edits that make up a step or a keyframe. ir/wire.h has the layout. */
#ifndef IR_EDIT_H
#define IR_EDIT_H

#include "ir/guesses.h"
#include "ir/wire.h"

typedef struct {
    uint32_t file, line, column; /* the file is a term; 0 when the location names none */
    uint32_t text;               /* a term, when the location says more than those three */
} IrLocation;

typedef struct {
    uint32_t born, touched; /* the steps that inserted the op and last changed or moved it */
    uint32_t reorders;      /* how often it moved within a block, which its parent cannot show */
} IrStamp;

typedef struct {
    uint32_t node, type;
    IrSlice name;
} IrEditValue;

typedef struct {
    bool edits_op, edits_block; /* what its node is, if it changes the IR's structure or meaning */
    bool has_place;             /* it sets `parent` and `after`, and for a block `region` */
    bool has_state;             /* `form`, `flags`, `location` and `refs` */
    bool has_results, has_arguments; /* what `values` holds */
} IrEditKind;

/* For the kind of an edit that was read. */
const IrEditKind *ir_edit_kind(WireEdit kind);

/* Not a rename, nor one of the edits that only annotate the IR. */
static inline bool ir_edit_is_change(WireEdit kind) {
    return ir_edit_kind(kind)->edits_op || ir_edit_kind(kind)->edits_block;
}

/* Only the fields that ir/wire.h lists for the kind are set. */
typedef struct {
    WireEdit kind;
    uint32_t node;
    uint32_t parent, after, last, region;
    uint32_t operand, value; /* WIRE_EDIT_OP_OPERAND */
    uint32_t form, flags, type;
    IrLocation location;
    IrSlice name;
    IrStamp stamp;
    uint32_t operand_count, successor_count;
    const uint32_t *refs; /* operands, then successors; WIRE_EDIT_REPLACE has operands only */
    uint32_t value_count;
    const IrEditValue *values; /* an inserted op's results (names only), or a block's arguments */
} IrEdit;

/* One step's edits: as on the wire, or written against `guesses`, which reading them updates. */
typedef struct {
    IrSlice bytes;
    IrGuesses *guesses;
} IrEdits;

typedef struct {
    uint32_t node, parent, line;
    IrGuesses *guesses; /* NULL for the wire's form */
} IrEditBase;

/* Room to spell a name that was written as a stem and a counter. */
typedef struct {
    char text[24];
} IrEditName;

typedef struct {
    IrReader bytes;
    IrEditBase base;
    GArray *refs, *values, *value_names;
    IrEditName name;
} IrEditReader;

void ir_edit_reader_init(IrEditReader *reader);
void ir_edit_reader_clear(IrEditReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IrEditReader, ir_edit_reader_clear)

/* Starts on one step's edits. */
void ir_edit_reader_open(IrEditReader *reader, IrEdits edits);
/* The same for the wire's form. */
void ir_edit_reader_start(IrEditReader *reader, IrSlice edits);

/* False at the end, or when reader->bytes.failed. The edit lasts until the next call. */
bool ir_edit_next(IrEditReader *reader, IrEdit *edit);

/* The numbers of `base` are zeroed at the start of each step. */
void ir_edit_write(GString *out, IrEditBase *base, const IrEdit *edit);

/* Appends all that the reader has left, as one name, written against `guesses` unless that is
 * NULL. False if an edit is malformed; `out` is then as it was. */
bool ir_edits_copy(IrEditReader *reader, GString *out, IrGuesses *guesses);

#endif
