/* Compiles the probe for one build of MLIR, into the cache. Several irsteps may do so at once, and
 * any may be killed. */
#ifndef APP_ATTACH_PROBE_BUILD_H
#define APP_ATTACH_PROBE_BUILD_H

#include "app/attach/mlir_build.h"

/* The loadable probe for a prefix, a build tree or a shared core library. Returns its path. */
char *probe_build(const char *place, GError **error);

/* The object file for a static link. Returns its path. */
char *probe_build_object(const MlirBuild *mlir, GError **error);

#endif
