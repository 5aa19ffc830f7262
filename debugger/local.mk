include debugger/bisect/local.mk
include debugger/changes/local.mk
include debugger/execute/local.mk
include debugger/fuzz/local.mk
include debugger/live/local.mk
include debugger/native/local.mk

libcore_a_SOURCES += \
	debugger/breakpoints.c \
	debugger/breakpoints.h \
	debugger/choices.c \
	debugger/choices.h \
	debugger/compiler.c \
	debugger/compiler.h \
	debugger/condition.c \
	debugger/condition.h \
	debugger/condition_parse.c \
	debugger/coverage.c \
	debugger/coverage.h \
	debugger/debugger.c \
	debugger/debugger.h \
	debugger/glob.c \
	debugger/glob.h \
	debugger/guide.c \
	debugger/guide.h \
	debugger/move.c \
	debugger/move.h \
	debugger/spelling.c \
	debugger/spelling.h \
	debugger/step_name.c \
	debugger/step_name.h \
	debugger/watch.c \
	debugger/watch.h
include debugger/questions/local.mk
include debugger/reduce/local.mk
include debugger/repeat/local.mk
include debugger/trace/local.mk
include debugger/trials/local.mk
