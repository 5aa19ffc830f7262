#include "debugger/native/lines.h"

#include "debugger/native/names.h"

#include <dwarf.h>

typedef struct {
    uint64_t start, end;
    Dwarf_Die die;
} Span;

struct NativeLines {
    GArray *units;         /* Span. Clang writes no .debug_aranges, which libdw would search. */
    GHashTable *functions; /* by the place of a unit's entry: an array of Span */
};

static void add_spans(GArray *spans, Dwarf_Die *die) {
    Span span = {.die = *die};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &span.start, &span.end)) > 0;)
        if (span.start > 1) /* else the linker has dropped the code */
            g_array_append_val(spans, span);
}

static Dwarf_Die *die_at(GArray *spans, uint64_t address) {
    for (guint i = 0; i < spans->len; i++) {
        Span *span = &g_array_index(spans, Span, i);
        if (span->start <= address && address < span->end)
            return &span->die;
    }
    return NULL;
}

static void unref_array(void *array) {
    g_array_unref(array);
}

NativeLines *native_lines_new(Dwarf *dwarf) {
    NativeLines *lines = g_new(NativeLines, 1);
    *lines = (NativeLines){g_array_new(FALSE, FALSE, sizeof(Span)),
                           g_hash_table_new_full(NULL, NULL, NULL, unref_array)};
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        add_spans(lines->units, &die);
    return lines;
}

void native_lines_free(NativeLines *lines) {
    g_array_unref(lines->units);
    g_hash_table_unref(lines->functions);
    g_free(lines);
}

/* GCC puts a lambda's code inside its class, inside the function that has it. */
static void collect_functions(GArray *spans, Dwarf_Die *scope, bool is_local) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram)
            add_spans(spans, &child);
        if (tag == DW_TAG_namespace)
            collect_functions(spans, &child, false);
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
                 (is_local && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)))
            collect_functions(spans, &child, true);
    }
}

static Dwarf_Die *function_at(NativeLines *lines, Dwarf_Die *unit, uint64_t address) {
    GArray *spans = g_hash_table_lookup(lines->functions, unit->addr);
    if (!spans) {
        spans = g_array_new(FALSE, FALSE, sizeof(Span));
        g_hash_table_insert(lines->functions, unit->addr, spans);
        /* After -gsplit-dwarf, the functions are in a file of their own. */
        Dwarf_Die split = {0};
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        collect_functions(spans, split.addr ? &split : unit, false);
    }
    return die_at(spans, address);
}

static void collect_inlined(GArray *chain, Dwarf_Die *scope, uint64_t address) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&child, address) != 1)
            continue;
        if (tag == DW_TAG_inlined_subroutine)
            g_array_append_val(chain, child);
        collect_inlined(chain, &child, address);
        return;
    }
}

/* Moves `scope` to its child that is `die` or holds it. */
static bool descend_to(Dwarf_Die *scope, Dwarf_Die *die) {
    Dwarf_Die next;
    if (dwarf_child(scope, scope) != 0)
        return false;
    while (dwarf_siblingof(scope, &next) == 0 && dwarf_dieoffset(&next) <= dwarf_dieoffset(die))
        *scope = next;
    return true;
}

/* For a function with no linkage name, as GCC leaves one in an anonymous namespace. */
static char *qualified_name(Dwarf_Die die) {
    enum { MAX_LINKS = 8 };
    Dwarf_Attribute link;
    for (int left = MAX_LINKS; left > 0 && (dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
                                            dwarf_attr(&die, DW_AT_specification, &link));
         left--)
        dwarf_formref_die(&link, &die);
    GString *name = g_string_new("");
    Dwarf_Die scope;
    bool has_unit = dwarf_diecu(&die, &scope, NULL, NULL) != NULL;
    while (has_unit && scope.addr != die.addr && descend_to(&scope, &die))
        if (dwarf_diename(&scope))
            g_string_append_printf(name, "%s%s", name->len ? "::" : "", dwarf_diename(&scope));
    return g_string_free(name, FALSE);
}

static char *name_of(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return symbol ? native_readable_name(symbol) : qualified_name(*function);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static char *full_path(Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!file)
        return g_strdup("");
    bool is_anchored = g_path_is_absolute(file) || (directory && g_path_is_absolute(directory));
    return is_anchored ? g_canonicalize_filename(file, g_path_is_absolute(file) ? NULL : directory)
                       : g_strdup(file);
}

void native_lines_at(NativeLines *lines, uint64_t address, GArray *frames) {
    Dwarf_Die *unit = die_at(lines->units, address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    Dwarf_Files *files = NULL;
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    const char *file = dwarf_linesrc(row, NULL, NULL);
    g_autoptr(GArray) chain = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die *outermost = function_at(lines, unit, address);
    if (outermost) {
        g_array_append_vals(chain, outermost, 1);
        collect_inlined(chain, outermost, address);
    }
    for (guint i = MAX(chain->len, 1); i-- > 0;) {
        Dwarf_Die *function = outermost ? &g_array_index(chain, Dwarf_Die, i) : NULL;
        BacktraceFrame frame = {.function = function ? name_of(function) : g_strdup(""),
                                .file = full_path(unit, file),
                                .line = (uint32_t)line};
        g_array_append_val(frames, frame);
        if (i > 0) {
            file = dwarf_filesrc(files, number_of(function, DW_AT_call_file), NULL, NULL);
            line = (int)number_of(function, DW_AT_call_line);
        }
    }
}
