#include "clients/cql/interval.h"

#include <algorithm>

#include "base/text.h"

namespace caravan::cql {
namespace {

using Kind = Type::Kind;

// A read that fails costs a hundred times one that finds nothing, so many parts beat two.
constexpr uint64_t max_parts = 16;
constexpr uint64_t first_surrogate = 0xD800;
constexpr uint64_t surrogates = 0x800;

bool is_string(Kind kind) {
  return kind == Kind::text || kind == Kind::ascii || kind == Kind::blob;
}

// The size of a type that sorts as a signed integer; otherwise 0.
int signed_size(Kind kind) {
  if (kind == Kind::bigint || kind == Kind::timestamp) return 8;
  return kind == Kind::int32 ? 4 : kind == Kind::smallint ? 2 : 0;
}

uint64_t last_digit(Kind kind) {
  switch (kind) {
    case Kind::ascii:
      return 0x7F;
    case Kind::blob:
      return 0xFF;
    case Kind::text:
      return 0x10FFFF - surrogates;
    case Kind::date:
      return UINT32_MAX;
    case Kind::time:
      return 86'400'000'000'000 - 1;
    case Kind::uuid:
      return UINT64_MAX;
    case Kind::timeuuid:
      return UINT64_MAX >> 4;
    default:
      return signed_size(kind) == 0 ? 0 : UINT64_MAX >> (64 - 8 * signed_size(kind));
  }
}

// UUIDs sort by version, and then by their time if that is 1, or else by their other leading bits.
uint64_t uuid_head(uint64_t rank) {
  const uint64_t version = rank >> 60;
  if (version == 1) return rank << 32 | (rank >> 16 & 0xFFFF0000) | rank >> 48;
  return (rank << 4 & ~uint64_t{0xFFFF}) | version << 12 | (rank & 0xFFF);
}

}  // namespace

Interval Interval::all(Kind kind) {
  Interval whole;
  whole.kind_ = kind;
  whole.last_ = last_digit(kind);
  return whole;
}

Interval Interval::only(std::string cell) {
  Interval one;
  one.single_ = true;
  one.low_ = std::move(cell);
  return one;
}

Interval Interval::blobs_starting_with(std::string prefix) {
  Interval blobs = all(Kind::blob);
  blobs.low_ = blobs.stem_ = prefix;
  prefix.erase(prefix.find_last_not_of('\xff') + 1);
  if (!prefix.empty()) {
    ++prefix.back();
    blobs.high_ = std::move(prefix);
  }
  return blobs;
}

std::string Interval::cell_at(uint64_t digit) const {
  std::string cell = stem_;
  binary::BigWriter out(cell);
  if (kind_ == Kind::text) {
    append_utf8(cell, digit < first_surrogate ? digit : digit + surrogates);
  } else if (is_string(kind_)) {
    out.put<uint8_t>(digit);
  } else if (kind_ == Kind::uuid || kind_ == Kind::timeuuid) {
    out.put<uint64_t>(uuid_head(kind_ == Kind::uuid ? digit : digit | uint64_t{1} << 60));
    out.put<uint64_t>(0);
  } else {
    const int size = signed_size(kind_);
    out.put<uint64_t>(size == 0 ? digit : digit ^ uint64_t{1} << (8 * size - 1));
    cell.erase(0, 8 - (kind_ == Kind::date ? 4 : size == 0 ? 8 : size));
  }
  return cell;
}

std::vector<Interval> Interval::divide() const {
  if (single_ || last_digit(kind_) == 0) return {};
  if (first_ == last_ && (kind_ == Kind::uuid || kind_ == Kind::timeuuid)) return {};
  if (first_ == last_) {
    std::vector<Interval> parts{only(cell_at(first_))};
    if (!is_string(kind_)) return parts;
    Interval longer = *this;
    longer.stem_ = cell_at(first_);
    longer.low_ = longer.cell_at(0);
    longer.first_ = 0;
    longer.last_ = last_digit(kind_);
    std::ranges::move(longer.divide(), std::back_inserter(parts));
    return parts;
  }

  // Most text is ASCII, so all the rest of Unicode starts as one part.
  const uint64_t dense_last =
      kind_ == Kind::text && first_ == 0 ? std::min<uint64_t>(last_, 0x7F) : last_;
  const uint64_t width = (dense_last - first_) / max_parts + 1;
  std::vector<Interval> parts;
  for (Interval rest = *this;;) {
    Interval& part = parts.emplace_back(rest);
    if (rest.first_ > dense_last || last_ - rest.first_ < width) return parts;
    rest.first_ += width;
    part.last_ = rest.first_ - 1;
    part.high_ = rest.low_ = cell_at(rest.first_);
  }
}

}  // namespace caravan::cql
