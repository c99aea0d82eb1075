#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace caravan::broker::stomp {

enum class Version : uint8_t { v1_0, v1_1, v1_2 };

struct Frame {
  struct Header {
    std::string_view name;
    std::string_view value;
  };

  // Of repeated headers, the first counts.
  std::optional<std::string_view> find(std::string_view name) const;
  // Throws Code::bad_message if it is absent.
  std::string_view get(std::string_view name) const;

  std::string_view command;
  std::vector<Header> headers;
  std::string_view body;
};

// Takes frames from a stream of bytes, looking at each byte once however they arrive.
class Parser {
 public:
  static constexpr size_t max_headers = 1000;
  static constexpr size_t max_line = size_t{10} << 10;

  void set_version(Version version) { version_ = version; }
  void set_limits(size_t head, size_t body) {
    max_head_ = head;
    max_body_ = body;
  }

  // `input` is all that has not been `used`. Gives null if no whole frame is there yet. The frame
  // refers to `input`, and lasts until the next call. Throws Code::corrupt.
  const Frame* parse(std::string_view input, size_t& used);

 private:
  struct Line {
    size_t start;
    size_t size;
  };

  bool scan_head(std::string_view input);
  void split_head(std::string_view input);
  std::string_view decode(std::string_view text);
  std::optional<size_t> declared_length() const;

  Version version_ = Version::v1_0;
  size_t max_head_ = max_headers * max_line;
  size_t max_body_ = size_t{100} << 20;

  // Offsets from the start of the frame, since the input may move.
  std::vector<Line> lines_;
  size_t line_start_ = 0;
  size_t searched_ = 0;
  size_t body_start_ = 0;
  std::optional<size_t> length_;

  Frame frame_;
  std::deque<std::string> decoded_;
};

// Appends one frame to a string, which nothing else may touch until the head has ended.
class FrameWriter {
 public:
  FrameWriter(std::string& out, Version version, std::string_view command);

  FrameWriter& header(std::string_view name, std::string_view value);
  FrameWriter& header(std::string_view name, int64_t number);
  // The caller appends the body and a NUL.
  void end_head();
  // For a frame without a body.
  void end();

 private:
  char* room(size_t bytes);
  char* escape(char* to, std::string_view text, bool is_name) const;

  std::string& out_;
  size_t used_;
  const Version version_;
};

}  // namespace caravan::broker::stomp
