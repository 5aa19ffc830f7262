#include "history/import/heading.h"

#include "history/import/pattern.h"

/* Since MLIR 23 the flag follows a colon, and is "unknown<Name>" for a pass that has none. */
static ImportPattern heading_pattern = {
    .source = "(?:// -----//|(?:// )?\\*\\*\\*) IR Dump (?<moment>Before|After)"
              " (?<name>.*?)(?<failed> Failed)?"
              "(?: \\((?<flag>[^ ()']*)\\)|: (?:unknown<.*>|(?<pipeline>[^ {]*))(?:\\{.*\\})?)?"
              "(?: \\*\\*\\*)?"
              "(?: \\('(?<op>[^']*)' operation(?:: @(?<symbol>.*))?\\))?"
              "(?: //----- //|(?<=\\*\\*\\*|\\)))$"};

const char *import_heading_find(const char *line) {
    if (!strstr(line, " IR Dump"))
        return NULL;
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (import_pattern_match(&heading_pattern, line, &match) &&
        g_match_info_fetch_pos(match, 0, &start, NULL))
        return line + start;
    return strstr(line, "// -----// IR Dump");
}

static const char *keep_group(ImportDump *dump, const GMatchInfo *match, const char *name) {
    g_autofree char *text = import_pattern_group(match, name);
    return text ? ir_arena_string(&dump->arena, ir_slice(text)) : NULL;
}

ImportDump *import_heading_read(const char *heading) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!import_pattern_match(&heading_pattern, heading, &match))
        return NULL;
    g_autofree char *moment = import_pattern_group(match, "moment");
    g_autofree char *failed = import_pattern_group(match, "failed");
    ImportDump *dump = import_dump_new(*moment == 'B' ? IMPORT_BEFORE : IMPORT_AFTER);
    if (failed)
        dump->moment = IMPORT_FAILED;
    const char *const choices[] = {"flag", "pipeline", "name"};
    for (size_t i = 0; i < G_N_ELEMENTS(choices) && !dump->pass; i++)
        dump->pass = keep_group(dump, match, choices[i]);
    dump->op_name = keep_group(dump, match, "op");
    dump->symbol = keep_group(dump, match, "symbol");
    dump->is_top_level = dump->op_name != NULL;
    return dump;
}
