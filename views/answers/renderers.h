/* The words for each answer. */
#ifndef VIEWS_ANSWERS_RENDERERS_H
#define VIEWS_ANSWERS_RENDERERS_H

#include "history/ask/words.h"
#include "views/answers/text.h"

/* findings.c. The rows of the last two are findings, with no other words around them. */
ViewRenderer view_render_why, view_render_findings, view_render_verify, view_render_each_finding,
    view_render_backtrace;
void view_put_finding(ViewText *text, const json_t *finding);
/* "12, pattern AToB on faulty.a in @f". The caller frees it. */
char *view_finding_step(const json_t *finding);
/* markdown.c */
ViewRenderer view_render_bug_report;
/* whynot.c */
ViewRenderer view_render_whynot;
/* attempts.c */
ViewRenderer view_render_attempts, view_render_stats;
/* coverage.c. Its rows are those of data_of_coverage. */
ViewRenderer view_render_coverage;
/* log.c */
ViewRenderer view_render_log, view_render_log_row, view_render_stderr, view_render_notes;
/* origins.c */
ViewRenderer view_render_blame, view_render_blame_row, view_render_became, view_render_sources;
/* ops.c */
ViewRenderer view_render_info, view_render_outline, view_render_handles;
/* flow.c */
ViewRenderer view_render_cfg, view_render_dominators;
/* passes.c */
ViewRenderer view_render_passes;
/* diffs.c */
ViewRenderer view_render_diff, view_put_parting;
/* compare.c. The second has the rows of `compare --after`. */
ViewRenderer view_render_compare, view_render_side_by_side;
/* files.c */
ViewRenderer view_render_text, view_render_test;
/* profile.c */
ViewRenderer view_render_profile;
/* remarks.c. It puts at most `most` of the array's remarks that differ. */
ViewRenderer view_render_remarks;
void view_put_remarks(ViewText *text, const json_t *remarks, guint most);
/* scrub.c */
ViewRenderer view_render_scrub;

/* export.c. It stands among the views because one of its formats is a view. */
extern const Question question_export;

#endif
