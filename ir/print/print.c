#include "ir/print/print.h"

#include "ir/escape.h"
#include "ir/print/aliases.h"

enum {
    SUMMARY_TERM_LIMIT = 60,
    MAX_EXTRA_INDENT = 200,
    /* Aliases nest, so writing them out can take exponential room. */
    MAX_EXPANDED_BYTES = 1 << 16,
    MAX_EXPANSIONS = 1 << 10,
    MAX_ALIASED_BYTES = 1 << 14,
};

/* A long text is not read if its start fills the room. */
static IrSlice text_up_to(IrTerms *terms, uint32_t term, size_t end, const GString *out) {
    IrSlice start = ir_slice(ir_term_start(terms, term));
    return start.size < ir_term_size(terms, term) && out->len + start.size <= end
               ? ir_term(terms, term)
               : start;
}

static void append_term(IrTerms *terms, uint32_t term, size_t end, unsigned *expansions,
                        GString *out, GArray *needs) {
    IrSlice rest = text_up_to(terms, term, end, out);
    for (IrToken token; out->len <= end && ir_token_next(&rest, &token);) {
        /* It stands for a weight, whose term has no holes. */
        if (token.kind == WIRE_HOLE_ATTRIBUTE && token.first < term)
            token = (IrToken){.text = text_up_to(terms, token.first, end, out)};
        if (token.kind == 0) {
            token.text.size = MIN(token.text.size - 1, end - out->len) + 1;
            ir_escape_append(out, token.text);
        } else if (token.kind == WIRE_HOLE_ALIAS && *expansions && token.second < term &&
                   ir_term_size(terms, token.second) < MAX_EXPANDED_BYTES) {
            --*expansions;
            append_term(terms, token.second, end, expansions, out, needs);
        } else {
            if (token.kind == WIRE_HOLE_ALIAS)
                ir_escape_append(out, ir_slice(ir_term_start(terms, token.first)));
            if (needs)
                g_array_append_val(needs, token);
        }
    }
}

/* Cuts the text of `term`, which begins at `start`, if it is longer than a `limit` other than 0. */
static void shorten(IrTerms *terms, uint32_t term, size_t limit, GString *out, size_t start) {
    if (!limit || out->len - start <= limit)
        return;
    const char *valid_end;
    g_utf8_validate_len(out->str + start, limit * 3 / 4, &valid_end);
    g_string_truncate(out, (size_t)(valid_end - out->str));
    g_autofree char *size = g_format_size(ir_term_size(terms, term));
    g_string_append(out, "...[");
    /* g_format_size uses a no-break space, which an ASCII terminal lacks. */
    for (const char *at = size; *at; at++)
        if (g_ascii_isgraph(*at))
            g_string_append_c(out, *at);
    g_string_append_c(out, ']');
}

void ir_print_term(IrTerms *terms, uint32_t term, size_t limit, bool expand, GString *out,
                   GArray *needs) {
    size_t start = out->len;
    unsigned expansions = expand ? MAX_EXPANSIONS : 0;
    append_term(terms, term, limit ? start + limit : SIZE_MAX - 1, &expansions, out, needs);
    shorten(terms, term, limit, out, start);
}

typedef struct {
    const Ir *ir;
    const IrStyle *style;
    IrRows *rows;
    IrRow row;
    const IrOp *op; /* whose text is being printed: the row's op, or one nested in its syntax */
    uint32_t indent;
    bool expand, spelt_out;
} Printer;

static void start_row(Printer *printer, uint32_t extra_indent) {
    printer->row.indent = printer->indent + MIN(extra_indent, (uint32_t)MAX_EXTRA_INDENT);
    printer->row.start = printer->rows->text->len;
    printer->row.first_span = printer->rows->spans->len;
}

static void end_row(Printer *printer) {
    printer->row.end = printer->rows->text->len;
    printer->row.end_span = printer->rows->spans->len;
    g_array_append_val(printer->rows->rows, printer->row);
}

static void put(Printer *printer, const char *text) {
    ir_escape_append(printer->rows->text, ir_slice(text));
}

static void put_escaped(Printer *printer, IrSlice text) {
    ir_escape_append(printer->rows->text, text);
}

static void put_separator(Printer *printer, uint32_t index) {
    if (index)
        put(printer, ", ");
}

static size_t position(const Printer *printer) {
    return printer->rows->text->len;
}

static void end_span(Printer *printer, size_t start, IrSpanKind kind, uint32_t id,
                     int32_t operand) {
    IrSpan span = {kind, id, operand, start, position(printer)};
    g_array_append_val(printer->rows->spans, span);
}

static void append_name(const Ir *ir, uint32_t node, GString *out) {
    const IrValue *value = ir_referenced_value(ir, node);
    const IrBlock *block = value ? NULL : ir_referenced_block(ir, node);
    if (value || block) {
        g_string_append_c(out, value ? '%' : '^');
        ir_escape_append(out, ir_slice(value ? value->name : block->name));
    } else {
        g_string_append(out, node ? "<<UNKNOWN>>" : "<<NULL>>");
    }
}

static void put_name(Printer *printer, uint32_t node, IrSpanKind kind, int32_t operand) {
    size_t start = position(printer);
    append_name(printer->ir, node, printer->rows->text);
    end_span(printer, start, kind, node, operand);
}

static void put_term(Printer *printer, uint32_t term, IrSpanKind kind) {
    size_t start = position(printer);
    IrTerms *terms = ir_terms(printer->ir);
    IrRows *rows = printer->rows;
    size_t limit = printer->expand || kind == IR_SPAN_SYMBOL ? 0 : printer->style->term_limit;
    if (limit && printer->style->alias_limit && ir_term_size(terms, term) <= MAX_ALIASED_BYTES) {
        ir_print_term(terms, term, 0, false, rows->text, rows->needs);
        ir_aliases_apply(rows->text, start, printer->style->alias_limit);
        shorten(terms, term, limit, rows->text, start);
    } else {
        ir_print_term(terms, term, limit, printer->expand || printer->spelt_out, rows->text,
                      rows->needs);
    }
    if (kind == IR_SPAN_ATTRIBUTE && printer->rows->text->str[start] == '@')
        kind = IR_SPAN_SYMBOL;
    end_span(printer, start, kind, term, -1);
}

static bool is_named_null(const Printer *printer, uint32_t index) {
    return printer->style->names_null && index < printer->op->form->operand_count &&
           !printer->op->refs[index];
}

static void put_operand(Printer *printer, uint32_t index) {
    const IrOp *op = printer->op;
    if (is_named_null(printer, index)) {
        put(printer, IR_NULL_NAME);
        return;
    }
    put_name(printer, index < op->form->operand_count ? op->refs[index] : 0, IR_SPAN_USE,
             op->node.id == printer->row.node ? (int32_t)index : -1);
}

static void put_successor(Printer *printer, uint32_t index) {
    const IrOp *op = printer->op;
    put_name(printer, index < op->form->successor_count ? ir_op_successor(op, index) : 0,
             IR_SPAN_BLOCK, -1);
}

static void put_results(Printer *printer) {
    const IrOp *op = printer->op;
    uint32_t count = op->form->result_count;
    for (uint32_t first = 0, end; first < count; first = end) {
        const char *name = op->results[first].name;
        size_t stem = strcspn(name, "#");
        end = first + 1;
        while (name[stem] && end < count && strncmp(op->results[end].name, name, stem + 1) == 0)
            end++;
        put_separator(printer, first);
        size_t start = position(printer);
        put(printer, "%");
        put_escaped(printer, (IrSlice){name, stem});
        if (name[stem])
            g_string_append_printf(printer->rows->text, ":%u", end - first);
        end_span(printer, start, IR_SPAN_DEFINITION, op->results[first].node.id, -1);
    }
    if (count)
        put(printer, " = ");
}

static void put_dictionary(Printer *printer, const char *open, const IrNamedTerm *entries,
                           uint32_t count, const char *close) {
    if (count == 0)
        return;
    put(printer, open);
    for (uint32_t i = 0; i < count; i++) {
        put_separator(printer, i);
        put_escaped(printer, ir_term(ir_terms(printer->ir), entries[i].name));
        if (entries[i].value) {
            put(printer, " = ");
            put_term(printer, entries[i].value, IR_SPAN_ATTRIBUTE);
        }
    }
    put(printer, close);
}

static void put_types(Printer *printer, const uint32_t *types, uint32_t count, bool wrapped) {
    put(printer, wrapped ? "(" : "");
    for (uint32_t i = 0; i < count; i++) {
        put_separator(printer, i);
        if (types == printer->op->form->operand_types && is_named_null(printer, i))
            put(printer, "none");
        else
            put_term(printer, types[i], IR_SPAN_TYPE);
    }
    put(printer, wrapped ? ")" : "");
}

static void put_quoted_name(Printer *printer) {
    size_t start = position(printer);
    put(printer, "\"");
    for (const char *rest = printer->op->form->name; *rest;) {
        size_t plain = strcspn(rest, "\"\\");
        put_escaped(printer, (IrSlice){rest, plain});
        rest += plain;
        if (*rest)
            put(printer, *rest++ == '"' ? "\\22" : "\\\\");
    }
    put(printer, "\"");
    end_span(printer, start, IR_SPAN_OP_NAME, printer->op->node.id, -1);
}

static void put_generic_head(Printer *printer) {
    const IrForm *form = printer->op->form;
    put_quoted_name(printer);
    put(printer, "(");
    for (uint32_t i = 0; i < form->operand_count; i++) {
        put_separator(printer, i);
        put_operand(printer, i);
    }
    put(printer, ")");
    for (uint32_t i = 0; i < form->successor_count; i++) {
        put(printer, i ? ", " : "[");
        put_successor(printer, i);
    }
    put(printer, form->successor_count ? "]" : "");
    put_dictionary(printer, " <{", form->properties, form->property_count, "}>");
    if (form->opaque_properties) {
        put(printer, " <");
        put_term(printer, form->opaque_properties, IR_SPAN_ATTRIBUTE);
        put(printer, ">");
    }
}

static void put_generic_piece(Printer *printer, uint32_t piece) {
    const IrForm *form = printer->op->form;
    if (piece == 0)
        put_generic_head(printer);
    if (piece < form->region_count) {
        put(printer, piece ? ", " : " (");
        return;
    }
    put(printer, piece ? ")" : "");
    put_dictionary(printer, " {", form->attributes, form->attribute_count, "}");
    put(printer, " : ");
    put_types(printer, form->operand_types, form->operand_count, true);
    put(printer, " -> ");
    put_types(printer, form->result_types, form->result_count,
              form->result_count != 1 ||
                  *ir_term_start(ir_terms(printer->ir), form->result_types[0]) == '(');
}

const char *ir_print_custom_name(const IrStyle *style, const IrOp *op) {
    const char *name = op->form->name;
    const IrOp *parent = ir_op_parent(op);
    const char *dialect = parent ? parent->form->default_dialect : "builtin";
    size_t length = *dialect == *name ? strlen(dialect) : 0;
    bool is_default = length && strncmp(name, dialect, length) == 0 && name[length] == '.' &&
                      !strchr(name + length + 1, '.') &&
                      !(parent && ir_style_is_generic(style, parent));
    return is_default ? name + length + 1 : name;
}

static void put_custom_name(Printer *printer) {
    const char *name = printer->spelt_out ? printer->op->form->name
                                          : ir_print_custom_name(printer->style, printer->op);
    size_t start = position(printer);
    put_escaped(printer, ir_slice(name));
    end_span(printer, start, IR_SPAN_OP_NAME, printer->op->node.id, -1);
}

static void put_argument(Printer *printer, uint32_t region, uint32_t index) {
    const IrOp *op = printer->op;
    const IrBlock *entry = region < op->form->region_count ? op->regions[region].first : NULL;
    put_name(printer, entry && index < entry->argument_count ? entry->arguments[index]->node.id : 0,
             IR_SPAN_DEFINITION, -1);
}

static void put_custom_piece(Printer *printer, uint32_t piece);

static void put_nested_op(Printer *printer, uint32_t id, bool generic) {
    const IrOp *outer = printer->op;
    const IrOp *op = ir_op(printer->ir, id);
    if (!op || ir_op_parent(op) != outer || op->form->region_count) {
        put(printer, "<<UNKNOWN>>");
        return;
    }
    printer->op = op;
    if (generic || ir_style_is_generic(printer->style, op))
        put_generic_piece(printer, 0);
    else
        put_custom_piece(printer, 0);
    printer->op = outer;
}

static void put_token(Printer *printer, const IrToken *token) {
    switch (token->kind) {
    case WIRE_HOLE_OPERAND:
        put_operand(printer, token->first);
        break;
    case WIRE_HOLE_RESULT:
        put_name(printer, printer->op->node.id + 1 + token->first, IR_SPAN_USE, -1);
        break;
    case WIRE_HOLE_ARGUMENT:
        put_argument(printer, token->first, token->second);
        break;
    case WIRE_HOLE_VALUE:
        put_name(printer, token->first, IR_SPAN_USE, -1);
        break;
    case WIRE_HOLE_SUCCESSOR:
        put_successor(printer, token->first);
        break;
    case WIRE_HOLE_TYPE:
        put_term(printer, token->first, IR_SPAN_TYPE);
        break;
    case WIRE_HOLE_ATTRIBUTE:
        put_term(printer, token->first, IR_SPAN_ATTRIBUTE);
        break;
    case WIRE_HOLE_SYMBOL:
        put_term(printer, token->first, IR_SPAN_SYMBOL);
        break;
    case WIRE_HOLE_NEWLINE:
        end_row(printer);
        start_row(printer, token->first);
        break;
    case WIRE_HOLE_NESTED_OP:
        put_nested_op(printer, token->first, token->second);
        break;
    default:
        put_escaped(printer, token->text);
    }
}

static void put_custom_piece(Printer *printer, uint32_t piece) {
    const IrForm *form = printer->op->form;
    if (piece == 0)
        (form->traits & WIRE_TRAIT_QUOTED_NAME ? put_quoted_name : put_custom_name)(printer);
    uint32_t end =
        piece < form->syntax_region_count ? form->syntax_regions[piece] : form->syntax_length;
    for (uint32_t i = piece ? form->syntax_regions[piece - 1] + 1 : 0; i < end; i++)
        put_token(printer, &form->syntax[i]);
}

static void put_conversion_mark(Printer *printer) {
    const IrOp *op = printer->op;
    if (!(op->flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED)))
        return;
    size_t start = position(printer);
    put(printer, op->flags & WIRE_OP_ERASED ? "  // marked erased" : "  // marked replaced");
    for (uint32_t i = 0, shown = 0; i < op->form->result_count; i++) {
        if (op->results[i].replacement) {
            put(printer, shown++ ? ", " : " by ");
            append_name(printer->ir, op->results[i].replacement, printer->rows->text);
        }
    }
    end_span(printer, start, IR_SPAN_COMMENT, op->node.id, -1);
}

static uint32_t region_flags(const IrStyle *style, const IrRegion *region) {
    int64_t piece = ir_style_region_piece(style, region);
    uint32_t flags = UINT32_MAX;
    if (piece >= 0)
        ir_style_region(style, region->op, (uint32_t)piece, &flags);
    return flags;
}

static bool is_implicit_terminator(const IrStyle *style, const IrOp *op) {
    return !op->next && op->block && !op->block->previous && ir_op_has(op, WIRE_TRAIT_TERMINATOR) &&
           !(region_flags(style, op->block->region) & WIRE_REGION_TERMINATOR) &&
           !(op->flags & WIRE_OP_INVALID) && !ir_set_has(style->revealed, op->node.id);
}

static void print_op(Printer *printer, uint32_t piece, bool folded) {
    const IrOp *op = printer->op;
    uint32_t regions = ir_style_region_count(printer->style, op);
    bool generic = ir_style_is_generic(printer->style, op);
    start_row(printer, 0);
    if (piece == 0)
        put_results(printer);
    for (uint32_t i = piece; i <= (folded ? regions : piece); i++) {
        put(printer, i ? "}" : "");
        (generic ? put_generic_piece : put_custom_piece)(printer, i);
        if (i < regions)
            put(printer, folded ? "{..." : "{");
    }
    if (piece == 0)
        put_conversion_mark(printer);
    end_row(printer);
}

static void print_label(Printer *printer, const IrBlock *block) {
    uint32_t flags = region_flags(printer->style, block->region);
    if (!block->previous && !(block->region->op->flags & WIRE_OP_INVALID) &&
        !((flags & WIRE_REGION_ENTRY_ARGUMENTS) && block->argument_count) &&
        !((flags & WIRE_REGION_EMPTY_BLOCK) && !block->first))
        return;
    start_row(printer, 0);
    put_name(printer, block->node.id, IR_SPAN_BLOCK, -1);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        put(printer, i ? ", " : "(");
        put_name(printer, block->arguments[i]->node.id, IR_SPAN_DEFINITION, -1);
        put(printer, ": ");
        put_term(printer, block->arguments[i]->type, IR_SPAN_TYPE);
    }
    put(printer, block->argument_count ? "):" : ":");
    end_row(printer);
}

void ir_print_place(const Ir *ir, const IrStyle *style, IrPlace place, IrRows *rows) {
    Printer printer = {.ir = ir, .style = style, .rows = rows, .op = place.op};
    if (!place.op) {
        printer.row.node = place.block->node.id;
        printer.indent = (place.depth - 1) * IR_INDENT;
        print_label(&printer, place.block);
    } else if (place.op->form->region_count || !is_implicit_terminator(style, place.op)) {
        printer.row = (IrRow){.node = place.op->node.id, .piece = place.piece};
        printer.indent = place.depth * IR_INDENT;
        printer.expand = ir_set_has(style->expanded, place.op->node.id);
        print_op(&printer, place.piece, ir_style_is_folded(style, place.op));
    }
}

const char *ir_print_op_line(const Ir *ir, const IrOp *op, size_t limit, bool spelt_out,
                             IrRows *rows) {
    ir_rows_clear(rows);
    IrStyle style = {.term_limit = limit};
    Printer printer = {.ir = ir, .style = &style, .rows = rows, .op = op, .spelt_out = spelt_out};
    print_op(&printer, 0, true);
    if (rows->rows->len == 1)
        return rows->text->str;
    size_t start = rows->text->len;
    for (guint i = 0; i < rows->rows->len; i++) {
        g_string_append(rows->text, i ? " " : "");
        IrSlice text = ir_row_text(rows, ir_row(rows, i));
        g_string_append_len(rows->text, text.data, (gssize)text.size);
    }
    return rows->text->str + start;
}

char *ir_print_op_summary(const Ir *ir, const IrOp *op) {
    g_autoptr(IrRows) rows = ir_rows_new();
    return g_strdup(ir_print_op_line(ir, op, SUMMARY_TERM_LIMIT, false, rows));
}

char *ir_print_name(const Ir *ir, uint32_t node) {
    GString *name = g_string_new("");
    append_name(ir, node, name);
    return g_string_free(name, FALSE);
}
