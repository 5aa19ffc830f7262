#include "history/compare/vocabulary.h"

#include "history/ask/canon.h"
#include "history/ask/words.h"
#include "history/compare/line_shifts.h"
#include "ir/arena.h"

/* What one side's ops of one name have had. */
typedef struct {
    guint forms;
    GHashTable *properties; /* Property * by name */
    const char *other_name; /* the other side's name for it */
} Kind;

typedef struct {
    guint forms;
    uint32_t value;
    bool varies;
} Property;

typedef struct {
    History *history;
    IrTerms *terms;
    HistoryCanon *canon;
    bool is_imported;
    GHashTable *kinds;      /* Kind * by name */
    GHashTable *seen_terms; /* the forms and files that `kinds` and `files` hold */
    GHashTable *files;      /* their base names */
    GPtrArray *ops;         /* VocabularyOp * by the form's term */
    GHashTable *inputs;     /* a GArray of LineOp by the term of each file */
    GHashTable *places;     /* each op's last file and line, packed */
    HistoryStep step;       /* that is being read */
} Side;

/* A line or a part of one. The first two fields tell it from all others. */
typedef struct {
    /* Interned. Of a line: a base name, "" for a file that only one side has, or a symbol. Of ops:
     * their name. NULL for a tie. */
    const char *text;
    uint64_t place;
    uint32_t number;
    VocabularyPart part;
    HistoryLocation location;
} Line;

struct Vocabulary {
    Side sides[2];
    IrArena arena;
    GPtrArray *lines;        /* Line * by number */
    GHashTable *known_lines; /* the same, as a set */
    GHashTable *file_keys;   /* Line.text by the address of a file's name */
    GHashTable *shifts;      /* of line_shifts_find, by Line.text */
};

static void free_kind(void *kind) {
    g_hash_table_unref(((Kind *)kind)->properties);
    g_free(kind);
}

static void note_form(Side *side, const IrForm *form) {
    Kind *kind = g_hash_table_lookup(side->kinds, form->name);
    if (!kind) {
        kind = g_new(Kind, 1);
        *kind = (Kind){.properties = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                       .other_name = form->name};
        g_hash_table_insert(side->kinds, (void *)form->name, kind);
    }
    kind->forms++;
    for (uint32_t i = 0; i < form->property_count; i++) {
        const char *name = ir_term_start(side->terms, form->properties[i].name);
        Property *property = g_hash_table_lookup(kind->properties, name);
        if (!property) {
            property = g_memdup2(&(Property){.value = form->properties[i].value}, sizeof *property);
            g_hash_table_insert(kind->properties, (void *)name, property);
        }
        property->forms++;
        property->varies |= property->value != form->properties[i].value;
    }
}

enum { LINE_BITS = 32 };

static GArray *line_ops_of(GHashTable *files, const void *key) {
    if (!g_hash_table_contains(files, key))
        g_hash_table_insert(files, (void *)key, g_array_new(FALSE, FALSE, sizeof(LineOp)));
    return g_hash_table_lookup(files, key);
}

static GHashTable *new_table_of_arrays(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static void note_place(Side *side, int64_t step, const IrEdit *edit) {
    IrLocation at = edit->location;
    g_hash_table_insert(side->places, GUINT_TO_POINTER(edit->node),
                        GSIZE_TO_POINTER(((gsize)at.file << LINE_BITS) | at.line));
    const IrForm *form = ir_form(side->terms, edit->form);
    if (form && at.line &&
        (side->step.number == step || history_step(side->history, step, &side->step)) &&
        side->step.rule.kind == WIRE_STEP_LOAD)
        g_array_append_vals(line_ops_of(side->inputs, GUINT_TO_POINTER(at.file)),
                            &(LineOp){at.line, form->name}, 1);
}

static bool note_edit(void *context, int64_t step, const IrEdit *edit) {
    Side *side = context;
    if (!ir_edit_kind(edit->kind)->has_state)
        return true;
    if (edit->location.file)
        note_place(side, step, edit);
    if (g_hash_table_add(side->seen_terms, GUINT_TO_POINTER(edit->location.file)))
        g_hash_table_add(side->files,
                         (void *)basename(ir_term_start(side->terms, edit->location.file)));
    if (g_hash_table_add(side->seen_terms, GUINT_TO_POINTER(edit->form)) &&
        ir_form(side->terms, edit->form))
        note_form(side, ir_form(side->terms, edit->form));
    return true;
}

/* The names that only `side` has, by what follows their dialect. NULL where two share that. */
static GHashTable *own_names(const Side *side, const Side *other) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    g_hash_table_iter_init(&each, side->kinds);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);) {
        char *rest = strchr(name, '.');
        if (rest && !g_hash_table_contains(other->kinds, name))
            g_hash_table_insert(names, rest, g_hash_table_contains(names, rest) ? NULL : name);
    }
    return names;
}

static void pair_renamed(Side *first, Side *second) {
    g_autoptr(GHashTable) old_names = own_names(first, second);
    g_autoptr(GHashTable) new_names = own_names(second, first);
    GHashTableIter each;
    g_hash_table_iter_init(&each, old_names);
    for (void *rest, *old; g_hash_table_iter_next(&each, &rest, &old);) {
        const char *new = g_hash_table_lookup(new_names, rest);
        if (!old || !new)
            continue;
        ((Kind *)g_hash_table_lookup(first->kinds, old))->other_name = new;
        ((Kind *)g_hash_table_lookup(second->kinds, new))->other_name = old;
    }
}

static guint hash_line(const void *element) {
    const Line *line = element;
    return (guint)vocabulary_mix(vocabulary_mix(line->place, 0), (uintptr_t)line->text);
}

static gboolean is_same_line(const void *left, const void *right) {
    const Line *a = left;
    const Line *b = right;
    return a->text == b->text && a->place == b->place && a->part.kind == b->part.kind;
}

static uint32_t number_line(Vocabulary *vocabulary, Line line) {
    Line *known = g_hash_table_lookup(vocabulary->known_lines, &line);
    if (!known) {
        line.number = vocabulary->lines->len;
        line.part.line = line.part.kind == PART_LINE ? line.number : line.part.line;
        known = ir_arena_alloc(&vocabulary->arena, sizeof line);
        *known = line;
        g_ptr_array_add(vocabulary->lines, known);
        g_hash_table_add(vocabulary->known_lines, known);
    }
    return known->number;
}

/* Two compiles often read copies of one input, so a file's folder does not count, nor its name if
 * the other side has no file of that name. */
static const char *file_key(Vocabulary *vocabulary, const char *file) {
    const char *key = g_hash_table_lookup(vocabulary->file_keys, file);
    if (!key) {
        const char *name = basename(file);
        bool is_shared = g_hash_table_contains(vocabulary->sides[0].files, name) &&
                         g_hash_table_contains(vocabulary->sides[1].files, name);
        key = g_intern_string(is_shared ? name : "");
        g_hash_table_insert(vocabulary->file_keys, (void *)file, (void *)key);
    }
    return key;
}

/* Side.inputs by Line.text. */
static GHashTable *inputs_by_key(Vocabulary *vocabulary, const Side *side) {
    GHashTable *by_key = new_table_of_arrays();
    GHashTableIter each;
    g_hash_table_iter_init(&each, side->inputs);
    for (void *file, *ops; g_hash_table_iter_next(&each, &file, &ops);) {
        const char *key = file_key(vocabulary, ir_term_start(side->terms, GPOINTER_TO_UINT(file)));
        g_array_append_vals(line_ops_of(by_key, key), ((GArray *)ops)->data, ((GArray *)ops)->len);
    }
    return by_key;
}

static void find_shifts(Vocabulary *vocabulary) {
    g_autoptr(GHashTable) first = inputs_by_key(vocabulary, &vocabulary->sides[0]);
    g_autoptr(GHashTable) second = inputs_by_key(vocabulary, &vocabulary->sides[1]);
    GHashTableIter each;
    g_hash_table_iter_init(&each, second);
    for (void *key, *ops; g_hash_table_iter_next(&each, &key, &ops);) {
        GArray *shifts = line_shifts_find(line_ops_of(first, key), ops);
        if (shifts)
            g_hash_table_insert(vocabulary->shifts, key, shifts);
    }
}

Vocabulary *vocabulary_new(History *const histories[2], HistoryCursor *const cursors[2]) {
    Vocabulary *vocabulary = g_new(Vocabulary, 1);
    *vocabulary = (Vocabulary){.lines = g_ptr_array_new(),
                               .known_lines = g_hash_table_new(hash_line, is_same_line),
                               .file_keys = g_hash_table_new(NULL, NULL),
                               .shifts = new_table_of_arrays()};
    number_line(vocabulary, (Line){.location.file = ""});
    for (int i = 0; i < 2; i++) {
        Side *side = &vocabulary->sides[i];
        IrTerms *terms = history_terms(histories[i]);
        bool is_imported = history_is_imported(histories[i]);
        *side = (Side){.history = histories[i],
                       .terms = terms,
                       .canon = history_canon_new(terms, is_imported),
                       .is_imported = is_imported,
                       .kinds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_kind),
                       .seen_terms = g_hash_table_new(NULL, NULL),
                       .files = g_hash_table_new(g_str_hash, g_str_equal),
                       .ops = g_ptr_array_new_with_free_func(g_free),
                       .inputs = new_table_of_arrays(),
                       .places = g_hash_table_new(NULL, NULL),
                       .step.number = HISTORY_NONE};
        history_scan_edits(cursors[i], 0, history_step_count(histories[i]) - 1, note_edit, side);
    }
    pair_renamed(&vocabulary->sides[0], &vocabulary->sides[1]);
    find_shifts(vocabulary);
    return vocabulary;
}

void vocabulary_free(Vocabulary *vocabulary) {
    for (Side *side = vocabulary->sides; side < vocabulary->sides + 2; side++) {
        history_canon_free(side->canon);
        g_hash_table_unref(side->kinds);
        g_hash_table_unref(side->seen_terms);
        g_hash_table_unref(side->files);
        g_ptr_array_unref(side->ops);
        g_hash_table_unref(side->inputs);
        g_hash_table_unref(side->places);
    }
    g_hash_table_unref(vocabulary->known_lines);
    g_hash_table_unref(vocabulary->file_keys);
    g_hash_table_unref(vocabulary->shifts);
    g_ptr_array_unref(vocabulary->lines);
    ir_arena_release(&vocabulary->arena, (IrArena){0});
    g_free(vocabulary);
}

uint64_t vocabulary_term(Vocabulary *vocabulary, int side, uint32_t term) {
    return history_canon_term(vocabulary->sides[side].canon, term);
}

bool vocabulary_is_syntax(Vocabulary *vocabulary, int side, const IrForm *form, uint32_t property) {
    const char *name = ir_term_start(vocabulary->sides[side].terms, property);
    const Kind *kind = g_hash_table_lookup(vocabulary->sides[side].kinds, form->name);
    const Kind *other =
        kind ? g_hash_table_lookup(vocabulary->sides[!side].kinds, kind->other_name) : NULL;
    const Property *own = other ? g_hash_table_lookup(kind->properties, name) : NULL;
    return own && own->forms == kind->forms && !own->varies &&
           !g_hash_table_contains(other->properties, name);
}

static uint64_t hash_entry(Vocabulary *vocabulary, int side, IrNamedTerm entry) {
    return vocabulary_mix(vocabulary_term(vocabulary, side, entry.name),
                          vocabulary_term(vocabulary, side, entry.value) + 1);
}

const char *vocabulary_name(Vocabulary *vocabulary, int side, const char *name) {
    const Kind *kind = side == 0 ? g_hash_table_lookup(vocabulary->sides[0].kinds, name) : NULL;
    return g_intern_string(kind ? kind->other_name : name);
}

/* Entries are summed, since a release may order them anew, or turn an attribute into a property. */
static VocabularyOp describe(Vocabulary *vocabulary, int side, const IrForm *form) {
    const Side *own = &vocabulary->sides[side];
    VocabularyOp op = {.name = vocabulary_name(vocabulary, side, form->name)};
    op.key.name = vocabulary_mix(0, (uintptr_t)op.name);
    uint64_t detail =
        vocabulary_mix(op.key.name, vocabulary_term(vocabulary, side, form->opaque_properties));
    if (own->is_imported)
        detail = vocabulary_mix(detail, history_canon_form(own->canon, form));
    for (uint32_t i = 0; i < form->result_count; i++)
        detail = vocabulary_mix(detail, vocabulary_term(vocabulary, side, form->result_types[i]));
    for (uint32_t i = 0; i < form->operand_count; i++)
        detail = vocabulary_mix(detail, vocabulary_term(vocabulary, side, form->operand_types[i]));
    for (uint32_t i = 0; i < form->attribute_count; i++)
        detail += hash_entry(vocabulary, side, form->attributes[i]);
    uint64_t syntax = 0;
    for (uint32_t i = 0; i < form->property_count; i++)
        *(vocabulary_is_syntax(vocabulary, side, form, form->properties[i].name) ? &syntax
                                                                                 : &detail) +=
            hash_entry(vocabulary, side, form->properties[i]);
    op.key.detail = vocabulary_mix(detail, 0);
    op.full_hash = vocabulary_mix(detail, syntax);
    return op;
}

const VocabularyOp *vocabulary_op(Vocabulary *vocabulary, int side, const IrForm *form) {
    GPtrArray *ops = vocabulary->sides[side].ops;
    if (form->term >= ops->len)
        g_ptr_array_set_size(ops, (gint)form->term + 1);
    if (!ops->pdata[form->term]) {
        VocabularyOp op = describe(vocabulary, side, form);
        ops->pdata[form->term] = g_memdup2(&op, sizeof op);
    }
    return ops->pdata[form->term];
}

uint32_t vocabulary_line_at(Vocabulary *vocabulary, int side, HistoryLocation location) {
    if (!*location.file)
        return 0;
    const char *key = file_key(vocabulary, location.file);
    const GArray *shifts = side ? g_hash_table_lookup(vocabulary->shifts, key) : NULL;
    return number_line(vocabulary,
                       (Line){key, line_shifts_apply(shifts, location.line), .location = location});
}

/* A constant that is hoisted loses its location alone, and then belongs to no one line. */
static IrLocation last_location(const Side *side, const IrOp *op) {
    if (op->location.file || (op->block && ir_op_parent(op)->location.file))
        return op->location;
    gsize packed =
        GPOINTER_TO_SIZE(g_hash_table_lookup(side->places, GUINT_TO_POINTER(op->node.id)));
    return (IrLocation){.file = (uint32_t)(packed >> LINE_BITS), .line = (uint32_t)packed};
}

uint32_t vocabulary_line(Vocabulary *vocabulary, int side, const IrOp *op) {
    const Side *own = &vocabulary->sides[side];
    IrLocation location = last_location(own, op);
    while (!location.file && !*op->form->symbol && op->block) {
        op = ir_op_parent(op);
        location = last_location(own, op);
    }
    if (location.file)
        return vocabulary_line_at(vocabulary, side, history_op_location(own->terms, location));
    return number_line(vocabulary,
                       (Line){g_intern_string(op->form->symbol), UINT32_MAX, .location.file = ""});
}

uint32_t vocabulary_ops_on(Vocabulary *vocabulary, uint32_t line, const char *name) {
    return number_line(vocabulary, (Line){name, line, .part = {PART_OPS, line, 0}});
}

const char *vocabulary_ops_name(const Vocabulary *vocabulary, uint32_t ops) {
    return ((const Line *)vocabulary->lines->pdata[ops])->text;
}

uint32_t vocabulary_tie(Vocabulary *vocabulary, uint32_t line, uint32_t other) {
    return number_line(vocabulary,
                       (Line){NULL, ((uint64_t)line << (CHAR_BIT * sizeof other)) | other,
                              .part = {PART_TIE, line, other}});
}

VocabularyPart vocabulary_part(const Vocabulary *vocabulary, uint32_t number) {
    return ((const Line *)vocabulary->lines->pdata[number])->part;
}

uint32_t vocabulary_count(const Vocabulary *vocabulary) {
    return vocabulary->lines->len;
}

HistoryLocation vocabulary_location(const Vocabulary *vocabulary, uint32_t line) {
    return ((const Line *)vocabulary->lines->pdata[line])->location;
}
