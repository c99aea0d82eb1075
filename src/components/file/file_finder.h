#pragma once

#include <sys/stat.h>

#include <string>
#include <vector>

#include "components/file/file_options.h"
#include "languages/regex.h"

namespace caravan {

struct FoundFile {
  // Whether it is the same file with the same content, as far as its status tells.
  bool is_unchanged(const struct stat& now) const;
  int64_t modified() const {
    return status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000;
  }

  std::string name;  // Relative to the endpoint's folder.
  struct stat status{};
};

// Which files of a folder a consumer wants, and in what order.
class FileFinder {
 public:
  FileFinder(Compiler& compiler, const FileOptions& options);

  // Those whose names are wanted, by name. Blocks, so it runs off the loop.
  std::vector<FoundFile> list() const;
  // Applies the rules that are expressions, and sorts.
  void refine(std::vector<FoundFile>& found) const;
  // An exchange with the file's headers and no body.
  Exchange describe(const FoundFile& file) const;

 private:
  struct SortKey {
    ExpressionPtr value;
    bool reversed = false;
    bool ignores_case = false;
  };

  void list_into(std::vector<FoundFile>& found, const std::string& relative, int depth) const;
  bool wants(const std::string& relative) const;

  const FileOptions& options_;
  std::optional<Regex> include_;
  std::optional<Regex> exclude_;
  std::vector<Regex> ant_include_;
  std::vector<Regex> ant_exclude_;
  ExpressionPtr name_;
  ExpressionPtr filter_;
  std::vector<SortKey> order_;
};

}  // namespace caravan
