/* A question as it is typed, in the shell or at the prompt. */
#ifndef DEBUGGER_QUESTIONS_WORDS_H
#define DEBUGGER_QUESTIONS_WORDS_H

#include "debugger/questions/question.h"

typedef struct {
    char *recording;   /* NULL at the prompt */
    bool json;         /* every question takes --json */
    json_t *arguments; /* for question_ask */
} QuestionWords;

/* Reads the words that follow the name. In the shell, --help prints its text and exits. */
bool question_parse(const Question *question, char *const *words, bool at_prompt,
                    QuestionWords *parsed, GError **error);
void question_words_clear(QuestionWords *parsed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(QuestionWords, question_words_clear)

/* Its options (const QuestionParameter *), with --json. The caller unrefs the array. */
GPtrArray *question_options(const Question *question);

/* What follows the name. The shell's has the options too. The caller frees it. */
char *question_usage(const Question *question, bool at_prompt);

#endif
