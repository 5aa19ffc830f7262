#include "views/answers/table.h"

#include "views/answers/renderers.h"

enum {
    PROBE = VIEW_ASK_NEEDS_PROBE,
    WIDE = VIEW_ASK_WIDE,
    FOLLOWS = VIEW_ASK_FOLLOWS,
};

const ViewQuestion view_questions[] = {
    {&question_why, .render = view_render_why},
    {&question_findings, .render = view_render_findings},
    {&question_verify, view_render_verify, .flags = PROBE},
    {&question_blame, view_render_blame, .render_row = view_render_blame_row},
    {&question_became, .render = view_render_became},
    {&question_whynot, view_render_whynot, PROBE, .title = "Why not"},
    {&question_attempts, view_render_attempts, .flags = PROBE | FOLLOWS},
    {&question_handles, view_render_handles, .flags = PROBE | FOLLOWS},
    {&question_stats, view_render_stats, .flags = PROBE | WIDE},
    {&question_coverage, view_render_coverage, .flags = PROBE | WIDE},
    {&question_profile, view_render_profile, .flags = WIDE},
    {&question_remarks, .render = view_render_remarks},
    {&question_stderr, view_render_stderr, .title = "The compiler's stderr"},
    {&question_notes, .render = view_render_notes},
    {&question_info, view_render_info, FOLLOWS, "Details", .alias = "details"},
    {&question_cfg, view_render_cfg, WIDE, .title = "Control-flow graph"},
    {&question_dominators, view_render_dominators, WIDE, .title = "Dominator tree"},
    {&question_outline, view_render_outline, .flags = WIDE},
    {&question_sources, view_render_sources, .flags = WIDE},
    {&question_passes, view_render_passes, .flags = WIDE},
    {&question_log, view_render_log, WIDE, .render_row = view_render_log_row},
    {&question_show, view_render_text, WIDE, .title = "IR"},
    {&question_diff, view_render_diff, .flags = VIEW_ASK_IN_IR_PANE},
    {&question_compare, .render = view_render_compare},
    {&question_export, view_render_text, .flags = WIDE},
    {&question_scrub, .render = view_render_scrub},
    {&question_bisect, .render = view_render_each_finding},
    {&question_repeat, view_render_each_finding, .flags = PROBE},
    {&question_repro, view_render_test, .flags = WIDE},
    {&question_reduce, view_render_test, .flags = WIDE},
    {0},
};

const ViewQuestion *view_question_named(const char *name) {
    for (const ViewQuestion *each = view_questions; each->question; each++)
        if (g_str_equal(name, each->question->name) || g_strcmp0(name, each->alias) == 0)
            return each;
    return NULL;
}
