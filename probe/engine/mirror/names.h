/* Names for values and blocks, given once and for life. They include their "%" or "^".
 *
 * A name from the source is kept unless its function already has it: inlining may bring any two
 * regions of a function together. A new name is one that the whole run has never used. */
#ifndef PROBE_ENGINE_MIRROR_NAMES_H
#define PROBE_ENGINE_MIRROR_NAMES_H

#include "probe/engine/base/backend.h"

typedef struct {
    const char *text;
    uint32_t index;        /* from 1, in the order of first definitions */
    uint32_t count;        /* how often the source defines it */
    uint32_t scope, owner; /* the newest function that has it, and for which node */
} SourceName;

/* What the parser read in one context, kept until the IR is loaded. */
typedef struct {
    Map definitions; /* SourceName, by its text */
    LIST(SourceName *) all;
    Map places;
    size_t untaken; /* of those */
    Arena arena;
    Operation *last_parsed;
} SourceNames;

/* The name at `start` in the source is that of the block, the argument or the group of results
 * that begins with `identity`. The location tells it from a later one at its address. */
void source_names_add(SourceNames *source, const void *identity, Uniqued location,
                      const char *start);
/* NULL if it has none. */
SourceName *source_names_take(SourceNames *source, const void *identity, Uniqued location);
SourceName *source_names_find(const SourceNames *source, Text name);
/* Whether `top` came from the last source, and this is the first time of asking. If so it is new
 * IR, even at the address of an earlier one. */
bool source_names_are_of(SourceNames *source, Operation *top);
void source_names_free(SourceNames *source);

typedef enum { NAME_RESULT, NAME_ARGUMENT, NAME_BLOCK, NAME_KINDS } NameKind;

/* Names one run's IR. A scope is a function's node, or 0 outside any. */
typedef struct {
    SourceNames *source;
    Arena arena;
    Map owners;            /* by scope and source name */
    LIST(MapEntry) claims; /* what that has yet to get */
    uint32_t newest_scope;
    Map invented;   /* the stems, with the last suffix that each has had */
    size_t avoided; /* how many of the source's names there were at the first invention */
    uint64_t counters[NAME_KINDS];
    Bytes draft;
} Names;

/* The source's name if no other `owner` has it in `scope`, or else a new one. */
const char *names_keep(Names *names, SourceName *wanted, uint32_t scope, uint32_t owner);
/* A new name that is `sigil` and something like `hint`. */
const char *names_invent(Names *names, char sigil, const char *hint);
const char *names_number(Names *names, NameKind kind);
/* The name of one of a group of results. */
const char *names_index(Names *names, Text group, uint64_t index);
void names_free(Names *names);

#endif
