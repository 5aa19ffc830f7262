libviews_a_SOURCES += \
	views/term/console.c \
	views/term/console.h \
	views/term/keys.c \
	views/term/keys.h \
	views/term/line.c \
	views/term/line.h \
	views/term/progress.c \
	views/term/progress.h \
	views/term/prompt.c \
	views/term/prompt.h \
	views/term/signals.c \
	views/term/signals.h \
	views/term/terminal.c \
	views/term/terminal.h \
	views/term/theme.c \
	views/term/theme.h \
	views/term/words.c \
	views/term/words.h
