libcore_a_SOURCES += \
	debugger/questions/answer.c \
	debugger/questions/answer.h \
	debugger/questions/question.c \
	debugger/questions/question.h
