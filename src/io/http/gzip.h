#pragma once

#include <string>
#include <string_view>

// The gzip content coding, for bodies in memory.
namespace caravan::http {

// At the quickest level, as it runs on an event loop.
std::string gzip(std::string_view bytes);
// Throws Code::corrupt, or Code::bad_message as soon as the result exceeds `limit` bytes.
std::string gunzip(std::string_view bytes, size_t limit);

}  // namespace caravan::http
