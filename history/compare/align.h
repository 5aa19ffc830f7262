/* Pairs the items of two lists in order, as diff does. */
#ifndef HISTORY_COMPARE_ALIGN_H
#define HISTORY_COMPARE_ALIGN_H

#include <glib.h>
#include <stdint.h>

/* Two items can pair if their `name` is equal. Equal `detail` decides between such pairs. */
typedef struct {
    uint64_t name, detail;
} AlignKey;

typedef struct {
    int32_t at[2]; /* the index in each list, or -1 where the item has no partner */
} AlignPair;

/* `first` and `second` hold AlignKeys. Returns an AlignPair for every item, in order. In lists of
 * over 8,000 items, an item finds no partner that lies very far from its own share of the way. */
GArray *align_lists(const GArray *first, const GArray *second);

#endif
