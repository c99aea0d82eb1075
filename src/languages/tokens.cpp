#include "languages/tokens.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/lazy.h"
#include "formats/text_window.h"

namespace caravan {
namespace {

constexpr size_t npos = std::string_view::npos;

class LineCursor final : public Cursor {
 public:
  explicit LineCursor(const Value& text) : window_(text) {}

  bool next(Value& item) override {
    for (;;) {
      const std::string_view text = window_.rest();
      if (!ending_) ending_ = find_ending(text);
      const size_t end = ending_ ? text.find(*ending_) : npos;
      if (end == npos && !window_.complete()) {
        window_.widen(number_);
        continue;
      }
      if (text.empty()) return false;
      std::string_view line = text.substr(0, end);
      window_.skip(end == npos ? text.size() : end + 1);
      ++number_;
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (std::ranges::all_of(line, is_space)) continue;
      item = Value::text(window_.share(line));
      return true;
    }
  }

 private:
  // A lone CR ends lines only in a text that has no LF near its start.
  std::optional<char> find_ending(std::string_view text) const {
    constexpr size_t enough = size_t{32} << 10;
    if (text.find('\n') != npos) return '\n';
    if (!window_.complete() && text.size() < enough) return std::nullopt;
    return text.find('\r') < text.size() - 1 ? std::optional('\r') : std::nullopt;
  }

  TextWindow window_;
  std::optional<char> ending_;
  uint64_t number_ = 1;
};

class TokenCursor final : public Cursor {
 public:
  TokenCursor(const Value& text, Separator separator)
      : window_(text), separator_(std::move(separator)) {}

  bool next(Value& item) override {
    // A pattern's match is final only if it ends this far from text that is not yet read.
    const size_t margin = separator_.regex ? 1024 : 0;
    for (;;) {
      const std::string_view text = window_.rest();
      const std::string_view match = find(text);
      const size_t start = match.data() - text.data();
      if (!window_.complete() &&
          (start == text.size() || start + match.size() + margin > text.size())) {
        window_.widen(number_);
        continue;
      }
      if (text.empty()) return false;
      window_.skip(start + match.size());
      if (number_++ == 1 && start == 0) continue;
      item = Value::text(window_.share(text.substr(0, start)));
      return true;
    }
  }

 private:
  // Empty, and at the end, if there is none.
  std::string_view find(std::string_view text) const {
    const std::string_view none = text.substr(text.size());
    if (!separator_.regex) {
      const size_t at = text.find(separator_.text);
      return at == npos ? none : text.substr(at, separator_.text.size());
    }
    const std::string_view match = separator_.regex->search(text).value_or(none);
    if (!match.empty() || match.data() != text.data()) return match;
    size_t second = 1;
    while (second < text.size() && (text[second] & 0xC0) == 0x80) ++second;
    return separator_.regex->search(text, second).value_or(none);
  }

  TextWindow window_;
  Separator separator_;
  uint64_t number_ = 1;
};

class PairCursor final : public Cursor {
 public:
  PairCursor(const Value& text, std::string opening, std::string closing, bool inclusive)
      : window_(text),
        opening_(std::move(opening)),
        closing_(std::move(closing)),
        inclusive_(inclusive) {}

  bool next(Value& item) override {
    for (;; window_.widen(number_)) {
      const std::string_view text = window_.rest();
      const size_t start = text.find(opening_);
      const size_t end = start == npos ? npos : text.find(closing_, start + opening_.size());
      if (end != npos) {
        const size_t from = start + (inclusive_ ? 0 : opening_.size());
        const size_t to = end + (inclusive_ ? closing_.size() : 0);
        item = Value::text(window_.share(text.substr(from, to - from)));
        window_.skip(end + closing_.size());
        ++number_;
        return true;
      }
      if (window_.complete() && start == npos) return false;
      if (window_.complete()) {
        throw error(Code::bad_message, "record {} starts with '{}', but no '{}' ends it", number_,
                    printable(opening_), printable(closing_));
      }
      window_.skip(std::min(start, text.size() - std::min(text.size(), opening_.size())));
    }
  }

 private:
  TextWindow window_;
  std::string opening_;
  std::string closing_;
  bool inclusive_;
  uint64_t number_ = 1;
};

class GroupCursor final : public Cursor {
 public:
  GroupCursor(const Value& list, size_t size, std::optional<std::string> joint)
      : items_(list.items()), size_(size), joint_(std::move(joint)) {}

  bool next(Value& group) override {
    std::vector<Value> members;
    for (Value item; members.size() < size_ && items_->next(item);) members.push_back(item);
    if (members.empty()) return false;
    if (!joint_) {
      group = List(std::move(members));
      return true;
    }
    std::string text;
    for (const Value& member : members) {
      if (&member != members.data()) text += *joint_;
      member.append_to(text);
    }
    group = std::move(text);
    return true;
  }

 private:
  std::unique_ptr<Cursor> items_;
  size_t size_;
  std::optional<std::string> joint_;
};

}  // namespace

Separator Separator::from(std::string_view token, bool always_regex) {
  if (token.empty()) throw error(Code::bad_config, "the token is empty");
  Separator separator{std::string(token)};
  separator.lines = token == "\n" || token == "\r\n" || token == "\r?\n" || token == "\r\n|\n";
  if (separator.lines) return separator;
  if (always_regex) {
    separator.regex.emplace(token);
  } else if (token.size() > 1 && token.find_first_of("\\[(|.*+?{^$") != npos) {
    try {
      const Regex regex(token);
      if (!regex.matches("") && token.find_first_not_of('.') != npos) separator.regex = regex;
    } catch (const Error&) {
      // It is no pattern, so it is text.
    }
  }
  return separator;
}

Value tokens(const Value& text, Separator separator) {
  return lazy_list([text, separator = std::move(separator)]() -> std::unique_ptr<Cursor> {
    if (separator.lines) return std::make_unique<LineCursor>(text);
    return std::make_unique<TokenCursor>(text, separator);
  });
}

Value tokens_between(const Value& text, std::string opening, std::string closing, bool inclusive) {
  if (opening.empty() || closing.empty()) throw error(Code::bad_config, "the token is empty");
  return lazy_list([text, opening = std::move(opening), closing = std::move(closing), inclusive] {
    return std::make_unique<PairCursor>(text, opening, closing, inclusive);
  });
}

Value as_items(const Value& value) {
  if (value.is_list()) return value;
  if (value.is_text()) return tokens(value, {","});
  return value.is_null() ? List() : List{value};
}

Value skip_items(const Value& list, int64_t count) {
  return lazy_list([list, count] {
    auto cursor = list.items();
    Value item;
    for (int64_t i = 0; i < count && cursor->next(item);) ++i;
    return cursor;
  });
}

Value group_items(const Value& list, int64_t size, std::optional<std::string> joint) {
  if (size < 1) throw error(Code::bad_config, "a group must hold at least 1 item, not {}", size);
  return lazy_list([list, size, joint = std::move(joint)] {
    return std::make_unique<GroupCursor>(list, size, joint);
  });
}

}  // namespace caravan
