#include "api/sandbox/protocol.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace weldnn::sandbox {
namespace {

constexpr size_t kMaxPacketBytes = 16 << 10;  // A longer one is cut short.
constexpr int kSendFlags = MSG_DONTWAIT | MSG_NOSIGNAL;

// The parts of a job's packet, which refer to each other.
struct JobPacket {
  using Numbers = std::array<int, 3>;

  char byte = 0;
  iovec data = {&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Numbers))> control = {};
  msghdr header = {.msg_iov = &data,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
};

}  // namespace

void Send(int socket, std::string_view packet) {
  packet = packet.substr(0, kMaxPacketBytes);
  send(socket, packet.data(), packet.size(), kSendFlags);
}

bool SendJob(int socket, const Job& job) {
  JobPacket packet;
  const JobPacket::Numbers numbers = {job.request.number(), job.reply.number(),
                                      job.annex.number()};
  cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
  rights->cmsg_len = CMSG_LEN(sizeof(numbers));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), numbers.data(), sizeof(numbers));
  return sendmsg(socket, &packet.header, kSendFlags) == 1;
}

std::optional<std::string> Receive(int socket) {
  std::string packet(kMaxPacketBytes, '\0');
  ssize_t size = 0;
  // A peer that left a packet unread causes a reset, ahead of its last words.
  do {
    size = recv(socket, packet.data(), packet.size(), 0);
  } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
  if (size <= 0) return std::nullopt;
  packet.resize(size);
  return packet;
}

std::optional<Job> ReceiveJob(int socket) {
  JobPacket packet;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &packet.header, 0)) <= 0)
    return std::nullopt;
  const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
  JobPacket::Numbers numbers;
  if (rights == nullptr || rights->cmsg_len != CMSG_LEN(sizeof(numbers)))
    return std::nullopt;
  std::memcpy(numbers.data(), CMSG_DATA(rights), sizeof(numbers));
  return Job{Descriptor(numbers[0]), Descriptor(numbers[1]),
             Descriptor(numbers[2])};
}

}  // namespace weldnn::sandbox
