// Runs .weld files for a test in another process, through the C ABI alone.
//
// It reads a folder's name from each line of stdin. There it runs model.weld on
// the file inputs, which has each input's bytes in turn, and likewise writes
// outputs. It answers with a line: empty, or else the error.

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "weldnn/weldnn_c.h"

namespace {

bool Run(weldnn_context* context, const std::string& folder) {
  weldnn_model* model = nullptr;
  if (weldnn_model_load(context, (folder + "/model.weld").c_str(), &model) != 0)
    return false;
  const weldnn_ports in = weldnn_model_inputs(model);
  const weldnn_ports out = weldnn_model_outputs(model);
  std::vector<std::vector<char>> memory;
  std::vector<weldnn_input> inputs;
  std::vector<weldnn_output> outputs;
  std::ifstream source(folder + "/inputs", std::ios::binary);
  for (size_t i = 0; i < in.count; ++i) {
    std::vector<char>& data = memory.emplace_back(in.items[i].bytes);
    source.read(data.data(), data.size());
    inputs.push_back({in.items[i].name, data.data(), data.size()});
  }
  // All ones are NaN.
  for (size_t i = 0; i < out.count; ++i) {
    std::vector<char>& data = memory.emplace_back(out.items[i].bytes, -1);
    outputs.push_back({out.items[i].name, data.data(), data.size()});
  }
  std::vector<char> workspace(weldnn_model_workspace_bytes(model), -1);
  const weldnn_status status =
      weldnn_model_run(model, inputs.data(), in.count, outputs.data(),
                       out.count, workspace.data(), workspace.size());
  std::ofstream sink(folder + "/outputs", std::ios::binary);
  for (const weldnn_output& output : outputs)
    sink.write(static_cast<const char*>(output.data), output.bytes);
  weldnn_model_destroy(model);
  return status == WELDNN_OK;
}

}  // namespace

int main() {
  const weldnn_context_options options = {sizeof(options), /*threads=*/2};
  weldnn_context* context = nullptr;
  if (weldnn_context_create(&options, &context) != WELDNN_OK) return 1;
  for (std::string folder; std::getline(std::cin, folder);)
    std::cout << (Run(context, folder) ? "" : weldnn_last_error())
              << '\n';  // Reading flushes.
  weldnn_context_destroy(context);
}
