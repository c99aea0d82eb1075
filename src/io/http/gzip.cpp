#include "io/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "base/error.h"

namespace caravan::http {
namespace {

constexpr int gzip_format = MAX_WBITS + 16;

z_stream reading(std::string_view bytes) {
  return {.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
          .avail_in = static_cast<uInt>(bytes.size())};
}

void grow(std::string& out, size_t size, z_stream& stream) {
  out.resize(size);
  stream.next_out = reinterpret_cast<Bytef*>(out.data()) + stream.total_out;
  stream.avail_out = size - stream.total_out;
}

}  // namespace

std::string gzip(std::string_view bytes) {
  z_stream stream = reading(bytes);
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_format, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, deflateEnd);
  std::string out;
  grow(out, deflateBound(&stream, bytes.size()), stream);
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  return out;
}

std::string gunzip(std::string_view bytes, size_t limit) {
  z_stream stream = reading(bytes);
  if (inflateInit2(&stream, gzip_format) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  std::string out;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_out == 0)
      grow(out, std::min(std::max(2 * out.size(), 4 * bytes.size() + 64), limit + 1), stream);
    status = inflate(&stream, Z_NO_FLUSH);
    if (stream.total_out > limit)
      throw error(Code::bad_message, "the body unpacks to more than the limit of {} bytes", limit);
    if (status != Z_OK && status != Z_STREAM_END)
      throw Error(Code::corrupt, "the body is not valid gzip");
  }
  if (stream.avail_in > 0) throw Error(Code::corrupt, "bytes follow the body's gzip data");
  out.resize(stream.total_out);
  return out;
}

}  // namespace caravan::http
