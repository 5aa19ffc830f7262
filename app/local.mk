include app/attach/local.mk
include app/commands/local.mk
include app/install/local.mk
include app/lit/local.mk
include app/mcp/local.mk
include app/shell/local.mk
include app/suite/local.mk

irstep_SOURCES += \
	app/main.c
