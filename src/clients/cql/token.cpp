// MurmurHash3 x64-128 as Cassandra has it, which no library does: the bytes after the last whole
// block are taken as signed.

#include "clients/cql/token.h"

#include <bit>
#include <string>

#include "base/binary.h"

namespace caravan::cql {
namespace {

constexpr uint64_t c1 = 0x87c37b91114253d5;
constexpr uint64_t c2 = 0x4cf5ad432745937f;

uint64_t scramble_first(uint64_t word) { return std::rotl(word * c1, 31) * c2; }
uint64_t scramble_second(uint64_t word) { return std::rotl(word * c2, 33) * c1; }

uint64_t avalanche(uint64_t hash) {
  hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccd;
  hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53;
  return hash ^ hash >> 33;
}

}  // namespace

int64_t token_of(std::string_view key) {
  uint64_t h1 = 0;
  uint64_t h2 = 0;
  binary::LittleReader in(key);
  while (in.rest().size() >= 16) {
    h1 = (std::rotl(h1 ^ scramble_first(in.get<uint64_t>()), 27) + h2) * 5 + 0x52dce729;
    h2 = (std::rotl(h2 ^ scramble_second(in.get<uint64_t>()), 31) + h1) * 5 + 0x38495ab5;
  }
  uint64_t tail[2] = {};
  for (size_t i = 0; !in.done(); ++i)
    tail[i / 8] ^= static_cast<uint64_t>(int64_t{in.get<int8_t>()}) << (i % 8 * 8);
  h1 ^= scramble_first(tail[0]) ^ key.size();
  h2 ^= scramble_second(tail[1]) ^ key.size();
  h1 += h2;
  h2 += h1;
  const auto token = static_cast<int64_t>(avalanche(h1) + avalanche(h2));
  return token == INT64_MIN ? INT64_MAX : token;
}

int64_t token_of(std::span<const std::string_view> key) {
  if (key.size() == 1) return token_of(key[0]);
  std::string composite;
  binary::BigWriter out(composite);
  for (const std::string_view part : key) {
    out.sized<uint16_t>(part);
    out.put<uint8_t>(0);
  }
  return token_of(composite);
}

}  // namespace caravan::cql
