/* How MLIR lays out its IR in memory, as far as the probe reads it. These are assumptions:
 * layout_approach tests them on the running library. */
#ifndef PROBE_PATCHED_LIBRARY_LAYOUT_H
#define PROBE_PATCHED_LIBRARY_LAYOUT_H

#include "probe/patched/library/library.h"

/* The words before the first function in a table of virtual ones. */
enum { TABLE_HEADER = 2 };

/* A list is a ring through its own Link. */
typedef struct Link {
    uintptr_t previous; /* it carries a flag if assertions are on */
    struct Link *next;
} Link;

typedef struct {
    void *first_use;
    uintptr_t type_and_kind;
} Value;

/* The kinds below these are the index of a result. */
enum { VALUE_FAR_RESULT = 6, VALUE_ARGUMENT = 7 };

typedef struct {
    Value value;
    int64_t index; /* less VALUE_FAR_RESULT */
} FarResult;

typedef struct {
    Value value;
    Block *owner;
    int64_t index;
    Uniqued location;
} Argument;

typedef struct {
    void *next, *back;
    Operation *owner;
    void *target; /* a Value, or a Block */
} Operand;

struct Region {
    Link blocks;
    Operation *owner;
};

struct Block {
    void *first_use;
    Link link;
    uintptr_t region_and_flag;
};

/* The rest of a block, further on. */
typedef struct {
    Link ops;
    ValueRef *arguments, *arguments_end; /* a std::vector, in libstdc++ and in libc++ */
} BlockBody;

typedef struct {
    void *items;
    uint32_t count, capacity;
} SmallVector;

typedef struct {
    void *const *table;
    Uniqued text;
    const void *id, *dialect;
    SmallVector interfaces; /* a TypeID and a table of methods for each */
} OpKind;

/* Results lie before it, last first. Operands, properties, successors and regions follow it. */
struct Operation {
    Link link;
    Block *block;
    Uniqued location;
    uint32_t order, result_count, successor_count;
    uint32_t region_count : 23, has_operands : 1, property_words : 8;
    const OpKind *kind;
    Uniqued attributes;
};

typedef struct {
    uint32_t capacity, count;
    Operand *items;
} Operands;

/* A ValueRange, a TypeRange or an ArrayRef. */
typedef struct {
    void *base;
    size_t count;
} Range;

/* Only its start. */
struct Diagnostic {
    Uniqued location;
    uint32_t severity; /* WireSeverity */
    SmallVector arguments;
};

/* These differ between versions of MLIR, and are measured. */
extern struct Layout {
    size_t block_body, next_region;
    int has_trait, verify, verify_regions; /* in the table of an OpKind; -1 if not found */
    size_t notes_word;                     /* in a Diagnostic; 0 if not found */
    size_t attribute_name_word;            /* in an AbstractAttribute; 0 if not found */
    bool notes_have_count;                 /* they are a SmallVector, and no std::vector */
    bool knows_assembly;                   /* the methods of OpAsmOpInterface */
    bool is_learnt;
    bool is_distrusted; /* only passes are recorded */
} layout;

static inline const Operands *operands_of(const Operation *op) {
    return (const Operands *)(op + 1);
}

static inline BlockBody *block_body(const Block *block) {
    return (BlockBody *)((const char *)block + layout.block_body);
}

static inline Block *block_of_list(const void *ops) {
    return (Block *)((const char *)ops - layout.block_body);
}

static inline Block *block_of_link(const Link *link) {
    return (Block *)((const char *)link - offsetof(Block, link));
}

static inline bool layout_is_trusted(void) {
    return __atomic_load_n(&layout.is_learnt, __ATOMIC_ACQUIRE) && !layout.is_distrusted;
}

typedef struct {
    Operation *op;
    void *const *methods; /* NULL if the op lacks the interface */
} Interface;

/* `variable` holds the interface's TypeID. */
Interface interface_of(Operation *op, Symbol variable);
/* The dialect that the op's regions need not spell out. It may crash. */
Text op_default_dialect(Operation *op);

/* `name` is that of its kind, such as "builtin.unit". */
bool attribute_is(Uniqued attribute, const char *name);

/* For Replacements: `source` is a ValueRange, with a value for each result. */
void read_value_range(const void *source, uint32_t index, ValueList *out);
/* Sets layout.next_region, with an op that has several. */
void layout_measure_regions(Operation *op);
/* Before the engine first meets an op: learns the layouts if need be, and tests them on it. Returns
 * the op or, if the IR cannot be read, the stand-in. */
Operation *layout_approach(Operation *op);
/* `why` completes "anything but passes, as". */
void layout_distrust(const char *why);
/* An empty module of the probe's own, which is left to the context; or NULL. */
Operation *layout_new_module(void *context);

/* Zeros are an empty vector of either kind. */
typedef union {
    Diagnostic diagnostic;
    void **words[64];
} DiagnosticWords;

#endif
