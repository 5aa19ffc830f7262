libcore_a_SOURCES += \
	debugger/trials/pipeline.c \
	debugger/trials/pipeline.h \
	debugger/trials/resume.c \
	debugger/trials/resume.h \
	debugger/trials/signature.c \
	debugger/trials/signature.h \
	debugger/trials/tool.c \
	debugger/trials/tool.h \
	debugger/trials/trial.c \
	debugger/trials/trial.h
