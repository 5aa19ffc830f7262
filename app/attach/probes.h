/* Finds the libraries that irstep puts into a compiler: its own, and the probes in its cache. */
#ifndef APP_ATTACH_PROBES_H
#define APP_ATTACH_PROBES_H

#include "debugger/live/launch.h"

extern const LaunchProbes probes_for_launch;

/* A file of the probe's that is built or installed with irstep, or NULL. */
char *probes_own_file(const char *name);

/* The directory that holds probe/ and cmake/, in the installation or the source tree. */
char *probes_source_directory(GError **error);

/* What tells one build of a library from another, wherever it is installed. */
char *probes_identity(const char *library, GError **error);

/* Whether the file has a probe linked in. */
bool probes_is_linked_into(const char *path);

/* The cache's directory for `key` and today's source of the probe. It may not exist. */
char *probes_cache_directory(const char *key, GError **error);

/* The files of a shared MLIR's entry in the cache. It has one of the last two. */
#define PROBES_INPUTS_FILE "inputs"
#define PROBES_PROBE_FILE "irstep-probe.so"
#define PROBES_FAILURE_FILE "failure.log"

/* The text of PROBES_INPUTS_FILE: the state of the libraries, by name, that lie beside `core`. */
char *probes_describe_inputs(const char *core, char *const *names);

/* The probe that was built for exactly this MLIR. NULL with no error if it is yet to be built,
 * or if MLIR is linked into the library. */
char *probes_find(const char *library, GError **error);

#endif
