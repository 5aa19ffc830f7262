/* The small modules that mutants are made from, and all that they show of each kind of op. */
#ifndef DEBUGGER_FUZZ_CORPUS_CORPUS_H
#define DEBUGGER_FUZZ_CORPUS_CORPUS_H

#include "debugger/fuzz/corpus/compilers.h"
#include "ir/builder/builder.h"

/* A file of the suite. */
typedef struct {
    char *path;
    FuzzCompiler *compiler;
    GPtrArray *commands; /* FuzzCommand *: of its RUN lines */
    GPtrArray *seeds;    /* Seed *: its own, and their mutants that were kept */
    GPtrArray *kinds;    /* OpKind * */
    bool is_split;
} SeedFile;

typedef struct {
    const IrOp *root; /* in the corpus's IR */
    SeedFile *file;
    FuzzCommand *command; /* the one on which a mutant showed something new; or NULL */
    guint ops;
    guint tries, gains, wastes; /* of its mutants: all, the kept ones, and the costly ones */
} Seed;

typedef struct {
    const char *name;
    GPtrArray *examples; /* IrOp * */
    GPtrArray *seeds;    /* Seed *: that have one */
} OpKind;

typedef struct {
    IrBuilder *builder;
    const Ir *ir;
    GPtrArray *files, *seeds, *kinds;
    GPtrArray *constants;    /* OpKind * */
    GHashTable *kinds_named; /* OpKind * by its name */
    GHashTable *dialects;    /* an array of OpKind * by the dialect's name */
    GHashTable *bodies;      /* by an op's name: whether a test's syntax has ever shown its body */
} Corpus;

Corpus *corpus_new(void);
void corpus_free(Corpus *corpus);

SeedFile *corpus_add_file(Corpus *corpus, const char *path, FuzzCompiler *compiler);

/* Adds each function of a test's module, with the symbols that it names, as a seed of its own. */
void corpus_add_test(Corpus *corpus, SeedFile *file, const Ir *ir, const IrOp *root);

/* Adds a module whole. NULL if it is too large, or the corpus is full. */
Seed *corpus_add_mutant(Corpus *corpus, SeedFile *file, const Ir *ir, const IrOp *root);

/* The kinds (OpKind *) of the dialect that `name` starts with, up to any dot. NULL for none. */
const GPtrArray *corpus_dialect(const Corpus *corpus, const char *name);

/* Whether its body follows from its name, as that of linalg.add does. The verifier may take another
 * body, but no one can write that, and passes rightly ignore it. */
bool corpus_hides_body(const Corpus *corpus, const IrOp *op);

#endif
