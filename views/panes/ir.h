/* The pane that shows the IR after a step, with what the step changed and the diagnostics. */
#ifndef VIEWS_PANES_IR_H
#define VIEWS_PANES_IR_H

#include "views/panes/browser.h"

ViewPane *view_ir_new(const Debugger *debugger, const ViewOptions *options, ViewProgress *progress);

#endif
