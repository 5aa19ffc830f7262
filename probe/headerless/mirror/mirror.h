/* The probe's copy of the IR as irstep last heard of it, and the edits that bring it up to date.
 *
 * A hook may miss a change, where the compiler has inlined the function. So hooks only say where to
 * look, and no pointer that was kept is followed until a walk from the root has met it again. */
#ifndef PROBE_HEADERLESS_MIRROR_MIRROR_H
#define PROBE_HEADERLESS_MIRROR_MIRROR_H

#include "ir/arena.h"
#include "probe/headerless/library/library.h"
#include "probe/headerless/mirror/forms.h"

typedef struct Node Node;
typedef struct Reference Reference;

/* What an operand or a successor refers to: a value, or a block. */
typedef struct Target {
    const void *real;
    Node *owner; /* NULL for one that has never been in the IR */
    Reference *first_user;
    struct Target *replacement;
    Uniqued type; /* NULL for a block */
    const char *name;
    uint32_t id;
    bool is_in_ir, is_destroyed;
} Target;

struct Reference {
    Target *target;
    Node *user;
    Reference *next, **back;
};

/* An op or a block. */
struct Node {
    const void *real; /* NULL once it is known to be destroyed */
    Node *parent, *previous, *next;
    Node **firsts;               /* of each region's blocks, or of a block's ops */
    Target **values;             /* results or arguments */
    uint32_t id, list, position; /* `list` is its index in parent->firsts */
    uint32_t list_count, value_count;
    uint32_t met_in, listed_in; /* numbers of a sync, and of a look at its list */
    bool is_block;
    bool is_placed; /* irstep has it */
    bool is_on_path, is_suspect, is_wholly_suspect, has_moved, is_queued, is_new;
    bool is_announced; /* a conversion's rewriter has inserted it */
    Target *self;      /* a block's */

    const OpName *name;
    const Form *form;
    Reference *references;
    uint32_t reference_count, operand_count;
    uint32_t mark, flags; /* WireOpFlag: what a conversion has done, and what irstep was told */
    uint64_t fingerprint;
    IrLocation location;
};

typedef struct {
    Forms *forms; /* NULL if the IR cannot be read: the root is then a placeholder */
    Node *root;
    GHashTable *nodes, *targets; /* by address */
    GHashTable *names;           /* how often each constant's name has been given */
    IrArena arena;
    uint32_t syncs, listings, result_names, argument_names, block_names;
    size_t op_count, compared;
    uint64_t hints;
    bool is_converting;

    GArray *placings;     /* IrEdit: changes to the structure, without the state of ops */
    GPtrArray *queue;     /* ops whose state is to be read */
    GPtrArray *departed;  /* out of their lists, and not met elsewhere yet */
    GArray *replacements; /* Replacement */

    /* What has changed since mirror_forget_changes. */
    GString *edits;
    IrEditBase base;
    GPtrArray *touched;  /* ops and blocks that are new, changed or moved, or whose list is */
    GPtrArray *stranded; /* ops that refer to what is not in the IR */
    bool has_lost_symbol;
    bool has_lost_used_value; /* MLIR's verifier would read freed memory */
} Mirror;

typedef struct {
    Target *old;
    const void *by; /* a Value */
} Replacement;

/* The first sync inserts `root`. */
Mirror *mirror_new(Forms *forms, const Operation *root);
void mirror_free(Mirror *mirror);

/* The op's or the block's node, if irstep has it. */
Node *mirror_find(const Mirror *mirror, const void *real);
/* The nearest op around a node, or NULL. */
Node *node_holder(const Node *node);
/* The node, or the nearest op around it, that is isolated from above; else the root. */
Node *node_function(Node *node);
bool node_holds(const Node *outer, const Node *inner);
/* The term of the nearest symbol's name, or 0. */
uint32_t node_symbol(const Node *node);

/* Where the next sync is to look. Each takes NULL too. */
void mirror_visit(Mirror *mirror, Node *node);
void mirror_suspect(Mirror *mirror, Node *op);
void mirror_suspect_wholly(Mirror *mirror, Node *node);
void mirror_suspect_users(Mirror *mirror, const Target *target, uint32_t most);
void mirror_note_move(Mirror *mirror, const void *real);
void mirror_note_death(Mirror *mirror, const void *real);
void mirror_note_replacement(Mirror *mirror, Node *op, uint32_t result, const void *by);

static inline bool mirror_has_news(const Mirror *mirror) {
    return mirror->root->is_on_path;
}

/* Adds to `edits`, and returns whether there are any. It may crash if a layout is another. */
bool mirror_sync(Mirror *mirror);
void mirror_forget_changes(Mirror *mirror);
/* The op as the IR has it now, found by a walk from the root; or NULL. */
const Operation *mirror_reach(const Mirror *mirror, const Node *op);

/* For the files of the mirror alone. */
Node *mirror_node_for(Mirror *mirror, const void *real, bool is_block);
Target *mirror_new_target(Mirror *mirror, const void *real, Node *owner, uint32_t id);
const char *mirror_number(Mirror *mirror, const char *prefix, uint32_t *counter);
void mirror_release_references(Node *op);
uint64_t mirror_fingerprint(const Operation *op);
void mirror_write_edits(Mirror *mirror);

#endif
