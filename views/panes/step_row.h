/* The text of a row of the step list. */
#ifndef VIEWS_PANES_STEP_ROW_H
#define VIEWS_PANES_STEP_ROW_H

#include "debugger/debugger.h"
#include "views/panes/step_tree.h"
#include "views/term/line.h"

/* Where `columns` are few, it shortens what matters least. */
void view_step_row_describe(const Debugger *debugger, const ViewTree *tree, ViewTreeRow row,
                            ViewLine *line, int columns);

#endif
