libapp_a_SOURCES += \
	app/suite/command.c \
	app/suite/culprits.c \
	app/suite/junit.c \
	app/suite/junit.h \
	app/suite/suite.c \
	app/suite/suite.h
