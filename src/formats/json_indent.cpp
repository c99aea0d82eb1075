#include "formats/json_indent.h"

namespace caravan::json {

std::string indent(std::string_view minified, const Style& style) {
  std::string out;
  std::string open;  // The brackets around the present place.
  std::string margin = "\n";
  const auto breaks_lines = [&] { return open.back() == '{' || !style.inline_arrays; };
  const auto gap = [&] { return breaks_lines() ? std::string_view(margin) : " "; };

  for (size_t i = 0; i < minified.size(); ++i) {
    const char c = minified[i];
    if (c == '"') {
      const size_t start = i;
      for (++i; minified[i] != '"'; ++i) i += minified[i] == '\\' ? 1 : 0;
      out += minified.substr(start, i + 1 - start);
    } else if ((c == '{' || c == '[') && minified[i + 1] == (c == '{' ? '}' : ']')) {
      out.append(1, c).append(style.inline_arrays ? " " : "") += minified[++i];
    } else if (c == '{' || c == '[') {
      open += c;
      if (breaks_lines()) margin += style.indent;
      out.append(1, c) += gap();
    } else if (c == '}' || c == ']') {
      if (breaks_lines()) margin.resize(margin.size() - style.indent.size());
      out.append(gap()) += c;
      open.pop_back();
    } else if (c == ',') {
      out.append(1, c) += gap();
    } else {
      out += c == ':' ? style.colon : minified.substr(i, 1);
    }
  }
  return out;
}

}  // namespace caravan::json
