libapp_a_SOURCES += \
	app/mcp/compile.c \
	app/mcp/compile.h \
	app/mcp/pager.c \
	app/mcp/pager.h \
	app/mcp/server.c \
	app/mcp/tools.c \
	app/mcp/tools.h

skilldir = $(docdir)/skills/irstep
dist_skill_DATA = app/mcp/SKILL.md
