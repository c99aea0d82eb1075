#include <gtest/gtest.h>

#include "model/properties.h"
#include "model/uri.h"
#include "support/errors.h"

namespace caravan {
namespace {

std::string shown(const Node& endpoint) {
  std::string text = endpoint.name + "|" + endpoint.text;
  for (const Node& option : endpoint.children) text += "|" + option.name + "=" + option.text;
  return text;
}

TEST(Uri, RawValuesArriveByteForByte) {
  EXPECT_EQ(shown(parse_uri("x://p%20q?a=RAW(a+b%c&d))&b=RAW{)}&c=1+2%2B%&d", {})),
            "x|p q|a=a+b%c&d)|b=)|c=1 2+%|d=");
  Node parameters;
  parameters.add("a", "a+b%20c");
  EXPECT_EQ(shown(parse_uri("x", {}, &parameters)), "x||a=a+b%20c");
}

TEST(Uri, ExpressionsAreLeftWholeInADynamicOne) {
  EXPECT_EQ(shown(parse_uri("x:${body?.a}?n=${date:now+1h:a&b}+c", {}, nullptr, true)),
            "x|${body?.a}|n=${date:now+1h:a&b} c");
}

TEST(Uri, WhatIsShownHoldsNoSecret) {
  EXPECT_EQ(display_uri(parse_uri("http://me:hunter2@host/a?password=hunter2", {})), "http:host/a");
}

TEST(Placeholders, HaveCamelsForms) {
  Properties properties;
  properties.add_defaults(
      "\xEF\xBB\xBF# note\r\na = 1\r\nb:{{a}}\\\r\n   2\r\non true\r\nwhich=b\r\ne=\\u00e9\\t");
  EXPECT_EQ(properties.resolve("{{b}} {{c:3}} {{!on}} {{{{which}}}} {{b?nested=false}} {{e}}"),
            "12 3 false 12 {{a}}2 é\t");
  EXPECT_EQ(properties.resolve("{{env:CARAVAN_UNSET:x:y}} \\{{a\\}}"), "x:y {{a}}");
  EXPECT_EQ(shown(parse_uri(properties.resolve("x:p?a={{?a}}&b={{?nothing}}"), {})), "x|p|a=1");
  properties.add_defaults("x=1\ry=2");
  EXPECT_EQ(properties.resolve("{{x}}{{y}}"), "12");
  properties.set("loop", "{{loop}}");
  EXPECT_FAILS_WITH(properties.resolve("{{loop}}"), "without end");
}

}  // namespace
}  // namespace caravan
