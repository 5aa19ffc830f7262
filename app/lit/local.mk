libcore_a_SOURCES += \
	app/lit/checks.c \
	app/lit/checks.h \
	app/lit/features.c \
	app/lit/features.h \
	app/lit/pick.c \
	app/lit/pick.h \
	app/lit/regression.c \
	app/lit/regression.h \
	app/lit/run_line.c \
	app/lit/run_line.h \
	app/lit/script.c \
	app/lit/script.h \
	app/lit/substitute.c \
	app/lit/substitute.h \
	app/lit/write.c \
	app/lit/write.h
