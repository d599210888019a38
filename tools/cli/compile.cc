// weldnn compile

#include <cstdio>
#include <string>
#include <system_error>

#include "base/status.h"
#include "formats/file.h"
#include "tools/cli/commands.h"

namespace weldnn::cli {

absl::Status Compile(const ModelFlags& model_flags,
                     const CompilerOptions& options,
                     const CompileFlags& flags) {
  std::error_code absent;
  if (std::filesystem::equivalent(model_flags.path, flags.output, absent)) {
    return Invalid(flags.output.string(),
                   ": is the model itself; give -o another file");
  }
  WELDNN_ASSIGN_OR_RETURN(const Model model, LoadModel(model_flags));
  WELDNN_ASSIGN_OR_RETURN(const std::string text,
                          CompileToText(model.graph, options, flags.stage));
  if (!flags.output.empty() && flags.output != "-") {
    return WriteFile(flags.output, {text});
  }
  std::fwrite(text.data(), 1, text.size(), stdout);
  return absl::OkStatus();
}

}  // namespace weldnn::cli
