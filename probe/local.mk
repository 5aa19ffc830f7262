# The probe is one unit, probe/probe.cpp. Its source is installed, for `irstep probe build` and for
# compilers that link it in.
PROBE_PARTS = \
	probe/capture.h \
	probe/channel.cpp \
	probe/channel.h \
	probe/conversion.cpp \
	probe/diagnostics.cpp \
	probe/diagnostics.h \
	probe/driver.cpp \
	probe/driver.h \
	probe/edges.cpp \
	probe/edges.h \
	probe/edits.h \
	probe/forms.cpp \
	probe/forms.h \
	probe/greedy.cpp \
	probe/greeting.h \
	probe/guard.cpp \
	probe/guard.h \
	probe/hooks.def \
	probe/input.cpp \
	probe/names.cpp \
	probe/names.h \
	probe/nodes.h \
	probe/passes.cpp \
	probe/printer.h \
	probe/probe.cpp \
	probe/real.h \
	probe/rules.cpp \
	probe/rules.h \
	probe/run.cpp \
	probe/run.h \
	probe/screening.cpp \
	probe/screening.h \
	probe/session.cpp \
	probe/session.h \
	probe/shadow.h \
	probe/shadow_events.cpp \
	probe/shadow_state.cpp \
	probe/shadow_sync.cpp \
	probe/structure.cpp \
	probe/syntax.cpp \
	probe/syntax.h \
	probe/terms.cpp \
	probe/terms.h \
	probe/verdict.cpp \
	probe/verdict.h \
	probe/version.h \
	ir/wire.h
probesourcedir = $(pkgdatadir)
nobase_dist_probesource_DATA = $(PROBE_PARTS) cmake/irstepConfig.cmake

pkglibexec_PROGRAMS += irstep-preload.so
irstep_preload_so_SOURCES = probe/preload.c
irstep_preload_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC
irstep_preload_so_LDFLAGS = -shared
irstep_preload_so_LDADD = -ldl -lpthread

if WITH_MLIR
pkglibexec_PROGRAMS += irstep-probe.so
irstep_probe_so_SOURCES = probe/probe.cpp
irstep_probe_so_CXXFLAGS = $(MLIR_CXXFLAGS) $(WARNINGS) -DIRSTEP_LOADABLE_PROBE -fPIC \
	-fno-semantic-interposition -fvisibility-inlines-hidden
irstep_probe_so_LDFLAGS = -shared -Wl,--no-undefined -Wl,-Bsymbolic-functions
irstep_probe_so_LDADD = $(MLIR_LIBS) -ldl -lpthread

# Says which build of MLIR irstep-probe.so is for.
probelabeldir = $(pkglibexecdir)
nodist_probelabel_DATA = irstep-probe.id
CLEANFILES += irstep-probe.id
irstep-probe.id: irstep$(EXEEXT) irstep-probe.so
	$(AM_V_GEN)./irstep$(EXEEXT) probe id $(MLIR_LIBRARY) >$@.tmp && mv $@.tmp $@
endif
