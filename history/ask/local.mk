libcore_a_SOURCES += \
	history/ask/blame.c \
	history/ask/blame.h \
	history/ask/blame_report.c \
	history/ask/canon.c \
	history/ask/canon.h \
	history/ask/compare.c \
	history/ask/compare.h \
	history/ask/details.c \
	history/ask/details.h \
	history/ask/extract.c \
	history/ask/extract.h \
	history/ask/flow.c \
	history/ask/flow.h \
	history/ask/flow_dot.c \
	history/ask/resolve.c \
	history/ask/resolve.h \
	history/ask/snapshot.c \
	history/ask/snapshot.h \
	history/ask/stats.c \
	history/ask/stats.h \
	history/ask/trace.c \
	history/ask/trace.h \
	history/ask/whynot.c \
	history/ask/whynot.h \
	history/ask/words.c \
	history/ask/words.h
