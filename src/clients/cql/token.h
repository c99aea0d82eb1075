#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace caravan::cql {

// Where the Murmur3 partitioner puts a partition key, given as the cells of its columns.
int64_t token_of(std::span<const std::string_view> key);
int64_t token_of(std::string_view key);

}  // namespace caravan::cql
