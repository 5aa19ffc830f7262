libviews_a_SOURCES += \
	views/commands/ask.c \
	views/commands/ask.h \
	views/commands/break.c \
	views/commands/browse.c \
	views/commands/command.c \
	views/commands/command.h \
	views/commands/complete.c \
	views/commands/complete.h \
	views/commands/config.c \
	views/commands/config.h \
	views/commands/context.c \
	views/commands/context.h \
	views/commands/execute.c \
	views/commands/execute.h \
	views/commands/gdb.c \
	views/commands/keep.c \
	views/commands/move.c \
	views/commands/output.c \
	views/commands/output.h \
	views/commands/panes.c \
	views/commands/rerun.c \
	views/commands/rerun.h \
	views/commands/session.c \
	views/commands/table.c \
	views/commands/table.h \
	views/commands/wording.c \
	views/commands/wording.h
