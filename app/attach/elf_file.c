#include "app/attach/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glob.h>
#include <unistd.h>

enum { MAX_CONFIG_DEPTH = 8 };

typedef struct {
    int descriptor;
    Elf *elf; /* NULL if the file cannot be read */
} ElfFile;

static ElfFile open_file(const char *path) {
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return (ElfFile){descriptor,
                     descriptor < 0 ? NULL : elf_begin(descriptor, ELF_C_READ_MMAP, NULL)};
}

static void close_file(ElfFile *file) {
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, close_file)

typedef struct {
    Elf_Scn *section;
    GElf_Shdr header;
    Elf_Data *data;
} Section;

/* Start with a zeroed section. */
static bool next_section(Elf *elf, GElf_Word type, Section *at) {
    while ((at->section = elf_nextscn(elf, at->section)))
        if (gelf_getshdr(at->section, &at->header) && at->header.sh_type == type &&
            (at->data = elf_getdata(at->section, NULL)))
            return true;
    return false;
}

bool elf_is_object(const char *path) {
    g_auto(ElfFile) file = open_file(path);
    return elf_kind(file.elf) == ELF_K_ELF;
}

bool elf_is_program(const char *path) {
    g_auto(ElfFile) file = open_file(path);
    Section table = {0};
    GElf_Dyn entry;
    bool is_dynamic = next_section(file.elf, SHT_DYNAMIC, &table);
    for (int i = 0; is_dynamic && gelf_getdyn(table.data, i, &entry); i++)
        if (entry.d_tag == DT_DEBUG)
            return true;
    return false;
}

bool elf_has_text(const char *path, const char *text) {
    g_auto(ElfFile) file = open_file(path);
    size_t size = 0;
    const char *bytes = elf_rawfile(file.elf, &size);
    return bytes && memmem(bytes, size, text, strlen(text));
}

static void visit_table(Elf *elf, GElf_Word type, bool with_locals, ElfVisitor *visit,
                        void *context) {
    Section table = {0};
    GElf_Sym entry;
    if (!next_section(elf, type, &table))
        return;
    for (int i = with_locals ? 1 : (int)table.header.sh_info; gelf_getsym(table.data, i, &entry);
         i++) {
        const char *name = elf_strptr(elf, table.header.sh_link, entry.st_name);
        if (name)
            visit(&(ElfSymbol){name, entry.st_value, entry.st_size, entry.st_shndx != SHN_UNDEF,
                               GELF_ST_TYPE(entry.st_info) == STT_FUNC},
                  context);
    }
}

bool elf_visit_symbols(const char *path, ElfTable table, ElfVisitor *visit, void *context,
                       GError **error) {
    g_auto(ElfFile) file = open_file(path);
    if (file.descriptor < 0)
        return error_set(error, ERROR_FILE, "cannot read %s: %s", path, g_strerror(errno));
    if (elf_kind(file.elf) == ELF_K_ELF) {
        visit_table(file.elf, table == ELF_ALL ? SHT_SYMTAB : SHT_DYNSYM, table == ELF_ALL, visit,
                    context);
        return true;
    }
    if (elf_kind(file.elf) != ELF_K_AR)
        return error_fail(error, "%s is neither an ELF file nor an archive of them", path);
    Elf_Cmd command = ELF_C_READ_MMAP;
    for (Elf *member; (member = elf_begin(file.descriptor, command, file.elf)); elf_end(member)) {
        if (elf_kind(member) == ELF_K_ELF)
            visit_table(member, SHT_SYMTAB, table == ELF_ALL, visit, context);
        command = elf_next(member);
    }
    return true;
}

bool elf_binds_at_load(const char *path, const char *symbol) {
    g_auto(ElfFile) file = open_file(path);
    Section symbols = {0};
    GElf_Rela relocation;
    GElf_Sym entry;
    if (!next_section(file.elf, SHT_DYNSYM, &symbols))
        return false;
    for (Section table = {0}; next_section(file.elf, SHT_RELA, &table);) {
        for (int i = 0; gelf_getrela(table.data, i, &relocation); i++) {
            int index = (int)GELF_R_SYM(relocation.r_info);
            if (index && gelf_getsym(symbols.data, index, &entry) &&
                g_strcmp0(elf_strptr(file.elf, symbols.header.sh_link, entry.st_name), symbol) == 0)
                return true;
        }
    }
    return false;
}

/* The strings of the dynamic entries with that tag, between colons. */
static GString *dynamic_strings(Elf *elf, GElf_Sxword tag) {
    GString *strings = g_string_new("");
    Section table = {0};
    GElf_Dyn entry;
    bool is_dynamic = next_section(elf, SHT_DYNAMIC, &table);
    for (int i = 0; is_dynamic && gelf_getdyn(table.data, i, &entry); i++) {
        const char *text =
            entry.d_tag == tag ? elf_strptr(elf, table.header.sh_link, entry.d_un.d_val) : NULL;
        if (text)
            g_string_append_printf(strings, "%s%s", strings->len ? ":" : "", text);
    }
    return strings;
}

static GString *search_path(Elf *elf, GElf_Sxword tag, const char *origin) {
    GString *path = dynamic_strings(elf, tag);
    g_string_replace(path, "${ORIGIN}", origin, 0);
    g_string_replace(path, "$ORIGIN", origin, 0);
    return path;
}

static void add_configured_directories(GString *path, const char *pattern, int depth) {
    glob_t files;
    bool any = glob(pattern, 0, NULL, &files) == 0 && depth < MAX_CONFIG_DEPTH;
    for (size_t i = 0; any && i < files.gl_pathc; i++) {
        g_autofree char *text = NULL;
        g_file_get_contents(files.gl_pathv[i], &text, NULL, NULL);
        g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
        for (char **line = lines; *line; line++) {
            g_strstrip(g_strdelimit(*line, "#", '\0'));
            if (**line == '/')
                g_string_append_printf(path, ":%s", *line);
            if (!g_str_has_prefix(*line, "include "))
                continue;
            g_autofree char *more =
                g_canonicalize_filename(g_strchug(*line + strlen("include ")), "/etc");
            add_configured_directories(path, more, depth + 1);
        }
    }
    globfree(&files);
}

static int machine_of(Elf *elf) {
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) ? header.e_machine : -1;
}

static char *find_library(const char *name, const char *path, int machine) {
    if (strchr(name, '/'))
        return g_strdup(name);
    g_auto(GStrv) directories = g_strsplit(path, ":", -1);
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *candidate = g_build_filename(*directory, name, NULL);
        g_auto(ElfFile) file = open_file(candidate);
        if (**directory && machine_of(file.elf) == machine)
            return g_steal_pointer(&candidate);
    }
    return g_strdup(name);
}

typedef struct {
    GPtrArray *paths;
    GPtrArray *inherited; /* for each path, the DT_RPATHs of the objects that led to it */
    GHashTable *names;
    const char *system_path;
} Search;

static void add_needed(Search *search, const char *object, const char *inherited) {
    g_auto(ElfFile) file = open_file(object);
    g_autofree char *origin = g_path_get_dirname(object);
    g_autoptr(GString) runpath = search_path(file.elf, DT_RUNPATH, origin);
    g_autoptr(GString) rpath = search_path(file.elf, DT_RPATH, origin);
    g_string_append_printf(rpath, ":%s", inherited);
    const char *chosen = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *path = g_strjoin(":", runpath->len ? "" : rpath->str, chosen ? chosen : "",
                                      runpath->str, search->system_path, NULL);
    g_autoptr(GString) needed = dynamic_strings(file.elf, DT_NEEDED);
    g_auto(GStrv) names = g_strsplit(needed->str, ":", -1);
    for (char **name = names; *name; name++) {
        if (!g_hash_table_add(search->names, g_strdup(*name)))
            continue;
        g_ptr_array_add(search->paths, find_library(*name, path, machine_of(file.elf)));
        g_ptr_array_add(search->inherited, g_strdup(rpath->str));
    }
}

GStrv elf_libraries(const char *path) {
    g_autoptr(GString) system_path = g_string_new("");
    add_configured_directories(system_path, "/etc/ld.so.conf", 0);
    g_string_append(system_path, ":/lib64:/usr/lib64:/lib:/usr/lib");
    g_autoptr(GPtrArray) inherited = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {g_ptr_array_new(), inherited, names, system_path->str};
    /* A program's $ORIGIN is where a symbolic link to it leads. */
    g_autofree char *target = realpath(path, NULL);
    add_needed(&search, target ? target : path, "");
    for (guint i = 0; i < search.paths->len; i++)
        if (strchr(search.paths->pdata[i], '/'))
            add_needed(&search, search.paths->pdata[i], inherited->pdata[i]);
    g_ptr_array_add(search.paths, NULL);
    return (GStrv)g_ptr_array_free(search.paths, FALSE);
}
