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
    : out_(out), used_(out.size()), version_(version) {
  *std::ranges::copy(command, room(command.size() + 1)).out = '\n';
  used_ += command.size() + 1;
}

// The string grows ahead and is cut back at the end, which costs far less than many appends.
char* FrameWriter::room(size_t bytes) {
  if (used_ + bytes > out_.size()) out_.resize(used_ + bytes + 256);
  return out_.data() + used_;
}

FrameWriter& FrameWriter::header(std::string_view name, std::string_view value) {
  char* at = escape(room(3 * (name.size() + value.size()) + 2), name, true);
  *at++ = ':';
  at = escape(at, value, false);
  *at++ = '\n';
  used_ = at - out_.data();
  return *this;
}

FrameWriter& FrameWriter::header(std::string_view name, int64_t number) {
  std::array<char, 24> digits{};
  return header(name, {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

void FrameWriter::end_head() {
  *room(1) = '\n';
  out_.resize(used_ + 1);
}

void FrameWriter::end() {
  end_head();
  out_ += '\0';
}

// STOMP 1.0 has no escapes, and no version has one for NUL. What would break the frame is escaped
// all the same, so that a value cannot forge a header or a frame.
char* FrameWriter::escape(char* to, std::string_view text, bool is_name) const {
  static constexpr auto letters = [] {
    std::array<char, 256> table{'0'};
    for (size_t i = 0; i < escaped.size(); ++i) table[escaped[i]] = escape_letters[i];
    return table;
  }();
  const bool has_escapes = version_ != Version::v1_0;
  for (const char c : text) {
    const char letter = letters[static_cast<unsigned char>(c)];
    const bool stays = letter == 0 || (c == '\r' && version_ == Version::v1_1) ||
                       (!has_escapes && (c == '\\' || (c == ':' && !is_name)));
    if (!stays && c == '\0' && has_escapes) *to++ = '\\';
    if (!stays) *to++ = '\\';
    *to++ = stays ? c : letter;
  }
  return to;
}

}  // namespace caravan::broker::stomp
