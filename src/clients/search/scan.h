#pragma once

#include "clients/search/client.h"
#include "clients/search/document.h"

namespace caravan::search {

// Throws Code::corrupt unless every shard answered a search or count in full.
void check_shards(const Value& reply);

struct ScanOptions {
  std::string index;  // A name, an alias, a pattern, or several of those with commas.
  Map request;        // `query`, `sort`, `_source` and so on.
  size_t page_size = 1000;
  Duration keep_alive = 5min;
  // Use a point in time where the server has them, so that any page can be asked for again.
  bool repeats_pages = true;
};

// Reads every hit of a search, from one snapshot. It never ends early without an error.
class Scan {
 public:
  Scan(Client& client, ScanOptions options) : client_(client), options_(std::move(options)) {}

  // The next page; empty only at the end. After Code::unavailable it may be called again. After
  // any other error the rest of the hits are out of reach.
  Task<std::vector<Hit>> next();
  // Frees what the server keeps. It does not throw, since the server does that by itself in time.
  Task<> close();

  // Once there has been a page.
  uint64_t total() const { return total_.value_or(0); }

 private:
  enum class Way : uint8_t { undecided, scroll, elasticsearch_pit, opensearch_pit };

  Task<> begin();
  Request page_request() const;
  std::vector<Hit> accept(const http::Response& response);

  Client& client_;
  ScanOptions options_;
  Way way_ = Way::undecided;
  std::string cursor_;  // The newest scroll or point-in-time id.
  Value after_;
  std::optional<uint64_t> total_;
  uint64_t seen_ = 0;
};

}  // namespace caravan::search
