#include "app/commands/questions.h"

#define QUESTION(name) &question_##name,

const Question *const questions[] = {
#include "app/commands/questions.def"
    NULL,
};
