/* Names as the screen shows them. */
#ifndef VIEWS_LISTING_NAMES_H
#define VIEWS_LISTING_NAMES_H

#include "history/store/steps.h"

/* A C++ name without its namespaces, but a method with its class. The caller frees it. */
char *view_short_name(const char *name);

/* The end of a pass's name that fits in `bytes`. Long names share their first words, such as
 * iree-codegen-, so those go. */
const char *view_name_end(const char *name, size_t bytes);

#endif
