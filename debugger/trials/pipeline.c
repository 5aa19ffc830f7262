#include "debugger/trials/pipeline.h"

#include "ir/builder/term_list.h"

enum { MAX_DEPTH = 32 };

PipelinePass *pipeline_pass_new(const char *name, const char *options) {
    PipelinePass *pass = g_new(PipelinePass, 1);
    *pass = (PipelinePass){.name = g_strstrip(g_strdup(name)),
                           .options = g_ptr_array_new_with_free_func(g_free)};
    while (*(options += strspn(options, " \n"))) {
        const char *end = ir_list_find(options, " \n");
        g_ptr_array_add(pass->options, g_strndup(options, (size_t)(end - options)));
        options = end;
    }
    return pass;
}

void pipeline_pass_free(PipelinePass *pass) {
    g_strfreev(pass->anchors);
    g_free(pass->name);
    g_ptr_array_unref(pass->options);
    g_free(pass);
}

static void free_element(void *pass) {
    pipeline_pass_free(pass);
}

GPtrArray *pipeline_new(void) {
    return g_ptr_array_new_with_free_func(free_element);
}

/* `text` is "name" or "name{options}". */
static void add_pass(GPtrArray *pipeline, const char *text, const GPtrArray *anchors) {
    size_t length = strcspn(text, "{");
    const char *inside = text + length + (text[length] != '\0');
    g_autofree char *name = g_strndup(text, length);
    g_autofree char *options = g_strndup(inside, (size_t)(ir_list_find(inside, "}") - inside));
    PipelinePass *pass = pipeline_pass_new(name, options);
    pass->anchors = g_new0(char *, anchors->len + 1);
    for (guint i = 0; i < anchors->len; i++)
        pass->anchors[i] = g_strdup(anchors->pdata[i]);
    g_ptr_array_add(pipeline, pass);
}

static bool add_element(GPtrArray *pipeline, const char *text, GPtrArray *anchors) {
    size_t length = strcspn(text, "({");
    if (text[length] != '(') {
        if (anchors->len)
            add_pass(pipeline, text, anchors);
        return anchors->len > 0;
    }
    const char *end;
    g_autoptr(GPtrArray) elements = ir_list_split(text + length + 1, &end);
    g_ptr_array_add(anchors, g_strstrip(g_strndup(text, length)));
    bool parsed = *end == ')' && anchors->len <= MAX_DEPTH;
    for (guint i = 0; parsed && i < elements->len; i++)
        parsed = add_element(pipeline, elements->pdata[i], anchors);
    g_ptr_array_remove_index(anchors, anchors->len - 1);
    return parsed;
}

GPtrArray *pipeline_parse(const char *text) {
    g_autoptr(GPtrArray) pipeline = pipeline_new();
    g_autoptr(GPtrArray) anchors = g_ptr_array_new_with_free_func(g_free);
    return add_element(pipeline, text, anchors) ? g_steal_pointer(&pipeline) : NULL;
}

void pipeline_add_frame(GPtrArray *pipeline, const HistoryFrame *frame, const IrOp *anchor) {
    g_autoptr(GPtrArray) anchors = g_ptr_array_new();
    for (; anchor; anchor = ir_op_parent(anchor))
        g_ptr_array_insert(anchors, 0, (void *)anchor->form->name);
    add_pass(pipeline, *frame->detail ? frame->detail : frame->name, anchors);
}

static char *with_options(const char *lead, const PipelinePass *pass, const char *open,
                          const char *close) {
    GString *text = g_string_append(g_string_new(lead), pass->name);
    for (guint i = 0; i < pass->options->len; i++)
        g_string_append(g_string_append(text, i ? " " : open), pass->options->pdata[i]);
    return g_string_free(g_string_append(text, pass->options->len ? close : ""), FALSE);
}

char *pipeline_flag(const PipelinePass *pass) {
    return with_options("--", pass, "=", "");
}

char *pipeline_text(const GPtrArray *pipeline) {
    GString *text = g_string_new("");
    char *const *open = (char *[]){NULL};
    for (guint i = 0; i < pipeline->len; i++) {
        const PipelinePass *pass = pipeline->pdata[i];
        size_t shared = 0;
        while (open[shared] && g_strcmp0(open[shared], pass->anchors[shared]) == 0)
            shared++;
        for (size_t k = shared; open[k]; k++)
            g_string_append_c(text, ')');
        g_string_append(text, i ? "," : "");
        open = pass->anchors;
        for (size_t k = shared; open[k]; k++)
            g_string_append_c(g_string_append(text, open[k]), '(');
        g_autofree char *written = with_options("", pass, "{", "}");
        g_string_append(text, written);
    }
    for (; *open; open++)
        g_string_append_c(text, ')');
    return g_string_free(text, FALSE);
}
