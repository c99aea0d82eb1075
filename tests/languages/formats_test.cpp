#include <random>

#include "languages/fixture.h"

namespace caravan {
namespace {

Value marshal(const char* format, const Value& body, const Options& options = {}) {
  return TestRoute([&](Steps& steps) { steps.marshal(format, options); }).request(body);
}

Value unmarshal(const char* format, const Value& body, const Options& options = {}) {
  return TestRoute([&](Steps& steps) { steps.unmarshal(format, options); }).request(body);
}

std::string maps(const std::string& text) {
  return json_text(unmarshal("csv", text, {{"useMaps", true}}));
}

TEST(Json, KeepsDigitsAndSkipsAByteOrderMark) {
  const Value read = unmarshal("json", "\xEF\xBB\xBF{\"id\": 228930314431312345, \"p\": 1.10}");
  EXPECT_EQ(marshal("json", read).to_string(), R"({"id":228930314431312345,"p":1.10})");
}

TEST(Json, FollowsItsOptions) {
  EXPECT_EQ(marshal("json", json(R"({"a":[1,{"b":[]}]})"), {{"prettyPrint", true}}).to_string(),
            "{\n  \"a\" : [ 1, {\n    \"b\" : [ ]\n  } ]\n}");
  EXPECT_FAILS_WITH(unmarshal("json", "{}", {{"useList", true}}), "expects a list");
  EXPECT_FAILS_WITH(unmarshal("json", "{}", {{"unmarshalType", "com.acme.Order"}}),
                    "cannot make the Java class");
}

TEST(Csv, GivesTheCleanResultHoweverTheFileWasSaved) {
  for (const char* text :
       {"id,name\n1,a\n2,b\n", "id,name\r\n1,a\r\n2,b", "id,name\r1,a\r2,b\r",
        "\xEF\xBB\xBFid,name\n1,a\n2,b\n", "\nid,name\n\n1,a\n,\n2,b\n\n", "id;name\n1;a\n2;b\n",
        "id\tname\n1\ta\n2\tb\n", "sep=|\nid|name\n1|a\n2|b\n", "Orders\nid,name\n1,a\n2,b\n",
        "Orders;\n;\nid;name\n1;a\n2;b\n", "id,name,,\n1,a,,\n2,b,,\n",
        "\"id\";\"name\"\n\"1\";\"a\"\n\"2\";\"b\"\n"}) {
    EXPECT_EQ(maps(text), R"([{"id":"1","name":"a"},{"id":"2","name":"b"}])") << text;
  }
  EXPECT_EQ(maps("n;p\na;1,5\nb;2,5"), R"([{"n":"a","p":"1,5"},{"n":"b","p":"2,5"}])");
}

TEST(Csv, AQuotedLineBreakStaysInItsRecord) {
  EXPECT_EQ(maps("a,b\n\"x\r\n\"\"y\"\"\",2\n"), R"([{"a":"x\r\n\"y\"","b":"2"}])");
}

TEST(Csv, FaultsNameTheRecord) {
  EXPECT_FAILS_WITH(maps("a,b\n\"1\n1\",2\n3,4,5\n6,7"), "record 3 (line 4): it has 3 fields");
  EXPECT_FAILS_WITH(maps("a,b\n1,\"2\n"), "record 2 (line 2): the quote");
  EXPECT_FAILS_WITH(maps("a,a\n1,2\n"), "names 'a' twice");
  EXPECT_FAILS_WITH(maps("a;b,c\n1;2,3\n"), "set the delimiter option");
  EXPECT_FAILS_WITH(maps("name\nSmith, John\nBob\nAl\n"), "record 2");
}

TEST(Csv, WritesAsCommonsCsvDoes) {
  const Value rows = json(R"([{"a":"x,y","b":null},{"b":"=1+1","a":""}])");
  EXPECT_EQ(marshal("csv", rows, {{"header", "a,b"}}).to_string(),
            "a,b\r\n\"x,y\",\r\n\"\",=1+1\r\n");
  EXPECT_EQ(marshal("csv", json(R"([["=A1","-5"]])"), {{"escapeFormulas", true}}).to_string(),
            "'=A1,-5\r\n");
}

TEST(Csv, AnyTableSurvivesWritingAndStreamedReading) {
  TestRoute writer([](Steps& steps) { steps.marshal("csv"); });
  TestRoute reader(
      [](Steps& steps) { steps.unmarshal("csv", {{"delimiter", ","}, {"lazyLoad", true}}); });
  std::mt19937 random(1);
  const char* pieces[] = {"a", ",", "\"", "\n", "\r", " ", "é", "\\", ";", "\xE9"};
  List table;
  for (int i = 0; i < 8000; ++i) {
    List row{std::to_string(i)};
    for (size_t fields = random() % 4; fields > 0; --fields) {
      std::string field;
      for (size_t size = random() % 6; size > 0; --size) field += pieces[random() % 10];
      row.push_back(field);
    }
    table.push_back(row);
  }
  const std::string text = writer.request(table).to_string();
  for (const size_t size : {1, 7, 4096}) {
    EXPECT_TRUE(reader.request(in_pieces(text, size)) == Value(table)) << size;
  }
}

TEST(Base64, WrapsLinesAndReadsBothAlphabets) {
  EXPECT_EQ(marshal("base64", "Camel!?", {{"lineLength", 8}}).to_string(), "Q2FtZWwh\r\nPw==\r\n");
  EXPECT_EQ(unmarshal("base64", "Pz8_\nPw").to_string(), "????");
  EXPECT_FAILS_WITH(unmarshal("base64", "no!"), "is not base64");
}

TEST(Gzip, ReadsEveryMemberAndNoticesACut) {
  const std::string member = marshal("gzipDeflater", "hello").to_string();
  EXPECT_EQ(member.substr(0, 2), "\x1F\x8B");
  EXPECT_EQ(unmarshal("gzipDeflater", in_pieces(member, 3, 2)).to_string(), "hellohello");
  EXPECT_FAILS_WITH(unmarshal("gzipDeflater", member.substr(0, 20)), "ends too early");
}

TEST(Gzip, RefusesABomb) {
  const std::string member = marshal("gzipDeflater", std::string(4 << 20, '0')).to_string();
  const Value expanded = unmarshal("gzipDeflater", in_pieces(member, 4096, 1000));
  EXPECT_FAILS_WITH(expanded.to_bytes(), "expands to over 500 times");
}

}  // namespace
}  // namespace caravan
