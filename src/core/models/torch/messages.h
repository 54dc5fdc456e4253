#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/models/torch/protocol.h"

namespace tlnp::protocol {

struct Message {
  uint64_t code;
  std::vector<std::string> parts;
};

template <typename T>
std::string_view bytes_of(const T* values, size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

// Copies exactly `count` values out of a part.
template <typename T>
void unpack(const std::string& part, T* values, size_t count = 1) {
  if (part.size() != count * sizeof(T)) throw std::runtime_error("A message has the wrong size.");
  if (count > 0) std::memcpy(values, part.data(), part.size());
}

// One buffer, so that a message costs one system call.
inline std::string pack(uint64_t code, const std::vector<std::string_view>& parts) {
  Header header{code, parts.size(), 0};
  for (const std::string_view part : parts) header.bytes += sizeof(uint64_t) + part.size();
  std::string packed(bytes_of(&header));
  packed.reserve(sizeof header + header.bytes);
  for (const std::string_view part : parts) {
    const uint64_t size = part.size();
    packed.append(bytes_of(&size)).append(part);
  }
  return packed;
}

// `read(buffer, size)` fills the buffer or throws.
template <typename Read>
Message receive(Read read) {
  Header header{};
  read(reinterpret_cast<char*>(&header), sizeof header);
  std::string body(header.bytes, '\0');
  read(body.data(), body.size());
  Message message{header.code, {}};
  for (size_t at = 0; message.parts.size() < header.parts; at += message.parts.back().size()) {
    uint64_t size = 0;
    unpack(body.substr(at, sizeof size), &size);
    at += sizeof size;
    message.parts.push_back(body.substr(at, size));
  }
  return message;
}

}  // namespace tlnp::protocol
