# The probe is one unit, probe/probe.cpp. Its source is installed, for `irstep probe build` and for
# compilers that link it in.
PROBE_PARTS = \
	probe/engine/base/backend.h \
	probe/engine/base/channel.c \
	probe/engine/base/channel.h \
	probe/engine/base/containers.c \
	probe/engine/base/containers.h \
	probe/engine/base/guard.c \
	probe/engine/base/guard.h \
	probe/engine/engine.h \
	probe/engine/engine.inc \
	probe/engine/mirror/edits.h \
	probe/engine/mirror/events.c \
	probe/engine/mirror/forms.c \
	probe/engine/mirror/forms.h \
	probe/engine/mirror/mirror.h \
	probe/engine/mirror/names.c \
	probe/engine/mirror/names.h \
	probe/engine/mirror/nodes.h \
	probe/engine/mirror/state.c \
	probe/engine/mirror/sync.c \
	probe/engine/steps/attempts.c \
	probe/engine/steps/calls.c \
	probe/engine/steps/calls.h \
	probe/engine/steps/conversion.c \
	probe/engine/steps/culprit.c \
	probe/engine/steps/culprit.h \
	probe/engine/steps/driver.c \
	probe/engine/steps/driver.h \
	probe/engine/steps/follow.c \
	probe/engine/steps/given.c \
	probe/engine/steps/greedy.c \
	probe/engine/steps/input.c \
	probe/engine/steps/input.h \
	probe/engine/steps/passes.c \
	probe/engine/steps/passes.h \
	probe/engine/steps/rewrites.c \
	probe/engine/steps/rewrites.h \
	probe/engine/steps/round_trip.c \
	probe/engine/steps/rules.c \
	probe/engine/steps/rules.h \
	probe/engine/steps/run.c \
	probe/engine/steps/run.h \
	probe/engine/steps/session.c \
	probe/engine/steps/session.h \
	probe/engine/steps/structure.c \
	probe/engine/steps/structure.h \
	probe/engine/steps/transforms.c \
	probe/engine/verify/diagnostics.c \
	probe/engine/verify/diagnostics.h \
	probe/engine/verify/dominance.c \
	probe/engine/verify/dominance.h \
	probe/engine/verify/edges.c \
	probe/engine/verify/edges.h \
	probe/engine/verify/hash.h \
	probe/engine/verify/incremental.c \
	probe/engine/verify/incremental.h \
	probe/engine/verify/verdict.c \
	probe/engine/verify/verdict.h \
	probe/found.def \
	probe/headers/accessors.cpp \
	probe/headers/backend.cpp \
	probe/headers/checks.cpp \
	probe/headers/engine.h \
	probe/headers/hooks/copies.cpp \
	probe/headers/hooks/drivers.cpp \
	probe/headers/hooks/input.cpp \
	probe/headers/hooks/passes.cpp \
	probe/headers/hooks/structure.cpp \
	probe/headers/hooks/transforms.cpp \
	probe/headers/print/describe.cpp \
	probe/headers/print/printer.h \
	probe/headers/print/syntax.cpp \
	probe/headers/print/syntax.h \
	probe/headers/print/terms.cpp \
	probe/headers/print/terms.h \
	probe/headers/real.h \
	probe/headers/table.cpp \
	probe/headers/tokens.h \
	probe/headers/version.h \
	probe/hooks.def \
	probe/link/clock.h \
	probe/link/greeting.h \
	probe/link/holder.h \
	probe/link/rebind.h \
	probe/link/profile.h \
	probe/link/ring.h \
	probe/link/sample.h \
	probe/link/unwind_table.h \
	probe/link/stacks.h \
	probe/probe.cpp \
	probe/released.def \
	probe/traits.def \
	ir/wire.h
probesourcedir = $(pkgdatadir)
nobase_dist_probesource_DATA = $(PROBE_PARTS) cmake/irstepConfig.cmake

pkglibexec_PROGRAMS += irstep-preload.so
irstep_preload_so_SOURCES = probe/link/preload.c probe/link/programs.c probe/link/rebind.c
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
