/* The prompt's side of the questions that debugger/questions/question.h describes. */
#ifndef VIEWS_COMMANDS_ASK_H
#define VIEWS_COMMANDS_ASK_H

#include "views/commands/command.h"

/* The command that asks `question`. */
ViewCommand view_ask_command(const ViewQuestion *question);

/* Adds a line of help for each of its options. */
void view_ask_describe_options(const ViewQuestion *question, HistoryReport *report);

#endif
