/* Types mostly have to agree, so these change one throughout the IR. */
#include "debugger/fuzz/mutations/mutation.h"
#include "ir/builder/rewrite.h"

/* Of an operand or a result; 0 if it has neither. */
static uint32_t some_type(const Mutator *mutator, const IrOp *op) {
    const IrForm *form = op->form;
    guint index = chance_below(mutator->chance, form->operand_count + form->result_count);
    if (index < form->operand_count)
        return form->operand_types[index];
    return form->result_count ? form->result_types[index - form->operand_count] : 0;
}

static bool replace(Mutator *mutator, const char *from, const char *to) {
    retype_add(mutator->retype, g_string_chunk_insert(mutator->texts, from),
               g_string_chunk_insert(mutator->texts, to));
    return *from && !g_str_equal(from, to);
}

static const char *other_element(GRand *chance, const char *old) {
    static const char *const integers[] = {"i1",  "i1",  "i4", "i8",    "i8",    "i16", "i32",
                                           "i64", "i64", "i2", "index", "index", "i128"};
    static const char *const floats[] = {"f16", "bf16", "f32", "f64", "f64", "f8E4M3FN"};
    static const char *const rare_integers[] = {"ui8", "si32", "ui32", "ui64", "i0",
                                                "i3",  "i7",   "i33",  "i65"};
    static const char *const rare_floats[] = {
        "f80", "f128", "tf32", "f8E5M2", "f8E8M0FNU", "f4E2M1FN", "complex<f32>", "complex<f64>"};
    bool is_float = type_is_float(old) != chance_of(chance, 15);
    if (chance_of(chance, 25))
        return is_float ? CHANCE_AMONG(chance, rare_floats) : CHANCE_AMONG(chance, rare_integers);
    return is_float ? CHANCE_AMONG(chance, floats) : CHANCE_AMONG(chance, integers);
}

bool mutate_element(Mutator *mutator, const IrOp *op) {
    g_auto(TypeParts) parts;
    type_split(&parts, mutator_text(mutator, some_type(mutator, op)));
    bool is_builtin = type_is_integer(parts.element) || type_is_float(parts.element);
    /* An index is seldom free to be anything else. */
    return is_builtin && (!g_str_equal(parts.element, "index") || chance_of(mutator->chance, 25)) &&
           replace(mutator, parts.element, other_element(mutator->chance, parts.element));
}

static char *other_size(GRand *chance, const char *head, const char *old) {
    static const char *const sizes[] = {"0", "0", "1", "1", "1", "1", "2",
                                        "3", "4", "5", "7", "8", "16"};
    bool is_vector = g_strcmp0(head, "vector") == 0;
    if (chance_of(chance, 30) && g_ascii_isdigit(*old))
        return is_vector ? g_strconcat("[", old, "]", NULL) : g_strdup("?");
    const char *size = CHANCE_AMONG(chance, sizes);
    size = is_vector && *size == '0' ? "1" : size;
    return *old == '[' && chance_of(chance, 50) ? g_strconcat("[", size, "]", NULL)
                                                : g_strdup(size);
}

bool mutate_size(Mutator *mutator, const IrOp *op) {
    g_auto(TypeParts) parts;
    type_split(&parts, mutator_text(mutator, some_type(mutator, op)));
    const char *old = chance_pick(mutator->chance, parts.sizes);
    g_autofree char *size = old ? other_size(mutator->chance, parts.head, old) : NULL;
    mutator->retype->changes_numbers = chance_of(mutator->chance, 60);
    return size && replace(mutator, old, size);
}

static void replace_text(char **text, char *other) {
    g_free(*text);
    *text = other;
}

static void give_shape(GRand *chance, TypeParts *parts) {
    parts->head = chance_of(chance, 60) ? "vector" : "tensor";
    for (guint rank = chance_of(chance, 60) ? 1 : chance_below(chance, 3); rank > 0; rank--)
        g_ptr_array_add(parts->sizes, other_size(chance, parts->head, "4"));
}

static void change_layout(Mutator *mutator, TypeParts *parts) {
    GRand *chance = mutator->chance;
    char *changed = chance_of(chance, 60) ? mutator_change_token(mutator, parts->tail) : NULL;
    if (changed || *parts->tail) {
        replace_text(&parts->tail, changed ? changed : g_strdup(""));
        return;
    }
    if (g_str_equal(parts->head, "tensor") || chance_of(chance, 30)) {
        replace_text(&parts->tail, g_strdup(chance_of(chance, 70) ? ", 1" : ", \"other\""));
        return;
    }
    static const char *const strides[] = {"?", "?", "1", "2", "64", "-1"};
    GString *tail = g_string_new(", strided<[");
    for (guint i = 0; i < parts->sizes->len; i++) {
        bool is_unit = i + 1 == parts->sizes->len && chance_of(chance, 50);
        g_string_append_printf(tail, "%s%s", i ? ", " : "",
                               is_unit ? "1" : CHANCE_AMONG(chance, strides));
    }
    g_string_append(tail, chance_of(chance, 50) ? "], offset: ?>" : "], offset: 3>");
    replace_text(&parts->tail, g_string_free(tail, FALSE));
}

static void change_shape(Mutator *mutator, TypeParts *parts) {
    enum {
        RESIZE,
        RESIZE_TOO,
        ADD_SIZE,
        DROP_SIZE,
        NO_SIZES,
        HEAD,
        LAYOUT,
        LAYOUT_TOO,
        ELEMENT,
        WAYS
    };
    static const char *const heads[] = {"tensor", "vector", "memref", NULL};
    GRand *chance = mutator->chance;
    guint at = chance_below(chance, parts->sizes->len);
    guint way = chance_below(chance, WAYS);
    bool is_vector = g_str_equal(parts->head, "vector");
    if (way == ADD_SIZE || (way < ADD_SIZE && !parts->sizes->len)) {
        g_ptr_array_insert(parts->sizes, (gint)at, other_size(chance, parts->head, "2"));
    } else if (way == DROP_SIZE && parts->sizes->len) {
        g_ptr_array_remove_index(parts->sizes, at);
    } else if (way == NO_SIZES || way == DROP_SIZE) {
        g_ptr_array_set_size(parts->sizes, 0);
        if (!is_vector && chance_of(chance, 50))
            g_ptr_array_add(parts->sizes, g_strdup("*"));
        *parts->tail = '\0';
    } else if (way == HEAD) {
        parts->head = CHANCE_AMONG(chance, heads);
        *parts->tail = '\0';
    } else if (way == ELEMENT) {
        replace_text(&parts->element, !is_vector && chance_of(chance, 40)
                                          ? g_strconcat("vector<2x", parts->element, ">", NULL)
                                          : g_strdup(other_element(chance, parts->element)));
    } else if (way >= LAYOUT && !is_vector) {
        change_layout(mutator, parts);
    } else if (parts->sizes->len) {
        char **size = (char **)&parts->sizes->pdata[at];
        replace_text(size, other_size(chance, parts->head, *size));
    }
}

static char *other_type(Mutator *mutator, const char *old) {
    g_auto(TypeParts) parts;
    type_split(&parts, old);
    if (parts.head)
        change_shape(mutator, &parts);
    else if (strchr(old, '<'))
        return mutator_change_token(mutator, old);
    else if (type_is_integer(old) || type_is_float(old))
        give_shape(mutator->chance, &parts);
    return type_join(&parts);
}

/* A comparison's result, or a cast's, takes the same shape. */
static void shape_alike(Mutator *mutator, const IrOp *op, const char *type) {
    g_auto(TypeParts) parts;
    type_split(&parts, type);
    for (uint32_t i = 0; i < op->form->operand_count + op->form->result_count; i++) {
        const IrForm *form = op->form;
        const char *old = mutator_text(mutator, i < form->operand_count
                                                    ? form->operand_types[i]
                                                    : form->result_types[i - form->operand_count]);
        replace_text(&parts.element, g_strdup(old));
        g_autofree char *shaped = type_join(&parts);
        if (!strchr(old, '<'))
            replace(mutator, old, shaped);
    }
}

bool mutate_shape(Mutator *mutator, const IrOp *op) {
    const char *old = mutator_text(mutator, some_type(mutator, op));
    g_autofree char *type = other_type(mutator, old);
    if (!type || !replace(mutator, old, type))
        return false;
    if (!strchr(old, '<'))
        shape_alike(mutator, op, type);
    return true;
}

bool mutate_borrow_type(Mutator *mutator, const IrOp *op) {
    enum { TRIES = 10 };
    const char *old = mutator_text(mutator, some_type(mutator, op));
    bool is_free = chance_of(mutator->chance, 30);
    for (int i = 0; i < TRIES; i++) {
        const IrOp *donor = mutator_donor(mutator, op);
        const char *type = donor ? mutator_corpus_text(mutator, some_type(mutator, donor)) : "";
        if (*type && !g_str_equal(type, old) && (is_free || types_are_alike(old, type)))
            return replace(mutator, old, type);
    }
    return false;
}

/* An operand of another type than its fellows. */
bool mutate_one_type(Mutator *mutator, const IrOp *op) {
    guint index = chance_below(mutator->chance, op->form->operand_count);
    if (!op->form->operand_count || ir_op_has(op, WIRE_TRAIT_TERMINATOR))
        return false;
    const char *old = mutator_text(mutator, op->form->operand_types[index]);
    g_autofree char *type =
        strchr(old, '<') ? other_type(mutator, old) : g_strdup(other_element(mutator->chance, old));
    Draft *draft = mutator->draft;
    uint32_t value =
        type ? draft_stand_in(draft, op, ir_builder_term(draft->builder, type), DRAFT_ARGUMENT) : 0;
    return value && ir_rewrite_set_use(draft->builder, op->node.id, index, value);
}
