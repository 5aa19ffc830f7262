libapp_a_SOURCES += \
	app/commands/attempts.c \
	app/commands/blame.c \
	app/commands/check.c \
	app/commands/compare.c \
	app/commands/debug.c \
	app/commands/diff.c \
	app/commands/doctor.c \
	app/commands/export.c \
	app/commands/handles.c \
	app/commands/import.c \
	app/commands/info.c \
	app/commands/kept.c \
	app/commands/log.c \
	app/commands/outline.c \
	app/commands/probe.c \
	app/commands/questions.c \
	app/commands/questions.def \
	app/commands/questions.h \
	app/commands/record.c \
	app/commands/repro.c \
	app/commands/show.c \
	app/commands/stats.c \
	app/commands/stderr.c \
	app/commands/verify.c \
	app/commands/why.c \
	app/commands/why.h \
	app/commands/whynot.c
