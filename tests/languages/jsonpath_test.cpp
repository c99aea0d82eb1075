#include "languages/fixture.h"

namespace caravan {
namespace {

constexpr const char* document =
    R"({"a":{"b":[{"x":1,"y":"p"},{"x":2.50,"y":"q"},{"z":null}]},"n":[3,1,2],
        "id":228930314431312345})";

std::string found(const Formula& path, const Map& headers = {}) {
  return json_text(evaluate(path, document, headers));
}

TEST(JsonPath, FindsWhatJaywayFinds) {
  for (const auto& [path, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"$.id", "228930314431312345"},
           {"$.a.b[*].x", "[1,2.50]"},
           {"$..x", "[1,2.50]"},
           {"$.n[-1]", "2"},
           {"$.n[0,2]", "[3,2]"},
           {"$.n[-2:]", "[1,2]"},
           {"$.a.b[0]['y','w']", R"({"y":"p"})"},
           {"$.a.b[2].z", "null"},
           {"$.n.length()", "3"},
           {"$..x.sum()", "3.5"},
           {"$.a.b[?(@.x > 1 && @.y != 'p')].y", R"(["q"])"},
           {"$.a.b[?(!@.z)].y", R"(["p","q"])"},
           {"$.a.b[?(@.y =~ /P/i || @.y in ['r'])].x", "[1]"},
           {"$.a.b[?(@.x == $.n[1])].y", R"(["p"])"},
           {"$[?(@.id == 228930314431312346)]", "[]"}}) {
    EXPECT_EQ(found(jsonpath(path)), expected) << path;
  }
}

TEST(JsonPath, OptionsShapeTheResult) {
  EXPECT_FAILS_WITH(found(jsonpath("$.none")), "No results for path");
  EXPECT_EQ(found(jsonpath("$.none").with("suppressExceptions", true)), "null");
  EXPECT_EQ(found(jsonpath("$.n[0]").with("option", "ALWAYS_RETURN_LIST")), "[3]");
  EXPECT_EQ(found(jsonpath("$.a.b[2:]").with("writeAsString", true)), R"(["{\"z\":null}"])");
  EXPECT_EQ(found(jsonpath("$.n[:1]").with("unpackArray", true)), "3");
  EXPECT_EQ(found(jsonpath("$.k").with("source", "header:h"), {{"h", R"({"k":7})"}}), "7");
  EXPECT_TRUE(passes(jsonpath("a.b.x > 2"), document));
  EXPECT_FALSE(passes(jsonpath("a.b.x > 3"), document));
}

TEST(JsonPath, AHeaderIsAValueAndNeverPartOfThePath) {
  const Formula path = jsonpath("$.a.b[?(@.y == '${header.y}' || @.x > ${header.x})].y");
  EXPECT_EQ(found(path, {{"y", "p"}, {"x", "2"}}), R"(["p","q"])");
  EXPECT_EQ(found(path, {{"y", "' || @.y != '"}, {"x", "9"}}), "[]");
}

TEST(JsonPath, FaultsNameTheColumn) {
  EXPECT_FAILS_WITH(found(jsonpath("$.a[x]")), "at column 5");
  EXPECT_FAILS_WITH(found(jsonpath("$.n.lenght()")), "did you mean 'length'?");
  EXPECT_FAILS_WITH(found(jsonpath("$[?" + std::string(100, '('))), "nesting exceeds 50");
}

}  // namespace
}  // namespace caravan
