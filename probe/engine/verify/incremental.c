#include "probe/engine/verify/incremental.h"

#include "probe/engine/base/guard.h"
#include "probe/engine/verify/dominance.h"

enum { FIRST_CHECK_BUDGET = 500000, CHECK_BUDGET_PER_STEP = 24, WIDE_COST = 8, VERIFYING_COST = 8 };

static size_t depth_of(const Node *op) {
    size_t depth = 0;
    while ((op = node_parent(op)))
        depth++;
    return depth;
}

Node *common_ancestor(Node *first, Node *second) {
    if (!first || !second)
        return first ? first : second;
    for (size_t depth = depth_of(first), other = depth_of(second); first != second;) {
        if (other > depth) {
            second = node_parent(second);
            other--;
        } else if (depth-- == 0) {
            break;
        } else {
            first = node_parent(first);
        }
    }
    return first;
}

/* MLIR checks an op's place and operands while it verifies the isolated op around it. */
static Node *isolated_around(Node *op) {
    while (node_parent(op)) {
        op = node_parent(op);
        if (node_has(op, WIRE_TRAIT_ISOLATED))
            break;
    }
    return op;
}

static bool afford(Incremental *check, int64_t cost) {
    if (check->budget <= 0)
        return false;
    check->budget -= cost;
    return true;
}

void incremental_start(Incremental *check, Mirror *mirror) {
    check->mirror = mirror;
    check->budget = FIRST_CHECK_BUDGET;
}

static void forget_symbol_tables(Incremental *check) {
    if (check->symbol_tables)
        symbol_tables_free(check->symbol_tables);
    check->symbol_tables = NULL;
}

void incremental_free(Incremental *check) {
    forget_symbol_tables(check);
    changes_free(&check->pending);
    MAP_EACH (entry, check->symbol_users) {
        free(((NodeList *)entry->pointer)->items);
        free(entry->pointer);
    }
    map_free(&check->symbol_users);
    map_free(&check->symbol_uses);
}

static void await_verdict(Incremental *check, Node *op) {
    if (!op->awaits_verdict)
        LIST_ADD(check->pending.touched, op);
    op->awaits_verdict = true;
}

static void note_symbol_use(Incremental *check, uint32_t name, Node *op) {
    if (!map_add(&check->symbol_uses, key_of(name, (uintptr_t)op)))
        return;
    MapEntry *entry = map_put(&check->symbol_users, key_of(name, 0));
    entry->pointer = entry->pointer ? entry->pointer : NEW(NodeList);
    LIST_ADD(*(NodeList *)entry->pointer, op);
}

static void add_nodes(NodeList *list, const NodeList *more) {
    LIST_EACH (node, *more)
        LIST_ADD(*list, node);
}

void incremental_note(Incremental *check, const Changes *changes) {
    Changes *pending = &check->pending;
    check->budget += CHECK_BUDGET_PER_STEP;
    EACH_NODE (op, changes->touched) {
        op->has_dominators = false;
        for (uint32_t i = 0; i < op->form->reference_count; i++)
            note_symbol_use(check, op->form->references[i], op);
        await_verdict(check, op);
    }
    /* An op's verifier may look at where its operands come from. */
    LIST_EACH (use, changes->redirected) {
        if (afford(check, (int64_t)WIDE_COST * use->user->ref_count))
            await_verdict(check, use->user);
        else
            LIST_ADD(pending->redirected, use);
    }
    LIST_EACH (op, changes->rewired)
        op->has_dominators = false;
    add_nodes(&pending->moved, &changes->moved);
    add_nodes(&pending->blocks, &changes->blocks);
    add_nodes(&pending->rewired, &changes->rewired);
    add_nodes(&pending->definitions, &changes->definitions);
    LIST_EACH (name, changes->symbols)
        LIST_ADD(pending->symbols, name);
    check->symbol_count += (int64_t)changes->definitions.count;
    if (changes->has_lost_symbol || changes->definitions.count)
        forget_symbol_tables(check);
}

bool incremental_is_idle(const Incremental *check) {
    const Changes *pending = &check->pending;
    return !(pending->touched.count | pending->moved.count | pending->blocks.count |
             pending->rewired.count | pending->symbols.count | pending->definitions.count |
             pending->redirected.count);
}

static bool block_dominates(Incremental *check, const Node *over, const Node *block) {
    Node *owner = node_owner(over);
    if (!over->previous || (!owner->has_dominators && check->budget <= 0))
        return true;
    if (!owner->has_dominators)
        EACH_CHAIN (region, owner)
            check->budget -= 4 * (int64_t)dominance_compute(region);
    owner->has_dominators = true;
    return dominance_holds(over, block);
}

static bool is_defined_for(Incremental *check, ValueRef value, const Node *user) {
    if (!value)
        return false;
    const Node *definition = mirror_find(check->mirror, value_op(value));
    const Node *home =
        definition ? node_owner(definition)
                   : mirror_find_block(check->mirror, value_op(value) ? op_block(value_op(value))
                                                                      : argument_block(value));
    if (!home || !home->is_mirrored)
        return false;
    for (; user->chain && node_owner(user)->chain != home->chain; user = node_parent(user))
        if (node_has(node_parent(user), WIRE_TRAIT_ISOLATED))
            return false;
    if (!user->chain)
        return false;
    if (node_owner(user) != home)
        return block_dominates(check, home, node_owner(user));
    return !definition || definition->order < user->order ||
           (block_is_alone(home->block) && (node_has(node_owner(home), WIRE_TRAIT_UNREGISTERED) ||
                                            region_is_graph(block_region(home->block))));
}

static bool operands_are_defined(Incremental *check, const Node *op) {
    for (uint32_t i = 0; op->chain && i < op_operand_count(op->op); i++)
        if (!is_defined_for(check, op_operand(op->op, i), op))
            return false;
    return true;
}

bool block_ends_well(Block *block) {
    if ((block_first_use(block) && block_is_entry(block)) || !block_tokens_fit(block))
        return false;
    Operation *last = block_previous(block, NULL);
    return (last && op_may_have(last, WIRE_TRAIT_TERMINATOR)) ||
           (block_is_alone(block) && op_may_have(block_owner(block), WIRE_TRAIT_NO_TERMINATOR));
}

static bool branches_well(Operation *op) {
    for (uint32_t i = 0; i < op_successor_count(op); i++) {
        Block *successor = op_successor(op, i);
        if (!successor || !op_block(op) || op_next(op) ||
            block_region(successor) != block_region(op_block(op)) || block_is_entry(successor))
            return false;
    }
    return true;
}

static bool fits_itself(const Incremental *check, const Node *node) {
    Operation *op = node->op;
    /* These depend on nothing but their form, which has passed. */
    bool is_self_contained = node->form->is_sound && !node->chain_count &&
                             node_has(node, WIRE_TRAIT_CONSTANT | (uint32_t)TRAIT_ELEMENTWISE) &&
                             !op_lacks_operand(op);
    if (!branches_well(op) ||
        !(is_self_contained || node->checked == check->mirror->round || op_passes_own_checks(op)) ||
        !guard_passes(op_verify_dialects, op) || !op_tokens_fit(op))
        return false;
    if (!node_has(node, WIRE_TRAIT_ISOLATED))
        EACH_BLOCK (block, op)
            if (!block_ends_well(block))
                return false;
    return true;
}

static bool users_are_dominated(Incremental *check, const Node *op) {
    EACH_VALUE (result, op) {
        EACH_USE (use, value_first_use(result->identity)) {
            if (!afford(check, 1))
                return true;
            const Node *user = mirror_find_sent(check->mirror, use_owner(use));
            if (user && !is_defined_for(check, result->identity, user))
                return false;
        }
    }
    return true;
}

/* For an op that moved, or whose blocks changed. Ops may also ask for a certain parent. */
static bool body_fits(Incremental *check, const Node *op, bool is_direct) {
    EACH_CHILD (block, op) {
        if (is_direct && !block_ends_well(block->block))
            return false;
        EACH_CHILD (inner, block) {
            if (!afford(check, is_direct ? 4 : 1))
                return true;
            if (!operands_are_defined(check, inner) || (is_direct && !fits_itself(check, inner)) ||
                !body_fits(check, inner, false))
                return false;
        }
    }
    return true;
}

static bool may_use_symbols(const Node *op) {
    return op->form->reference_count && op->chain && op_may_use_symbols(op->op);
}

typedef struct {
    Incremental *check;
    Operation *op;
    bool resolve;
} SymbolCheck;

static void verify_symbol_uses(void *context) {
    SymbolCheck *symbols = (SymbolCheck *)context;
    symbols->resolve = op_verify_symbol_uses(symbols->op, &symbols->check->symbol_tables);
}

static bool has_broken_symbol_use(Incremental *check, const Node *op) {
    if (!backend_abilities().verifies_symbol_uses || !may_use_symbols(op) ||
        (!check->symbol_tables && !afford(check, check->symbol_count)))
        return false;
    SymbolCheck symbols = {check, op->op, false};
    return !guard_survives(verify_symbol_uses, &symbols) || !symbols.resolve;
}

/* Where one op's uses cannot be verified alone, any is suspect while the budget lasts. */
static bool has_suspect_symbol_use(Incremental *check, const Node *op) {
    if (backend_abilities().verifies_symbol_uses)
        return has_broken_symbol_use(check, op);
    return may_use_symbols(op) && afford(check, VERIFYING_COST * (int64_t)check->mirror->op_count);
}

bool incremental_looks_invalid(Incremental *check, Node *op) {
    return !fits_itself(check, op) || !operands_are_defined(check, op) ||
           has_broken_symbol_use(check, op) ||
           (op->chain && !block_ends_well(node_owner(op)->block));
}

static Node *suspect_of_definitions(Incremental *check) {
    LIST_EACH (op, check->pending.definitions) {
        if (!node_is_live(op) || !op->chain ||
            !node_has(node_parent(op), WIRE_TRAIT_SYMBOL_TABLE) || !op->form->symbol ||
            !afford(check, check->symbol_count / 8))
            continue;
        for (const Node *other = op->chain->first; other; other = other->next)
            if (other != op && other->form->symbol == op->form->symbol)
                return node_parent(op);
    }
    return NULL;
}

static Node *suspect_among_users(Incremental *check, NodeList *users, uint32_t seen) {
    size_t kept = 0;
    LIST_EACH (op, *users)
        if (op->real)
            users->items[kept++] = op;
    users->count = kept;
    LIST_EACH (op, *users)
        if (op->is_mirrored && node_stamp(op, seen) && afford(check, 4) &&
            has_suspect_symbol_use(check, op))
            return node_root(op);
    return NULL;
}

static Node *suspect_of_symbols(Incremental *check) {
    Node *suspect = suspect_of_definitions(check);
    uint32_t seen = mirror_new_stamp(check->mirror);
    Map names = {};
    LIST_EACH (name, check->pending.symbols) {
        NodeList *users = (NodeList *)map_get(&check->symbol_users, key_of(name, 0));
        if (!suspect && users && map_add(&names, key_of(name, 0)))
            suspect = suspect_among_users(check, users, seen);
    }
    map_free(&names);
    for (int i = 0; i < 2 && !suspect; i++)
        LIST_EACH (op, i ? check->pending.moved : check->pending.touched)
            if (node_is_live(op) && has_suspect_symbol_use(check, op))
                return node_root(op);
    return suspect;
}

typedef struct {
    const Node *covered;
    Node *suspect;
} Suspicion;

static bool needs_check(const Suspicion *suspicion, const Node *op) {
    return node_is_live(op) &&
           !(suspicion->covered && node_holds(suspicion->covered, node_parent(op))) &&
           !(suspicion->suspect && node_holds(suspicion->suspect, node_parent(op)));
}

static void raise_suspicion(Suspicion *suspicion, Node *op) {
    suspicion->suspect = common_ancestor(suspicion->suspect, isolated_around(op));
}

static Node *suspect_of_ops(Incremental *check, const Node *covered) {
    const Changes *pending = &check->pending;
    Suspicion all = {covered, NULL};
    /* Verifying `covered` misses a consumer in it whose producer is outside. */
    LIST_EACH (op, pending->touched)
        if (node_is_live(op) && !op_tokens_fit(op->op))
            raise_suspicion(&all, op);
    EACH_NODE (op, pending->touched)
        if (needs_check(&all, op) &&
            !(fits_itself(check, op) && operands_are_defined(check, op) &&
              (op == covered || !node_has(op, WIRE_TRAIT_ISOLATED) || body_fits(check, op, true))))
            raise_suspicion(&all, op);
    LIST_EACH (use, pending->redirected) {
        Node *op = use->user;
        size_t index = (size_t)(use - op->refs);
        if (needs_check(&all, op) && index < op_operand_count(op->op) &&
            !is_defined_for(check, op_operand(op->op, (uint32_t)index), op))
            raise_suspicion(&all, op);
    }
    EACH_NODE (op, pending->moved)
        if (needs_check(&all, op) &&
            !(fits_itself(check, op) && operands_are_defined(check, op) &&
              users_are_dominated(check, op) && body_fits(check, op, false)))
            raise_suspicion(&all, op);
    LIST_EACH (block, pending->blocks)
        if (node_is_live(block) && node_owner(block) != covered &&
            needs_check(&all, node_owner(block)) && !block_ends_well(block->block))
            raise_suspicion(&all, node_owner(block));
    uint32_t seen = mirror_new_stamp(check->mirror);
    LIST_EACH (op, pending->rewired)
        if (op != covered && node_stamp(op, seen) && needs_check(&all, op) &&
            !body_fits(check, op, true))
            raise_suspicion(&all, op);
    return all.suspect;
}

Node *incremental_take_suspect(Incremental *check, const Node *covered) {
    Node *suspect = NULL;
    if (!covered || covered->chain) {
        suspect = suspect_of_ops(check, covered);
        suspect = suspect ? suspect : suspect_of_symbols(check);
    }
    LIST_EACH (op, check->pending.touched)
        op->awaits_verdict = false;
    changes_clear(&check->pending);
    return suspect;
}
