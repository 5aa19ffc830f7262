/* lld may index a function's unwinding rules under an empty function that has the same address. An
 * unwinder then stops there, LLVM's own too. */
#ifndef PROBE_LINK_UNWIND_TABLE_H
#define PROBE_LINK_UNWIND_TABLE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* .eh_frame_hdr as linkers write it. The offsets of its rows count from its own start. */
typedef struct {
    uint8_t encodings[4];
    int32_t rules; /* .eh_frame, from this field */
    uint32_t count;
} UnwindTable;

typedef struct {
    int32_t function, rule;
} UnwindRow;

/* The start of an FDE, or with a `common` of 0 of a CIE. */
typedef struct {
    uint32_t length, common;
    int32_t function; /* from this field */
    uint32_t bytes;
} UnwindRule;

static inline bool unwind_table_mend_row(UnwindTable *table, uintptr_t address) {
    if (memcmp(table->encodings, "\x01\x1b\x03\x3b", sizeof table->encodings) != 0)
        return false;
    char *base = (char *)table;
    UnwindRow *row = NULL;
    for (UnwindRow *each = (UnwindRow *)(table + 1), *end = each + table->count;
         each < end && (uintptr_t)(base + each->function) <= address; each++)
        row = each;
    if (!row || ((UnwindRule *)(base + row->rule))->bytes)
        return false;
    for (UnwindRule *rule = (UnwindRule *)((char *)&table->rules + table->rules); rule->length;
         rule = (UnwindRule *)((char *)&rule->common + rule->length)) {
        if (!rule->common || !rule->bytes ||
            (char *)&rule->function + rule->function != base + row->function)
            continue;
        char *page = (char *)&row->rule - ((uintptr_t)&row->rule % (uintptr_t)getpagesize());
        if (mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
            return false;
        row->rule = (int32_t)((char *)rule - base);
        return true;
    }
    return false;
}

static inline int unwind_table_visit(struct dl_phdr_info *info, size_t size, void *address) {
    (void)size;
    uintptr_t table = 0;
    bool has_address = false;
    for (const ElfW(Phdr) *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum;
         each++) {
        uintptr_t start = info->dlpi_addr + each->p_vaddr;
        has_address |= each->p_type == PT_LOAD && *(uintptr_t *)address - start < each->p_memsz;
        table = each->p_type == PT_GNU_EH_FRAME ? start : table;
    }
    if (!has_address || !table)
        return 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    return unwind_table_mend_row((UnwindTable *)table, *(uintptr_t *)address) ? 1 : -1;
}

/* True if the code at `address` had that fault. It writes to the table, so call it only in a copy
 * of the process. */
static inline bool unwind_table_mend(uintptr_t address) {
    return dl_iterate_phdr(unwind_table_visit, &address) > 0;
}

#endif
