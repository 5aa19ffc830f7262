/* A recording as one HTML file, for a colleague who has no irstep. */
#ifndef VIEWS_HTML_PAGE_H
#define VIEWS_HTML_PAGE_H

#include "debugger/questions/question.h"

/* The page, which is under 5 MB, or NULL. `*left_out` is the count of the steps that it lacks. */
GString *html_page(const QuestionScope *scope, int64_t *left_out, GError **error);

#endif
