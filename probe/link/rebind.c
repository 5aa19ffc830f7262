/* A library that is preloaded can only stand in for symbols that were known when it was built. So
 * this does the dynamic linker's work over again, for the symbols that the probe names:
 *   - each reference that is bound already, in a GOT or a vtable, is pointed at the hook;
 *   - so is MLIR's own symbol table, for lazy binding and for plugins that are loaded later.
 * No code is changed. */
#include "probe/link/rebind.h"

#include "probe/link/machine.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef ElfW(Addr) Address;

typedef struct {
    Address real, hook;
    const char *symbol;
} Target;

typedef struct {
    Address *place, value;
    int protection;
} Patch;

enum { SIEVE_PLACES = 1 << 14 };

typedef struct {
    Target *targets; /* in the order of their addresses */
    size_t target_count;
    Patch *patches;
    size_t patch_count;
    bool failed;
    bool sieve[SIEVE_PLACES]; /* by a target's address: a quick no for most relocations */
} Plan;

typedef struct {
    const struct dl_phdr_info *image;
    ElfW(Sym) * symbols;
    const char *names;
} Object;

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers.
static Address page_of(Address address) {
    return address & -(Address)getpagesize();
}

/* 0 for an address outside the object. */
static int protection_at(const struct dl_phdr_info *image, Address address) {
    int protection = 0;
    for (const ElfW(Phdr) *part = image->dlpi_phdr; part < image->dlpi_phdr + image->dlpi_phnum;
         part++) {
        Address start = image->dlpi_addr + part->p_vaddr;
        Address end = start + part->p_memsz;
        if (part->p_type == PT_GNU_RELRO && address >= page_of(start) && address < page_of(end))
            return PROT_READ;
        if (part->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) |
                         (part->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static Address dynamic_value(const struct dl_phdr_info *image, ElfW(Sxword) tag) {
    for (int i = 0; i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* The dynamic linker relocates these entries, unless they are read-only. */
static void *dynamic_table(const struct dl_phdr_info *image, ElfW(Sxword) tag) {
    Address value = dynamic_value(image, tag);
    return (void *)(value && !protection_at(image, value) ? value + image->dlpi_addr : value);
}

static int by_address(const void *first, const void *second) {
    Address a = ((const Target *)first)->real;
    Address b = ((const Target *)second)->real;
    return (a > b) - (a < b);
}

/* The linker may have folded two functions with the same code, so the name counts too. */
static inline const Target *find_target(const Plan *plan, Address real, const char *name) {
    if (!plan->sieve[real / sizeof real % SIEVE_PLACES])
        return NULL;
    const Target *target = bsearch(&(Target){.real = real}, plan->targets, plan->target_count,
                                   sizeof *target, by_address);
    for (size_t i = 0; target && name && i < plan->target_count; i++)
        if (plan->targets[i].real == real && strcmp(plan->targets[i].symbol, name) == 0)
            return &plan->targets[i];
    return name ? NULL : target;
}

static void add_patch(Plan *plan, const Object *object, Address *place, Address value) {
    Patch *patches = reallocarray(plan->patches, plan->patch_count + 1, sizeof *patches);
    plan->failed |= !patches;
    if (!patches)
        return;
    plan->patches = patches;
    patches[plan->patch_count++] =
        (Patch){place, value, protection_at(object->image, (Address)place)};
}

static void plan_references(Plan *plan, const Object *object, const ElfW(Rela) * relocations,
                            size_t first, size_t bytes) {
    for (size_t i = first; relocations && i < bytes / sizeof *relocations; i++) {
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        Address *place = (Address *)(object->image->dlpi_addr + relocations[i].r_offset);
        if (index == 0 || (Address)place % sizeof *place != 0)
            continue;
        /* A program may hold a copy of a library's vtable. */
        bool copied = ELF64_R_TYPE(relocations[i].r_info) == MACHINE_COPY_RELOCATION;
        size_t words = copied ? object->symbols[index].st_size / sizeof *place : 1;
        for (; words > 0; words--, place++) {
            const Target *target = find_target(plan, *place, NULL);
            if (target && !copied)
                target = find_target(plan, *place, object->names + object->symbols[index].st_name);
            if (target)
                add_patch(plan, object, place, target->hook);
        }
    }
}

/* The dynamic section does not give it, but each kind of hash table implies it. */
static size_t symbol_count(const struct dl_phdr_info *image) {
    const uint32_t *table = dynamic_table(image, DT_HASH);
    if (table)
        return table[1];
    table = dynamic_table(image, DT_GNU_HASH);
    const uint32_t *buckets = (const uint32_t *)((const Address *)(table + 4) + table[2]);
    const uint32_t *chains = buckets + table[0];
    uint32_t last = table[1];
    for (uint32_t i = 0; i < table[0]; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (!(chains[last - table[1]] & 1))
        last++;
    return last + 1;
}

static void plan_definitions(Plan *plan, const Object *object) {
    bool defines = false;
    for (size_t i = 0; i < plan->target_count; i++)
        defines |= protection_at(object->image, plan->targets[i].real) != 0;
    Address base = object->image->dlpi_addr;
    for (size_t i = defines ? symbol_count(object->image) : 0; i-- > 0;) {
        ElfW(Sym) *symbol = &object->symbols[i];
        const Target *target =
            find_target(plan, base + symbol->st_value, object->names + symbol->st_name);
        if (target)
            add_patch(plan, object, &symbol->st_value, target->hook - base);
    }
}

static int plan_object(struct dl_phdr_info *image, size_t size, void *plan) {
    (void)size;
    Object object = {image, dynamic_table(image, DT_SYMTAB), dynamic_table(image, DT_STRTAB)};
    if (!object.symbols)
        return 0;
    plan_references(plan, &object, dynamic_table(image, DT_RELA),
                    dynamic_value(image, DT_RELACOUNT), dynamic_value(image, DT_RELASZ));
    plan_references(plan, &object, dynamic_table(image, DT_JMPREL), 0,
                    dynamic_value(image, DT_PLTRELSZ));
    plan_definitions(plan, &object);
    return 0;
}

static bool protect(const Plan *plan, int added) {
    bool done = true;
    for (const Patch *patch = plan->patches; patch < plan->patches + plan->patch_count; patch++)
        done &= (patch->protection & PROT_WRITE) ||
                mprotect((void *)page_of((Address)patch->place), 1, patch->protection | added) == 0;
    return done;
}
// NOLINTEND(performance-no-int-to-ptr)

static const char *carry_out(Plan *plan) {
    qsort(plan->targets, plan->target_count, sizeof *plan->targets, by_address);
    dl_iterate_phdr(plan_object, plan);
    bool possible = !plan->failed && protect(plan, PROT_WRITE);
    for (size_t i = 0; possible && i < plan->patch_count; i++)
        __atomic_store_n(plan->patches[i].place, plan->patches[i].value, __ATOMIC_RELEASE);
    protect(plan, 0);
    free(plan->patches);
    return possible ? NULL : "the system does not let it write to MLIR's symbol tables";
}

const char *probe_rebind(void *probe) {
    const ProbeHook *hooks = dlsym(probe, "irstep_hooks");
    if (!hooks)
        return dlerror();
    size_t most = 0;
    while (hooks[most].symbol)
        most++;
    Target targets[most + 1];
    Plan plan = {.targets = targets};
    /* The probe was linked with each library that has one of MLIR's. LLVM's may be hidden there. */
    for (const ProbeHook *hook = hooks; hook->symbol; hook++) {
        *hook->real = dlsym(probe, hook->symbol);
        if (*hook->real)
            targets[plan.target_count++] =
                (Target){(Address)*hook->real, (Address)hook->hook, hook->symbol};
        else if (strstr(hook->symbol, "4mlir"))
            return dlerror();
    }
    for (size_t i = 0; i < plan.target_count; i++)
        plan.sieve[targets[i].real / sizeof(Address) % SIEVE_PLACES] = true;
    return carry_out(&plan);
}
