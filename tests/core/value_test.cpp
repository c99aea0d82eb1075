#include "caravan/value.h"

#include <gtest/gtest.h>

#include "base/binary.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "support/errors.h"

namespace caravan {
namespace {

Value parse(std::string_view text) { return Value::from_json(Bytes(text)); }

TEST(Json, DigitsSurviveReadingAndWriting) {
  const std::string text =
      R"({"id":228930314431312345,"big":123456789012345678901234567890,"p":1.50})";
  const Value document = parse(text);
  EXPECT_EQ(document["id"].to_integer(), 228930314431312345);
  EXPECT_EQ(document["big"].to_string(), "123456789012345678901234567890");
  EXPECT_EQ(document.to_json().view(), text);
  EXPECT_EQ(Value(document.to_map()).to_json().view(), text);
}

TEST(Json, IsMinifiedAndLosesItsByteOrderMark) {
  EXPECT_EQ(parse("\xEF\xBB\xBF { \"a b\" : [ 1 , {} , [] ] }\r\n").to_json().view(),
            R"({"a b":[1,{},[]]})");
}

TEST(Json, EscapesAreReadAndWritten) {
  const Value document = parse(R"({"\u0061":"\"\n\ud83d\ude00é\\","b":"}","b":[null,true]})");
  EXPECT_EQ(document["a"].view(), "\"\n😀é\\");
  EXPECT_EQ(document["b"].to_string(), "[null, true]");
  EXPECT_EQ(Value("\x01\"\n").to_json().view(), R"("\u0001\"\n")");
}

TEST(Json, AFaultIsNamedWithItsPlace) {
  EXPECT_FAILS_WITH(parse("{\"a\":1,\n \"b\" 2}"), "line 2, column 6: expected ':'");
  EXPECT_FAILS_WITH(parse("{} {}"), "more text follows");
  EXPECT_FAILS_WITH(parse(""), "expected a value");
  EXPECT_FAILS_WITH(parse("[01]"), "expected ','");
  EXPECT_FAILS_WITH(parse("\"\xFF\""), "not UTF-8");
  EXPECT_FAILS_WITH(parse(std::string(2000, '[') + std::string(2000, ']')), "1000 levels");
}

TEST(Value, PrintsAsJavaDoes) {
  EXPECT_EQ(Value(Map{{"a", 1.0}, {"b", List{1e7, 0.00025, "x"}}}).to_string(),
            "{a=1.0, b=[1.0E7, 2.5E-4, x]}");
}

TEST(Value, KeepsItsKindsInStorage) {
  const Value value = Map{{"list", List{Value(), true, 7, 2.5, "text", Value::time(5)}},
                          {"bytes", Value::bytes(Bytes("\xFF"))},
                          {"json", parse(R"({"n":1.50})")}};
  std::string stored;
  binary::LittleWriter out(stored);
  binary::write_value(out, value);
  binary::LittleReader in(stored);
  EXPECT_TRUE(binary::read_value(in) == value);
  binary::LittleReader cut(std::string_view(stored).substr(0, stored.size() - 1));
  EXPECT_FAILS_WITH(binary::read_value(cut), "ends in the middle");
}

TEST(Map, ACopyIsUnaffectedByChanges) {
  Map headers = Map::ignoring_case();
  for (int i = 0; i < 100; ++i) headers.set("Key" + std::to_string(i), i);
  const Map copy = headers;
  headers.set("KEY7", "changed");
  headers.erase("key8");
  EXPECT_EQ(headers["key7"].view(), "changed");
  EXPECT_EQ(headers.begin()[7].key.view(), "Key7");
  EXPECT_EQ(headers.find("Key8"), nullptr);
  EXPECT_EQ(headers["kEy99"].to_integer(), 99);
  EXPECT_EQ(copy["key7"].to_integer(), 7);
  EXPECT_EQ(copy.size(), 100U);
}

TEST(Text, DurationsHaveCamelsSpellings) {
  EXPECT_EQ(parse_duration("500"), 500ms);
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("2 seconds"), 2s);
  EXPECT_EQ(parse_duration("PT1.5S"), 1500ms);
  EXPECT_EQ(parse_duration("5 parsecs"), std::nullopt);
}

TEST(Text, Base64RoundTrips) {
  for (const std::string text : {"", "a", "ab", "abc", "\xFF\xFE"}) {
    EXPECT_EQ(from_base64(to_base64(text) + "\r\n"), text);
  }
  EXPECT_EQ(from_base64("a*=="), std::nullopt);
}

}  // namespace
}  // namespace caravan
