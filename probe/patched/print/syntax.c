#include "probe/patched/print/terms.h"

/* What MLIR prints for a region that it skips, and for a block that it has not named. */
static const char REGION_TEXT[] = "{...}";
static const char SUCCESSOR_TEXT[] = "INVALIDBLOCK";

typedef struct {
    size_t position;
    WireHole kind;
    uint32_t index;
    int64_t flags;
} Mark;

/* The op that is being printed. */
static struct {
    Operation *op;
    GArray *marks;
    bool is_expressible;
} printing;

static bool is_printing(void) {
    return text_is_printing() && printing.op;
}

static bool on_region(void *const *arguments) {
    if (!is_printing())
        return false;
    const Region *region = arguments[1];
    uint32_t index = 0;
    while (index < printing.op->region_count && op_region(printing.op, index) != region)
        index++;
    printing.is_expressible &= index < printing.op->region_count;
    Mark mark = {text_so_far().size, WIRE_HOLE_REGION, index,
                 (is_true((uintptr_t)arguments[2]) ? WIRE_REGION_ENTRY_ARGUMENTS : 0) |
                     (is_true((uintptr_t)arguments[3]) ? WIRE_REGION_TERMINATOR : 0) |
                     (is_true((uintptr_t)arguments[4]) ? WIRE_REGION_EMPTY_BLOCK : 0)};
    g_array_append_val(printing.marks, mark);
    return false;
}

static bool on_successor(void *const *arguments) {
    for (uint32_t i = 0; is_printing() && i < printing.op->successor_count; i++) {
        if (op_successor(printing.op, i) == arguments[1]) {
            Mark mark = {text_so_far().size, WIRE_HOLE_SUCCESSOR, i, -1};
            g_array_append_val(printing.marks, mark);
            break;
        }
    }
    return false;
}

/* Here a value has one name for life. */
static bool on_shadowing(void *const *arguments G_GNUC_UNUSED) {
    if (!is_printing())
        return false;
    printing.is_expressible = false;
    return true;
}

void syntax_hook(void) {
    printing.marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    for (Symbol symbol = SYMBOL_printRegion; symbol <= SYMBOL_printRegionThunk; symbol++)
        library_observe(symbol, on_region);
    for (Symbol symbol = SYMBOL_printSuccessor; symbol <= SYMBOL_printSuccessorUsesThunk; symbol++)
        library_observe(symbol, on_successor);
    for (Symbol symbol = SYMBOL_shadowArguments; symbol <= SYMBOL_shadowArgumentsThunk; symbol++)
        library_observe(symbol, on_shadowing);
}

typedef struct {
    WireHole kind; /* 0 for a value that is only named */
    uint32_t first;
    int64_t second;
} Hole;

/* Kept from one op to the next, for its memory. */
typedef struct {
    ValueList named; /* what the printer names. The first result of an op names them all */
    LIST(Hole) holes;
    Map places; /* by value: its index in `holes`, plus 1 */
} Values;

static Hole *hole_of(Values *values, ValueRef value, bool is_named) {
    MapEntry *place = map_put(&values->places, (uintptr_t)value);
    if (!place->number) {
        LIST_ADD(values->holes, (Hole){0});
        place->number = values->holes.count;
        if (is_named)
            LIST_ADD(values->named, value);
    }
    return &values->holes.items[place->number - 1];
}

static void add_value(Values *values, ValueRef value, Hole hole) {
    hole_of(values, value_op(value) ? op_result(value_op(value), 0) : value, true);
    Hole *known = hole_of(values, value, false);
    *known = known->kind ? *known : hole;
}

static void list_values(Values *values, Operation *op) {
    values->named.count = values->holes.count = 0;
    map_clear(&values->places);
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        add_value(values, op_operand(op, i), (Hole){WIRE_HOLE_OPERAND, i, -1});
    for (uint32_t i = 0; i < op->result_count; i++)
        add_value(values, op_result(op, i), (Hole){WIRE_HOLE_RESULT, i, -1});
    for (uint32_t region = 0; region < op->region_count; region++) {
        Block *entry = region_next(op_region(op, region), NULL);
        for (uint32_t i = 0; entry && i < block_argument_count(entry); i++)
            add_value(values, block_argument(entry, i), (Hole){WIRE_HOLE_ARGUMENT, region, i});
    }
}

/* These return what follows, or NULL. */
static const char *put_value(GString *out, Values *values, const char *at) {
    char *end;
    size_t number = strtoul(at + strlen("%arg"), &end, 10);
    if (number >= values->named.count)
        return NULL;
    ValueRef value = values->named.items[number];
    if (*end == '#' && value_op(value))
        value = op_result(value_op(value), (uint32_t)strtoul(end + 1, &end, 10));
    const Hole *hole = hole_of(values, value, false);
    put_hole(out, hole->kind, hole->first, hole->second);
    return hole->kind ? end : NULL;
}

static const char *put_mark(GString *out, const GString *text, const char *at) {
    for (guint i = 0; i < printing.marks->len; i++) {
        const Mark *mark = &g_array_index(printing.marks, Mark, i);
        if (text->str + mark->position != at)
            continue;
        put_hole(out, mark->kind, mark->index, mark->flags);
        return at + strlen(mark->kind == WIRE_HOLE_REGION ? REGION_TEXT : SUCCESSOR_TEXT);
    }
    return NULL;
}

static const char *put_piece(GString *out, Values *values, const GString *text, const char *at) {
    if (g_str_has_prefix(at, "%arg"))
        return put_value(out, values, at);
    if (g_str_has_prefix(at, REGION_TEXT) || g_str_has_prefix(at, SUCCESSOR_TEXT))
        return put_mark(out, text, at);
    if (g_str_has_prefix(at, "<<UNKNOWN") || g_str_has_prefix(at, "<<NULL"))
        return NULL;
    if (*at == '\n') {
        size_t indentation = strspn(at + 1, " ");
        put_hole(out, WIRE_HOLE_NEWLINE, (uint32_t)indentation, -1);
        return at + 1 + indentation;
    }
    const char *end = *at == '"' ? text_after_string(at) : at + 1 + strcspn(at + 1, "%{I<\n\"");
    g_string_append_len(out, at, end - at);
    return end;
}

static const char *after_name(Operation *op, const char *at) {
    if (op->result_count && !(at = strstr(at, " = ")))
        return NULL;
    at += op->result_count ? strlen(" = ") : 0;
    Text name = kind_name(op->kind);
    size_t skipped = g_str_has_prefix(name.data, "builtin.") && !g_str_has_prefix(at, "builtin.")
                         ? strlen("builtin.")
                         : 0;
    return strncmp(at, name.data + skipped, name.size - skipped) == 0 ? at + name.size - skipped
                                                                      : NULL;
}

GString *syntax_of(Operation *op, Operation *module) {
    if (op->region_count && !(HAS(skipRegions) && IS_HOOKED(printRegion)))
        return NULL;
    static Values values;
    list_values(&values, op);
    g_array_set_size(printing.marks, 0);
    printing.is_expressible = true;
    printing.op = op;
    const GString *text = text_of_op(op, module, &values.named);
    printing.op = NULL;
    const char *at = text && printing.is_expressible ? after_name(op, text->str) : NULL;
    g_autoptr(GString) out = g_string_sized_new(at ? 2 * text->len : 0);
    while (at && *at)
        at = put_piece(out, &values, text, at);
    return at ? g_steal_pointer(&out) : NULL;
}
