#include "languages/date_format.h"
#include "languages/fixture.h"
#include "languages/regex.h"

namespace caravan {
namespace {

// The tokens of `text`, which must not depend on how it arrives.
std::string tokens_of(const Formula& formula, const std::string& text) {
  TestRoute route([&](Steps& steps) { steps.set_body(formula); });
  std::string whole = json_text(route.request(text));
  for (const size_t size : {1, 2, 5}) {
    EXPECT_EQ(json_text(route.request(in_pieces(text, size))), whole) << size;
  }
  return whole;
}

TEST(Tokenize, LinesAreTheSameHoweverTheFileWasSaved) {
  for (const char* text :
       {"a\nb\n", "a\nb", "a\r\nb\r\n", "a\rb\r", "\n\na\n \r\nb\n\n", "\uFEFFa\nb"}) {
    EXPECT_EQ(tokens_of(tokenize("\n"), text), R"(["a","b"])") << text;
  }
}

TEST(Tokenize, FollowsItsOptions) {
  EXPECT_EQ(tokens_of(tokenize(","), ",a,,b,"), R"(["a","","b"])");
  EXPECT_EQ(tokens_of(tokenize("||"), "a||b|c"), R"(["a","b|c"])");
  EXPECT_EQ(tokens_of(tokenize(" +").with("regex", true), "a   b"), R"(["a","b"])");
  EXPECT_EQ(tokens_of(tokenize("\\n").with("group", 2).with("skipFirst", true), "h\na\nb\nc"),
            R"(["a\nb","c"])");
  EXPECT_EQ(tokens_of(tokenize("<a>").with("endToken", "</a>"), "x<a>1</a>y<a>2</a>z"),
            R"(["1","2"])");
  EXPECT_FAILS_WITH(tokens_of(tokenize("<a>").with("endToken", "</a>"), "<a>1</a><a>2"),
                    "record 2 starts with '<a>', but no '</a>' ends it");
}

TEST(Tokenize, RefusesAnEndlessRecord) {
  const Value endless = in_pieces(std::string(1 << 20, 'x'), 1 << 20, SIZE_MAX);
  EXPECT_FAILS_WITH(evaluate(tokenize("\n"), endless).to_list(), "record 1 exceeds the limit");
}

TEST(Regex, BehavesAsJavasString) {
  using Parts = std::vector<std::string_view>;
  EXPECT_TRUE(Regex("a|ab").matches("ab"));
  EXPECT_EQ(Regex(",").split(",a,,b,,"), (Parts{"", "a", "", "b"}));
  EXPECT_EQ(Regex("").split("aé"), (Parts{"a", "é"}));
  EXPECT_EQ(Regex(",").split("a,b,c", 2), (Parts{"a", "b,c"}));
  EXPECT_EQ(Regex("(\\d)").replace_all("a1b2", "\\$$1"), "a$1b$2");
}

TEST(Regex, GivesUpOnRunawayBacktracking) {
  EXPECT_FAILS_WITH(Regex("(a+)+[bc]").matches(std::string(60, 'a') + "!b"), "gave up");
}

TEST(DateFormat, WritesAndReadsJavasPatterns) {
  const DateFormat format("EEE, d MMM yyyy hh:mm:ss.SSS a Z", "America/New_York");
  EXPECT_EQ(format.format(1700000000123), "Tue, 14 Nov 2023 05:13:20.123 PM -0500");
  EXPECT_EQ(format.parse("Tue, 14 Nov 2023 05:13:20.123 PM -0500"), 1700000000123);
  EXPECT_EQ(DateFormat("YYYY-'W'ww D ''yy", "UTC").format(1735603200000), "2025-W01 366 '24");
  EXPECT_EQ(DateFormat("yyyyMMdd", "GMT+1").parse("19700102"), 23 * 3'600'000);
  EXPECT_FAILS_WITH(DateFormat("yyyyMMdd").parse("20230230"), "is not a date");
  EXPECT_FAILS_WITH(DateFormat("yyyy-MM-ddTHH"), "unknown letter 'T'");
  EXPECT_FAILS_WITH(DateFormat("y", "Mars/Olympus"), "no time zone");
}

}  // namespace
}  // namespace caravan
