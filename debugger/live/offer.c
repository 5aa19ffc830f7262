#include "debugger/live/offer.h"

#include "ir/bytes.h"
#include "ir/temporary.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 4096 };

typedef struct {
    int client;
    char *library;
} Request;

struct Offers {
    const LaunchProbes *probes;
    GPtrArray *waiting; /* Request. The builder works for the first */
    GPid builder;       /* 0 for none */
    int builder_stderr;
    GString *said;
    GPtrArray *files;    /* the large ones that processes have loaded */
    GHashTable *patches; /* by file; NULL for one that has nothing to patch */
};

static void request_free(void *data) {
    Request *request = data;
    close(request->client);
    g_free(request->library);
    g_free(request);
}

Offers *offers_new(const LaunchProbes *probes) {
    Offers *offers = g_new(Offers, 1);
    *offers = (Offers){probes,
                       g_ptr_array_new_with_free_func(request_free),
                       0,
                       -1,
                       g_string_new(""),
                       g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, ir_bytes_unref)};
    return offers;
}

static void reap_builder(Offers *offers) {
    temporary_group_forget(offers->builder);
    TEMP_FAILURE_RETRY(waitpid(offers->builder, NULL, 0));
    close(offers->builder_stderr);
    offers->builder = 0;
    offers->builder_stderr = -1;
}

void offers_cancel(Offers *offers) {
    if (offers->builder) {
        kill(-offers->builder, SIGKILL);
        reap_builder(offers);
    }
    g_ptr_array_set_size(offers->waiting, 0);
}

void offers_free(Offers *offers) {
    offers_cancel(offers);
    g_ptr_array_unref(offers->waiting);
    g_string_free(offers->said, TRUE);
    g_hash_table_unref(offers->patches);
    g_ptr_array_unref(offers->files);
    g_free(offers);
}

/* False if the probe is yet to be built. */
static bool answer(const Offers *offers, const Request *request, GError **refusal) {
    g_autoptr(GError) error = NULL;
    g_autofree char *probe = offers->probes->probe_for(request->library, &error);
    if (probe)
        send(request->client, probe, strlen(probe), MSG_NOSIGNAL);
    if (error)
        error_fail(refusal, "%s", error->message);
    return probe || error;
}

static bool start_builder(Offers *offers, const char *library, GError **refusal) {
    g_auto(GStrv) command = offers->probes->builder_for(library);
    g_autoptr(GError) error = NULL;
    g_string_truncate(offers->said, 0);
    if (command && !g_spawn_async_with_pipes(NULL, command, NULL,
                                             G_SPAWN_DO_NOT_REAP_CHILD |
                                                 G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
                                             temporary_child_setup, NULL, &offers->builder, NULL,
                                             NULL, &offers->builder_stderr, &error))
        error_fail(refusal, "cannot build the probe: %s", error->message);
    if (offers->builder)
        temporary_group_add(offers->builder);
    return offers->builder != 0;
}

static void serve(Offers *offers, GError **refusal) {
    while (!offers->builder && offers->waiting->len) {
        const Request *first = offers->waiting->pdata[0];
        if (answer(offers, first, refusal) || !start_builder(offers, first->library, refusal))
            g_ptr_array_remove_index(offers->waiting, 0);
    }
}

void offers_ask(Offers *offers, int client, const char *library, GError **refusal) {
    Request request = {client, g_strdup(library)};
    g_ptr_array_add(offers->waiting, g_memdup2(&request, sizeof request));
    serve(offers, refusal);
}

/* It takes `patch`. */
static void add_file(Offers *offers, const char *file, GBytes *patch) {
    char *name = g_strdup(file);
    g_ptr_array_add(offers->files, name);
    g_hash_table_insert(offers->patches, name, patch);
}

void offers_inherit(Offers *offers, const Offers *other) {
    for (guint i = 0; i < other->files->len; i++) {
        GBytes *patch = g_hash_table_lookup(other->patches, other->files->pdata[i]);
        add_file(offers, other->files->pdata[i], patch ? g_bytes_ref(patch) : NULL);
    }
}

void offers_patch(Offers *offers, int client, const char *file) {
    if (!g_hash_table_contains(offers->patches, file))
        add_file(offers, file, offers->probes->patch_for(file));
    GBytes *patch = g_hash_table_lookup(offers->patches, file);
    if (patch)
        send(client, g_bytes_get_data(patch, NULL), g_bytes_get_size(patch), MSG_NOSIGNAL);
}

GStrv offers_files(const Offers *offers, bool patched) {
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (guint i = 0; i < offers->files->len; i++)
        if (!patched || g_hash_table_lookup(offers->patches, offers->files->pdata[i]))
            g_strv_builder_add(files, offers->files->pdata[i]);
    return g_strv_builder_end(files);
}

int offers_file(const Offers *offers) {
    return offers->builder_stderr;
}

void offers_advance(Offers *offers, GError **refusal) {
    char text[READ_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(read(offers->builder_stderr, text, sizeof text));
    if (count > 0) {
        g_string_append_len(offers->said, text, count);
        return;
    }
    reap_builder(offers);
    const char *said = g_strchomp(offers->said->str);
    said += g_str_has_prefix(said, "irstep: ") ? strlen("irstep: ") : 0;
    const Request *first = offers->waiting->pdata[0];
    if (!answer(offers, first, refusal))
        error_fail(refusal, "%s", *said ? said : "the probe's build was cut short");
    g_ptr_array_remove_index(offers->waiting, 0);
    serve(offers, refusal);
}

const char *offers_building(const Offers *offers) {
    return offers->builder ? ((const Request *)offers->waiting->pdata[0])->library : NULL;
}
