/* What programs, shared libraries and archives say of themselves. Nothing here runs them. */
#ifndef APP_ATTACH_ELF_FILE_H
#define APP_ATTACH_ELF_FILE_H

#include "ir/error.h"

#include <stdint.h>

typedef enum {
    ELF_EXPORTS, /* what a linker sees: .dynsym, or in an archive each member's .symtab */
    ELF_ALL,     /* .symtab, which a stripped file lacks */
} ElfTable;

typedef struct {
    const char *name; /* mangled; it lasts for the visit */
    uint64_t address, size;
    bool is_defined, is_function;
} ElfSymbol;

typedef void ElfVisitor(const ElfSymbol *symbol, void *context);

bool elf_is_object(const char *path);

/* Whether it is a dynamically linked program, and no library. */
bool elf_is_program(const char *path);

bool elf_has_text(const char *path, const char *text);

bool elf_visit_symbols(const char *path, ElfTable table, ElfVisitor *visit, void *context,
                       GError **error);

/* Whether the dynamic linker has any reference to the symbol to bind in this file. */
bool elf_binds_at_load(const char *path, const char *symbol);

/* The shared libraries that loading it would load, nearest first, found as the dynamic linker
 * finds them. One that is not found is given by its name, without a slash. */
GStrv elf_libraries(const char *path);

#endif
