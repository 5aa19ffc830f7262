libcore_a_SOURCES += \
	debugger/reduce/cut.c \
	debugger/reduce/cut.h \
	debugger/reduce/cut_blocks.c \
	debugger/reduce/cut_ops.c \
	debugger/reduce/cut_regions.c \
	debugger/reduce/cut_terms.c \
	debugger/reduce/cut_values.c \
	debugger/reduce/draft.c \
	debugger/reduce/draft.h \
	debugger/reduce/flags.c \
	debugger/reduce/flags.h \
	debugger/reduce/judge.c \
	debugger/reduce/judge.h \
	debugger/reduce/jury.c \
	debugger/reduce/jury.h \
	debugger/reduce/reduce.c \
	debugger/reduce/reduce.h \
	debugger/reduce/repro.c \
	debugger/reduce/repro.h \
	debugger/reduce/slice.c \
	debugger/reduce/tidy.c \
	debugger/reduce/tidy.h
