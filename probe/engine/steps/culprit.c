#include "probe/engine/steps/culprit.h"

/* An op's first results lie just below it. */
enum { INLINE_RESULTS = 6, INLINE_RESULT_BYTES = 2 * sizeof(void *) };

typedef struct {
    WireSample *sample;
    const Mirror *mirror; /* or NULL */
    Map verified;
    Operation *container, *found;
} CulpritSearch;

static Node *culprit_node(const CulpritSearch *search, const Operation *op) {
    return search->mirror ? mirror_find(search->mirror, op) : NULL;
}

static void name_culprit(const CulpritSearch *search, Operation *op) {
    WireSample *sample = search->sample;
    const Node *node = culprit_node(search, op);
    sample->op = node && node->is_mirrored ? node->id : 0;
    Text name = kind_name(op_kind(op));
    snprintf(sample->op_name, sizeof sample->op_name, "%.*s", (int)name.size, name.data);
    Text file = location_file(op_location(op), &sample->line, &sample->column);
    snprintf(sample->file, sizeof sample->file, "%.*s", (int)file.size, file.size ? file.data : "");
}

static Operation *op_at(const CulpritSearch *search, uintptr_t word) {
    if (word % sizeof(void *) || (intptr_t)word < SAMPLE_PAGE_BYTES)
        return NULL;
    for (uintptr_t below = 0; below <= INLINE_RESULTS; below++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is compared, and not yet followed.
        Operation *op = (Operation *)(word + (below * INLINE_RESULT_BYTES));
        if (map_find(&search->verified, (uintptr_t)op) || culprit_node(search, op))
            return below <= op_result_count(op) ? op : NULL;
    }
    return NULL;
}

/* The code holds the op or one of its results. It also holds the function and the module around
 * it, which count only if nothing else turns up. */
static bool consider_word(void *context, uintptr_t word) {
    CulpritSearch *search = (CulpritSearch *)context;
    Operation *op = op_at(search, word);
    if (!op)
        return false;
    const Node *node = culprit_node(search, op);
    bool is_container = op_has(op, WIRE_TRAIT_SYMBOL_TABLE) ||
                        (op_has(op, WIRE_TRAIT_ISOLATED) &&
                         (node && node->form ? node->form->symbol != 0 : !op_operand_count(op)));
    if (!is_container || !search->container || op_holds(search->container, op_parent(op)))
        name_culprit(search, search->container = op);
    search->found = is_container ? NULL : op;
    return !is_container;
}

typedef struct {
    const CulpritSearch *search;
    Operation *previous, *next;
    unsigned on_previous, on_found, on_next;
} Votes;

static bool count_vote(void *context, uintptr_t word) {
    Votes *votes = (Votes *)context;
    const Operation *op = op_at(votes->search, word);
    votes->on_previous += op == votes->previous;
    votes->on_found += op == votes->search->found;
    votes->on_next += op && op == votes->next;
    return false;
}

/* A walk also holds the op after the one that it visits, in case that one is erased. It is then the
 * earlier of two that is passed down through the frames, and nothing holds a third. */
static void look_behind(const CulpritSearch *search, const SampleScene *scene) {
    Votes votes = {search, op_previous(search->found), op_next(search->found), 0, 0, 0};
    if (!votes.previous)
        return;
    sample_scan(scene, count_vote, &votes);
    if (!votes.on_next && votes.on_previous + (votes.next != NULL) > votes.on_found)
        name_culprit(search, votes.previous);
}

static bool passes_while_named(const CulpritSearch *search, Operation *op, bool after_regions) {
    search->sample->op_is_certain = false;
    name_culprit(search, op);
    sample_prolong();
    search->sample->op_is_certain = true;
    return op_verify_own(op, after_regions);
}

/* Runs each op's own verifiers in MLIR's order. If one ends this process, it stays named. */
static bool verify_one_by_one(const CulpritSearch *search, Operation *op) {
    if (!passes_while_named(search, op, false))
        return false;
    EACH_BLOCK (block, op)
        EACH_OP (inner, block)
            if (!verify_one_by_one(search, inner))
                return false;
    return passes_while_named(search, op, true);
}

static bool note_as_verified(void *context, Operation *op) {
    map_add((Map *)context, (uintptr_t)op);
    return true;
}

void culprit_find(const SampleScene *scene, const Run *run) {
    /* The ring is shared with the real process. */
    watched = NULL;
    CulpritSearch search = {
        scene->sample, run && !run->is_blind ? &run->mirror : NULL, {}, NULL, NULL};
    Operation *verified = run && run->is_blind ? NULL : being_verified;
    Operation *translated = run && !being_verified ? run->translating : NULL;
    search.sample->is_verifying = being_verified != NULL;
    /* A function or a module is in hand for all that it holds. */
    if (translated && !op_region_count(translated)) {
        name_culprit(&search, translated);
        search.sample->op_is_certain = true;
        return;
    }
    if (translated)
        name_culprit(&search, search.container = translated);
    if (verified)
        op_walk(verified, note_as_verified, &search.verified);
    sample_scan(scene, consider_word, &search);
    if (search.found)
        look_behind(&search, scene);
    if (!verified || !scene->is_thorough)
        return;
    WireSample guess = *search.sample;
    CAPTURE(op_context(verified), NULL, NULL);
    verify_one_by_one(&search, verified);
    *search.sample = guess;
}
