// The JSON that the program writes.

#ifndef WELDNN_TOOLS_CLI_REPORT_JSON_H_
#define WELDNN_TOOLS_CLI_REPORT_JSON_H_

#include <string>

#include "nlohmann/json.hpp"

namespace weldnn::cli {

using Json = nlohmann::ordered_json;

// On one line. A model's names need not be valid UTF-8.
inline std::string ToText(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false,
                   Json::error_handler_t::replace);
}

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_JSON_H_
