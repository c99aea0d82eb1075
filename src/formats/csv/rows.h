#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "caravan/value.h"
#include "formats/csv/dialect.h"
#include "formats/csv/scanner.h"

namespace caravan::csv {

// The rows of a table, as lists or maps of text. Construction reads the header.
class Rows final : public Cursor {
 public:
  Rows(const Value& text, std::shared_ptr<const Dialect> dialect);

  const std::vector<std::string>& names() const { return names_; }
  bool next(Value& row) override;

 private:
  bool next_filled();
  void read_header();
  void prepare_keys();
  size_t checked_width() const;
  bool is_null(const Field& field) const;
  Value as_json(size_t width);
  Value as_tree(size_t width) const;

  std::shared_ptr<const Dialect> dialect_;
  std::optional<Scanner> scanner_;
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  // Each name as JSON writes it before a value.
  size_t keys_size_ = 0;
  bool json_rows_ = true;
  std::string escaped_;
};

}  // namespace caravan::csv
