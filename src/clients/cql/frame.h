#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "caravan/bytes.h"

// The frames of version 4 of the native protocol.
namespace caravan::cql {

enum class Opcode : uint8_t {
  error = 0x00,
  startup = 0x01,
  ready = 0x02,
  authenticate = 0x03,
  options = 0x05,
  supported = 0x06,
  query = 0x07,
  result = 0x08,
  prepare = 0x09,
  execute = 0x0A,
  register_for_events = 0x0B,
  event = 0x0C,
  batch = 0x0D,
  auth_challenge = 0x0E,
  auth_response = 0x0F,
  auth_success = 0x10,
};

constexpr size_t max_frame_body = size_t{256} << 20;

struct Reply {
  int16_t stream = 0;
  Opcode opcode = Opcode::error;
  Bytes body;           // Decompressed, and without tracing id, warnings and custom payload.
  std::string warning;  // The server's first.
};

void write_request(std::string& out, int16_t stream, Opcode opcode, std::string_view body,
                   bool compresses);

// Takes the first frame off `input`, if all of it is there. Throws Code::corrupt.
std::optional<Reply> take_reply(std::string_view& input);

}  // namespace caravan::cql
