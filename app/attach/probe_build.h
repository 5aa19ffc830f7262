/* Builds a loadable probe for another installation of MLIR. */
#ifndef APP_ATTACH_PROBE_BUILD_H
#define APP_ATTACH_PROBE_BUILD_H

#include <glib.h>
#include <stdbool.h>

enum { PROBE_OLDEST_MLIR = 20, PROBE_NEWEST_MLIR = 22 };

/* Compiles it with $CXX, or c++, into the cache. Returns its path. */
char *probe_build(const char *prefix, GError **error);

/* The mangled symbols that the probe stands in for in that major version. */
GStrv probe_hooked_symbols(int version);

#endif
