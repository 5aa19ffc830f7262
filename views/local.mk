include views/term/local.mk
include views/listing/local.mk
include views/panes/local.mk
include views/commands/local.mk

libviews_a_SOURCES += \
	views/batch.c \
	views/batch.h \
	views/breakpoints.c \
	views/breakpoints.h \
	views/compiler.h \
	views/drive.c \
	views/drive.h \
	views/match.c \
	views/match.h \
	views/screen.c \
	views/screen.h \
	views/session.c \
	views/session.h
