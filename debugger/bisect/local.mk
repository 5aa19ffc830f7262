libcore_a_SOURCES += \
	debugger/bisect/bisect.c \
	debugger/bisect/bisect.h \
	debugger/bisect/bisection.c \
	debugger/bisect/bisection.h \
	debugger/bisect/by_running.c \
	debugger/bisect/by_test.c \
	debugger/bisect/culprit.c \
	debugger/bisect/culprit.h \
	debugger/bisect/miscompile.c \
	debugger/bisect/miscompile.h \
	debugger/bisect/rerun.c \
	debugger/bisect/rerun.h \
	debugger/bisect/search.c \
	debugger/bisect/search.h \
	debugger/bisect/source.c \
	debugger/bisect/source.h \
	debugger/bisect/stages.c \
	debugger/bisect/stages.h
