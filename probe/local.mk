# The probe is one unit, probe/probe.cpp. Its source is installed, for `irstep probe build` and for
# compilers that link it in.
PROBE_PARTS = \
	probe/capture.h \
	probe/found.def \
	probe/guard.cpp \
	probe/guard.h \
	probe/hooks.def \
	probe/hooks/assertions.cpp \
	probe/hooks/calls.h \
	probe/hooks/conversion.cpp \
	probe/hooks/copies.cpp \
	probe/hooks/culprit.cpp \
	probe/hooks/culprit.h \
	probe/hooks/driver.cpp \
	probe/hooks/driver.h \
	probe/hooks/greedy.cpp \
	probe/hooks/input.cpp \
	probe/hooks/passes.cpp \
	probe/hooks/rewrites.cpp \
	probe/hooks/rewrites.h \
	probe/hooks/round_trip.cpp \
	probe/hooks/round_trip.h \
	probe/hooks/rules.cpp \
	probe/hooks/rules.h \
	probe/hooks/run.cpp \
	probe/hooks/run.h \
	probe/hooks/session.cpp \
	probe/hooks/session.h \
	probe/hooks/structure.cpp \
	probe/hooks/transforms.cpp \
	probe/hooks/translation.cpp \
	probe/link/channel.cpp \
	probe/link/channel.h \
	probe/link/choices.h \
	probe/link/folds.h \
	probe/link/clock.h \
	probe/link/greeting.h \
	probe/link/holder.h \
	probe/signals.h \
	probe/link/rebind.h \
	probe/link/ring.h \
	probe/link/round_trip.h \
	probe/link/sample.h \
	probe/link/stacks.h \
	probe/link/table.cpp \
	probe/mirror/edits.h \
	probe/mirror/events.cpp \
	probe/mirror/forms.cpp \
	probe/mirror/forms.h \
	probe/mirror/mirror.h \
	probe/mirror/names.cpp \
	probe/mirror/names.h \
	probe/mirror/nodes.h \
	probe/mirror/printer.h \
	probe/mirror/slabs.h \
	probe/mirror/state.cpp \
	probe/mirror/sync.cpp \
	probe/mirror/syntax.cpp \
	probe/mirror/syntax.h \
	probe/mirror/terms.cpp \
	probe/mirror/terms.h \
	probe/probe.cpp \
	probe/real.h \
	probe/released.def \
	probe/verify/diagnostics.cpp \
	probe/verify/diagnostics.h \
	probe/verify/edges.cpp \
	probe/verify/edges.h \
	probe/verify/hash.h \
	probe/verify/incremental.cpp \
	probe/verify/incremental.h \
	probe/verify/tokens.h \
	probe/verify/verdict.cpp \
	probe/verify/verdict.h \
	probe/version.h \
	ir/wire.h
probesourcedir = $(pkgdatadir)
nobase_dist_probesource_DATA = $(PROBE_PARTS) cmake/irstepConfig.cmake

pkglibexec_PROGRAMS += irstep-preload.so
irstep_preload_so_SOURCES = probe/link/preload.c probe/link/rebind.c
irstep_preload_so_CFLAGS = -std=gnu11 $(WARNINGS) -fPIC
irstep_preload_so_LDFLAGS = -shared
irstep_preload_so_LDADD = -ldl -lpthread

if WITH_MLIR
pkglibexec_PROGRAMS += irstep-probe.so
irstep_probe_so_SOURCES = probe/probe.cpp
irstep_probe_so_CXXFLAGS = $(MLIR_CXXFLAGS) -fexceptions $(WARNINGS) -DIRSTEP_LOADABLE_PROBE -fPIC \
	-DIRSTEP_SYMBOLS='"irstep-symbols.def"' -fno-semantic-interposition -fvisibility-inlines-hidden
irstep_probe_so_LDFLAGS = -shared -Wl,--no-undefined -Wl,-Bsymbolic-functions
irstep_probe_so_LDADD = $(MLIR_LIBS) -ldl -lpthread

# The list is replaced only if it differs, so that the probe is not compiled with each new irstep.
CLEANFILES += irstep-symbols.def irstep-symbols.stamp
probe/irstep_probe_so-probe.$(OBJEXT): irstep-symbols.def
irstep-symbols.def: irstep-symbols.stamp ;
irstep-symbols.stamp: irstep$(EXEEXT)
	$(AM_V_GEN)./irstep$(EXEEXT) probe symbols $(MLIR_LIBRARY) >$@.tmp && mv $@.tmp $@
	@cmp -s $@ irstep-symbols.def || cp $@ irstep-symbols.def

# Says which build of MLIR irstep-probe.so is for.
probelabeldir = $(pkglibexecdir)
nodist_probelabel_DATA = irstep-probe.id
CLEANFILES += irstep-probe.id
irstep-probe.id: irstep$(EXEEXT) irstep-probe.so
	$(AM_V_GEN)./irstep$(EXEEXT) probe id $(MLIR_LIBRARY) >$@.tmp && mv $@.tmp $@
endif
