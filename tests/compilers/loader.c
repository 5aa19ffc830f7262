/* Usage: loader LIBRARY... FILE. It loads each MLIR late and privately, as Python's bindings do,
 * and compiles the file with it. For "fork", a child does what follows, and then the parent. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int compile(const char *path, const char *file) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    int (*host_main)(const char *) = NULL;
    if (library)
        *(void **)&host_main = dlsym(library, "host_main");
    if (host_main)
        return host_main(file);
    fprintf(stderr, "loader: %s\n", dlerror());
    return 2;
}

int main(int argc, char **argv) {
    int status = 0;
    for (int i = 1; i < argc - 1 && status == 0; i++) {
        if (strcmp(argv[i], "fork") != 0)
            status = compile(argv[i], argv[argc - 1]);
        else if (fork() != 0)
            wait(&status);
    }
    return status != 0;
}
