/* Loads another LLVM with all its symbols global, then libweldnn.so, and
 * compiles a graph between two uses of that LLVM.
 *
 * Usage: beside_llvm LIBLLVM LIBWELDNN GRAPH.json OUT.weld
 */

#include <dlfcn.h>
#include <stdio.h>

#include "weldnn/weldnn_c.h"

#define FIND(library, name) ((__typeof__(&(name)))dlsym(library, #name))

void LLVMInitializeX86TargetInfo(void);
void* LLVMGetFirstTarget(void);
void* LLVMGetNextTarget(void* target);

int main(int argc, char** argv) {
  void* llvm = argc == 5 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
  void* weldnn = llvm ? dlopen(argv[2], RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (!weldnn) return puts(dlerror()), 1;
  FIND(llvm, LLVMInitializeX86TargetInfo)();

  weldnn_graph* graph;
  if (FIND(weldnn, weldnn_graph_read_json)(argv[3], &graph) ||
      FIND(weldnn, weldnn_compile_to_file)(graph, argv[4], NULL, 0, NULL))
    return puts(FIND(weldnn, weldnn_last_error)()), 1;

  int targets = 0;
  for (void* target = FIND(llvm, LLVMGetFirstTarget)(); target;
       target = FIND(llvm, LLVMGetNextTarget)(target))
    ++targets;
  printf("%d targets\n", targets);
  return 0;
}
