/* Finds the libraries that irstep puts into a compiler. */
#ifndef APP_ATTACH_PROBES_H
#define APP_ATTACH_PROBES_H

#include "debugger/live/launch.h"

extern const LaunchProbes probes_for_launch;

/* A file of the probe's that is built or installed with irstep, or NULL. */
char *probes_own_file(const char *name);

/* The directory that holds probe/ and cmake/, in the installation or the source tree. */
char *probes_source_directory(GError **error);

/* Whether the library is MLIR itself, and not one that has MLIR linked into it. */
bool probes_is_mlir_library(const char *library);

/* What tells one build of an MLIR library from another, wherever it is installed. */
char *probes_identity(const char *library, GError **error);

/* The directory that caches the probe for an identity. */
char *probes_cache_directory(const char *identity);

/* The probe that was built for exactly this library. */
char *probes_find(const char *library, GError **error);

#endif
