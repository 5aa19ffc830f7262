#include "ir/terms.h"

#include "ir/arena.h"

typedef struct {
    const char *start;
    size_t size;
    bool partial;
    GBytes *fetched;
    const IrForm *form;
} Term;

struct IrTerms {
    IrTerms *base; /* it holds the terms up to base_count, and `all` those after */
    uint32_t base_count;
    GArray *all;
    IrArena arena;
    IrTermLoader loader;
    void *context;
};

IrTerms *ir_terms_new(IrTermLoader loader, void *context) {
    IrTerms *terms = g_new0(IrTerms, 1);
    terms->all = g_array_new(FALSE, FALSE, sizeof(Term));
    terms->loader = loader;
    terms->context = context;
    ir_terms_add(terms, ir_slice(""), 0);
    return terms;
}

IrTerms *ir_terms_extend(IrTerms *base) {
    IrTerms *terms = ir_terms_new(NULL, NULL);
    terms->base = base;
    terms->base_count = ir_terms_count(base);
    return terms;
}

void ir_terms_free(IrTerms *terms) {
    if (!terms)
        return;
    for (guint i = 0; i < terms->all->len; i++)
        g_bytes_unref(g_array_index(terms->all, Term, i).fetched);
    g_array_unref(terms->all);
    ir_arena_release(&terms->arena, (IrArena){0});
    g_free(terms);
}

uint32_t ir_terms_add(IrTerms *terms, IrSlice start, size_t size) {
    Term term = {.start = ir_arena_string(&terms->arena, start),
                 .size = MAX(size, start.size),
                 .partial = start.size < size};
    g_array_append_val(terms->all, term);
    return ir_terms_count(terms);
}

uint32_t ir_terms_count(const IrTerms *terms) {
    return terms->base_count + terms->all->len - 1;
}

static IrTerms *holder_of(const IrTerms *terms, uint32_t term) {
    while (terms->base && term <= terms->base_count)
        terms = terms->base;
    return (IrTerms *)terms;
}

static Term *find(const IrTerms *terms, uint32_t term) {
    terms = holder_of(terms, term);
    uint32_t index = term - terms->base_count;
    return &g_array_index(terms->all, Term, index < terms->all->len ? index : 0);
}

IrSlice ir_term(IrTerms *terms, uint32_t term) {
    terms = holder_of(terms, term);
    Term *found = find(terms, term);
    if (!found->partial)
        return (IrSlice){found->start, found->size};
    if (!found->fetched && terms->loader)
        found->fetched = terms->loader(terms->context, term);
    if (!found->fetched)
        return ir_slice(found->start);
    return (IrSlice){g_bytes_get_data(found->fetched, NULL), g_bytes_get_size(found->fetched)};
}

size_t ir_term_size(const IrTerms *terms, uint32_t term) {
    return find(terms, term)->size;
}

const char *ir_term_start(const IrTerms *terms, uint32_t term) {
    return find(terms, term)->start;
}

/* The length of the hole that starts `rest`, or 0. */
static size_t parse_hole(IrSlice rest, IrToken *token) {
    if (rest.size < 4 || rest.data[0] != WIRE_HOLE_OPEN || !g_ascii_isgraph(rest.data[1]))
        return 0;
    *token = (IrToken){.kind = rest.data[1]};
    uint32_t *number = &token->first;
    for (size_t i = 2; i < rest.size; i++) {
        char byte = rest.data[i];
        if (byte == WIRE_HOLE_CLOSE)
            return i + 1;
        if (byte == ',')
            number = &token->second;
        else if (g_ascii_isdigit(byte))
            *number = (*number * 10) + (uint32_t)(byte - '0');
        else
            break;
    }
    return 0;
}

bool ir_token_next(IrSlice *rest, IrToken *token) {
    if (rest->size == 0)
        return false;
    size_t length = parse_hole(*rest, token);
    if (length == 0) {
        const char *hole = memchr(rest->data + 1, WIRE_HOLE_OPEN, rest->size - 1);
        length = hole ? (size_t)(hole - rest->data) : rest->size;
        *token = (IrToken){.text = {rest->data, length}};
    }
    *rest = (IrSlice){rest->data + length, rest->size - length};
    return true;
}

static const uint32_t *read_list(IrTerms *terms, IrReader *reader, uint32_t *count) {
    *count = ir_read_count(reader);
    uint32_t *list = ir_arena_alloc(&terms->arena, *count * sizeof *list);
    for (uint32_t i = 0; i < *count; i++)
        list[i] = ir_read(reader);
    return list;
}

static const IrNamedTerm *read_named_list(IrTerms *terms, IrReader *reader, uint32_t *count) {
    *count = ir_read_count(reader);
    IrNamedTerm *list = ir_arena_alloc(&terms->arena, *count * sizeof *list);
    for (uint32_t i = 0; i < *count; i++) {
        list[i].name = ir_read(reader);
        list[i].value = ir_read(reader);
    }
    return list;
}

/* Fails if a region is out of range or printed twice: a walk over the text must end. */
static bool read_syntax(IrTerms *terms, IrSlice text, IrForm *form) {
    IrToken token;
    for (IrSlice rest = text; ir_token_next(&rest, &token);)
        form->syntax_length++;
    IrToken *syntax = ir_arena_alloc(&terms->arena, form->syntax_length * sizeof *syntax);
    uint32_t *regions = ir_arena_alloc(&terms->arena, form->region_count * sizeof *regions);
    g_autofree bool *printed = g_new0(bool, form->region_count);
    for (uint32_t i = 0; ir_token_next(&text, &token); i++) {
        syntax[i] = token;
        if (token.kind != WIRE_HOLE_REGION)
            continue;
        if (token.first >= form->region_count || printed[token.first])
            return false;
        printed[token.first] = true;
        regions[form->syntax_region_count++] = i;
    }
    form->syntax = syntax;
    form->syntax_regions = regions;
    return true;
}

static const IrForm *read_form(IrTerms *terms, uint32_t term) {
    IrSlice bytes = ir_term(terms, term);
    IrReader reader = ir_reader(bytes.data, bytes.size);
    IrForm *form = ir_arena_alloc(&terms->arena, sizeof *form);
    form->term = term;
    form->name = ir_term_start(terms, ir_read(&reader));
    form->traits = ir_read(&reader);
    form->default_dialect = ir_term_start(terms, ir_read(&reader));
    form->symbol = ir_term_start(terms, ir_read(&reader));
    form->successor_count = ir_read(&reader);
    form->region_is_graph = read_list(terms, &reader, &form->region_count);
    form->operand_types = read_list(terms, &reader, &form->operand_count);
    form->result_types = read_list(terms, &reader, &form->result_count);
    form->opaque_properties = ir_read(&reader);
    form->properties = read_named_list(terms, &reader, &form->property_count);
    form->attributes = read_named_list(terms, &reader, &form->attribute_count);
    form->references = read_list(terms, &reader, &form->reference_count);
    if (reader.failed)
        return NULL;
    form->syntax_text = ir_read_rest(&reader);
    if (!read_syntax(terms, form->syntax_text, form))
        form->traits &= ~(uint32_t)WIRE_TRAIT_CUSTOM_SYNTAX;
    return form;
}

const IrForm *ir_form(IrTerms *terms, uint32_t term) {
    Term *found = find(terms, term);
    if (!found->form)
        found->form = read_form(holder_of(terms, term), term);
    return found->form;
}

static void write_list(GString *out, const uint32_t *list, uint32_t count) {
    ir_write(out, count);
    for (uint32_t i = 0; i < count; i++)
        ir_write(out, list[i]);
}

static void write_named_list(GString *out, const IrNamedTerm *list, uint32_t count) {
    ir_write(out, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_write(out, list[i].name);
        ir_write(out, list[i].value);
    }
}

void ir_form_write(GString *out, const IrForm *form, IrSlice syntax, IrNameInterner intern,
                   void *context) {
    ir_write(out, intern(context, form->name));
    ir_write(out, form->traits);
    ir_write(out, form->default_dialect ? intern(context, form->default_dialect) : 0);
    ir_write(out, form->symbol ? intern(context, form->symbol) : 0);
    ir_write(out, form->successor_count);
    ir_write(out, form->region_count);
    for (uint32_t i = 0; i < form->region_count; i++)
        ir_write(out, form->region_is_graph && form->region_is_graph[i]);
    write_list(out, form->operand_types, form->operand_count);
    write_list(out, form->result_types, form->result_count);
    ir_write(out, form->opaque_properties);
    write_named_list(out, form->properties, form->property_count);
    write_named_list(out, form->attributes, form->attribute_count);
    write_list(out, form->references, form->reference_count);
    g_string_append_len(out, syntax.data, (gssize)syntax.size);
}
