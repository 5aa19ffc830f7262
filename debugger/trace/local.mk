libcore_a_SOURCES += \
	debugger/trace/aarch64.c \
	debugger/trace/calls.c \
	debugger/trace/conditions.c \
	debugger/trace/decision.h \
	debugger/trace/path.c \
	debugger/trace/path.h \
	debugger/trace/processor.h \
	debugger/trace/statement.c \
	debugger/trace/statement.h \
	debugger/trace/trace.c \
	debugger/trace/trace.h \
	debugger/trace/tracee.c \
	debugger/trace/tracee.h \
	debugger/trace/x86_64.c
