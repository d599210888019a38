// weldnn-helper for programs that link WeldNN statically.

#include "weldnn/weldnn_c.h"

int main() { return weldnn_helper_main(); }
