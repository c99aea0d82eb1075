#include "clients/cql/frame.h"

#include <lz4.h>

#include "base/binary.h"
#include "base/error.h"
#include "clients/cql/codec.h"

namespace caravan::cql {
namespace {

constexpr uint8_t version = 4;
constexpr uint8_t from_server = 0x80;
constexpr size_t header_size = 9;

enum Flag : uint8_t { compressed = 1, traced = 2, with_payload = 4, with_warnings = 8 };

Bytes decompress(std::string_view body) {
  binary::BigReader in(body);
  const size_t size = in.get<uint32_t>();
  // LZ4 cannot shrink anything further than 255 to 1.
  if (size <= max_frame_body && size <= 255 * body.size()) {
    char* data = nullptr;
    Bytes plain = Bytes::allocate(size, data);
    const int made = LZ4_decompress_safe(in.rest().data(), data, static_cast<int>(in.rest().size()),
                                         static_cast<int>(size));
    if (made == static_cast<int>(size)) return plain;
  }
  throw Error(Code::corrupt, "a frame is not valid LZ4");
}

void strip_extras(Reply& reply, uint8_t flags) {
  binary::BigReader in(reply.body);
  if ((flags & traced) != 0) in.bytes(16);
  for (int count = (flags & with_warnings) != 0 ? in.get<uint16_t>() : 0; count > 0; --count) {
    const std::string_view warning = in.sized<uint16_t>();
    if (reply.warning.empty()) reply.warning = warning;
  }
  for (int count = (flags & with_payload) != 0 ? in.get<uint16_t>() : 0; count > 0; --count) {
    in.sized<uint16_t>();
    read_cell(in);
  }
  reply.body = reply.body.slice(in.rest());
}

}  // namespace

void write_request(std::string& out, int16_t stream, Opcode opcode, std::string_view body,
                   bool compresses) {
  constexpr size_t worth_compressing = 256;
  compresses = compresses && body.size() >= worth_compressing;
  binary::BigWriter writer(out);
  writer.put<uint8_t>(version);
  writer.put<uint8_t>(compresses ? compressed : 0);
  writer.put<int16_t>(stream);
  writer.put<uint8_t>(opcode);
  if (!compresses) return writer.sized<uint32_t>(body);

  const size_t length_at = writer.position();
  writer.put<uint32_t>(0);
  writer.put<uint32_t>(body.size());
  const size_t start = out.size();
  const int size = static_cast<int>(body.size());
  const int room = LZ4_compressBound(size);
  out.resize(start + room);
  out.resize(start + LZ4_compress_default(body.data(), out.data() + start, size, room));
  writer.patch<uint32_t>(length_at, out.size() - length_at - 4);
}

std::optional<Reply> take_reply(std::string_view& input) {
  if (input.empty()) return {};
  // A server that lacks version 4 says so in a version of its own.
  const int spoken = static_cast<uint8_t>(input[0]) - from_server;
  if (spoken < 3 || spoken > 6) throw Error(Code::corrupt, "its answer is not CQL");
  if (input.size() < header_size) return {};

  binary::BigReader in(input.substr(1));
  const auto flags = in.get<uint8_t>();
  Reply reply{in.get<int16_t>(), in.get<Opcode>()};
  const size_t size = in.get<uint32_t>();
  if (size > max_frame_body) throw error(Code::corrupt, "a frame claims to have {} bytes", size);
  if (in.rest().size() < size) return {};

  const std::string_view body = in.bytes(size);
  reply.body = (flags & compressed) != 0 ? decompress(body) : Bytes(body);
  if ((flags & ~compressed) != 0) strip_extras(reply, flags);
  input = in.rest();
  return reply;
}

}  // namespace caravan::cql
