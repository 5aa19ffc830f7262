#include "debugger/fuzz/schedule.h"

#include "debugger/fuzz/corpus/chance.h"
#include "debugger/fuzz/mutations/mutate.h"
#include "debugger/fuzz/variants.h"

enum {
    BATCH_SIZE = 20,
    MAX_BATCH_OPS = 1200,
    ROUND_TRIP_PERCENT = 6,
    REPEAT_PERCENT = 1,
    BATCHES_A_REPEAT = 50,
    POISON_PERCENT = 25,
    /* A pass that has not run, as a flag or in a pipeline, after so many batches is left alone. */
    MAX_REFUSALS = 2,
    MAX_SEEDS_A_PASS = 500,
};

/* A pattern that has not applied yet. */
typedef struct {
    guint64 id;
    FuzzCommand *command;
    const OpKind *kind;
    guint tries;
} Target;

struct Schedule {
    Corpus *corpus;
    GRand *chance;
    GHashTable *features, *texts, *patterns; /* sets of hashes */
    GHashTable *listed;                      /* the commands whose patterns are known */
    GArray *targets;
    GPtrArray *unrepeated; /* Seed *: kept mutants that have been compiled only once */
    guint batches;
    bool keeps_to_suite;
};

Schedule *schedule_new(Corpus *corpus, GRand *chance, bool keeps_to_suite) {
    Schedule *schedule = g_new(Schedule, 1);
    *schedule = (Schedule){corpus,
                           chance,
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new(NULL, NULL),
                           g_hash_table_new(NULL, NULL),
                           g_array_new(FALSE, FALSE, sizeof(Target)),
                           g_ptr_array_new(),
                           0,
                           keeps_to_suite};
    return schedule;
}

void schedule_free(Schedule *schedule) {
    g_hash_table_unref(schedule->features);
    g_hash_table_unref(schedule->texts);
    g_hash_table_unref(schedule->patterns);
    g_hash_table_unref(schedule->listed);
    g_array_unref(schedule->targets);
    g_ptr_array_unref(schedule->unrepeated);
    g_free(schedule);
}

bool schedule_add_feature(Schedule *schedule, guint64 id) {
    return g_hash_table_add(schedule->features, GSIZE_TO_POINTER(id));
}

static double seed_promise(const Seed *seed) {
    return (1.0 + seed->gains) / (4.0 + seed->tries + (8.0 * seed->wastes)) / (30.0 + seed->ops);
}

/* The more promising of two. */
static Seed *pick_seed(GRand *chance, const GPtrArray *seeds) {
    Seed *one = chance_pick(chance, seeds);
    Seed *other = chance_pick(chance, seeds);
    return one && seed_promise(other) > seed_promise(one) ? other : one;
}

static void add_mutant(Schedule *schedule, Batch *batch, Seed *seed, const char *focus) {
    static const guint counts[] = {0, 0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4};
    if (!seed || seed->file->compiler != batch->command->compiler)
        return;
    seed->tries++;
    guint count = CHANCE_AMONG(schedule->chance, counts);
    Mutant *mutant =
        mutant_new(seed, mutate_seed(schedule->corpus, seed, focus, count, schedule->chance));
    g_autofree char *command = g_strjoinv(" ", batch->command->words);
    guint64 hash = batch_hash(mutant->text->str) ^ batch_hash(command) ^ batch->oracles;
    if (g_hash_table_add(schedule->texts, GSIZE_TO_POINTER(hash)))
        g_ptr_array_add(batch->mutants, mutant);
    else
        mutant_free(mutant);
}

/* Where the seeds of a batch come from. */
typedef struct {
    FuzzCommand *command;
    const GPtrArray *seeds; /* or NULL, for those that suit `pass` */
    const char *focus;
    const FuzzPass *pass;
} Choice;

/* A pass is often named after a dialect that it works on. */
static const OpKind *kind_named_by(const Schedule *schedule, const FuzzPass *pass) {
    g_auto(GStrv) words = g_strsplit(pass->name, "-", -1);
    for (char **word = words; *word && !g_str_equal(*word, "to"); word++) {
        const GPtrArray *kinds = corpus_dialect(schedule->corpus, *word);
        if (kinds)
            return chance_pick(schedule->chance, kinds);
    }
    return NULL;
}

static void add_mutant_for_pass(Schedule *schedule, Batch *batch, const FuzzPass *pass) {
    GRand *chance = schedule->chance;
    if (pass->seeds->len && chance_of(chance, pass->kinds->len ? 30 : 60)) {
        add_mutant(schedule, batch, pick_seed(chance, pass->seeds), NULL);
        return;
    }
    const OpKind *kind = chance_of(chance, 70) ? chance_pick(chance, pass->kinds) : NULL;
    if (!kind && chance_of(chance, 70))
        kind = kind_named_by(schedule, pass);
    if (!kind)
        kind = chance_pick(chance, schedule->corpus->kinds);
    if (kind)
        add_mutant(schedule, batch, pick_seed(chance, kind->seeds), kind->name);
}

static double pass_promise(const FuzzPass *pass) {
    if ((!pass->has_run && pass->refusals >= MAX_REFUSALS) ||
        (!pass->is_in_suite && fuzz_pass_is_test_only(pass->name)))
        return 0;
    double gain = 1 + pass->gain + (0.1 * MIN(pass->seeds->len, 20U));
    /* Most of a compiler's passes are for ops that the suite does not have. */
    double patience = pass->seeds->len || pass->kinds->len || pass->gain > 0 ? 50 : 1;
    return (pass->is_in_suite ? 2 : 1) * gain / ((1 + pass->cost) * (1 + (pass->cost / patience)));
}

/* With few passes in the suite, they would be lost among the compiler's hundreds. */
static FuzzPass *pick_pass(GRand *chance, const FuzzCompiler *compiler, bool is_of_suite) {
    FuzzPass *chosen = NULL;
    double total = 0;
    for (guint i = 0; i < compiler->passes->len; i++) {
        FuzzPass *pass = compiler->passes->pdata[i];
        double promise = is_of_suite && !pass->is_in_suite ? 0 : pass_promise(pass);
        total += promise;
        if (promise > 0 && g_rand_double(chance) * total < promise)
            chosen = pass;
    }
    return chosen;
}

static Choice choose_file(const Schedule *schedule) {
    GRand *chance = schedule->chance;
    const SeedFile *file = chance_pick(chance, schedule->corpus->files);
    const Seed *seed = pick_seed(
        chance, file->seeds->len && chance_of(chance, 50) ? file->seeds : schedule->corpus->seeds);
    file = seed->file;
    FuzzCommand *command = seed->command && chance_of(chance, 30)
                               ? seed->command
                               : chance_pick(chance, file->commands);
    if (chance_of(chance, 25)) {
        const FuzzPass *other =
            pick_pass(chance, file->compiler, schedule->keeps_to_suite || chance_of(chance, 70));
        command = variant_of_command(command, other, chance);
    }
    return (Choice){.command = command, .seeds = file->seeds};
}

static Choice choose_pass(const Schedule *schedule) {
    GRand *chance = schedule->chance;
    const Seed *any = chance_pick(chance, schedule->corpus->seeds);
    FuzzCompiler *compiler = any->file->compiler;
    FuzzPass *pass = pick_pass(chance, compiler, schedule->keeps_to_suite || chance_of(chance, 20));
    if (!pass)
        return (Choice){0};
    return (Choice){.command = variant_of_pass(compiler, pass, chance), .pass = pass};
}

/* The least tried of a few. */
static Choice choose_target(Schedule *schedule) {
    enum { DRAWS = 3 };
    GArray *targets = schedule->targets;
    Target *chosen = NULL;
    for (int i = 0; i < DRAWS && targets->len; i++) {
        Target *target =
            &g_array_index(targets, Target, chance_below(schedule->chance, targets->len));
        if (!g_hash_table_contains(schedule->features, GSIZE_TO_POINTER(target->id)) &&
            (!chosen || target->tries < chosen->tries))
            chosen = target;
    }
    if (!chosen)
        return (Choice){0};
    chosen->tries++;
    return (Choice){chosen->command, chosen->kind->seeds, chosen->kind->name, NULL};
}

static Batch *try_batch(Schedule *schedule, bool must_choose) {
    GRand *chance = schedule->chance;
    guint way = chance_below(chance, 100);
    Choice choice = way < 35   ? choose_file(schedule)
                    : way < 85 ? choose_pass(schedule)
                               : choose_target(schedule);
    if (must_choose)
        choice = choose_file(schedule);
    else if (!choice.command || choice.command->is_refused)
        return NULL;
    unsigned oracles = !choice.command->pipeline->len || chance_of(chance, ROUND_TRIP_PERCENT)
                           ? ORACLE_ROUND_TRIP
                       : chance_of(chance, REPEAT_PERCENT) ? ORACLE_REPEAT
                                                           : 0;
    oracles |= chance_of(chance, POISON_PERCENT) ? ORACLE_POISON : 0;
    Batch *batch = batch_new(choice.command, oracles);
    batch->lists_patterns = g_hash_table_add(schedule->listed, choice.command);
    size_t ops = 0;
    for (int i = 0; i < BATCH_SIZE && ops < MAX_BATCH_OPS; i++) {
        guint before = batch->mutants->len;
        if (choice.pass)
            add_mutant_for_pass(schedule, batch, choice.pass);
        else
            add_mutant(schedule, batch, pick_seed(chance, choice.seeds), choice.focus);
        if (batch->mutants->len > before)
            ops += ir_op_count(((const Mutant *)batch->mutants->pdata[before])->draft->ir);
    }
    return batch;
}

void schedule_repeat(Schedule *schedule, Seed *seed) {
    g_ptr_array_add(schedule->unrepeated, seed);
}

/* Those of one command. A command that has many is the likelier. */
static Batch *repeat_kept(Schedule *schedule) {
    GPtrArray *seeds = schedule->unrepeated;
    const Seed *any = chance_pick(schedule->chance, seeds);
    Batch *batch = any ? batch_new(any->command, ORACLE_REPEAT) : NULL;
    for (guint i = seeds->len; batch && batch->mutants->len < BATCH_SIZE && i-- > 0;) {
        if (((const Seed *)seeds->pdata[i])->command != batch->command)
            continue;
        Seed *seed = g_ptr_array_steal_index(seeds, i);
        g_ptr_array_add(batch->mutants, mutant_new(seed, mutate_seed(schedule->corpus, seed, NULL,
                                                                     0, schedule->chance)));
    }
    return batch;
}

Batch *schedule_next(Schedule *schedule) {
    enum { TRIES = 20 };
    Batch *batch = ++schedule->batches % BATCHES_A_REPEAT ? NULL : repeat_kept(schedule);
    for (int i = 0; !batch; i++)
        batch = try_batch(schedule, i == TRIES);
    return batch;
}

static void add_once(GPtrArray *items, void *item) {
    if (!g_ptr_array_find(items, item, NULL))
        g_ptr_array_add(items, item);
}

static void learn_patterns(Schedule *schedule, const Batch *batch, FuzzPass *only) {
    for (guint i = 0; i < batch->patterns->len; i++) {
        const PatternSeen *pattern = &g_array_index(batch->patterns, PatternSeen, i);
        OpKind *kind = g_hash_table_lookup(schedule->corpus->kinds_named, pattern->op);
        if (kind && only)
            add_once(only->kinds, kind);
        if (kind && g_hash_table_add(schedule->patterns, GSIZE_TO_POINTER(pattern->id)) &&
            !g_hash_table_contains(schedule->features, GSIZE_TO_POINTER(pattern->id)))
            g_array_append_vals(schedule->targets, &(Target){pattern->id, batch->command, kind, 0},
                                1);
    }
}

/* A pass on any function cannot be a flag of its own. */
static void learn_placing(FuzzPass *pass, const Batch *batch) {
    if (batch->anchors && !pass->has_run && !pass->anchors)
        pass->anchors = g_strdupv(batch->anchors);
    pass->has_run |= batch->anchors != NULL;
    if (pass->has_run || pass->is_in_suite || pass->refusals++)
        return;
    pass->needs_anchors = true;
    pass->anchors = g_strdupv((char *[]){"builtin.module", "any", NULL});
}

static double cost_of(const Batch *batch) {
    static const double A_START = 0.5;
    static const double A_STEP = 0.001;
    static const double A_HANG = 5;
    double cost = A_START + (A_START * batch->starts) + (A_STEP * (double)batch->steps);
    for (guint i = 0; i < batch->mutants->len; i++)
        cost += ((const Mutant *)batch->mutants->pdata[i])->fate == MUTANT_ENDLESS ? A_HANG : 0;
    return cost;
}

void schedule_learn(Schedule *schedule, const Batch *batch, double gain) {
    FuzzCommand *command = batch->command;
    const GPtrArray *pipeline = command->pipeline;
    command->has_started |= batch->has_started;
    /* After a crash in the parser, it is started again. */
    command->is_refused = !command->has_started && batch->starts == 1 && !batch->error;
    FuzzPass *pass = NULL;
    for (guint i = 0; i < pipeline->len; i++) {
        pass = g_hash_table_lookup(command->compiler->passes_named,
                                   ((const PipelinePass *)pipeline->pdata[i])->name);
        pass->cost += cost_of(batch) / pipeline->len;
        pass->gain += gain / pipeline->len;
    }
    FuzzPass *only = pipeline->len == 1 ? pass : NULL;
    learn_patterns(schedule, batch, only);
    if (only && batch->mutants->len)
        learn_placing(only, batch);
    for (guint i = 0; i < batch->mutants->len; i++) {
        const Mutant *mutant = batch->mutants->pdata[i];
        mutant->seed->wastes += mutant->fate == MUTANT_ENDLESS ? 4 : mutant->fate == MUTANT_FATAL;
        if (only && mutant->is_affected && only->seeds->len < MAX_SEEDS_A_PASS)
            add_once(only->seeds, mutant->seed);
    }
}
