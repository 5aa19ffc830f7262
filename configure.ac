AC_PREREQ([2.69])
AC_INIT([irstep], [0.1.0])
AC_CONFIG_SRCDIR([app/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign serial-tests subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
dnl At -O2, GCC 12.2 can overlook that a static's address is passed on, and make it read-only.
m4_foreach_w([compiler], [CC CXX], [
  AS_CASE([`echo __GNUC__ | $compiler -E -P -`], [12],
    [compiler="$compiler -fno-ipa-reference-addressable"])])
AM_PROG_AR
AC_SUBST([ARFLAGS], [cr])
AC_PROG_RANLIB
AC_PROG_LN_S

PKG_CHECK_MODULES([CORE], [gio-unix-2.0 >= 2.72 sqlite3 >= 3.35 libarchive libdw libelf libzstd jansson libxxhash])
CORE_LIBS="$CORE_LIBS -lm"
dnl The demangler, without the rest of the C++ library.
AC_CHECK_LIB([supc++], [__cxa_demangle], [CORE_LIBS="$CORE_LIBS -lsupc++"],
  [AC_MSG_ERROR([libsupc++ is needed. It comes with g++.])])
PKG_CHECK_MODULES([PATCHING], [glib-2.0])
AC_CHECK_DECL([__aarch64__], [], [
  AC_CHECK_DECL([__x86_64__], [], [AC_MSG_ERROR([irstep is for x86-64 and AArch64 only.])])
  AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [PATCHING_LIBS="$PATCHING_LIBS -lZydis"],
    [AC_MSG_ERROR([Zydis 4 is needed. On Debian it is libzydis-dev.])])
])
AM_CONDITIONAL([FOR_AARCH64], [test "$ac_cv_have_decl___aarch64__" = yes])
PKG_CHECK_MODULES([SCREEN], [ncursesw readline])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
dnl Warnings are for our code, not for the libraries' headers.
CORE_CFLAGS=`echo " $CORE_CFLAGS" | sed 's/ -I/ -isystem /g'`

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_ARG_WITH([mlir],
  [AS_HELP_STRING([--with-mlir=PREFIX], [the MLIR installation to build the probe for
    (default: that of llvm-config); --without-mlir builds the viewer alone])],
  [], [with_mlir=yes])
AC_ARG_VAR([LLVM_CONFIG], [the llvm-config of the MLIR installation])

MLIR_OPT=mlir-opt
AS_IF([test "$with_mlir" != no], [
  AS_IF([test "$with_mlir" != yes], [LLVM_CONFIG="$with_mlir/bin/llvm-config"])
  AC_MSG_CHECKING([for an installation of MLIR])
  installed=`IFS=:; for directory in $PATH; do ls "$directory" 2>/dev/null; done |
    grep -x 'llvm-config-@<:@0-9@:>@*' | sort -ru`
  for candidate in ${LLVM_CONFIG:-llvm-config $installed}; do
    MLIR_MAJOR=`"$candidate" --version 2>/dev/null | sed 's/\..*//'`
    test "${MLIR_MAJOR:-0}" -ge 20 || continue
    MLIR_INCLUDEDIR=`"$candidate" --includedir`
    test -f "$MLIR_INCLUDEDIR/mlir/IR/Operation.h" || continue
    for library in "`"$candidate" --libdir`"/libMLIR.so.*; do
      test -f "$library" && MLIR_LIBRARY=$library
    done
    test -n "$MLIR_LIBRARY" && LLVM_CONFIG=$candidate && break
  done
  AS_IF([test -z "$MLIR_LIBRARY"], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([no MLIR from 20 on with headers and libMLIR.so was found. Install one (on Debian:
libmlir-22-dev, llvm-22-dev and mlir-22-tools), or give --with-mlir=PREFIX. With --without-mlir,
irstep compiles a probe for any MLIR when it first meets it.])])
  AC_MSG_RESULT([$MLIR_LIBRARY])
  MLIR_LIBDIR=`"$LLVM_CONFIG" --libdir`
  MLIR_OPT=`"$LLVM_CONFIG" --bindir`/mlir-opt
  MLIR_CXXFLAGS=`"$LLVM_CONFIG" --cxxflags | sed 's/^-I/-isystem /; s/ -I/ -isystem /g'`
  dnl Some of MLIR's classes have other members when assertions are on.
  AS_IF([test "`"$LLVM_CONFIG" --assertion-mode`" = OFF], [MLIR_CXXFLAGS="$MLIR_CXXFLAGS -DNDEBUG"])
  MLIR_LIBS="$MLIR_LIBRARY -L$MLIR_LIBDIR -Wl,-rpath,$MLIR_LIBDIR `"$LLVM_CONFIG" --libs`"
])
AM_CONDITIONAL([WITH_MLIR], [test "$with_mlir" != no])
AC_SUBST([MLIR_CXXFLAGS])
AC_SUBST([MLIR_LIBDIR])
AC_SUBST([MLIR_LIBRARY])
AC_SUBST([MLIR_LIBS])
AC_SUBST([MLIR_OPT])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
