libcore_a_SOURCES += \
	debugger/repeat/endings.c \
	debugger/repeat/endings.h \
	debugger/repeat/finding.c \
	debugger/repeat/finding.h \
	debugger/repeat/hashes.c \
	debugger/repeat/hashes.h \
	debugger/repeat/parting.c \
	debugger/repeat/parting.h \
	debugger/repeat/repeat.c \
	debugger/repeat/repeat.h \
	debugger/repeat/shuffle.h

pkglibexec_PROGRAMS += irstep-shuffle.so
irstep_shuffle_so_SOURCES = debugger/repeat/shuffle.c
irstep_shuffle_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC -fno-builtin
irstep_shuffle_so_LDFLAGS = -shared
irstep_shuffle_so_LDADD = -ldl
