libapp_a_SOURCES += \
	app/commands/baseline.c \
	app/commands/baseline.h \
	app/commands/check.c \
	app/commands/debug.c \
	app/commands/doctor.c \
	app/commands/fuzz.c \
	app/commands/import.c \
	app/commands/kept.c \
	app/commands/probe.c \
	app/commands/record.c
