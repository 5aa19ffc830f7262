libcore_a_SOURCES += \
	debugger/trials/library.c \
	debugger/trials/library.h \
	debugger/trials/pipeline.c \
	debugger/trials/pipeline.h \
	debugger/trials/resume.c \
	debugger/trials/resume.h \
	debugger/trials/signature.c \
	debugger/trials/signature.h \
	debugger/trials/tool.c \
	debugger/trials/tool.h \
	debugger/trials/trial.c \
	debugger/trials/trial.h \
	debugger/trials/usage.c \
	debugger/trials/usage.h

# irstep looks for it beside its libraries, in the build tree too.
trialscriptdir = $(pkglibexecdir)
nodist_trialscript_DATA = irstep-library-opt.py
EXTRA_DIST += debugger/trials/library_opt.py
CLEANFILES += irstep-library-opt.py

irstep-library-opt.py: $(srcdir)/debugger/trials/library_opt.py
	$(AM_V_GEN)cp -f $(srcdir)/debugger/trials/library_opt.py $@
