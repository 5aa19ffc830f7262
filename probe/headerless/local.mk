# The probe that needs no headers. It patches x86-64 code.
if WITH_PATCHING
pkglibexec_PROGRAMS += irstep-probe-headerless.so
irstep_probe_headerless_so_SOURCES = \
	ir/arena.c \
	ir/bytes.c \
	ir/edit.c \
	ir/terms.c \
	probe/headerless/library/channel.c \
	probe/headerless/library/channel.h \
	probe/headerless/library/layout.c \
	probe/headerless/library/layout.h \
	probe/headerless/library/library.c \
	probe/headerless/library/library.h \
	probe/headerless/library/patch.c \
	probe/headerless/library/patch.h \
	probe/headerless/library/symbols.def \
	probe/headerless/library/text.c \
	probe/headerless/library/text.h \
	probe/headerless/mirror/diagnostics.c \
	probe/headerless/mirror/diagnostics.h \
	probe/headerless/mirror/edits.c \
	probe/headerless/mirror/forms.c \
	probe/headerless/mirror/forms.h \
	probe/headerless/mirror/mirror.c \
	probe/headerless/mirror/mirror.h \
	probe/headerless/mirror/spelling.c \
	probe/headerless/mirror/spelling.h \
	probe/headerless/mirror/sync.c \
	probe/headerless/mirror/syntax.c \
	probe/headerless/mirror/syntax.h \
	probe/headerless/mirror/verdict.c \
	probe/headerless/mirror/verdict.h \
	probe/headerless/steps/conversion.c \
	probe/headerless/steps/culprit.c \
	probe/headerless/steps/culprit.h \
	probe/headerless/steps/driver.c \
	probe/headerless/steps/driver.h \
	probe/headerless/steps/greedy.c \
	probe/headerless/steps/hooks.h \
	probe/headerless/steps/messages.c \
	probe/headerless/steps/passes.c \
	probe/headerless/steps/patterns.c \
	probe/headerless/steps/round_trip.c \
	probe/headerless/steps/round_trip.h \
	probe/headerless/steps/run.c \
	probe/headerless/steps/run.h \
	probe/headerless/steps/session.c \
	probe/headerless/steps/session.h \
	probe/headerless/steps/start.c \
	probe/headerless/steps/structure.c \
	probe/headerless/steps/translation.c
irstep_probe_headerless_so_CFLAGS = -std=gnu11 $(WARNINGS) -Wshadow $(CORE_CFLAGS) -fPIC -fexceptions \
	-fvisibility=hidden
irstep_probe_headerless_so_LDFLAGS = -shared -Wl,--no-undefined -Wl,-z,now
irstep_probe_headerless_so_LDADD = $(PATCHING_LIBS) -ldl -lpthread
endif
