/* Finds the functions of probe/hooks.def among the symbols of one MLIR. */
#ifndef APP_ATTACH_HOOKS_H
#define APP_ATTACH_HOOKS_H

#include "app/attach/elf_file.h"

typedef enum {
#define HOOK(name, feature, need, function, ...) HOOK_##name,
#include "probe/hooks.def"
    HOOK_COUNT
} Hook;

/* Start with zeroes. */
typedef struct {
    char *symbols[HOOK_COUNT]; /* mangled, or NULL */
    char *files[HOOK_COUNT];   /* where hooks_search found each; NULL for one outside MLIR */
    char *misfits[HOOK_COUNT]; /* a function of that name, with other parameters */
} Hooks;

void hooks_clear(Hooks *hooks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hooks, hooks_clear)

/* Takes the hooked functions that the file defines. The first definition of each stays. */
bool hooks_search(Hooks *hooks, const char *file, ElfTable table, GError **error);

/* Takes the functions that a linked-in probe wraps in the file. False if the file does not tell. */
bool hooks_search_wrapped(Hooks *hooks, const char *file);

/* Whether the probe uses the hook: it is found, and so is the rest of its feature. */
bool hooks_in_use(const Hooks *hooks, Hook hook);

/* Fails if the probe cannot work at all, and names a function that `mlir` lacks. */
bool hooks_check(const Hooks *hooks, const char *mlir, GError **error);

/* A line for each feature that is lost, and if wanted the functions that it lacks. May be empty. */
char *hooks_describe_losses(const Hooks *hooks, bool with_functions);

/* The list that probe/found.def includes. */
char *hooks_list(const Hooks *hooks);

/* The options that make a linker send the calls to a linked-in probe, one to a line. */
char *hooks_link_flags(const Hooks *hooks);

/* The same from probe/released.def, for a major version that it has. */
char *hooks_released_link_flags(const char *version, GError **error);

#endif
