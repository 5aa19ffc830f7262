# These need clang, and CFLAGS with -fsanitize=fuzzer-no-link: see scripts/test.
FUZZERS = tests/fuzz/fuzz_edits tests/fuzz/fuzz_import tests/fuzz/fuzz_reader tests/fuzz/fuzz_run_line
FUZZERS += tests/fuzz/fuzz_condition tests/fuzz/fuzz_config
EXTRA_PROGRAMS = $(FUZZERS)
CLEANFILES += $(FUZZERS)

.PHONY: fuzzers
fuzzers: $(FUZZERS)

FUZZ_SHARED = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
tests_fuzz_fuzz_condition_SOURCES = tests/fuzz/fuzz_condition.c $(SAMPLE)
tests_fuzz_fuzz_condition_LDADD = libcore.a $(CORE_LIBS)
tests_fuzz_fuzz_condition_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_config_SOURCES = tests/fuzz/fuzz_config.c
tests_fuzz_fuzz_config_LDADD = $(irstep_LDADD)
tests_fuzz_fuzz_config_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_edits_SOURCES = tests/fuzz/fuzz_edits.c
tests_fuzz_fuzz_edits_LDADD = libcore.a $(CORE_LIBS)
tests_fuzz_fuzz_edits_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_import_SOURCES = tests/fuzz/fuzz_import.c $(FUZZ_SHARED)
tests_fuzz_fuzz_import_LDADD = $(irstep_LDADD)
tests_fuzz_fuzz_import_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_reader_SOURCES = tests/fuzz/fuzz_reader.c $(FUZZ_SHARED)
tests_fuzz_fuzz_reader_LDADD = $(irstep_LDADD)
tests_fuzz_fuzz_reader_LDFLAGS = -fsanitize=fuzzer
tests_fuzz_fuzz_run_line_SOURCES = tests/fuzz/fuzz_run_line.c
tests_fuzz_fuzz_run_line_LDADD = libcore.a $(CORE_LIBS)
tests_fuzz_fuzz_run_line_LDFLAGS = -fsanitize=fuzzer
