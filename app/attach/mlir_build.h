/* One build of MLIR, installed or in its build tree: what a probe must be compiled with to fit it.
 * The libraries are the witnesses, so it needs no llvm-config and no version number. */
#ifndef APP_ATTACH_MLIR_BUILD_H
#define APP_ATTACH_MLIR_BUILD_H

#include "app/attach/hooks.h"

#define MLIR_CORE_ARCHIVE "libMLIRIR.a"

typedef struct {
    char *library; /* the one with MLIR's core: libMLIR.so, libMLIRIR.so or libMLIRIR.a */
    Hooks hooks;
    GStrv compiler; /* $CXX, or one that suits the build */
    GStrv flags;    /* for the compiler: headers, assertions, RTTI and the C++ library */
} MlirBuild;

void mlir_build_clear(MlirBuild *mlir);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MlirBuild, mlir_build_clear)

/* Whether the library is MLIR itself, and not one that has MLIR linked into it. */
bool mlir_is_shared_core(const char *library);

/* The real path of the shared core library of a prefix or a build tree. A library is its own. */
char *mlir_shared_core(const char *place, GError **error);

/* The files libMLIR*SUFFIX beside `library`, sorted, without symbolic links. */
GStrv mlir_siblings(const char *library, const char *suffix);

/* With BUILD_SHARED_LIBS, all the libraries of the core's release. For libMLIR.so, none. */
GStrv mlir_shared_parts(const char *core);

/* The archives beside `core` that a probe calls or hooks, whether or not the program does. */
GStrv mlir_hooked_archives(const char *core);

/* These fill in the library and the hooks, and fail if no probe could work. The last takes a core
 * library of either kind, or a prefix, in which it prefers the archives. */
bool mlir_read_shared(MlirBuild *mlir, const char *library, GError **error);
bool mlir_read_archives(MlirBuild *mlir, const char *core, char *const *archives, GError **error);
bool mlir_read(MlirBuild *mlir, const char *place, GError **error);

/* Fills in the rest. The headers are looked for under `prefix`, if that is not NULL, else around
 * the library. `includes` are directories that the caller knows of, or NULL. */
bool mlir_find_headers(MlirBuild *mlir, const char *prefix, char *const *includes, GError **error);

#endif
