EXTRA_DIST += app/install/irstep.1.in app/install/make-manual

nodist_man_MANS = irstep.1
CLEANFILES += irstep.1
irstep.1: irstep$(EXEEXT) app/install/irstep.1.in app/install/make-manual
	$(AM_V_GEN)$(srcdir)/app/install/make-manual ./irstep$(EXEEXT) '$(docdir)' \
		<$(srcdir)/app/install/irstep.1.in >$@.tmp && mv $@.tmp $@

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = app/install/irstep.bash

dist_doc_DATA = README.md

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(srcdir)/docs/*.md '$(DESTDIR)$(docdir)/docs'

uninstall-local:
	for page in $(srcdir)/docs/*.md; do rm -f '$(DESTDIR)$(docdir)/docs/'"$${page##*/}"; done
