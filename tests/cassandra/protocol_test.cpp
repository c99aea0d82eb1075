// What needs no server: frames, values at their edges, statement texts and intervals.

#include "base/text.h"
#include "clients/cql/codec.h"
#include "clients/cql/frame.h"
#include "clients/cql/interval.h"
#include "clients/cql/query_text.h"
#include "clients/cql/token.h"
#include "support/errors.h"

namespace caravan::cql {
namespace {

using Kind = Type::Kind;

std::string cell_of(Kind kind, const Value& value) {
  std::string cell;
  encode(cell, {kind}, value);
  return cell;
}

std::string reread(Kind kind, const Value& value) {
  return decode({kind}, Bytes(cell_of(kind, value))).to_json().str();
}

TEST(Token, TailBytesAreSigned) {
  EXPECT_EQ(token_of(*from_hex("00104327529fb645dd00b883ec39ae448bb800000400066a6b00")),
            -9223371632693506265);
}

TEST(Frame, IsTakenOnlyWhenWholeAndLosesItsExtras) {
  std::string frame;
  const std::string extras = std::string(16, 't') + *from_hex("00010001570001000170ffffffff");
  write_request(frame, 7, Opcode::result, extras + std::string(1000, 'x'), true);
  EXPECT_LT(frame.size(), 100);
  frame[0] = '\x84';
  frame[1] |= 0x0E;
  for (size_t length = 0; length < frame.size(); ++length) {
    std::string_view part(frame.data(), length);
    EXPECT_FALSE(take_reply(part));
  }
  std::string_view input = frame;
  const Reply reply = take_reply(input).value();
  EXPECT_EQ(reply.stream, 7);
  EXPECT_EQ(reply.warning, "W");
  EXPECT_EQ(reply.body.view(), std::string(1000, 'x'));
  EXPECT_EQ(input, "");

  input = "HTTP/1.1 400";
  EXPECT_FAILS_WITH(take_reply(input), "not CQL");
}

TEST(Codec, ValuesAtTheEdgesKeepTheirSpelling) {
  const std::pair<Kind, std::string> cases[] = {
      {Kind::date, R"("-5877641-06-23")"},
      {Kind::date, R"("+5881580-07-11")"},
      {Kind::duration, R"("-178956970y8mo2147483648d2562047h47m16s854ms775us808ns")"},
      {Kind::duration, R"("0s")"},
      {Kind::decimal, "0.00"},
      {Kind::decimal, "-1E+2147483648"},
      {Kind::varint, "-9223372036854775809"},
      {Kind::float32, "7.038531E-26"},
      {Kind::float32, R"("NaN")"},
      {Kind::float64, R"("-Infinity")"},
      {Kind::float64, "-0.0"},
  };
  for (const auto& [kind, json] : cases)
    EXPECT_EQ(reread(kind, Value::from_json(Bytes(json))), json);
}

TEST(Codec, TextIsReadAsFilesWriteIt) {
  for (const char* text :
       {"2024-02-29T12:00:00Z", "2024-02-29 12:00", " 2024-2-29T14:00:00.000+02:00",
        "2024-02-29 06:30:00-0530", "1709208000000"}) {
    EXPECT_EQ(reread(Kind::timestamp, text), "1709208000000") << text;
  }
  EXPECT_EQ(reread(Kind::int32, " 12.0 "), "12");
  EXPECT_EQ(reread(Kind::int32, "1.2e3"), "1200");
  EXPECT_EQ(reread(Kind::boolean, "TRUE"), "true");
}

TEST(Codec, WhatDoesNotFitIsRefusedAndNeverBent) {
  const std::pair<Kind, Value> cases[] = {
      {Kind::int32, 2147483648},  {Kind::bigint, "9223372036854775808"},
      {Kind::bigint, 0.5},        {Kind::varint, std::string(20'000, '1')},
      {Kind::float32, 1e39},      {Kind::decimal, "1,5"},
      {Kind::date, "2023-02-29"}, {Kind::date, "01/02/2023"},
      {Kind::time, "24:00"},      {Kind::timestamp, "2024-01-01T00:00+99"},
      {Kind::ascii, "é"},         {Kind::text, Value::bytes(Bytes("\xff"))},
      {Kind::text, List{1}},      {Kind::timeuuid, "00000000-0000-4000-8000-000000000000"},
      {Kind::inet, "1.2.3"},      {Kind::duration, "9999999999999999999h"},
      {Kind::boolean, "yes"},     {Kind::blob, "not base64!"},
  };
  for (const auto& [kind, value] : cases)
    EXPECT_FAILS_WITH(cell_of(kind, value), "is not a valid " + Type{kind}.str());
}

TEST(Traits, OnlyWhatCanBeRepeatedIsIdempotent) {
  for (const char* query :
       {"select now() from t", "INSERT INTO t (k, l) VALUES ('it''s if + now()', [-1]) -- if",
        "UPDATE t SET \"if\" = -1 /* + */ WHERE k = $$ + $$", "DELETE FROM t WHERE k = ?"}) {
    EXPECT_TRUE(Traits::of(query).idempotent) << query;
  }
  for (const char* query :
       {"UPDATE t SET n = n - 1 WHERE k = 1", "UPDATE t SET l = [1] + l WHERE k = 1",
        "UPDATE t SET n -= 1 WHERE k = 1", "DELETE l[0] FROM t WHERE k = 1",
        "INSERT INTO t (k) VALUES (UUID ( ))", "insert into t (k) values (1) if not exists",
        "TRUNCATE t"}) {
    EXPECT_FALSE(Traits::of(query).idempotent) << query;
  }
  EXPECT_EQ(Traits::of("DELETE FROM Shop.\"A\"\"b\" WHERE k = 1").table, "A\"b");
  EXPECT_EQ(quoted("A\"b"), "\"A\"\"b\"");
}

TEST(Interval, PartsLeaveNoGapAndCloseInOnAnyText) {
  for (const std::string wanted : {"a", "col-007", "é€😀", "\x7f\U0010FFFF"}) {
    Interval around = Interval::all(Kind::text);
    for (int round = 0; round < 40 && !around.is_single(); ++round) {
      const std::vector<Interval> parts = around.divide();
      EXPECT_EQ(parts.front().low(), around.low());
      int holders = 0;
      for (const Interval& part : parts) {
        EXPECT_TRUE(is_utf8(part.low().value_or("")));
        const bool holds = part.is_single()
                               ? part.low() == wanted
                               : part.low() <= wanted && (!part.high() || wanted < part.high());
        if (holds) around = part;
        holders += holds ? 1 : 0;
      }
      ASSERT_EQ(holders, 1);
    }
    EXPECT_TRUE(around.is_single()) << wanted;
  }
}

}  // namespace
}  // namespace caravan::cql
