/* The steps of a page as data. page.js says what the fields are. */
#ifndef VIEWS_HTML_STEPS_H
#define VIEWS_HTML_STEPS_H

#include "debugger/questions/question.h"

typedef struct HtmlSteps HtmlSteps;

HtmlSteps *html_steps_new(const QuestionScope *scope, GError **error);
void html_steps_free(HtmlSteps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HtmlSteps, html_steps_free)

/* A key step shows more of the IR. No step takes more than half a megabyte. */
bool html_steps_add(HtmlSteps *steps, int64_t number, bool is_key, GError **error);

/* Adds the lines of source or C++ around `place`, an object with `file` and `line`, or NULL. */
void html_steps_add_source(HtmlSteps *steps, const json_t *place);

/* Whether they take that much of the page, or have cost as much work as a page may. */
bool html_steps_are_full(const HtmlSteps *steps, size_t most_bytes);

/* Gives `page` its `steps`, `shared` and `sources`. */
void html_steps_put(const HtmlSteps *steps, json_t *page);

/* JSON that cannot end or escape a script element. The caller frees it. */
char *html_json(const json_t *value);

#endif
