libviews_a_SOURCES += \
	views/commands/ask.c \
	views/commands/break.c \
	views/commands/browse.c \
	views/commands/commands.c \
	views/commands/commands.h \
	views/commands/complete.c \
	views/commands/complete.h \
	views/commands/config.c \
	views/commands/config.h \
	views/commands/handlers.h \
	views/commands/panes.c \
	views/commands/rerun.c \
	views/commands/session.c \
	views/commands/travel.c
