/* irstep-journal.so. It may run in a signal handler, as LLVM removes its outputs there. So it keeps
 * to the stack, and makes its own system calls where libc's would lead back here. */
#include "debugger/live/journal.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { NAME_BYTES = 64, OPEN_FOLDERS = 16, COPY_BYTES = 1 << 30 };

typedef enum { WRITE, REPLACE, JUST_MADE } Change;

static char journal[PATH_MAX];

/* A fork of a compiler calls it again, with its own environment. libc's own functions are asked
 * for, since bash has others of these names. */
void irstep_journal_start(void);
__attribute__((constructor)) void irstep_journal_start(void) {
    char *(*get)(const char *) = (char *(*)(const char *))dlsym(RTLD_NEXT, "getenv");
    int (*put)(char *) = (int (*)(char *))dlsym(RTLD_NEXT, "putenv");
    const char *folder = get(JOURNAL_VARIABLE);
    const char *given = get(JOURNAL_SETTINGS_VARIABLE);
    if (!folder || !given || access(folder, W_OK) != 0)
        return;
    snprintf(journal, sizeof journal, "%s", folder);
    static char settings[8 * PATH_MAX];
    snprintf(settings, sizeof settings, "%s", given);
    for (char *rest = settings; rest;)
        put(strsep(&rest, "\n"));
}

static int open_directly(int folder, const char *name, int flags) {
    return (int)syscall(SYS_openat, folder, name, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

static bool find_real_path(int folder, const char *name, char path[PATH_MAX]) {
    int file = open_directly(folder, name, O_PATH);
    if (file < 0)
        return false;
    char link[NAME_BYTES];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t size = readlink(link, path, PATH_MAX - 1);
    close(file);
    path[size > 0 ? size : 0] = 0;
    return *path == '/';
}

/* The same, but the last part need not exist, and is not followed. */
static bool find_place(int folder, const char *name, char path[PATH_MAX]) {
    char parent[PATH_MAX];
    int size = snprintf(parent, sizeof parent, "%s%s", *name == '/' ? "/" : "./", name);
    if (!*name || size >= PATH_MAX)
        return false;
    while (size > 2 && parent[size - 1] == '/')
        parent[--size] = 0;
    char *last = strrchr(parent, '/');
    *last++ = 0;
    if (!find_real_path(folder, parent, path))
        return false;
    size_t used = path[1] ? strlen(path) : 0;
    return snprintf(path + used, PATH_MAX - used, "/%s", last) < (int)(PATH_MAX - used);
}

static bool copy_file(const char *path, const struct stat *status, int entries, const char *name) {
    int from = open_directly(AT_FDCWD, path, O_RDONLY);
    int to = from < 0 ? -1 : open_directly(entries, name, O_WRONLY | O_CREAT | O_TRUNC);
    ssize_t count = -1;
    while (to >= 0 && (count = sendfile(to, from, NULL, COPY_BYTES)) > 0) {
    }
    bool is_whole = count == 0 && fchmod(to, status->st_mode) == 0 &&
                    futimens(to, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    if (from >= 0)
        close(from);
    if (to >= 0)
        close(to);
    return is_whole;
}

static bool copy(const char *path, const struct stat *status, int entries, const char *name) {
    if (S_ISREG(status->st_mode))
        return copy_file(path, status, entries, name);
    if (S_ISDIR(status->st_mode))
        return syscall(SYS_mkdirat, entries, name, status->st_mode) == 0;
    char target[PATH_MAX] = {0};
    return readlink(path, target, sizeof target - 1) > 0 &&
           syscall(SYS_symlinkat, target, entries, name) == 0;
}

static char *entry_name(const char *path, const char *suffix, char name[NAME_BYTES]) {
    unsigned depth = 0;
    for (const char *at = path; *at; at++)
        depth += *at == '/';
    snprintf(name, NAME_BYTES, "%04u%016llx.%s", depth,
             (unsigned long long)XXH64(path, strlen(path), 0), suffix);
    return name;
}

static bool add_entry(int entries, const char *path, Change change) {
    struct stat status;
    bool exists = change != JUST_MADE && lstat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode))
        return true;
    char link[NAME_BYTES];
    char name[NAME_BYTES];
    if (fstatat(entries, entry_name(path, "path", link), &(struct stat){0}, AT_SYMLINK_NOFOLLOW) &&
        ((exists && !copy(path, &status, entries, entry_name(path, "old", name))) ||
         syscall(SYS_symlinkat, path, entries, link) != 0))
        return false;
    if (exists && change == REPLACE)
        mknodat(entries, entry_name(path, "replaced", name), S_IFREG | S_IRUSR, 0);
    return true;
}

static bool is_exempt(const char *path) {
    return strncmp(path, journal, (size_t)(strrchr(journal, '/') + 1 - journal)) == 0 ||
           strncmp(path, "/proc/", strlen("/proc/")) == 0 ||
           strncmp(path, "/sys/", strlen("/sys/")) == 0;
}

/* False, with errno set, if the change could not be undone and so must not be made. */
static bool save(int folder, const char *name, Change change) {
    char path[PATH_MAX];
    int old_errno = errno;
    bool is_wanted = *journal && name &&
                     ((change == WRITE && find_real_path(folder, name, path)) ||
                      find_place(folder, name, path)) &&
                     !is_exempt(path);
    /* With no journal, the run is over, and this process has outlived it. */
    int entries = is_wanted ? open_directly(AT_FDCWD, journal, O_RDONLY | O_DIRECTORY) : -1;
    bool is_saved = entries < 0;
    if (entries >= 0) {
        sigset_t all;
        sigset_t old;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &old);
        flock(entries, LOCK_EX);
        is_saved = add_entry(entries, path, change);
        flock(entries, LOCK_UN);
        close(entries);
        pthread_sigmask(SIG_SETMASK, &old, NULL);
    }
    errno = is_saved ? old_errno : errno;
    return is_saved;
}

/* A file that is only appended to is a log, which others may be writing too. */
static bool save_for_open(int folder, const char *name, int flags) {
    bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC));
    return !writes || (flags & (O_APPEND | O_TRUNC)) == O_APPEND || (flags & O_DIRECTORY) ||
           save(folder, name, WRITE);
}

static bool save_for_fopen(const char *name, const char *mode) {
    return (*mode != 'w' && (*mode != 'r' || !strchr(mode, '+'))) || save(AT_FDCWD, name, WRITE);
}

/* To make a folder or a link where something stands fails, and changes nothing. */
static bool save_if_free(int folder, const char *name) {
    return fstatat(folder, name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0 ||
           save(folder, name, REPLACE);
}

/* nftw passes no context. */
static _Thread_local const char *moved_from, *moved_to;

static int save_moved(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s%s", moved_to, path + strlen(moved_from));
    /* The target's folder may not exist yet, so `save` could not find it. */
    int entries = open_directly(AT_FDCWD, journal, O_RDONLY | O_DIRECTORY);
    if (entries < 0)
        return 0;
    flock(entries, LOCK_EX);
    bool is_saved = (is_exempt(path) || add_entry(entries, path, REPLACE)) &&
                    (is_exempt(target) || add_entry(entries, target, REPLACE));
    flock(entries, LOCK_UN);
    close(entries);
    return !is_saved;
}

/* A folder that is renamed takes along all that it holds. */
static bool save_for_rename(int folder, const char *name, int new_folder, const char *new_name) {
    char from[PATH_MAX];
    char to[PATH_MAX];
    if (!*journal || !find_place(folder, name, from) || !find_place(new_folder, new_name, to))
        return true;
    moved_from = from;
    moved_to = to;
    bool is_saved = nftw(from, save_moved, OPEN_FOLDERS, FTW_PHYS) != 1;
    moved_from = moved_to = NULL;
    return is_saved;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
/* Defines the symbol `name`, under another name in C, since libc's headers may define that one. */
#define STAND_IN(type, name, parameters, ...)                                                      \
    type stand_in_##name parameters __asm__(#name);                                                \
    type stand_in_##name parameters {                                                              \
        static type(*real) parameters;                                                             \
        real = real ? real : (type(*) parameters)dlsym(RTLD_NEXT, #name);                          \
        __VA_ARGS__                                                                                \
    }

#define CALL(name, parameters, arguments, is_saved)                                                \
    STAND_IN(int, name, parameters, return (is_saved) ? real arguments : -1;)

#define READ_MODE                                                                                  \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode =                                                                                  \
        (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;          \
    va_end(rest);

#define MAKE_TEMPORARY(name, parameters, arguments)                                                \
    STAND_IN(int, name, parameters, int file = real arguments;                                     \
             if (file >= 0) save(AT_FDCWD, path, JUST_MADE); return file;)

/* libc has each of these twice. */
// clang-format off
#define FILE_CALLS(size)                                                                           \
    STAND_IN(int, open##size, (const char *path, int flags, ...), READ_MODE                        \
             return save_for_open(AT_FDCWD, path, flags) ? real(path, flags, mode) : -1;)          \
    STAND_IN(int, openat##size, (int at, const char *path, int flags, ...), READ_MODE              \
             return save_for_open(at, path, flags) ? real(at, path, flags, mode) : -1;)            \
    STAND_IN(FILE *, fopen##size, (const char *path, const char *mode),                            \
             return save_for_fopen(path, mode) ? real(path, mode) : NULL;)                         \
    STAND_IN(FILE *, freopen##size, (const char *path, const char *mode, FILE *old),               \
             return save_for_fopen(path, mode) ? real(path, mode, old) : NULL;)                    \
    CALL(__open##size##_2, (const char *path, int flags), (path, flags),                           \
         save_for_open(AT_FDCWD, path, flags))                                                     \
    CALL(__openat##size##_2, (int at, const char *path, int flags), (at, path, flags),             \
         save_for_open(at, path, flags))                                                           \
    CALL(creat##size, (const char *path, mode_t mode), (path, mode), save(AT_FDCWD, path, WRITE))  \
    CALL(truncate##size, (const char *path, off_t end), (path, end), save(AT_FDCWD, path, WRITE))  \
    MAKE_TEMPORARY(mkstemp##size, (char *path), (path))                                            \
    MAKE_TEMPORARY(mkostemp##size, (char *path, int flags), (path, flags))                         \
    MAKE_TEMPORARY(mkstemps##size, (char *path, int tail), (path, tail))                           \
    MAKE_TEMPORARY(mkostemps##size, (char *path, int tail, int flags), (path, tail, flags))
// NOLINTEND(bugprone-macro-parentheses)

FILE_CALLS()
FILE_CALLS(64)

STAND_IN(char *, mkdtemp, (char *path), char *made = real(path); save(AT_FDCWD, made, JUST_MADE); return made;)
CALL(posix_spawn_file_actions_addopen,
     (posix_spawn_file_actions_t *actions, int file, const char *path, int flags, mode_t mode),
     (actions, file, path, flags, mode), save_for_open(AT_FDCWD, path, flags))
CALL(unlink, (const char *path), (path), save(AT_FDCWD, path, REPLACE))
CALL(unlinkat, (int at, const char *path, int flags), (at, path, flags), save(at, path, REPLACE))
CALL(remove, (const char *path), (path), save(AT_FDCWD, path, REPLACE))
CALL(rmdir, (const char *path), (path), save(AT_FDCWD, path, REPLACE))
CALL(mkdir, (const char *path, mode_t mode), (path, mode), save_if_free(AT_FDCWD, path))
CALL(mkdirat, (int at, const char *path, mode_t mode), (at, path, mode), save_if_free(at, path))
CALL(link, (const char *old, const char *path), (old, path), save_if_free(AT_FDCWD, path))
CALL(linkat, (int from, const char *old, int at, const char *path, int flags),
     (from, old, at, path, flags), save_if_free(at, path))
CALL(symlink, (const char *old, const char *path), (old, path), save_if_free(AT_FDCWD, path))
CALL(symlinkat, (const char *old, int at, const char *path), (old, at, path), save_if_free(at, path))
CALL(rename, (const char *old, const char *path), (old, path), save_for_rename(AT_FDCWD, old, AT_FDCWD, path))
CALL(renameat, (int from, const char *old, int at, const char *path), (from, old, at, path),
     save_for_rename(from, old, at, path))
CALL(renameat2, (int from, const char *old, int at, const char *path, unsigned flags),
     (from, old, at, path, flags), save_for_rename(from, old, at, path))
// clang-format on
