/* The questions that the shell and the prompt both answer. */
#ifndef APP_COMMANDS_QUESTIONS_H
#define APP_COMMANDS_QUESTIONS_H

#include "debugger/questions/answer.h"

#define QUESTION(name) extern const Question question_##name;
#include "app/commands/questions.def"
#undef QUESTION

/* It ends with NULL. */
extern const Question *const questions[];

#endif
