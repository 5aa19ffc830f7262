if HAVE_CMOCKA
UNIT_TESTS = tests/unit/test_builder tests/unit/test_history tests/unit/test_ir tests/unit/test_run_line \
	tests/unit/test_trials
check_PROGRAMS += $(UNIT_TESTS)
TESTS += $(UNIT_TESTS)

MAKER = tests/unit/maker.c tests/unit/maker.h
tests_unit_test_builder_SOURCES = tests/unit/test_builder.c $(MAKER)
tests_unit_test_builder_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_history_SOURCES = tests/unit/test_history.c $(MAKER)
tests_unit_test_history_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_ir_SOURCES = tests/unit/test_ir.c $(MAKER)
tests_unit_test_ir_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_run_line_SOURCES = tests/unit/test_run_line.c
tests_unit_test_run_line_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_trials_SOURCES = tests/unit/test_trials.c
tests_unit_test_trials_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)

UNIT_TESTS += tests/unit/test_patch tests/unit/test_processor
tests_unit_test_patch_SOURCES = tests/unit/test_patch.c tests/unit/patch_aarch64.inc \
	tests/unit/patch_x86_64.inc $(PATCH_PARTS)
tests_unit_test_patch_CFLAGS = -std=gnu11 $(WARNINGS)
tests_unit_test_patch_LDADD = $(PATCHING_LIBS) $(CMOCKA_LIBS)
tests_unit_test_processor_SOURCES = tests/unit/test_processor.c
tests_unit_test_processor_LDADD = libcore.a $(CMOCKA_LIBS)

UNIT_TESTS += tests/unit/test_condition tests/unit/test_config tests/unit/test_debugger \
	tests/unit/test_credentials tests/unit/test_native
tests_unit_test_condition_SOURCES = tests/unit/test_condition.c $(SAMPLE)
tests_unit_test_condition_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_config_SOURCES = tests/unit/test_config.c
tests_unit_test_config_LDADD = $(irstep_LDADD) $(CMOCKA_LIBS)
tests_unit_test_credentials_SOURCES = tests/unit/test_credentials.c
tests_unit_test_credentials_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_debugger_SOURCES = tests/unit/test_debugger.c $(SAMPLE)
tests_unit_test_debugger_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
tests_unit_test_native_SOURCES = tests/unit/test_native.c
tests_unit_test_native_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)

UNIT_TESTS += tests/unit/test_align
tests_unit_test_align_SOURCES = tests/unit/test_align.c
tests_unit_test_align_LDADD = libcore.a $(CORE_LIBS) $(CMOCKA_LIBS)
endif
