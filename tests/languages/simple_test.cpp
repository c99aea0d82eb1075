#include "languages/fixture.h"

namespace caravan {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

Map headers() {
  return json(R"({"n":5, "s":"abc", "d":10.5, "t":"10.5", "z":0, "a.b":"dot", "key":"s",
                  "l":[1,2,3], "m":{"k":"v","important_data":"x"}, "b":true, "num":"007",
                  "when":1700000000123, "CamelFileName":"in/a.tar.gz", "evil":"${env.HOME}"})")
      .to_map();
}

std::string text_of(const char* source) {
  return evaluate(simple(source), "Hello big World", headers()).to_string();
}

bool holds(const char* source, const Value& body = "Hello") {
  return passes(simple(source), body, headers());
}

void expect_texts(Cases cases) {
  for (const auto& [source, expected] : cases) EXPECT_EQ(text_of(source), expected) << source;
}

TEST(Simple, FillsTemplates) {
  expect_texts({
      {"x${header.none}y $simple{header.N}", "xy 5"},
      {R"({"a":{"b":${header.n}}}\n\d)", "{\"a\":{\"b\":5}}\n\\d"},
      {"${header.a.b} ${header[a.b]} ${in.header.s} ${header.${header.key}}", "dot dot abc abc"},
      {"${header.n}++ ${header.s}--x", "6 abc--x"},
      {"${header.n} > 3 ? 'a' : 'b'", "5 > 3 ? 'a' : 'b'"},
      {"${header.n > 9 ? 'a' : ${header.n > 3 ? 'b' : 'c'}}", "b"},
      {"${header.z} ?: 'none'", "none"},
      {"${substringAfter('Hello')} ~> ${trim()} ~> ${uppercase($param)} ${body.length}",
       "BIG WORLD 15"},
      {"$init{\n $a := 18;\n $up ~:= ${uppercase()};\n}init$\n$a ${up(x)} ${variable.a}",
       "18 X 18"},
      {"${bean:greeter}!", "hello Hello big World!"},
      {"${file:name.noext} ${file:onlyname.noext.single} ${file:ext}", "in/a a.tar tar.gz"},
      {"${date-with-timezone:header.when+1h:Europe/Oslo:yyyy-MM-dd'T'HH:mm:ss.SSSXXX}",
       "2023-11-15T00:13:20.123+01:00"},
  });
}

TEST(Simple, HasCamelsFunctions) {
  expect_texts({
      {"${substring(3,2)}|${substring(-3)}|${substring(1,-1,${header.s})}",
       "lo big Wor|Hello big Wo|b"},
      {"${replace(l,&empty;)}|${pad(a,-3,xy)}|${capitalize('a b')}", "Heo big Word|xya|A B"},
      {"${uppercase(straße é)} ${length(é)}", "STRASSE É 2"},
      {"${split(' ')} ${join(&,id=,${header.l})}", "[Hello, big, World] id=1&id=2&id=3"},
      {"${sum(1,${header.l},'4')} ${average(1,2)} ${ceil(5.1)} ${floor(-5.1)}", "11 1 6 -6"},
      {"${filter(${header.l},${body} > 1)} ${forEach(${header.l},'x${body}')}",
       "[2, 3] [x1, x2, x3]"},
      {"${sort(${header.l},true)} ${distinct(a,b,a)} ${range(2,5)}", "[3, 2, 1] [a, b] [2, 3, 4]"},
      {"${listAdd(${header.l},4)} ${header.l}", "[1, 2, 3, 4] [1, 2, 3, 4]"},
      {"${setHeader(x,int,07)}${header.x} ${int:header.num}", "7 7"},
      {"${iif(${header.n} > 3,a,b)} ${not(${header.n} == 5)} ${random(4,5)}", "a false 4"},
      {"${hash(a,MD5)} ${base64Encode(Camel)}", "0cc175b9c0f1b6a831c399e269772661 Q2FtZWw="},
      {"${toJson(${map(a,${header.l})})} ${jsonpath(header:m,$.k)}", R"({"a":[1,2,3]} v)"},
  });
}

TEST(Simple, FollowsPaths) {
  expect_texts({
      {"${header.l[last-1]} ${header.l.size()} ${header.m[k].toUpperCase()}", "2 3 V"},
      {"${body.split(' ')[1].substring(1)} ${body.class.simpleName}", "ig String"},
      {R"(${body.replaceAll("(\w+) big","$1")})", "Hello World"},
      {"${header.m.getImportantData().asByteArray()}|${header.m[none]?.trim()}|", "x||"},
  });
  EXPECT_FAILS_WITH(text_of("${header.m[none].trim()}"), "cannot read '.trim()' of null");
  EXPECT_FAILS_WITH(text_of("${header.l[5]}"), "Index 5 out of bounds for length 3");
}

TEST(Simple, ComparesAcrossKinds) {
  for (const char* source :
       {"${header.num} == '7'", "${header.t} > 9.5", "${header.d} == '10.50'", "${header.z}",
        "${header.none} == null", "${header.s} =~ 'ABC'", "${header.l} contains 2",
        "${header.n} in '4,5'", "${header.n} range '1..5'", "${header.s} regex '\\w{3}'",
        "${header.s} starts with 'a'", "${header.s} is 'String'", "${header.b} == 'TRUE'"}) {
    EXPECT_TRUE(holds(source)) << source;
  }
  for (const char* source :
       {"${header.t} == '10.50'", "${header.none} < 5", "${header.s} regex 'b'",
        "${header.s} !contains 'b'", "${header.num} equals '7'", "${header.n} != 5",
        "${header.when} contains 17", "${header.n} == false",
        "${header.n} == 5 || ${header.n} == 6 && ${header.n} == 7"}) {
    EXPECT_FALSE(holds(source)) << source;
  }
}

TEST(Simple, NumbersKeepEveryDigit) {
  const Value body = json(R"({"id":228930314431312345,"big":12345678901234567890123.10})");
  EXPECT_TRUE(holds("${body[id]} == 228930314431312345", body));
  EXPECT_TRUE(holds("${body[id]} < 228930314431312346", body));
  EXPECT_TRUE(holds("${body[big]} > 12345678901234567890123.09", body));
  EXPECT_TRUE(holds("${body[big]} == 1234567890123456789012.31e1", body));
  EXPECT_TRUE(holds("${header.d} > 10 && ${header.n} < 5.5 && -0.01 < -0.001"));
}

TEST(Simple, NeverEvaluatesWhatAMessageHolds) {
  expect_texts({{"${trim(${header.evil})}", "${env.HOME}"}, {"${header.${header.evil}}", ""}});
  EXPECT_FAILS_WITH(text_of("${${header.evil}}"), "there is no function");
}

TEST(Simple, ReadsTheCaughtError) {
  TestRoute route([](Steps& steps) {
    steps.do_try()
        .throw_exception("java.io.FileNotFoundException", "gone")
        .do_catch("java.lang.Exception")
        .filter(simple("${exception} is 'java.io.IOException'"))
        .set_body(simple("${exception.class.simpleName} "
                         "${exchangeProperty.CamelExceptionCaught.getMessage()}"));
  });
  EXPECT_EQ(route.request("").to_string(), "FileNotFoundException gone");
}

TEST(Simple, FaultsNameTheColumnAndSuggest) {
  EXPECT_FAILS_WITH(text_of("Hi ${heder.a}"), "no function 'heder', at column 6");
  EXPECT_FAILS_WITH(text_of("Hi ${heder.a}"), "did you mean 'header'?");
  EXPECT_FAILS_WITH(text_of("a ${body"), "${ is never closed, at column 3");
  EXPECT_FAILS_WITH(holds("${body} contans 'a'"), "did you mean 'contains'?");
  EXPECT_FAILS_WITH(holds("${body}=='a'"), "a space on each side");
  EXPECT_FAILS_WITH(holds("${body} regex '('"), "bad regular expression");
  EXPECT_FAILS_WITH(text_of("${body.price(3)}"), "only Java has the method price");
}

TEST(Simple, RefusesDeepNesting) {
  std::string source = "x";
  for (int i = 0; i < 60; ++i) source = "${trim(" + source + ")}";
  EXPECT_FAILS_WITH(text_of(source.c_str()), "nest more than 50 deep");
}

TEST(Simple, InvalidUtf8MeetsARegexAndItsNeighboursFlow) {
  TestRoute route([](Steps& steps) {
    steps.filter(simple("${body} regex 'a.*'")).set_body(constant("match"));
  });
  EXPECT_EQ(route.request("a\xC3(b").to_string(), "a\xC3(b");
  EXPECT_EQ(route.request("ab").to_string(), "match");
}

}  // namespace
}  // namespace caravan
