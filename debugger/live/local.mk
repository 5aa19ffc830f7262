libcore_a_SOURCES += \
	debugger/live/child.c \
	debugger/live/child.h \
	debugger/live/deaths.c \
	debugger/live/deaths.h \
	debugger/live/experiment.c \
	debugger/live/experiment.h \
	debugger/live/fork_server.h \
	debugger/live/forker.c \
	debugger/live/forker.h \
	debugger/live/journal.h \
	debugger/live/launch.c \
	debugger/live/launch.h \
	debugger/live/link.c \
	debugger/live/link.h \
	debugger/live/live.c \
	debugger/live/live.h \
	debugger/live/offer.c \
	debugger/live/offer.h \
	debugger/live/processes.c \
	debugger/live/processes.h \
	debugger/live/round_trip.c \
	debugger/live/round_trip.h \
	debugger/live/timing.c \
	debugger/live/timing.h \
	debugger/live/unseen.c \
	debugger/live/unseen.h

pkglibexec_PROGRAMS += irstep-journal.so
irstep_journal_so_SOURCES = debugger/live/journal.c
irstep_journal_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC
irstep_journal_so_LDFLAGS = -shared

pkglibexec_PROGRAMS += irstep-prefork.so
irstep_prefork_so_SOURCES = debugger/live/fork_server.c
irstep_prefork_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC
irstep_prefork_so_LDFLAGS = -shared
irstep_prefork_so_LDADD = -ldl
