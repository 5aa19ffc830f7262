libcore_a_SOURCES += \
	history/profile/hot.c \
	history/profile/hot.h \
	history/profile/lines.c \
	history/profile/lines.h \
	history/profile/profile.c \
	history/profile/profile.h
