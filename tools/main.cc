#include "tools/cli/command_line.h"

int main(int argc, char** argv) { return weldnn::cli::Main(argc, argv); }
