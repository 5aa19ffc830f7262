#include "debugger/reduce/shrink.h"

#include "debugger/reduce/cut.h"
#include "debugger/reduce/flags.h"
#include "debugger/trials/pipeline.h"
#include "ir/print/text.h"

/* Chunks of places are halved down to this size. Then each place has its own try. */
enum { SMALLEST_CHUNK = 4 };

/* The cuts that shed the bulk come first, and run to their end before the others have a turn. */
enum { BULK_CUTS = 6 };
static const Cut *const CUTS[] = {
    &cut_symbols,
    &cut_dead_blocks,
    &cut_branches,
    &cut_ops,
    &cut_function_results,
    &cut_function_arguments,
    &cut_users,
    &cut_bypass,
    &cut_wrappers,
    &cut_regions,
    &cut_jumps,
    &cut_block_arguments,
    &cut_results,
    &cut_hoist,
    &cut_to_constants,
    &cut_operands,
    &cut_attributes,
    &cut_elements,
    &cut_shapes,
};

typedef struct {
    Reduction *reduction;
    Candidates *pool;
    Draft *draft;  /* the best IR */
    Trial *origin; /* the draft's history, once that trial is no longer the best */
    unsigned earlier_tries;
    bool is_lost; /* a change to the draft was too large to undo */
} Search;

static size_t count_ops(const Draft *draft) {
    size_t count = 0;
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op))
        count++;
    return count;
}

static void make_candidate(const Search *search, const Draft *draft, Candidate *candidate) {
    candidate->command = g_strdupv(search->reduction->best.command);
    candidate->ir = ir_text(draft->ir, draft->root, true, NULL, NULL);
}

static bool find_better(Search *search, size_t *index, size_t count, CandidateMaker make,
                        void *context) {
    Reduction *reduction = search->reduction;
    Candidate found;
    if (search->is_lost || !candidates_find(search->pool, index, count, make, context, &found))
        return false;
    if (!search->origin)
        search->origin = g_steal_pointer(&reduction->best.trial);
    candidate_clear(&reduction->best);
    reduction->best = found;
    judge_follow(reduction->judge, found.trial);
    return true;
}

typedef struct {
    Search *search;
    const Cut *cut;
    GArray *places;
    size_t size; /* of a chunk */
} Chunks;

static bool cut_chunk(const Chunks *chunks, size_t index) {
    size_t first = index * chunks->size;
    return cut_apply(chunks->cut, chunks->search->draft,
                     &g_array_index(chunks->places, CutPlace, first),
                     MIN(chunks->size, chunks->places->len - first));
}

static bool make_cut(void *context, size_t index, Candidate *candidate) {
    const Chunks *chunks = context;
    Search *search = chunks->search;
    if (search->is_lost)
        return false;
    IrBuilderMark mark = ir_builder_mark(search->draft->builder);
    bool is_smaller = cut_chunk(chunks, index);
    if (is_smaller)
        make_candidate(search, search->draft, candidate);
    search->is_lost = !ir_builder_undo(search->draft->builder, mark);
    return is_smaller;
}

static bool try_cut(Search *search, const Cut *cut) {
    Chunks chunks = {search, cut, cut_list(cut, search->draft), 1};
    search->reduction->work = cut->name;
    bool has_cut = false;
    if (!(cut->flags & CUT_ALONE))
        chunks.size = MAX(chunks.places->len, 1);
    for (;; chunks.size = chunks.size > SMALLEST_CHUNK ? (chunks.size + 1) / 2 : 1) {
        /* What was cut leaves the list, so the same index names what came after it. */
        size_t index = 0;
        while (find_better(search, &index, (chunks.places->len + chunks.size - 1) / chunks.size,
                           make_cut, &chunks) &&
               !search->is_lost) {
            has_cut = true;
            cut_chunk(&chunks, index);
            ir_builder_next_step(search->draft->builder);
            search->reduction->ops = count_ops(search->draft);
            g_array_unref(chunks.places);
            chunks.places = cut_list(cut, search->draft);
        }
        if (chunks.size == 1)
            break;
    }
    g_array_unref(chunks.places);
    return has_cut;
}

/* Goes round the first `count` cuts until each has failed on the same IR. */
static void try_cuts(Search *search, size_t count) {
    for (size_t i = 0, failures = 0;
         failures < count && !candidates_has_stopped(search->pool, NULL); i++)
        failures = try_cut(search, CUTS[i % count]) ? 0 : failures + 1;
}

typedef struct {
    const Candidate *best;
    GPtrArray *commands;
} Commands;

static bool make_command(void *context, size_t index, Candidate *candidate) {
    const Commands *commands = context;
    candidate->command = g_strdupv(commands->commands->pdata[index]);
    candidate->ir = g_string_new(commands->best->ir->str);
    return true;
}

static bool try_flags(Search *search) {
    Reduction *reduction = search->reduction;
    reduction->work = "flags";
    bool has_cut = false;
    for (size_t index = 0; !reduction->keeps_command;) {
        g_autoptr(GPtrArray) simpler = flags_simpler(reduction->tool, reduction->best.command);
        Commands commands = {&reduction->best, simpler};
        if (find_better(search, &index, simpler->len, make_command, &commands))
            has_cut = true;
        else if (index == 0)
            break;
        else
            index = 0;
    }
    return has_cut;
}

/* Takes the IR that the best trial loaded. */
static bool load_draft(Search *search) {
    Reduction *reduction = search->reduction;
    const Trial *trial = reduction->best.trial;
    g_auto(JudgeEvidence) evidence = judge_evidence(reduction->judge, trial);
    draft_free(search->draft);
    g_clear_pointer(&search->origin, trial_free);
    search->draft = draft_new(trial->history, evidence.load);
    if (search->draft)
        draft_add_suspects(search->draft, trial->history, evidence.finding, evidence.step);
    else if ((search->origin = judge_load_unverified(
                  reduction->judge, ir_string_slice(reduction->best.ir), reduction->progress)))
        search->draft = draft_new(search->origin->history, 0);
    reduction->ops = search->draft ? count_ops(search->draft) : 0;
    return search->draft != NULL;
}

typedef struct {
    const Search *search;
    const Draft *draft;
    GStrv pass_alone; /* or NULL */
} Later;

static bool make_later(void *context, size_t index, Candidate *candidate) {
    const Later *later = context;
    if (index == 0 && !later->pass_alone)
        return false;
    make_candidate(later->search, later->draft, candidate);
    if (index == 0) {
        g_strfreev(candidate->command);
        candidate->command = g_strdupv(later->pass_alone);
    }
    return true;
}

/* The command for the innermost pass of `step`, which another may have run, as the inliner does. */
static GStrv run_alone(const Search *search, const Draft *draft, History *history, int64_t number) {
    HistoryStep step;
    HistoryFrame pass;
    if (!history_step(history, number, &step) ||
        !history_enclosing(history, step.frame.id, WIRE_FRAME_PASS, &pass) ||
        !ir_op(draft->ir, pass.op))
        return NULL;
    g_autoptr(GPtrArray) pipeline = pipeline_new();
    pipeline_add_frame(pipeline, &pass, ir_op(draft->ir, pass.op));
    g_autofree char *text = pipeline_text(pipeline);
    return tool_pipeline_command(search->reduction->tool, text);
}

/* The IR just before the step may be smaller, since the compiler has simplified it. */
static bool try_later_ir(Search *search) {
    const Trial *trial = search->reduction->best.trial;
    g_auto(JudgeEvidence) evidence = judge_evidence(search->reduction->judge, trial);
    HistoryStep before;
    if (evidence.step - 1 <= evidence.load ||
        !history_step(trial->history, evidence.step - 1, &before) ||
        before.verdict == WIRE_INVALID || before.verdict == WIRE_PENDING || before.frame.auxiliary)
        return false;
    g_autoptr(Draft) draft = draft_new(trial->history, before.number);
    if (!draft)
        return false;
    draft_add_suspects(draft, trial->history, evidence.finding, evidence.step);
    g_autoptr(GArray) unused = cut_list(&cut_symbols, draft);
    if (g_hash_table_size(draft->suspects))
        cut_apply(&cut_symbols, draft, (void *)unused->data, unused->len);
    if (draft_weight(draft) >= draft_weight(search->draft))
        return false;
    g_auto(GStrv) alone = run_alone(search, draft, trial->history, evidence.step);
    return find_better(search, &(size_t){0}, 2, make_later, &(Later){search, draft, alone}) &&
           load_draft(search);
}

static void shrink(Search *search) {
    /* On IR that was cut, a pattern may be wrong without an option for another reason. */
    bool fixes_flags = judge_compares_values(search->reduction->judge);
    if (fixes_flags)
        try_flags(search);
    do {
        try_cut(search, &cut_slice);
        if (!fixes_flags)
            try_flags(search);
        try_cuts(search, BULK_CUTS);
        g_hash_table_remove_all(search->draft->suspects);
        do
            try_cuts(search, G_N_ELEMENTS(CUTS));
        while (!fixes_flags && try_flags(search));
    } while (try_later_ir(search));
}

static bool count_tries(void *context, const char *text) {
    Search *search = context;
    search->reduction->tries = search->earlier_tries + candidates_tries(search->pool);
    return search->reduction->progress.show(search->reduction->progress.context, text);
}

static bool run_search(Reduction *reduction, GError **error) {
    Search search = {.reduction = reduction, .earlier_tries = reduction->tries};
    search.pool =
        candidates_new(reduction->judge, reduction->jobs, (Progress){count_tries, &search});
    if (load_draft(&search)) {
        reduction->first_ops = reduction->ops;
        shrink(&search);
    } else {
        try_flags(&search);
    }
    if (search.is_lost)
        error_fail(error, "the IR is too large to take a cut back");
    bool is_done = !candidates_has_stopped(search.pool, error) && !search.is_lost;
    reduction->tries = search.earlier_tries + candidates_tries(search.pool);
    candidates_free(search.pool);
    draft_free(search.draft);
    trial_free(search.origin);
    return is_done;
}

static void swap(Candidate *one, Candidate *other) {
    Candidate kept = *one;
    *one = *other;
    *other = kept;
}

/* A cut can leave an op that passes a lax verifier, and that its own syntax cannot spell. That is
 * rare, and to ask of each candidate is slow, so only a second search does. */
bool shrink_run(Reduction *reduction, GError **error) {
    Judge *judge = reduction->judge;
    g_auto(Candidate) other = {.command = g_strdupv(reduction->best.command),
                               .ir = g_string_new(reduction->best.ir->str)};
    if (!run_search(reduction, error))
        return false;
    if (judge_reads_back(judge, ir_string_slice(reduction->best.ir), reduction->progress) ||
        !judge_reads_back(judge, ir_string_slice(other.ir), reduction->progress) ||
        !judge_accepts(judge, other.command, ir_string_slice(other.ir), reduction->progress,
                       &other.trial, NULL))
        return true;
    size_t earlier_ops = reduction->ops;
    swap(&reduction->best, &other);
    judge_require_syntax(judge);
    if (run_search(reduction, error))
        return true;
    swap(&reduction->best, &other);
    reduction->ops = earlier_ops;
    return false;
}
