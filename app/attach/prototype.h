/* Compares a symbol with a function as probe/hooks.def writes it. */
#ifndef APP_ATTACH_PROTOTYPE_H
#define APP_ATTACH_PROTOTYPE_H

typedef enum { PROTOTYPE_OTHER, PROTOTYPE_SAME_NAME, PROTOTYPE_SAME } PrototypeLikeness;

/* NULL if it is no C++ name. */
char *prototype_demangle(const char *symbol);
PrototypeLikeness prototype_compare(const char *function, const char *demangled);

#endif
