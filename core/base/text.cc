#include "core/base/text.h"

#include <clocale>
#include <cwchar>
#include <cwctype>

#include "absl/strings/str_format.h"

namespace hullcast {

std::string Printable(absl::string_view text) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::string printable;
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    size_t size = std::mbrtowc(&character, text.data(), text.size(), &state);
    if (size <= text.size() && std::iswprint(character) != 0) {
      printable.append(text.data(), size);
    } else {
      absl::StrAppendFormat(&printable, "\\x%02x",
                            static_cast<unsigned char>(text[0]));
      size = 1;
    }
    text.remove_prefix(size);
  }
  uselocale(previous);
  return printable;
}

}  // namespace hullcast
