#pragma once

#include <stdexcept>
#include <string>

namespace pinna {

/// A failure that a caller can act on. `code` becomes the JavaScript error's code.
class Error : public std::runtime_error {
 public:
  Error(const char* code, const std::string& message) : std::runtime_error(message), code(code) {}
  const char* code;
};

inline void require(bool holds, const char* message) {
  if (!holds) throw Error("invalid-argument", message);
}

}  // namespace pinna
