libcore_a_SOURCES += \
	app/lit/conditions.c \
	app/lit/conditions.h \
	app/lit/features.c \
	app/lit/features.h \
	app/lit/folder.c \
	app/lit/folder.h \
	app/lit/pick.c \
	app/lit/pick.h \
	app/lit/run_line.c \
	app/lit/run_line.h \
	app/lit/script.c \
	app/lit/script.h \
	app/lit/substitute.c \
	app/lit/substitute.h
