#include "probe/headerless/steps/culprit.h"

#include "probe/headerless/steps/run.h"

typedef struct {
    const Mirror *mirror;
    const Node *found;
} Search;

/* The code holds the op or one of its results. It also holds the function and the module around
 * it, which count only if nothing else turns up. */
static bool consider(void *context, uintptr_t word) {
    Search *search = context;
    const Node *op = mirror_find(search->mirror, GSIZE_TO_POINTER(word));
    const Target *result = g_hash_table_lookup(search->mirror->targets, GSIZE_TO_POINTER(word));
    op = result && result->is_in_ir ? result->owner : op;
    if (!op || !op->form)
        return false;
    bool is_container = (op->form->traits & WIRE_TRAIT_SYMBOL_TABLE) ||
                        ((op->form->traits & WIRE_TRAIT_ISOLATED) && op->form->symbol);
    if (!is_container || !search->found || node_holds(search->found, op))
        search->found = op;
    return !is_container;
}

void culprit_find(const SampleScene *scene) {
    const Run *run = run_watched();
    Search search = {run->mirror, NULL};
    scene->sample->is_verifying = run->verifying > 0;
    search.found = run->verifying ? NULL : mirror_find(run->mirror, run->translating);
    /* A function or a module is in hand for all that it holds. */
    scene->sample->op_is_certain = search.found && !search.found->list_count;
    if (!scene->sample->op_is_certain)
        sample_scan(scene, consider, &search);
    if (!search.found)
        return;
    IrSlice name = op_name(&(Operation){.name = (OpName *)search.found->name});
    scene->sample->op = search.found->id;
    memcpy(scene->sample->op_name, name.data, MIN(name.size, sizeof scene->sample->op_name - 1));
}
