#include <gtest/gtest.h>

#include "broker/selector.h"
#include "broker/stomp/frame.h"
#include "support/errors.h"

namespace caravan::broker {
namespace {

using namespace std::string_literals;

TEST(Selector, FollowsSqlWithItsUnknown) {
  Message message{
      .properties = {{"n", 5}, {"x", 2.5}, {"s", "it's 100% é"}, {"b", true}, {"t", "7"}}};
  message.type = "order";
  for (const char* yes :
       {"",
        "n = 5",
        "n <> 4 and x < n",
        "n + 2 * 3 = 11",
        "n / 2 = x",
        "-n % 3 = -2",
        "b",
        "b = TRUE",
        "n BETWEEN 5 AND 6",
        "x NOT BETWEEN 3 AND 4",
        "s = 'it''s 100% é'",
        "s LIKE 'it%0!% _' ESCAPE '!'",
        "s NOT LIKE '%x%'",
        "t IN ('6', '7')",
        "none IS NULL",
        "n IS NOT NULL",
        "none = 1 OR b",
        "NOT (none = 1 AND n = 4)",
        "n = 0x5 AND n + 3 = 010 AND n = 5L AND x = .25e1",
        "JMSType = 'order' AND JMSPriority > 3 AND JMSDeliveryMode = 'PERSISTENT'",
        "9223372036854775807 + 1 < 0"}) {
    EXPECT_TRUE(Selector(yes).matches(message)) << yes;
  }
  for (const char* no :
       {"N = 5", "none = 1", "NOT (none = 1)", "none <> 1", "none NOT IN ('a')", "t = 7",
        "none NOT LIKE 'a'", "s LIKE 'it'", "n LIKE '5'", "none + 1 > 0", "n", "FALSE"}) {
    EXPECT_FALSE(Selector(no).matches(message)) << no;
  }
  EXPECT_TRUE(Selector("t = 7 AND t + 1 > 7.5", true).matches(message));
}

TEST(Selector, AMistakeIsNamedWithItsPlace) {
  EXPECT_FAILS_WITH(Selector("a = = 1"), "at character 5");
  for (const std::string& bad :
       {"a ="s, "a = 'x"s, "(a"s, "1 + 1"s, "a IN ()"s, "a b"s, "a != 1"s, "a NOT 1"s,
        "XPATH '/a'"s, std::string(30000, '('), std::string(30000, '-') + "1 = 1"}) {
    EXPECT_FAILS_WITH(Selector(bad), "bad selector");
  }
}

std::vector<std::string> frames_in(const std::string& bytes, size_t piece) {
  stomp::Parser parser;
  parser.set_version(stomp::Version::v1_2);
  parser.set_limits(20000, 100);
  std::vector<std::string> frames;
  std::string input;
  for (size_t at = 0; at < bytes.size(); at += piece) {
    input += bytes.substr(at, piece);
    size_t used = 0;
    for (; const auto* frame = parser.parse(input, used); input.erase(0, used)) {
      frames.push_back(std::string(frame->command) + '|' +
                       std::string(frame->find("a:").value_or("")) + '|' +
                       std::string(frame->body));
    }
    input.erase(0, used);
  }
  return frames;
}

TEST(StompParser, GivesTheSameFramesHoweverTheBytesArrive) {
  const std::string bytes =
      "\n\r\nSEND\r\na\\c:x\\ny\\\\\r\na\\c:second\r\n\r\ntext\0\n"
      "SEND\ncontent-length:3\n\na\0b\0ACK\n\n\0"s;
  for (size_t piece = 1; piece <= bytes.size(); ++piece) {
    EXPECT_EQ(frames_in(bytes, piece), (std::vector{"SEND|x\ny\\|text"s, "SEND||a\0b"s, "ACK||"s}));
  }
}

TEST(StompParser, RefusesBeforeItHasBufferedTooMuch) {
  EXPECT_FAILS_WITH(frames_in("SEND\ncontent-length:101\n\n", 7), "larger than the limit");
  EXPECT_FAILS_WITH(frames_in("SEND\n\n" + std::string(101, 'x'), 7), "larger than the limit");
  EXPECT_FAILS_WITH(frames_in(std::string(11000, 'x'), 7), "longer than");
  EXPECT_FAILS_WITH(frames_in("SEND\ncontent-length:-1\n\n", 7), "not a number");
  EXPECT_FAILS_WITH(frames_in("SEND\ncontent-length:1\n\nab", 7), "longer than its content-length");
}

TEST(StompWriter, AValueCannotForgeAHeaderOrAFrame) {
  for (const auto version : {stomp::Version::v1_0, stomp::Version::v1_1, stomp::Version::v1_2}) {
    std::string out;
    stomp::FrameWriter(out, version, "MESSAGE").header("a\n:", "x\nack:1\n\n\0ERROR"s).end();
    EXPECT_EQ(std::ranges::count(out, '\n'), 3);
    EXPECT_EQ(out.find('\0'), out.size() - 1);
  }
}

}  // namespace
}  // namespace caravan::broker
