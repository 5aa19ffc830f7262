/* The mutations that bring in an op of another test, with its types made to fit. */
#include "debugger/fuzz/mutations/mutation.h"
#include "ir/analysis/uses.h"
#include "ir/builder/rewrite.h"

enum { DONOR_TRIES = 40, MAX_DONOR_OPS = 24, MAX_DEPTH = 2 };

const IrOp *mutator_donor(const Mutator *mutator, const IrOp *op) {
    GRand *chance = mutator->chance;
    const GPtrArray *kinds = chance_of(chance, 45) ? mutator->seed->file->kinds
                             : chance_of(chance, 60)
                                 ? corpus_dialect(mutator->corpus, op->form->name)
                                 : mutator->corpus->kinds;
    const OpKind *kind = chance_pick(chance, kinds);
    return kind ? chance_pick(chance, kind->examples) : NULL;
}

/* The ops of a transform script have no meaning in a function, nor a function's in a script. */
static bool suits(const IrOp *donor, const IrOp *place) {
    if (!g_str_equal(draft_scope(donor)->form->name, draft_scope(place)->form->name))
        return false;
    guint count = 0;
    for (const IrOp *op = donor; op; op = ir_op_walk(donor, op))
        if (op->form->reference_count || *op->form->symbol || ++count > MAX_DONOR_OPS)
            return false;
    return !ir_op_has(donor, WIRE_TRAIT_TERMINATOR) && !donor->form->successor_count;
}

/* One op on its way from the corpus into the draft. */
typedef struct {
    Mutator *mutator;
    const IrOp *place; /* it goes before this */
    Retype retype;
    TypeParts from, to;
    Copy *copy;
    uint32_t favourite; /* a value to use where its type fits, or 0 */
} Splice;

/* The donor's type `from` becomes the draft's `to`, and its elements and sizes follow. */
static void splice_init(Splice *splice, Mutator *mutator, const IrOp *place, uint32_t from,
                        uint32_t to) {
    *splice = (Splice){.mutator = mutator,
                       .place = place,
                       .retype = {.chance = mutator->chance, .changes_numbers = true}};
    type_split(&splice->from, mutator_corpus_text(mutator, from));
    type_split(&splice->to, mutator_text(mutator, to));
    retype_add(&splice->retype, mutator_corpus_text(mutator, from), mutator_text(mutator, to));
    if (splice->from.head && !g_str_equal(splice->from.element, "index"))
        retype_add(&splice->retype, splice->from.element, splice->to.element);
    for (guint i = 0; i < MIN(splice->from.sizes->len, splice->to.sizes->len); i++)
        if (!g_str_equal(splice->from.sizes->pdata[i], "1"))
            retype_add(&splice->retype, splice->from.sizes->pdata[i], splice->to.sizes->pdata[i]);
    splice->copy =
        copy_new(mutator->corpus->ir, mutator->draft->builder, retype_text, &splice->retype);
}

static void splice_clear(Splice *splice) {
    type_parts_clear(&splice->from);
    type_parts_clear(&splice->to);
    copy_free(splice->copy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splice, splice_clear)

static const IrOp *splice_op(Splice *splice, const IrOp *donor, int depth);

/* Gives a value that the donor uses a stand-in: a copy of its op, or a value of the draft. */
static bool supply(Splice *splice, const IrValue *needed, int depth) {
    Mutator *mutator = splice->mutator;
    const IrOp *source = ir_value_op(needed);
    uint32_t type = copy_term(splice->copy, needed->type, COPY_TYPE);
    if (splice->favourite && ir_value(mutator->draft->ir, splice->favourite)->type == type &&
        chance_of(mutator->chance, 70)) {
        copy_bind(splice->copy, needed->node.id, splice->favourite);
        splice->favourite = 0;
        return true;
    }
    if (source && depth < MAX_DEPTH && suits(source, splice->place) &&
        chance_of(mutator->chance, ir_op_has(source, WIRE_TRAIT_CONSTANT) ? 85 : 30))
        return splice_op(splice, source, depth + 1) != NULL;
    g_autoptr(GPtrArray) values = mutator_visible_values(splice->place, type);
    const IrValue *near = chance_pick(mutator->chance, values);
    uint32_t value = near && chance_of(mutator->chance, 70)
                         ? near->node.id
                         : draft_stand_in(mutator->draft, splice->place, type, DRAFT_ARGUMENT);
    copy_bind(splice->copy, needed->node.id, value);
    return value != 0;
}

static const IrOp *splice_op(Splice *splice, const IrOp *donor, int depth) {
    for (const IrOp *op = donor; op; op = ir_op_walk(donor, op)) {
        for (uint32_t i = 0; i < op->form->operand_count; i++) {
            const IrValue *value = ir_value(splice->mutator->corpus->ir, op->refs[i]);
            if (!copy_of(splice->copy, op->refs[i]) &&
                !ir_op_contains(donor, ir_value_owner(value)) && !supply(splice, value, depth))
                return NULL;
        }
    }
    const IrOp *place = splice->place;
    uint32_t node = copy_op(splice->copy, donor, place->block->node.id,
                            place->previous ? place->previous->node.id : 0, NULL);
    return ir_op(splice->mutator->draft->ir, node);
}

uint32_t mutator_add_constant(Mutator *mutator, const IrOp *user, uint32_t type) {
    g_autofree char *literal = type_make_literal(mutator_text(mutator, type), mutator->chance);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    for (guint i = 0; i < mutator->corpus->constants->len; i++)
        if (g_ptr_array_find(mutator->seed->file->kinds, mutator->corpus->constants->pdata[i],
                             NULL))
            g_ptr_array_add(kinds, mutator->corpus->constants->pdata[i]);
    for (int i = 0; i < DONOR_TRIES; i++) {
        bool is_near = literal && kinds->len && chance_of(mutator->chance, 85);
        const OpKind *kind =
            chance_pick(mutator->chance, is_near ? kinds : mutator->corpus->constants);
        const IrOp *donor = kind ? chance_pick(mutator->chance, kind->examples) : NULL;
        if (!donor || donor->form->result_count != 1 || donor->form->property_count != 1 ||
            !suits(donor, user))
            continue;
        const char *old = mutator_corpus_text(mutator, donor->form->properties->value);
        const char *own_type = mutator_corpus_text(mutator, donor->results->type);
        /* One whose value names no type, as poison's does not, may do for any. */
        bool is_typed = strchr(old, ':') || g_ascii_isalpha(*old);
        if (is_typed
                ? !literal || (!is_near && !types_are_alike(own_type, mutator_text(mutator, type)))
                : *old != '#')
            continue;
        g_auto(Splice) splice;
        splice_init(&splice, mutator, user, donor->results->type, type);
        const IrOp *op = splice_op(&splice, donor, 0);
        const char *name = mutator_corpus_text(mutator, donor->form->properties->name);
        return op && (!is_typed ||
                      ir_rewrite_set_attribute(mutator->draft->builder, op->node.id, name, literal))
                   ? op->results->node.id
                   : 0;
    }
    return 0;
}

typedef enum { WANTS_OPERAND, WANTS_RESULT, WANTS_REGION } Want;

/* A donor with an operand or a result like `type`, unless that is 0; `index` says which. */
static const IrOp *find_donor(const Mutator *mutator, const IrOp *near, Want want, uint32_t type,
                              guint *index) {
    for (int i = 0; i < DONOR_TRIES; i++) {
        const IrOp *donor = mutator_donor(mutator, near);
        if (!donor || (want == WANTS_REGION &&
                       (!donor->form->region_count || ir_op_has(donor, WIRE_TRAIT_ISOLATED) ||
                        corpus_hides_body(mutator->corpus, donor))))
            continue;
        const IrForm *form = donor->form;
        uint32_t count = want == WANTS_OPERAND ? form->operand_count : form->result_count;
        const uint32_t *types = want == WANTS_OPERAND ? form->operand_types : form->result_types;
        *index = chance_below(mutator->chance, count);
        bool fits =
            !type || (count && (want == WANTS_REGION ||
                                types_are_alike(mutator_text(mutator, type),
                                                mutator_corpus_text(mutator, types[*index]))));
        if (fits && suits(donor, near))
            return donor;
    }
    return NULL;
}

bool mutate_add_producer(Mutator *mutator, const IrOp *op) {
    guint operand = chance_below(mutator->chance, op->form->operand_count);
    uint32_t type = op->form->operand_count ? op->form->operand_types[operand] : 0;
    guint index;
    const IrOp *donor = type ? find_donor(mutator, op, WANTS_RESULT, type, &index) : NULL;
    if (!donor)
        return false;
    g_auto(Splice) splice;
    splice_init(&splice, mutator, op, donor->results[index].type, type);
    splice.favourite = op->refs[operand];
    const IrOp *added = splice_op(&splice, donor, 0);
    return added && ir_rewrite_set_use(mutator->draft->builder, op->node.id, operand,
                                       added->results[index].node.id);
}

/* Makes a later op use the value, in place of another of its type. */
static bool feed_later_op(Mutator *mutator, const IrValue *value) {
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(IrUse));
    for (const IrOp *op = ir_value_op(value)->next; op; op = op->next)
        for (uint32_t i = 0; i < op->form->operand_count; i++)
            if (op->form->operand_types[i] == value->type)
                g_array_append_vals(uses, &(IrUse){op, i}, 1);
    if (!uses->len)
        return false;
    IrUse use = g_array_index(uses, IrUse, chance_below(mutator->chance, uses->len));
    return ir_rewrite_set_use(mutator->draft->builder, use.user->node.id, use.index,
                              value->node.id);
}

/* Of the op's result, or of one of its operands. */
bool mutate_add_user(Mutator *mutator, const IrOp *op) {
    const IrForm *form = op->form;
    GRand *chance = mutator->chance;
    const IrValue *value = NULL;
    if (form->result_count && (!form->operand_count || chance_of(chance, 70)))
        value = &op->results[chance_below(chance, form->result_count)];
    else if (form->operand_count)
        value = ir_value(mutator->draft->ir, op->refs[chance_below(chance, form->operand_count)]);
    guint index;
    const IrOp *donor = value ? find_donor(mutator, op, WANTS_OPERAND, value->type, &index) : NULL;
    if (!donor)
        return false;
    bool goes_after = op->next && (ir_value_op(value) == op || chance_of(chance, 50));
    g_auto(Splice) splice;
    splice_init(&splice, mutator, goes_after ? op->next : op, donor->form->operand_types[index],
                value->type);
    copy_bind(splice.copy, donor->refs[index], value->node.id);
    const IrOp *added = splice_op(&splice, donor, 0);
    for (uint32_t i = 0; added && i < added->form->result_count; i++)
        if ((chance_of(chance, 50) || !feed_later_op(mutator, &added->results[i])) &&
            !mutator_return_value(mutator, &added->results[i]))
            feed_later_op(mutator, &added->results[i]);
    return added != NULL;
}

/* What the wrapper carries round, or counts, may stand for one of the op's operands. */
static void use_an_argument(Mutator *mutator, const IrOp *op) {
    const IrBlock *block = op->block;
    for (uint32_t i = 0; block->argument_count && i < op->form->operand_count; i++) {
        const IrValue *argument =
            block->arguments[chance_below(mutator->chance, block->argument_count)];
        if (argument->type == op->form->operand_types[i] && chance_of(mutator->chance, 50))
            ir_rewrite_set_use(mutator->draft->builder, op->node.id, i, argument->node.id);
    }
}

/* Moves the op into a region of a donor, which then yields its result. */
bool mutate_wrap(Mutator *mutator, const IrOp *op) {
    if (op->form->result_count > 1 || *op->form->symbol || ir_op_has(op, WIRE_TRAIT_TERMINATOR))
        return false;
    uint32_t type = op->form->result_count ? op->results->type : 0;
    guint index;
    const IrOp *donor = find_donor(mutator, op, WANTS_REGION, type, &index);
    if (!donor)
        return false;
    g_auto(Splice) splice;
    splice_init(&splice, mutator, op, type ? donor->results[index].type : 0, type);
    const IrOp *wrapper = splice_op(&splice, donor, 0);
    const IrBlock *block =
        wrapper ? wrapper->regions[chance_below(mutator->chance, wrapper->form->region_count)].last
                : NULL;
    const IrOp *end = block ? block->last : NULL;
    IrBuilder *builder = mutator->draft->builder;
    if (!end ||
        (type && (index >= end->form->operand_count || end->form->operand_types[index] != type ||
                  !ir_rewrite_replace_uses(builder, op->results->node.id,
                                           wrapper->results[index].node.id))) ||
        !ir_rewrite_move_before(builder, op->node.id, end->node.id))
        return false;
    use_an_argument(mutator, op);
    return !type || ir_rewrite_set_use(builder, end->node.id, index, op->results->node.id);
}
