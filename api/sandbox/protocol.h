// What an embedder and its helper say to each other, in packets on a socket
// that is the helper's standard input:
//
//   the embedder                        the helper
//   Limits
//                                       WELDNN_VERSION, or why it cannot serve
//   a byte, with a Job's descriptors
//                                       a status code in a byte, and a message
//
// The last two repeat until the socket closes.

#ifndef WELDNN_API_SANDBOX_PROTOCOL_H_
#define WELDNN_API_SANDBOX_PROTOCOL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "api/sandbox/descriptor.h"

namespace weldnn::sandbox {

struct Limits {
  int64_t max_bytes;
  int64_t threads;
};

// Shared memory, of which all but the first is empty.
struct Job {
  Descriptor request;
  Descriptor reply;  // For a .weld file.
  Descriptor annex;  // For that file's packed weights.
};

// These never wait or raise a signal. A peer that is gone is found by reading.
// `Send` may be called by a signal's handler.
void Send(int socket, std::string_view packet);
// False, with errno set, if it was not sent.
bool SendJob(int socket, const Job& job);

// These wait for a packet, and give nothing once the peer has closed.
std::optional<std::string> Receive(int socket);
std::optional<Job> ReceiveJob(int socket);

}  // namespace weldnn::sandbox

#endif  // WELDNN_API_SANDBOX_PROTOCOL_H_
