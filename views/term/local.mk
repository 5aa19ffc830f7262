libviews_a_SOURCES += \
	views/term/keys.c \
	views/term/keys.h \
	views/term/line.c \
	views/term/line.h \
	views/term/prompt.c \
	views/term/prompt.h \
	views/term/terminal.c \
	views/term/terminal.h \
	views/term/theme.c \
	views/term/theme.h
