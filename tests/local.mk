EXTRA_DIST += tests/arm tests/bench tests/clients tests/e2e tests/formats tests/inputs tests/packaged

check_PROGRAMS += random-cfg
random_cfg_SOURCES = tests/tools/random_cfg.c
random_cfg_LDADD = libcore.a $(CORE_LIBS)

if WITH_MLIR
check_PROGRAMS += libfaulty.so
libfaulty_so_SOURCES = \
	tests/compilers/plugin/conversion.cpp \
	tests/compilers/plugin/dialect.cpp \
	tests/compilers/plugin/faulty.h \
	tests/compilers/plugin/latent.cpp \
	tests/compilers/plugin/miscompile.cpp \
	tests/compilers/plugin/passes.cpp \
	tests/compilers/plugin/rewrites.cpp
libfaulty_so_CXXFLAGS = $(MLIR_CXXFLAGS) $(WARNINGS) -fPIC
libfaulty_so_LDFLAGS = -shared

check_PROGRAMS += libscramble.so
libscramble_so_SOURCES = tests/compilers/scramble.cpp
libscramble_so_CXXFLAGS = $(MLIR_CXXFLAGS) $(WARNINGS) -fPIC
libscramble_so_LDFLAGS = -shared

# CXXFLAGS would come last, and decide the optimization.
check_DATA = libpicky-O0.so libpicky-O2.so
EXTRA_DIST += tests/compilers/picky.cpp
CLEANFILES += $(check_DATA)
$(check_DATA): tests/compilers/picky.cpp
	$(AM_V_CXX)$(CXX) $(MLIR_CXXFLAGS) $(WARNINGS) -g1 $(@:libpicky%.so=%) -fPIC -shared -o $@ $<

check_PROGRAMS += embedder
embedder_SOURCES = tests/compilers/embedder.cpp
embedder_CXXFLAGS = $(MLIR_CXXFLAGS) -fexceptions $(WARNINGS) -O0
embedder_LDADD = $(MLIR_LIBS) -lpthread

check_PROGRAMS += libhost.so loader
libhost_so_SOURCES = tests/compilers/host.cpp
libhost_so_CXXFLAGS = $(MLIR_CXXFLAGS) $(WARNINGS) -fPIC
libhost_so_LDFLAGS = -shared
libhost_so_LDADD = $(MLIR_LIBS)
loader_SOURCES = tests/compilers/loader.c
loader_LDADD = -ldl
endif

SAMPLE = tests/unit/sample.c tests/unit/sample.h

include tests/unit/local.mk
include tests/fuzz/local.mk
