#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace tlnp {

using Numbers = std::vector<double>;
using Series = std::vector<Numbers>;

// For what comes from a saved fit, none of which is trusted.
inline void require(bool intact) {
  if (!intact) throw std::invalid_argument("The detector is damaged. Fit it again.");
}

inline size_t as_count(double value) {
  require(value >= 0 && value <= INT32_MAX);
  return static_cast<size_t>(value);
}

// Named values that pass between the host and the core: a plan, a record, or a step's arrays.
struct Fields {
  std::map<std::string, std::variant<Numbers, Series, std::string>> values;

  template <typename T>
  const T& get(const std::string& name) const {
    const auto found = values.find(name);
    const T* value = found == values.end() ? nullptr : std::get_if<T>(&found->second);
    if (value == nullptr) throw std::invalid_argument("There is no field " + name + ".");
    return *value;
  }

  double number(const std::string& name) const { return get<Numbers>(name).at(0); }
  size_t count(const std::string& name) const { return as_count(number(name)); }

  const Numbers& sized(const std::string& name, size_t size) const {
    require(get<Numbers>(name).size() == size);
    return get<Numbers>(name);
  }
};

// The position of a name among the choices, as an enumerator in the same order.
template <typename Enum>
Enum choose(const std::string& name, std::initializer_list<const char*> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), name);
  if (found == choices.end()) throw std::invalid_argument("Unknown setting: " + name);
  return static_cast<Enum>(found - choices.begin());
}

template <typename Items, typename Get>
Numbers collect(const Items& items, Get get) {
  Numbers values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(static_cast<double>(std::invoke(get, item)));
  return values;
}

}  // namespace tlnp
