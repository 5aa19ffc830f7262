pkglibexec_PROGRAMS += irstep-runtime.so
irstep_runtime_so_SOURCES = \
	debugger/execute/runtime/call.c \
	debugger/execute/runtime/calls.c \
	debugger/execute/runtime/heap.c \
	debugger/execute/runtime/inside.h \
	debugger/execute/runtime/runtime.h
irstep_runtime_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC
irstep_runtime_so_LDFLAGS = -shared
irstep_runtime_so_LDADD = -lm
