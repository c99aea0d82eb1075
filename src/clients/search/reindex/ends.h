#pragma once

#include <memory>
#include <optional>

#include "clients/search/document.h"
#include "clients/search/reindex/reindex.h"

// The two ends of a copy. Each is an index or a file.
namespace caravan::search {

struct Page {
  std::vector<Hit> hits;
  std::vector<Error> faults;  // One for each document that cannot be read.
};

class Source {
 public:
  // Every document has a position, which stays the same from one run to the next: its sequence
  // number, or its line. A slice is a range of positions, so it can be read again at any time.
  struct Slice {
    uint64_t from = 0;
    std::optional<uint64_t> to;
  };
  struct Survey {
    std::string identity;  // Changes when the source is replaced.
    // `mappings` and `settings` for a new target. Null if the source's indices differ in them.
    Value definition;
    uint64_t documents = 0;
    uint64_t positions = 0;  // One more than the greatest; 0 if that is unknown.
    uint64_t shards = 0;     // 0 for a file, whose slices must be read one at a time.
  };
  class Pages {
   public:
    virtual ~Pages() = default;
    // Nothing at the end.
    virtual Task<std::optional<Page>> next() = 0;
    virtual Task<> close() { return {}; }
  };

  virtual ~Source() = default;
  virtual Task<Survey> survey() = 0;
  virtual Task<uint64_t> count() = 0;
  // `ids` is for documents that have none, and outlives the result.
  virtual std::unique_ptr<Pages> read(Slice slice, size_t largest_page, const IdMaker& ids) = 0;

  std::string name;
};

class Target {
 public:
  virtual ~Target() = default;
  // Changes when the target is replaced; empty if there is none yet.
  virtual Task<std::string> identity() = 0;
  virtual Task<> create(Value definition) = 0;
  // Gives the documents that were refused, once all are settled.
  virtual Task<std::vector<Error>> write(std::vector<Hit> hits) = 0;
  virtual Task<uint64_t> count() = 0;
  // The copy is whole and proved.
  virtual Task<> publish() = 0;

  // A target where writing twice makes two documents takes one slice at a time. It makes what it
  // has durable and marks that place, and can drop all that came after a mark.
  virtual bool appends() const { return false; }
  virtual uint64_t mark() { return 0; }
  virtual void rewind(uint64_t /*mark*/) {}

  std::string name;
};

std::unique_ptr<Source> index_source(const ReindexOptions& options);
std::unique_ptr<Target> index_target(const ReindexOptions& options);
std::unique_ptr<Source> file_source(const ReindexOptions& options);
std::unique_ptr<Target> file_target(const ReindexOptions& options);

}  // namespace caravan::search
