#include "app/suite/junit.h"

#include "ir/escape.h"
#include "views/answers/renderers.h"

typedef struct {
    GString *xml;
    unsigned failures, errors, skipped;
    double seconds;
} Report;

/* XML has no way to write most control characters, or the last two code points of a plane. */
static char *as_xml(const char *raw) {
    g_autoptr(GString) safe = g_string_new("");
    ir_escape_append_lines(safe, ir_slice(raw));
    g_string_replace(safe, "\xEF\xBF\xBE", "\xEF\xBF\xBD", 0);
    g_string_replace(safe, "\xEF\xBF\xBF", "\xEF\xBF\xBD", 0);
    return g_markup_escape_text(safe->str, -1);
}

static void add_element(GString *xml, const char *name, const char *message, const char *body) {
    g_autofree char *attribute = as_xml(message ? message : "");
    g_autofree char *text = as_xml(body);
    g_string_append_printf(xml, "      <%s%s%s%s>%s</%s>\n", name, message ? " message=\"" : "",
                           attribute, message ? "\"" : "", text, name);
}

static void append_finding(GString *body, const SuiteFinding *finding) {
    g_autoptr(json_t) rows = json_pack("[O]", finding->row);
    g_auto(ViewText) text = {0};
    view_text_render(&text, view_render_each_finding, rows, NULL);
    g_string_append_printf(body, "RUN line %s:\n", finding->line->label);
    for (guint i = 0; i < text.report->lines->len; i++)
        g_string_append_printf(body, "%s\n", history_report_line(text.report, i)->text);
}

static void add_case(Report *report, const SuiteResult *result, bool is_strict) {
    g_autoptr(GString) body = g_string_new("");
    const char *failure = NULL;
    const char *error = NULL;
    for (guint i = 0; i < result->findings->len; i++) {
        const SuiteFinding *finding = &g_array_index(result->findings, SuiteFinding, i);
        if (!failure && (finding->is_error || is_strict))
            failure = data_text(finding->row, "message");
        append_finding(body, finding);
    }
    for (guint i = 0; i < result->gaps->len; i++) {
        const SuiteGap *gap = &g_array_index(result->gaps, SuiteGap, i);
        if (!error && (gap->kind == SUITE_UNSEEN || is_strict))
            error = gap->text;
        g_string_append_printf(body, "%s\n", gap->text);
    }
    g_autofree char *folder = g_path_get_dirname(result->test->path);
    g_autofree char *base = g_path_get_basename(result->test->path);
    g_autofree char *group = as_xml(folder);
    g_autofree char *name = as_xml(base);
    g_autofree char *file = as_xml(result->test->path);
    g_string_append_printf(
        report->xml, "    <testcase classname=\"%s\" name=\"%s\" file=\"%s\" time=\"%.3f\">\n",
        group, name, file, result->seconds);
    bool is_skipped = !failure && !error && !result->compiles;
    if (failure || error)
        add_element(report->xml, failure ? "failure" : "error", failure ? failure : error,
                    body->str);
    else if (is_skipped)
        add_element(report->xml, "skipped", g_strchomp(body->str), "");
    else if (body->len)
        add_element(report->xml, "system-out", NULL, body->str);
    g_string_append(report->xml, "    </testcase>\n");
    report->failures += failure != NULL;
    report->errors += !failure && error;
    report->skipped += is_skipped;
    report->seconds += result->seconds;
}

char *junit_report(const Suite *suite, bool is_strict) {
    g_autoptr(GString) cases = g_string_new("");
    Report report = {.xml = cases};
    for (guint i = 0; i < suite->results->len; i++)
        add_case(&report, &g_array_index(suite->results, SuiteResult, i), is_strict);
    return g_strdup_printf(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"irstep\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
        "skipped=\"%u\" time=\"%.3f\">\n%s  </testsuite>\n</testsuites>\n",
        suite->results->len, report.failures, report.errors, report.skipped, report.seconds,
        cases->str);
}
