#include "debugger/native/binary.h"

#include "debugger/native/lines.h"
#include "debugger/native/names.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct NativeBinary {
    char *path, *identity;
    bool has_lines, is_opened;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it cannot be read */
    NativeLines *lines;
    GHashTable *frames; /* by address */
    const Elf64_Sym *symbols;
    uint32_t names; /* the section that has theirs */
    /* Lists of symbols, by their indices: those that start in each page, and those that are longer
     * than a page. 0 ends a list. `pages` is NULL until a symbol is looked up. */
    GArray *pages;
    uint32_t long_symbols, *next;
};

char *native_binary_identity(const char *path) {
    struct stat file = {0};
    stat(path, &file);
    return g_strdup_printf("%s %ju %jd.%ld", path, (uintmax_t)file.st_ino,
                           (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

static bool has_line_tables(Elf *elf) {
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".debug_line") == 0)
            return true;
    return false;
}

static bool names_mlir(Elf *elf) {
    static const char PREFIX[] = "_ZN4mlir";
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf_Data *strings = gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB
                                      ? elf_getdata(section, NULL)
                                      : NULL;
        if (strings && strings->d_buf &&
            memmem(strings->d_buf, strings->d_size, PREFIX, strlen(PREFIX)))
            return true;
    }
    return false;
}

static void unref_array(void *array) {
    g_array_unref(array);
}

NativeBinary *native_binary_new(const char *path) {
    NativeBinary *binary = g_new(NativeBinary, 1);
    *binary = (NativeBinary){.path = g_strdup(path),
                             .identity = native_binary_identity(path),
                             .frames = g_hash_table_new_full(NULL, NULL, NULL, unref_array)};
    int file = native_is_probe_binary(path) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return binary;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    binary->has_lines = elf && has_line_tables(elf) && names_mlir(elf);
    elf_end(elf);
    close(file);
    return binary;
}

void native_binary_free(NativeBinary *binary) {
    g_clear_pointer(&binary->lines, native_lines_free);
    dwfl_end(binary->session);
    g_hash_table_unref(binary->frames);
    g_free(binary->next);
    g_clear_pointer(&binary->pages, g_array_unref);
    g_free(binary->identity);
    g_free(binary->path);
    g_free(binary);
}

/* Those that were given back, the last one first. */
static struct {
    GMutex mutex;
    GQueue binaries;
} idle;

static int compare_identity(const void *binary, const void *identity) {
    return strcmp(((const NativeBinary *)binary)->identity, identity);
}

NativeBinary *native_binary_take(const char *path) {
    g_autofree char *identity = native_binary_identity(path);
    g_mutex_lock(&idle.mutex);
    GList *link = g_queue_find_custom(&idle.binaries, identity, compare_identity);
    NativeBinary *binary = link ? link->data : NULL;
    if (link)
        g_queue_delete_link(&idle.binaries, link);
    g_mutex_unlock(&idle.mutex);
    return binary ? binary : native_binary_new(path);
}

/* An earlier build of the same file will not be asked for again. */
void native_binary_give_back(NativeBinary *binary) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&idle.mutex);
    for (guint left = idle.binaries.length; left > 0; left--) {
        NativeBinary *other = g_queue_pop_tail(&idle.binaries);
        if (g_str_equal(other->path, binary->path) &&
            !g_str_equal(other->identity, binary->identity))
            native_binary_free(other);
        else
            g_queue_push_head(&idle.binaries, other);
    }
    g_queue_push_head(&idle.binaries, binary);
}

const char *native_binary_path(const NativeBinary *binary) {
    return binary->path;
}

const char *native_binary_build(const NativeBinary *binary) {
    return binary->identity;
}

bool native_binary_has_lines(const NativeBinary *binary) {
    return binary->has_lines;
}

/* libdw's own search would ask a debuginfod server. */
// NOLINTBEGIN(readability-non-const-parameter): libdw fixes the type.
static int find_no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                              const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                              const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                              GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED) {
    return -1;
}
// NOLINTEND(readability-non-const-parameter)

static void open_once(NativeBinary *binary) {
    static const Dwfl_Callbacks CALLBACKS = {.find_debuginfo = find_no_debug_file};
    if (binary->is_opened)
        return;
    binary->is_opened = true;
    g_autofree char *identity = native_binary_identity(binary->path);
    if (!g_str_equal(identity, binary->identity) || !(binary->session = dwfl_begin(&CALLBACKS)))
        return;
    int file = open(binary->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    binary->module = dwfl_report_elf(binary->session, binary->path, binary->path, file, 0, true);
    if (!binary->module)
        close(file);
    dwfl_report_end(binary->session, NULL, NULL);
    Dwarf_Addr bias;
    Dwarf *dwarf = binary->has_lines ? dwfl_module_getdwarf(binary->module, &bias) : NULL;
    if (dwarf)
        binary->lines = native_lines_new(dwarf);
}

enum { MOST_PAGES = 1 << 22 }; /* 64 GB, which no sound file reaches */

static uint64_t page_of(uint64_t address) {
    enum { PAGE_BITS = 14 };
    return address >> PAGE_BITS;
}

static void add_symbol(NativeBinary *binary, uint32_t index) {
    const Elf64_Sym *symbol = &binary->symbols[index];
    if (!symbol->st_size || symbol->st_size > G_MAXINT32 ||
        page_of(symbol->st_value) > MOST_PAGES || ELF64_ST_TYPE(symbol->st_info) == STT_TLS)
        return;
    guint page = (guint)page_of(symbol->st_value);
    if (page >= binary->pages->len)
        g_array_set_size(binary->pages, page + 1);
    uint32_t *first = page_of(symbol->st_size) ? &binary->long_symbols
                                               : &g_array_index(binary->pages, uint32_t, page);
    binary->next[index] = *first;
    *first = index;
}

/* The full table, unless the file is stripped, has all that the dynamic one has. */
static void index_symbols(NativeBinary *binary, Elf *elf) {
    guint count = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) ||
            header.sh_entsize != sizeof(Elf64_Sym))
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (!data || !data->d_buf || data->d_size / sizeof(Elf64_Sym) <= count)
            continue;
        binary->symbols = data->d_buf;
        binary->names = header.sh_link;
        count = (guint)(data->d_size / sizeof(Elf64_Sym));
    }
    binary->next = g_new(uint32_t, count);
    binary->pages = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    for (guint i = 1; i < count; i++)
        add_symbol(binary, i);
}

static uint32_t first_in_page(const NativeBinary *binary, uint64_t page) {
    return page < binary->pages->len ? g_array_index(binary->pages, uint32_t, page) : 0;
}

/* libdw's own search is too slow for a library of half a million symbols. Of several at one address
 * the file's first is taken. */
const char *native_binary_symbol(NativeBinary *binary, uint64_t address) {
    open_once(binary);
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    if (!binary->pages)
        index_symbols(binary, elf);
    address -= bias;
    const uint32_t lists[] = {first_in_page(binary, page_of(address)),
                              first_in_page(binary, page_of(address) - 1), binary->long_symbols};
    uint32_t found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (uint32_t index = lists[i]; index; index = binary->next[index])
            if (address - binary->symbols[index].st_value < binary->symbols[index].st_size &&
                (!found || index < found))
                found = index;
    return found ? elf_strptr(elf, binary->names, binary->symbols[found].st_name) : NULL;
}

Dwarf_Frame *native_binary_call_frame(NativeBinary *binary, uint64_t address) {
    open_once(binary);
    Dwarf_Addr bias = 0;
    Dwarf_CFI *tables = dwfl_module_eh_cfi(binary->module, &bias);
    Dwarf_Frame *frame = NULL;
    return tables && dwarf_cfi_addrframe(tables, address - bias, &frame) == 0 ? frame : NULL;
}

bool native_binary_is_stub(NativeBinary *binary, uint64_t address) {
    open_once(binary);
    Dwarf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         elf && elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            address - bias - header.sh_addr >= header.sh_size)
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name);
        return name && g_str_has_prefix(name, ".plt");
    }
    return false;
}

const GArray *native_binary_frames(NativeBinary *binary, uint64_t address) {
    GArray *frames = g_hash_table_lookup(binary->frames, GSIZE_TO_POINTER(address));
    if (frames)
        return frames;
    open_once(binary);
    frames = backtrace_frames_new();
    g_hash_table_insert(binary->frames, GSIZE_TO_POINTER(address), frames);
    if (binary->lines)
        native_lines_at(binary->lines, address, frames);
    if (frames->len == 0)
        g_array_append_vals(frames,
                            &(BacktraceFrame){.function = g_strdup(""), .file = g_strdup("")}, 1);
    /* Bare line tables give a function no class. */
    BacktraceFrame *outermost = &g_array_index(frames, BacktraceFrame, frames->len - 1);
    const char *symbol =
        strstr(outermost->function, "::") ? NULL : native_binary_symbol(binary, address);
    if (symbol) {
        g_free(outermost->function);
        outermost->function = native_readable_name(symbol);
    }
    for (guint i = 0; i < frames->len; i++) {
        g_array_index(frames, BacktraceFrame, i).binary = g_strdup(binary->path);
        g_array_index(frames, BacktraceFrame, i).offset = address;
    }
    return frames;
}
