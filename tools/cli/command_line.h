// The `weldnn` program: its command line, and its exit status. Only its source
// sees CLI11 and its exceptions.

#ifndef WELDNN_TOOLS_CLI_COMMAND_LINE_H_
#define WELDNN_TOOLS_CLI_COMMAND_LINE_H_

namespace weldnn::cli {

// It takes the process over, as a main does.
int Main(int argc, char** argv);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_COMMAND_LINE_H_
