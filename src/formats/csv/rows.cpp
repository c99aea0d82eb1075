#include "formats/csv/rows.h"

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "formats/csv/layout.h"

namespace caravan::csv {

Rows::Rows(const Value& text, std::shared_ptr<const Dialect> dialect)
    : dialect_(std::move(dialect)), names_(dialect_->header) {
  TextWindow window(text);
  Layout layout = find_layout(window, *dialect_);
  scanner_.emplace(std::move(window), *dialect_, std::move(layout.delimiter));
  for (size_t i = 0; i < layout.title_rows; ++i) next_filled();
  if (dialect_->file_has_header() && next_filled() && names_.empty()) read_header();
  if (dialect_->use_maps) prepare_keys();
}

bool Rows::next(Value& row) {
  if (!(dialect_->skip_blank_rows ? next_filled() : scanner_->next())) return false;
  const size_t width = checked_width();
  const bool utf8 = std::ranges::all_of(
      scanner_->fields(), [](const Field& field) { return field.plain || is_utf8(field.text); });
  row = json_rows_ && utf8 ? as_json(width) : as_tree(width);
  return true;
}

bool Rows::next_filled() {
  while (scanner_->next()) {
    if (!scanner_->blank()) return true;
  }
  return false;
}

void Rows::read_header() {
  for (const Field& field : scanner_->fields()) names_.emplace_back(field.text);
  if (dialect_->allow_missing_names) return;
  // Spreadsheets write columns that were once used.
  while (!names_.empty() && names_.back().empty()) names_.pop_back();
}

void Rows::prepare_keys() {
  Map seen = dialect_->ignore_header_case ? Map::ignoring_case() : Map();
  for (const std::string& name : names_) {
    if (name.empty() && !dialect_->allow_missing_names) {
      throw scanner_->fault(fmt::format("column {} of the header has no name", seen.size() + 1))
          .hint("name it, or set allowMissingColumnNames");
    }
    if (seen.find(name) != nullptr) {
      throw scanner_->fault(fmt::format("the header names '{}' twice", printable(name, 60)))
          .hint("rename one column, or set header and skipHeaderRecord");
    }
    seen.set(name, {});
    json_rows_ = json_rows_ && is_utf8(name) && !dialect_->ignore_header_case;
    if (!json_rows_) continue;
    json::write_string(keys_.emplace_back(), name);
    keys_.back() += ':';
    keys_size_ += keys_.back().size();
  }
}

size_t Rows::checked_width() const {
  const std::vector<Field>& fields = scanner_->fields();
  if (!dialect_->use_maps || fields.size() <= names_.size()) return fields.size();
  for (size_t i = names_.size(); i < fields.size(); ++i) {
    if (trim(fields[i].text).empty()) continue;
    throw scanner_
        ->fault(
            fmt::format("it has {} fields, but the header names {}", fields.size(), names_.size()))
        .hint("quote a field that holds the delimiter, and remove any rows above the header");
  }
  return names_.size();
}

bool Rows::is_null(const Field& field) const {
  return dialect_->null_text && field.text == *dialect_->null_text &&
         !(field.quoted && dialect_->quoting == Quoting::all_non_null);
}

// A row kept as JSON text takes one allocation, and costs nothing to write as JSON.
// Most rows end as JSON, so this is written straight into the row's own buffer.
Value Rows::as_json(size_t width) {
  const std::span fields(scanner_->fields().data(), width);
  size_t most = 2 + keys_size_;
  // A field takes a comma and its quotes, or "null"; a byte takes six when it is escaped.
  for (const Field& field : fields) most += 5 + field.text.size() * (field.plain ? 1 : 6);
  char* out = nullptr;
  const Bytes json = Bytes::allocate(most, out);
  const auto put = [&out](std::string_view text) { out += text.copy(out, text.size()); };

  *out++ = dialect_->use_maps ? '{' : '[';
  for (size_t i = 0; i < width; ++i) {
    if (i > 0) *out++ = ',';
    if (dialect_->use_maps) put(keys_[i]);
    if (is_null(fields[i])) {
      put("null");
    } else if (fields[i].plain) {
      *out++ = '"';
      put(fields[i].text);
      *out++ = '"';
    } else {
      escaped_.clear();
      json::write_string(escaped_, fields[i].text);
      put(escaped_);
    }
  }
  *out++ = dialect_->use_maps ? '}' : ']';
  return json::view(json.slice(0, out - json.data()));
}

Value Rows::as_tree(size_t width) const {
  List list;
  for (size_t i = 0; i < width; ++i) {
    const Field& field = scanner_->fields()[i];
    list.push_back(is_null(field) ? Value() : Value(field.text));
  }
  if (!dialect_->use_maps) return list;
  Map map = dialect_->ignore_header_case ? Map::ignoring_case() : Map();
  for (size_t i = 0; i < width; ++i) map.set(names_[i], list[i]);
  return map;
}

}  // namespace caravan::csv
