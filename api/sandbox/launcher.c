/* weldnn-helper as it is shipped. It has no compiler of its own, but loads the
 * library or addon that started it. */

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("WeldNN starts this program itself, to compile in it.\n", stderr);
    return 2;
  }
  void* library = dlopen(argv[1], RTLD_NOW);
  int (*serve)(void) = NULL;
  if (library != NULL)
    serve = (int (*)(void))dlsym(library, "weldnn_helper_main");
  if (serve != NULL) return serve();
  dprintf(STDIN_FILENO, "%s", dlerror()); /* See protocol.h. */
  return 1;
}
