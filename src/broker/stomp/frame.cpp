#include "broker/stomp/frame.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace caravan::broker::stomp {
namespace {

constexpr size_t npos = std::string_view::npos;

// A backslash and a letter stand for the character below it.
constexpr std::string_view escape_letters = "nrc\\";
constexpr std::string_view escaped = "\n\r:\\";

}  // namespace

std::optional<std::string_view> Frame::find(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Header::name);
  if (found == headers.end()) return std::nullopt;
  return found->value;
}

std::string_view Frame::get(std::string_view name) const {
  if (const auto value = find(name)) return *value;
  throw error(Code::bad_message, "{} needs the header '{}'", command, name);
}

const Frame* Parser::parse(std::string_view input, size_t& used) {
  used = 0;
  if (searched_ == 0) {
    // Heart-beats, and the line ends that some clients put after a frame.
    used = std::min(input.find_first_not_of("\r\n"), input.size());
    input.remove_prefix(used);
  }
  const bool head_is_new = body_start_ == 0;
  if (head_is_new) {
    if (!scan_head(input)) return nullptr;
    split_head(input);
    length_ = declared_length();
  }

  const size_t end =
      length_ ? body_start_ + *length_ : std::min(input.find('\0', searched_), input.size());
  if (end - body_start_ > max_body_) {
    throw error(Code::corrupt, "the body is larger than the limit of {} bytes", max_body_);
  }
  searched_ = input.size();
  if (end >= input.size()) return nullptr;
  if (input[end] != '\0') throw Error(Code::corrupt, "the body is longer than its content-length");

  if (!head_is_new) split_head(input);
  frame_.body = input.substr(body_start_, end - body_start_);
  used += end + 1;
  lines_.clear();
  line_start_ = searched_ = body_start_ = 0;
  return &frame_;
}

bool Parser::scan_head(std::string_view input) {
  for (;;) {
    const size_t end = std::min(input.find('\n', searched_), input.size());
    if (end - line_start_ > max_line) {
      throw error(Code::corrupt, "a header is longer than {} bytes", max_line);
    }
    if (end > max_head_) throw error(Code::corrupt, "the headers exceed {} bytes", max_head_);
    if (input.substr(searched_, end - searched_).find('\0') != npos) {
      throw Error(Code::corrupt, "the frame ends before the empty line after its headers");
    }
    searched_ = end;
    if (end == input.size()) return false;

    const size_t start = std::exchange(line_start_, ++searched_);
    const size_t size = end - start - (end > start && input[end - 1] == '\r' ? 1 : 0);
    if (size == 0) {
      body_start_ = searched_;
      return true;
    }
    if (lines_.size() > max_headers) {
      throw error(Code::corrupt, "the frame has more than {} headers", max_headers);
    }
    lines_.push_back({start, size});
  }
}

void Parser::split_head(std::string_view input) {
  frame_.command = trim(input.substr(0, lines_[0].size));
  frame_.headers.clear();
  decoded_.clear();
  for (size_t i = 1; i < lines_.size(); ++i) {
    const std::string_view line = input.substr(lines_[i].start, lines_[i].size);
    const size_t colon = line.find(':');
    if (colon == npos) throw error(Code::corrupt, "header {} has no colon", i);
    frame_.headers.push_back({decode(line.substr(0, colon)), decode(line.substr(colon + 1))});
  }
}

std::string_view Parser::decode(std::string_view text) {
  if (version_ == Version::v1_0) return trim(text);
  if (text.find('\\') == npos) return text;
  std::string& plain = decoded_.emplace_back();
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t which =
        text[i] == '\\' && i + 1 < text.size() ? escape_letters.find(text[i + 1]) : npos;
    plain += which == npos ? text[i] : escaped[which];
    if (which != npos) ++i;
  }
  return plain;
}

std::optional<size_t> Parser::declared_length() const {
  const auto text = frame_.find("content-length");
  if (!text) return std::nullopt;
  const auto length = parse_integer(trim(*text));
  if (!length || *length < 0) throw Error(Code::corrupt, "content-length is not a number of bytes");
  return *length;
}

FrameWriter::FrameWriter(std::string& out, Version version, std::string_view command)
    : out_(out), version_(version) {
  out_ += command;
  out_ += '\n';
}

FrameWriter& FrameWriter::header(std::string_view name, std::string_view value) {
  escape(name, true);
  out_ += ':';
  escape(value, false);
  out_ += '\n';
  return *this;
}

FrameWriter& FrameWriter::header(std::string_view name, int64_t number) {
  std::array<char, 24> digits{};
  return header(name, {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

// STOMP 1.0 has no escapes, and no version has one for NUL. What would break the frame is escaped
// all the same, so that a value cannot forge a header or a frame.
void FrameWriter::escape(std::string_view text, bool is_name) {
  const auto is_special = [&](char c) {
    if (c == ':') return is_name || version_ != Version::v1_0;
    if (c == '\r') return version_ != Version::v1_1;
    return c == '\n' || c == '\0' || (c == '\\' && version_ != Version::v1_0);
  };
  for (;;) {
    const size_t plain = std::ranges::find_if(text, is_special) - text.begin();
    out_.append(text.data(), plain);
    if (plain == text.size()) return;
    out_ += '\\';
    if (text[plain] == '\0') {
      out_ += version_ == Version::v1_0 ? "0" : "\\0";
    } else {
      out_ += escape_letters[escaped.find(text[plain])];
    }
    text.remove_prefix(plain + 1);
  }
}

}  // namespace caravan::broker::stomp
