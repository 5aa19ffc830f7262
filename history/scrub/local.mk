libcore_a_SOURCES += \
	history/scrub/literals.c \
	history/scrub/literals.h \
	history/scrub/messages.c \
	history/scrub/messages.h \
	history/scrub/paths.c \
	history/scrub/paths.h \
	history/scrub/scrub.c \
	history/scrub/scrub.h
