#include "ir/print/stencils.h"

#include "ir/escape.h"
#include "ir/print/print.h"

enum { STENCILS = 512, MAX_TEXT = 220, MAX_HOLES = 12, MAX_NAME = 32, RESULT = UINT8_MAX };

typedef struct {
    uint8_t at;  /* in the text */
    uint8_t ref; /* an index of the op's refs, or RESULT */
} Hole;

typedef struct {
    const IrForm *form;
    uint8_t size, hole_count;
    Hole holes[MAX_HOLES];
    char text[MAX_TEXT];
} Stencil;

struct IrStencils {
    const Ir *ir;
    const IrStyle *style;
    Stencil slots[STENCILS];
};

IrStencils *ir_stencils_new(const Ir *ir, const IrStyle *style) {
    IrStencils *stencils = g_new0(IrStencils, 1);
    stencils->ir = ir;
    stencils->style = style;
    return stencils;
}

/* Whether the op's line depends on nothing but its slot and its names. The last op of an entry
 * block may be an implicit terminator. */
static bool is_ordinary(const IrOp *op) {
    return op && op->block && !op->flags && !op->form->region_count &&
           op->form->result_count <= 1 && (op->next || op->block->previous);
}

static size_t slot_of(const IrStencils *stencils, const IrOp *op) {
    bool is_short = ir_print_custom_name(stencils->style, op) != op->form->name;
    return ((2 * (size_t)op->form->term) + is_short) % STENCILS;
}

/* The name of a group's member, "r#0", is not printed as it is where it is defined. */
static bool has_lone_result(const IrOp *op) {
    return op->form->result_count == 1 && !strchr(op->results[0].name, '#');
}

/* What a span of a name stands for in every op of the form, or -1 if that cannot be told. */
static int ref_of(const IrOp *op, const IrSpan *span) {
    const IrForm *form = op->form;
    if (span->kind == IR_SPAN_DEFINITION)
        return has_lone_result(op) && span->id == op->results[0].node.id ? RESULT : -1;
    if (span->kind == IR_SPAN_USE)
        return (uint32_t)span->operand < form->operand_count ? span->operand : -1;
    int found = -1;
    for (uint32_t i = 0; i < form->successor_count; i++) {
        if (ir_op_successor(op, i) != span->id)
            continue;
        if (found >= 0)
            return -1;
        found = (int)(form->operand_count + i);
    }
    return found;
}

static bool add_text(Stencil *stencil, const IrRows *rows, size_t start, size_t end) {
    if (end - start > (size_t)MAX_TEXT - stencil->size)
        return false;
    memcpy(stencil->text + stencil->size, rows->text->str + start, end - start);
    stencil->size += (uint8_t)(end - start);
    return true;
}

void ir_stencils_learn(IrStencils *stencils, IrPlace place, const IrRows *rows) {
    const IrOp *op = place.op;
    if (!is_ordinary(op) || rows->rows->len != 1)
        return;
    size_t ref_count = (size_t)op->form->operand_count + op->form->successor_count;
    for (size_t i = 0; i < ref_count; i++)
        if (i == MAX_HOLES || !op->refs[i])
            return;
    Stencil stencil = {.form = op->form};
    size_t copied = 0;
    for (guint i = 0; i < rows->spans->len; i++) {
        const IrSpan *span = &g_array_index(rows->spans, IrSpan, i);
        if (span->kind != IR_SPAN_DEFINITION && span->kind != IR_SPAN_USE &&
            span->kind != IR_SPAN_BLOCK)
            continue;
        int ref = ref_of(op, span);
        if (ref < 0 || stencil.hole_count == MAX_HOLES ||
            !add_text(&stencil, rows, copied, span->start))
            return;
        stencil.holes[stencil.hole_count++] = (Hole){stencil.size, (uint8_t)ref};
        copied = span->end;
    }
    if (add_text(&stencil, rows, copied, rows->text->len))
        stencils->slots[slot_of(stencils, op)] = stencil;
}

/* Returns the end of what it wrote, or NULL for a name that needs the printer. */
static char *write_name(const Ir *ir, const IrOp *op, uint8_t ref, char *at) {
    const IrValue *value = ref == RESULT ? op->results : ir_referenced_value(ir, op->refs[ref]);
    const IrBlock *block = value ? NULL : ir_referenced_block(ir, op->refs[ref]);
    if (!value && !block)
        return NULL;
    const char *end = at + MAX_NAME;
    *at++ = value ? '%' : '^';
    for (const char *name = value ? value->name : block->name; *name; name++) {
        if (at == end || !ir_is_plain(*name) || (*name == '#' && ref == RESULT))
            return NULL;
        *at++ = *name;
    }
    return at;
}

bool ir_stencils_print(const IrStencils *stencils, IrPlace place, GString *out) {
    const IrOp *op = place.op;
    const Stencil *stencil = is_ordinary(op) ? &stencils->slots[slot_of(stencils, op)] : NULL;
    if (!stencil || stencil->form != op->form)
        return false;
    size_t start = out->len;
    size_t indent = (size_t)place.depth * IR_INDENT;
    g_string_set_size(out, start + indent + stencil->size +
                               (stencil->hole_count * (size_t)MAX_NAME) + 1);
    char *at = (char *)memset(out->str + start, ' ', indent) + indent;
    size_t copied = 0;
    for (const Hole *hole = stencil->holes; at && hole < stencil->holes + stencil->hole_count;
         hole++) {
        at = mempcpy(at, stencil->text + copied, hole->at - copied);
        at = write_name(stencils->ir, op, hole->ref, at);
        copied = hole->at;
    }
    if (at) {
        at = mempcpy(at, stencil->text + copied, stencil->size - copied);
        *at++ = '\n';
    }
    g_string_truncate(out, at ? (size_t)(at - out->str) : start);
    return at != NULL;
}
