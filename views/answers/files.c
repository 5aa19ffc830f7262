/* The answers that are the text of a file: `show`, `export`, `repro` and `reduce`. What there is to
 * say of it goes beside the answer, so that the shell can redirect the text. */
#include "views/answers/renderers.h"

#include "debugger/reduce/repro.h"

void view_render_text(ViewText *text) {
    const json_t *row = json_array_get(text->rows, 0);
    if (!data_get(row, "file"))
        view_put_verbatim(text, data_text(row, "text"));
    else if (text->is_at_prompt)
        view_put_remark(text, "wrote %s", data_text(row, "file"));
}

static const char *symptom_phrase(const json_t *test) {
    static const char *const phrases[] = {
        [REPRO_COMPILER_FAILS] = "the plain compiler fails on it",
        [REPRO_COMPILER_CRASHES] = "the plain compiler crashes on it",
        [REPRO_COMPILER_HANGS] = "the plain compiler hangs on it",
        [REPRO_OUTPUT_UNPARSABLE] = "the plain compiler cannot parse its own output",
        [REPRO_CHECK_FAILS] = "the plain compiler does not notice, so the test runs 'irstep check'",
        [REPRO_EXECUTION_FAILS] = "'irstep check --execute' fails on it",
        [REPRO_USER_TEST_FAILS] = "it is the RUN line",
        [REPRO_COMPILER_SUCCEEDS] = "the plain compiler passes it",
        [REPRO_OUTPUT_MATCHES] = "FileCheck passes"};
    for (ReproSymptom each = 0; each < G_N_ELEMENTS(phrases); each++)
        if (data_is(test, "symptom", repro_symptom_word(each)))
            return phrases[each];
    return "";
}

/* What `repro` kept; NULL for `reduce`. */
static char *kept_phrase(const json_t *test) {
    if (!data_get(test, "symbols"))
        return NULL;
    if (data_flag(test, "keeps_source"))
        return g_strdup("the whole input and the recorded flags");
    return g_strdup_printf("%u of %u symbols%s", data_id(test, "kept_symbols"),
                           data_id(test, "symbols"),
                           data_flag(test, "keeps_flags") ? " and the recorded flags" : "");
}

static void remark_on_search(const ViewText *text, const json_t *test) {
    if (data_get(test, "failure") || data_flag(test, "interrupted"))
        view_put_remark(text, "%s; this is the best so far",
                        data_get(test, "failure") ? data_text(test, "failure") : "interrupted");
    if (data_id(test, "ops_before") == 0)
        view_put_remark(text, "the compiler dies before it has loaded the IR, so no op was cut");
    else
        view_put_remark(text, "reduced %u ops to %u in %u tries", data_id(test, "ops_before"),
                        data_id(test, "ops_after"), data_id(test, "trials"));
}

void view_render_test(ViewText *text) {
    const json_t *test = json_array_get(text->rows, 0);
    const char *subject = data_text(test, "subject");
    g_autofree char *kept = kept_phrase(test);
    if (data_flag(test, "searched"))
        remark_on_search(text, test);
    if (data_flag(test, "confirmed"))
        view_put_remark(text, "confirmed%s%s%s %s: %s", kept ? ", with " : "", kept ? kept : "",
                        kept ? ":" : "", subject, symptom_phrase(test));
    else if (data_is(test, "status", repro_status_word(REPRO_NOT_RUN)))
        view_put_remark(text, "the test keeps %s, and is not confirmed; --yes would rerun it",
                        kept);
    else
        view_put_remark(
            text, "could not confirm %s%s: %s", subject,
            data_is(test, "status", repro_status_word(REPRO_RUN_DIFFERS)) ? " by its RUN line" : "",
            data_text(test, "reason"));
    if (data_get(test, "other_finding"))
        view_put_remark(text, "the test also shows %s, and fails until both are fixed",
                        data_text(test, "other_finding"));
    if (data_flag(test, "rule_needless"))
        view_put_remark(text,
                        "but the test would pass without it too: other steps give the same IR");
    if (data_get(test, "write_error"))
        view_put_remark(text, "%s; the test is printed instead", data_text(test, "write_error"));
    view_render_text(text);
}
