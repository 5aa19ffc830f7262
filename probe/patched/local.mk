# The other back end needs these too.
PROBE_PARTS += probe/link/machine.h probe/patched/aarch64/machine.h probe/patched/x86_64/machine.h

PATCH_PARTS = probe/patched/patch/code.h probe/patched/patch/patch.c probe/patched/patch/patch.h
if FOR_AARCH64
PATCH_PARTS += probe/patched/aarch64/calls.c probe/patched/aarch64/code.c
else
PATCH_PARTS += probe/patched/x86_64/calls.c probe/patched/x86_64/code.c
endif

# The probe that needs no headers. accessors.c includes the engine.
pkglibexec_PROGRAMS += irstep-probe-headerless.so
irstep_probe_headerless_so_SOURCES = \
	probe/patched/accessors.c \
	probe/patched/backend.c \
	probe/patched/edges.c \
	probe/patched/hooks/drivers.c \
	probe/patched/hooks/hooks.h \
	probe/patched/hooks/input.c \
	probe/patched/hooks/listeners.c \
	probe/patched/hooks/messages.c \
	probe/patched/hooks/passes.c \
	probe/patched/hooks/start.c \
	probe/patched/hooks/structure.c \
	probe/patched/hooks/transforms.c \
	probe/patched/library/layout.c \
	probe/patched/library/layout.h \
	probe/patched/library/library.c \
	probe/patched/library/library.h \
	probe/patched/library/symbols.def \
	probe/patched/print/describe.c \
	probe/patched/print/locations.c \
	probe/patched/print/spelling.c \
	probe/patched/print/syntax.c \
	probe/patched/print/terms.h \
	probe/patched/print/text.c \
	probe/patched/print/text.h \
	probe/patched/print/weights.c \
	$(PATCH_PARTS)
irstep_probe_headerless_so_CFLAGS = -std=gnu11 $(WARNINGS) -Wshadow $(CORE_CFLAGS) -fPIC -fexceptions \
	-fvisibility=hidden
irstep_probe_headerless_so_LDFLAGS = -shared -Wl,--no-undefined -Wl,-z,now
irstep_probe_headerless_so_LDADD = $(PATCHING_LIBS) -ldl -lpthread
