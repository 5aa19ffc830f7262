/* Random choices. All of a campaign's come from one GRand, so that its seed decides them. */
#ifndef DEBUGGER_FUZZ_CORPUS_CHANCE_H
#define DEBUGGER_FUZZ_CORPUS_CHANCE_H

#include <glib.h>
#include <stdbool.h>

/* From 0 to `count` - 1. */
static inline guint chance_below(GRand *chance, gsize count) {
    return count > 1 ? (guint)g_rand_int_range(chance, 0, (gint32)count) : 0;
}

static inline bool chance_of(GRand *chance, guint percent) {
    return chance_below(chance, 100) < percent;
}

/* NULL if there is none. */
static inline void *chance_pick(GRand *chance, const GPtrArray *items) {
    return items && items->len ? items->pdata[chance_below(chance, items->len)] : NULL;
}

#define CHANCE_AMONG(chance, array) ((array)[chance_below((chance), G_N_ELEMENTS(array))])

#endif
