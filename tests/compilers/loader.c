/* Usage: loader LIBRARY FILE. It loads MLIR late and privately, as Python's bindings do. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    int (*host_main)(const char *) = NULL;
    if (library)
        *(void **)&host_main = dlsym(library, "host_main");
    if (host_main)
        return host_main(argv[2]);
    fprintf(stderr, "loader: %s\n", argc == 3 ? dlerror() : "usage: loader LIBRARY FILE");
    return 2;
}
