libcore_a_SOURCES += \
	debugger/bisect/accounts.c \
	debugger/bisect/bisect.c \
	debugger/bisect/bisect.h \
	debugger/bisect/bisection.c \
	debugger/bisect/bisection.h \
	debugger/bisect/blame.c \
	debugger/bisect/by_running.c \
	debugger/bisect/by_test.c \
	debugger/bisect/commit.c \
	debugger/bisect/commit.h \
	debugger/bisect/culprit.c \
	debugger/bisect/culprit.h \
	debugger/bisect/miscompile.c \
	debugger/bisect/miscompile.h \
	debugger/bisect/omissions.c \
	debugger/bisect/omissions.h \
	debugger/bisect/rerun.c \
	debugger/bisect/rerun.h \
	debugger/bisect/search.c \
	debugger/bisect/search.h \
	debugger/bisect/source.c \
	debugger/bisect/source.h \
	debugger/bisect/stages.c \
	debugger/bisect/stages.h \
	debugger/bisect/subject.c \
	debugger/bisect/subject.h
