# One non-recursive build. Each directory lists its own files in its local.mk.

AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE
AM_CFLAGS = -std=c11 $(WARNINGS) -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(CORE_CFLAGS) \
	$(SCREEN_CFLAGS) \
	-DIRSTEP_DEFAULT_MLIR_OPT='"$(MLIR_OPT)"' -DIRSTEP_LIBEXEC_DIRECTORY='"$(pkglibexecdir)"' \
	-DIRSTEP_DATA_DIRECTORY='"$(pkgdatadir)"'

bin_PROGRAMS = irstep
noinst_LIBRARIES = libapp.a libcore.a libviews.a
check_PROGRAMS =
pkglibexec_PROGRAMS =
CLEANFILES =
TESTS =
EXTRA_DIST = .clang-format .clang-tidy .shellcheckrc CHANGELOG.md CONTRIBUTING.md docs examples scripts

# All that needs no terminal, so that unit tests and fuzzers can link it.
libcore_a_SOURCES =
# The screen and its commands.
libviews_a_SOURCES =

# The subcommands.
libapp_a_SOURCES =

irstep_SOURCES =
irstep_LDADD = libapp.a libviews.a libcore.a $(CORE_LIBS) $(SCREEN_LIBS)

include ir/local.mk
include history/local.mk
include debugger/local.mk
include views/local.mk
include app/local.mk
include probe/local.mk
include probe/patched/local.mk
include tests/local.mk

.PHONY: bench test-programs lint-flags-c lint-flags-cxx
test-programs: all $(check_PROGRAMS) $(check_DATA)

bench: test-programs
	IRSTEP='$(abs_builddir)/irstep' MLIR_OPT='$(MLIR_OPT)' $(srcdir)/tests/bench/run

# For scripts/lint, which runs in the source directory.
lint-flags-c:
	@printf 'flag %s\n' -I$(abs_top_srcdir) -I$(abs_top_builddir) $(DEFS) $(AM_CPPFLAGS) \
		$(AM_CFLAGS) $(CMOCKA_CFLAGS)
lint-flags-cxx:
	@printf 'flag %s\n' -I$(abs_top_srcdir) -I$(abs_top_builddir) $(MLIR_CXXFLAGS) $(WARNINGS) \
		-fexceptions -DIRSTEP_LOADABLE_PROBE
