include debugger/execute/executors/local.mk

libcore_a_SOURCES += \
	debugger/execute/arguments.c \
	debugger/execute/arguments.h \
	debugger/execute/bounds.c \
	debugger/execute/bounds.h \
	debugger/execute/executor.c \
	debugger/execute/executor.h \
	debugger/execute/function.c \
	debugger/execute/function.h \
	debugger/execute/guarded_op.c \
	debugger/execute/guarded_op.h \
	debugger/execute/guards.c \
	debugger/execute/guards.h \
	debugger/execute/harness.c \
	debugger/execute/harness.h \
	debugger/execute/job.c \
	debugger/execute/job.h \
	debugger/execute/lowering.c \
	debugger/execute/lowering.h \
	debugger/execute/outcome.c \
	debugger/execute/outcome.h \
	debugger/execute/runner.h \
	debugger/execute/runtime.h \
	debugger/execute/value.c \
	debugger/execute/value.h \
	debugger/execute/wrapper.c \
	debugger/execute/wrapper.h

pkglibexec_PROGRAMS += irstep-runtime.so
irstep_runtime_so_SOURCES = debugger/execute/runtime.c
irstep_runtime_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC
irstep_runtime_so_LDFLAGS = -shared
